#include "ir/core/instruction.hpp"

#include <algorithm>

#include "ir/core/module.hpp"

namespace lightir {

namespace {

// clang-format off
constexpr std::string_view opcode_spellings[] = {
    "phi", "ret", "br", "switch", "indirectbr", "unreachable",
    "add", "sub", "mul", "sdiv", "udiv", "srem", "urem", "shl", "lshr", "ashr", "and", "or", "xor",
    "fadd", "fsub", "fmul", "fdiv", "frem", "fneg",
    "trunc", "zext", "sext", "fptrunc", "fpext", "fptosi", "fptoui", "sitofp", "uitofp", "ptrtoint", "inttoptr",
    "bitcast", "icmp", "fcmp", "select", "freeze", "getelementptr",
    "extractvalue", "insertvalue", "extractelement", "insertelement", "shufflevector",
    "alloca", "load", "store", "atomicrmw", "cmpxchg", "fence", "va_arg", "call", "target",
    "sge", "sgt", "sle", "slt", "eq", "ne", "uge", "ugt", "ule", "ult", "ueq", "une",
};
constexpr std::string_view predicate_spellings[] = {
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true",
    "eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle",
};
// clang-format on
static_assert(std::size(opcode_spellings) == Op::fne + 1);

constexpr uint8_t first_relation = static_cast<uint8_t>(Predicate::ugt);

/// Within gt, ge, lt, le, exchanging operands flips bit 1 of the position and inverting flips both bits.
Predicate flip_relation(Predicate predicate, unsigned bits) {
  return static_cast<Predicate>(((static_cast<uint8_t>(predicate) - first_relation) ^ bits) + first_relation);
}

template <typename Class>
Instruction* construct(void* memory, Op opcode, Type* type, unsigned capacity) {
  static_assert(sizeof(Class) == sizeof(Instruction));
  return new (memory) Class(opcode, type, capacity);
}

using Constructor = Instruction* (*)(void*, Op, Type*, unsigned);

constexpr auto constructors = [] {
  std::array<Constructor, Op::target + 1> table{};
  const auto set = [&](Op first, Op last, Constructor make) { std::fill(&table[first], &table[last] + 1, make); };
  set(Op::phi, Op::target, construct<Instruction>);
  set(Op::add, Op::xor_, construct<IBinaryInst>);
  set(Op::fadd, Op::frem, construct<FBinaryInst>);
  set(Op::trunc, Op::bitcast, construct<CastInst>);
  table[Op::phi] = construct<PhiInst>;
  table[Op::ret] = construct<ReturnInst>;
  table[Op::br] = construct<BranchInst>;
  table[Op::switch_] = construct<SwitchInst>;
  table[Op::zext] = construct<ZextInst>;
  table[Op::fptosi] = construct<FpToSiInst>;
  table[Op::sitofp] = construct<SiToFpInst>;
  table[Op::icmp] = construct<ICmpInst>;
  table[Op::fcmp] = construct<FCmpInst>;
  table[Op::select] = construct<SelectInst>;
  table[Op::getelementptr] = construct<GetElementPtrInst>;
  table[Op::alloca] = construct<AllocaInst>;
  table[Op::load] = construct<LoadInst>;
  table[Op::store] = construct<StoreInst>;
  table[Op::atomicrmw] = construct<AtomicRmwInst>;
  table[Op::call] = construct<CallInst>;
  table[Op::target] = construct<TargetInst>;
  return table;
}();

}  // namespace

Predicate inverse(Predicate predicate) {
  if (predicate >= Predicate::ugt) return flip_relation(predicate, 3);
  return static_cast<Predicate>(static_cast<uint8_t>(predicate) ^ (is_equality(predicate) ? 1 : 15));
}

Predicate swapped(Predicate predicate) {
  if (predicate >= Predicate::ugt) return flip_relation(predicate, 2);
  if (is_equality(predicate)) return predicate;
  const auto outcomes = static_cast<uint8_t>(predicate);
  return static_cast<Predicate>((outcomes & 9) | (outcomes & 2) << 1 | (outcomes & 4) >> 1);
}

std::string_view spelling(Predicate predicate) { return predicate_spellings[static_cast<uint8_t>(predicate)]; }
std::string_view spelling(Op opcode) { return opcode_spellings[opcode]; }

Instruction* Instruction::create(Function& function, OpID opcode, Type* type, unsigned capacity) {
  void* memory = function.arena().allocate_in_class(capacity, sizeof(Instruction) + capacity * sizeof(Operand));
  Instruction* instruction = constructors[opcode](memory, opcode, type, capacity);
  function.assign_id(*instruction);
  return instruction;
}

Instruction* Instruction::create(Function& function, OpID opcode, Type* type, ArrayView<Value*> operands) {
  Instruction* instruction = create(function, opcode, type, static_cast<unsigned>(operands.size()));
  for (Value* operand : operands) instruction->add_operand(operand);
  return instruction;
}

Instruction* Instruction::clone(Function& function) const {
  Instruction* copy = clone_without_operands(function);
  for (Value* operand : get_operands()) copy->add_operand(operand);
  return copy;
}

Instruction* Instruction::clone_without_operands(Function& function) const {
  Instruction* copy = create(function, opcode(), type_, get_num_operand());
  if (has_numbers()) {
    copy->set_numbers(function, numbers());
  } else {
    copy->immediate_ = immediate_;  // The whole union.
  }
  copy->flags_ = flags_;
  copy->tag_ = tag_;
  copy->variant_ = variant_;
  copy->alignment_log2_ = alignment_log2_;
  copy->ordering_ = ordering_;
  copy->copy_location(*this);
  return copy;
}

Op Instruction::get_instr_type() const {
  using enum Predicate;
  constexpr Predicate course_order[] = {sge,   sgt,   sle,   slt,   Predicate::eq, Predicate::ne,
                                        f_uge, f_ugt, f_ule, f_ult, f_ueq,         f_une};
  if (!is_cmp() && !is_fcmp()) return opcode();
  const Predicate* found = std::ranges::find(course_order, predicate());
  return found == std::end(course_order) ? opcode() : static_cast<Op>(ge + (found - course_order));
}

std::string Instruction::get_instr_op_name() const { return std::string(spelling(get_instr_type())); }

void Instruction::insert_before(Instruction* position) { position->parent_->get_instructions().insert(position, this); }

void Instruction::move_before(Instruction* position) {
  if (position == this) return;
  parent_->remove_instr(this);
  insert_before(position);
}

void Instruction::erase() { parent_->erase_instr(this); }

void Instruction::replace_and_erase(Value* replacement) {
  replace_all_use_with(replacement);
  erase();
}

void Instruction::destroy() {
  remove_all_operands();
  if (has_uses()) replace_all_use_with(UndefValue::get(type_));
  if (Function* function = get_function()) {
    parent_ = nullptr;
    function->arena().recycle(size_class_, this);
  }
}

bool Instruction::may_read_memory() const {
  switch (opcode()) {
    case load:
    case atomicrmw:
    case cmpxchg:
    case fence:
    case va_arg: return true;
    case store: return !is_simple();
    case call: return !(as<CallInst>()->attributes() & Attributes::no_read);
    default: return false;
  }
}

bool Instruction::may_write_memory() const {
  switch (opcode()) {
    case store:
    case atomicrmw:
    case cmpxchg:
    case fence:
    case va_arg: return true;
    case load: return !is_simple();
    case target: return is_void() || has(volatile_);
    case call: return !(as<CallInst>()->attributes() & Attributes::no_write);
    default: return false;
  }
}

bool Instruction::has_side_effects() const {
  if (!is_call()) return isTerminator() || may_write_memory();
  constexpr uint32_t removable = Attributes::no_write | Attributes::will_return;
  return (as<CallInst>()->attributes() & removable) != removable;
}

bool Instruction::is_commutative() const {
  return is_cmp() || is_fcmp() ? swapped(predicate()) == predicate() : lightir::is_commutative(opcode());
}

bool Instruction::same_operation(const Instruction& other) const {
  if (opcode_ != other.opcode_ || type_ != other.type_ || get_num_operand() != other.get_num_operand() ||
      variant_ != other.variant_ || ordering_ != other.ordering_ || has(volatile_) != other.has(volatile_)) {
    return false;
  }
  if (has_numbers()) return isTerminator() || std::ranges::equal(numbers(), other.numbers());
  return immediate_ == other.immediate_ && (opcode_ != target || tag_ == other.tag_);
}

void Instruction::set_numbers(Function& function, ArrayView<int32_t> numbers) {
  numbers_ = nullptr;
  if (numbers.empty()) return;
  auto* kept = static_cast<int32_t*>(function.arena().allocate((numbers.size() + 1) * sizeof(int32_t)));
  kept[0] = static_cast<int32_t>(numbers.size());
  std::ranges::copy(numbers, kept + 1);
  numbers_ = kept;
}

}  // namespace lightir
