// The syntax of instructions. Whether their operands fit is mostly left to the verifier.
#include <algorithm>
#include <bit>

#include "ir/core/constant_fold.hpp"
#include "ir/support/format.hpp"
#include "ir/text/body_parser.hpp"
#include "ir/text/spelling.hpp"
#include "ir/verify/type_rules.hpp"

namespace lightir::text {

Value* BodyParser::read_instruction() {
  // These are most of what front ends emit.
  if (accept("load")) return read_access(Op::load);
  if (accept("store")) return read_access(Op::store);
  if (accept("br")) return read_branch();
  if (accept_exactly("getelementptr inbounds ")) {
    consumer_ = "getelementptr";
    read_flags();
    read_getelementptr()->add_flags(Instruction::in_bounds);
    return emitted_;
  }

  std::string_view word = peek_word();
  const Op* opcode = find_opcode(word);
  uint16_t tail_flags = 0;
  if (!opcode) {
    if (accept("musttail")) {
      tail_flags = Instruction::tail | Instruction::must_tail;
    } else if (accept("tail")) {
      tail_flags = Instruction::tail;
    } else if (!accept("notail")) {
      fail_at_unknown_instruction();
    }
    if (!at("call")) fail_expected("'call'");
    opcode = find_opcode(word = peek_word());
  }
  advance(word.size());
  consumer_ = word;
  const uint16_t flags = read_flags();
  Value* value = read_operation(*opcode);
  if (emitted_ && (flags | tail_flags))
    emitted_->add_flags((flags & flags_allowed(*opcode, emitted_->get_type())) | tail_flags);
  return value;
}

void BodyParser::fail_at_unknown_instruction() const {
  const std::string_view word = peek_word();
  if (at("invoke") || at("landingpad") || at("resume") || at("catchswitch") || at("catchpad") || at("cleanuppad") ||
      at("catchret") || at("cleanupret")) {
    refuse(formatted("the instruction {}", word), "lightc has no exceptions; give clang -fno-exceptions");
  }
  if (at("callbr") || at("addrspacecast") || at("uselistorder")) refuse(formatted("the instruction {}", word));
  if (at("define") || at("declare")) fail_expected("an instruction", "the function before this one lacks its '}'");
  const bool is_assigned = location() != statement_;
  const bool is_copy =
      peek() == '%' || peek() == '@' || peek() == '-' || is_digit(peek()) || (peek() == 'i' && is_digit(peek(1)));
  if (is_assigned && is_copy)
    fail_expected("an instruction", "nothing is copied by '='; use the value itself, or add 0 to it");
  if (peek() == '@') fail_expected("an instruction", "a global is defined outside functions, and written to by store");
  if (word.empty()) fail_expected("an instruction");
  std::string help = suggest_opcode(word);
  if (help.empty() && !is_assigned) help = "a label ends with ':', and a value's name starts with '%'";
  fail(formatted("there is no instruction '{}'", word), help);
}

Value* BodyParser::read_operation(Op opcode) {
  switch (opcode) {
    case Op::getelementptr: return read_getelementptr();
    case Op::br: return read_branch();
    case Op::call: return read_call();
    case Op::alloca: return read_alloca();
    case Op::phi: return read_phi();
    case Op::switch_: return read_switch();
    case Op::indirectbr: return read_indirect_branch();
    case Op::unreachable: return emit(opcode, module_.get_void_type(), {});
    case Op::ret: {
      const Location start = location();
      if (peek() == '}' || at_label()) fail_expected("a type", "to return nothing, write 'ret void'");
      Type* type = read_type();
      if (type->is_void_type()) return emit(opcode, type, {});
      check_sized(type, start);
      return emit(opcode, module_.get_void_type(), {read_value(type)});
    }
    case Op::fneg:
    case Op::freeze: return read_typed_operands(opcode, 1);
    case Op::extractelement: return read_typed_operands(opcode, 2);
    case Op::select:
    case Op::insertelement: return read_typed_operands(opcode, 3);
    case Op::shufflevector: return read_shuffle();
    case Op::extractvalue:
    case Op::insertvalue: return read_member_access(opcode);
    case Op::atomicrmw:
    case Op::cmpxchg:
    case Op::fence: return read_atomic(opcode);
    case Op::va_arg: {
      refuse_foreign_va_list(statement_);
      Value* list = read_typed_value();
      expect(',');
      return emit(opcode, read_sized_type(), {list});
    }
    case Op::load:
    case Op::store: return read_access(opcode);
    default: return opcode >= Op::trunc && opcode <= Op::bitcast ? read_cast(opcode) : read_binary(opcode);
  }
}

Instruction* BodyParser::emit(Op opcode, Type* type, ArrayView<Value*> operands) {
  emitted_ = Instruction::create(*function_, opcode, type, operands);
  emitted_->set_location(statement_, scope_.line_position(statement_));
  block_->get_instructions().push_back(emitted_);
  return emitted_;
}

void BodyParser::expect_comma_after_type(const char* modern_form) {
  if (accept(',')) return;
  if (peek() != '%' && peek() != '@') expect(',');
  fail_expected("','", formatted("since LLVM 3.7 the type that is pointed to comes first: {}", modern_form));
}

Instruction* BodyParser::read_binary(Op opcode) {
  const bool is_comparison = opcode == Op::icmp || opcode == Op::fcmp;
  const Predicate predicate = is_comparison ? read_predicate(opcode) : Predicate{};
  Type* type = read_sized_type();
  Value* left = read_value(type);
  expect(',');
  Instruction* instruction = emit(opcode, is_comparison ? condition_type(type) : type, {left, read_value(type)});
  instruction->set_predicate(predicate);
  return instruction;
}

Value* BodyParser::read_cast(Op opcode) {
  Value* value = read_typed_value();
  expect("to");
  Type* type = read_sized_type();
  const bool vanishes = opcode == Op::bitcast && type == value->get_type() && type->scalar()->is_pointer_type();
  return vanishes ? pass_through(value) : emit(opcode, type, {value});
}

// A placeholder cannot take a second name, so it gets a cast that is removed once the body is whole.
Value* BodyParser::pass_through(Value* value) {
  const bool is_placeholder = value->is<Instruction>() && !value->as<Instruction>()->get_parent();
  return is_placeholder ? needless_casts_.emplace_back(emit(Op::bitcast, value->get_type(), {value})) : value;
}

Instruction* BodyParser::read_typed_operands(Op opcode, unsigned count) {
  operands_.clear();
  for (unsigned i = 0; i < count; ++i) {
    if (i > 0) expect(',');
    operands_.push_back(read_typed_value());
  }
  Type* type = operands_[opcode == Op::select ? 1 : 0]->get_type();
  return emit(opcode, opcode == Op::extractelement ? type->scalar() : type, operands_);
}

Instruction* BodyParser::read_phi() {
  Type* type = read_sized_type();
  operands_.clear();
  for (bool more = peek() == '['; more; more = accept_operand_comma()) {
    expect('[');
    operands_.push_back(read_value(type));
    expect(',');
    operands_.push_back(read_block_name());
    expect(']');
  }
  return emit(Op::phi, type, operands_);
}

Instruction* BodyParser::read_branch() {
  consumer_ = "br";
  if (at("label") || peek() == '%') return emit(Op::br, module_.get_void_type(), {read_target()});
  Value* condition = accept("i1") ? read_value(module_.get_int1_type()) : read_typed_value();
  expect(',');
  BasicBlock* if_true = read_target();
  if (!accept(',')) fail_expected("','", "a conditional branch has two targets: br i1 %c, label %yes, label %no");
  return emit(Op::br, module_.get_void_type(), {condition, if_true, read_target()});
}

Instruction* BodyParser::read_switch() {
  operands_.assign({read_typed_value()});
  expect(',');
  operands_.push_back(read_target());
  expect('[');
  while (!accept(']')) {
    operands_.push_back(read_typed_constant());
    expect(',');
    operands_.push_back(read_target());
    if (peek() == ',') fail_expected("the next case or ']'", "no comma stands between cases");
  }
  return emit(Op::switch_, module_.get_void_type(), operands_);
}

Instruction* BodyParser::read_indirect_branch() {
  operands_.assign({read_typed_value()});
  expect(',');
  expect('[');
  read_list(']', [&] { operands_.push_back(read_target()); });
  return emit(Op::indirectbr, module_.get_void_type(), operands_);
}

Instruction* BodyParser::read_alloca() {
  if (at("inalloca") || at("swifterror")) refuse(formatted("alloca with {}", peek_word()));
  Type* type = read_sized_type();
  uint64_t alignment = type->alignment();
  Value* count = nullptr;
  while (accept_operand_comma()) {
    if (accept("align")) {
      alignment = read_alignment();
    } else if (count || at("addrspace")) {
      if (!at("addrspace")) expect("align");
      skip_address_space();
    } else {
      count = read_typed_value();
    }
  }
  const bool is_single = !count || (count->is<ConstantInt>() && count->as<ConstantInt>()->bits() == 1);
  auto* slot = emit(Op::alloca, module_.get_ptr_type(), {&count, is_single ? 0U : 1U})->as<AllocaInst>();
  slot->set_alloca_type(type);
  slot->set_alignment(alignment);
  return slot;
}

void BodyParser::read_access_alignment(Instruction& access, uint64_t usual) {
  if (accept_exactly(", align ")) {
    usual = read_alignment();
  } else if (accept_operand_comma()) {
    expect("align");
    usual = read_alignment();
  }
  access.set_alignment(usual);
}

Instruction* BodyParser::read_access(Op opcode) {
  consumer_ = opcode == Op::load ? std::string_view("load") : std::string_view("store");
  const bool is_atomic = accept("atomic");
  const bool is_volatile = accept("volatile");
  Type* type = read_sized_type();
  Instruction* access = nullptr;
  if (opcode == Op::load) {
    expect_comma_after_type("load i32, i32* %p");
    access = emit(opcode, type, {read_typed_value()});
  } else {
    Value* value = read_value(type);
    expect(',');
    access = emit(opcode, module_.get_void_type(), {value, read_typed_value()});
  }
  if (is_volatile) access->add_flags(Instruction::volatile_);
  if (is_atomic) access->set_ordering(read_ordering());
  read_access_alignment(*access, type->alignment());
  return access;
}

// An ordering within a narrower scope is also met by one across all threads.
Ordering BodyParser::read_ordering() {
  if (accept("syncscope")) skip_token();
  const auto* word = std::find(ordering_words.begin() + 1, ordering_words.end(), peek_word());
  if (word == ordering_words.end()) fail_expected("an ordering, such as seq_cst");
  read_word();
  return static_cast<Ordering>(word - ordering_words.begin());
}

Instruction* BodyParser::read_atomic(Op opcode) {
  if (opcode == Op::fence) {
    emit(opcode, module_.get_void_type(), {})->set_ordering(read_ordering());
    return emitted_;
  }
  Instruction* atomic = nullptr;
  if (opcode == Op::atomicrmw) {
    const auto* word = std::ranges::find(atomic_operation_words, peek_word());
    if (word == atomic_operation_words.end()) refuse(formatted("the atomic operation '{}'", peek_word()));
    read_word();
    atomic = read_typed_operands(opcode, 2);
    atomic->as<AtomicRmwInst>()->set_operation(static_cast<AtomicOperation>(word - atomic_operation_words.begin()));
    atomic->set_type(operands_[1]->get_type());
    atomic->set_ordering(read_ordering());
  } else {
    accept("weak");
    const bool is_volatile = accept("volatile");
    atomic = read_typed_operands(opcode, 3);
    if (is_volatile) atomic->add_flags(Instruction::volatile_);
    atomic->set_type(StructType::get(&module_, {operands_[1]->get_type(), module_.get_int1_type()}));
    const Ordering success = read_ordering(), failure = read_ordering();
    const bool needs_both = success == Ordering::release && failure == Ordering::acquire;
    atomic->set_ordering(needs_both ? Ordering::acq_rel : std::max(success, failure));
  }
  read_access_alignment(*atomic, std::bit_ceil(operands_[1]->get_type()->store_size()));
  return atomic;
}

Instruction* BodyParser::read_getelementptr() {
  Type* source = read_sized_type();
  expect_comma_after_type("getelementptr i32, i32* %p, i32 1");
  operands_.clear();
  do {
    operands_.push_back(read_typed_value());
  } while (accept_operand_comma());
  auto* address = emit(Op::getelementptr, address_type(operands_), operands_)->as<GetElementPtrInst>();
  address->set_source_type(source);
  return address;
}

Instruction* BodyParser::read_member_access(Op opcode) {
  Instruction* access = read_typed_operands(opcode, opcode == Op::extractvalue ? 1 : 2);
  const Location start = location();
  numbers_.clear();
  while (accept_operand_comma()) {
    numbers_.push_back(static_cast<int32_t>(std::min<uint64_t>(read_unsigned("an index, without a type"), UINT32_MAX)));
  }
  Type* member = member_type(access->get_type(), numbers_);
  if (!member) throw error_since(start, formatted("these indices select no member of {}", access->get_type()->print()));
  if (opcode == Op::extractvalue) access->set_type(member);
  access->set_numbers(*function_, numbers_);
  return access;
}

Instruction* BodyParser::read_shuffle() {
  Instruction* shuffle = read_typed_operands(Op::shufflevector, 2);
  if (!shuffle->get_type()->is_vector_type()) throw error_since(statement_, "shufflevector takes vectors");
  expect(',');
  const Location start = location();
  const Constant* mask = read_typed_constant();
  Type* type = mask->get_type();
  if (!type->is_vector_type() || !type->element()->is_int32_type())
    throw error_since(start, "the mask is a vector of i32");
  numbers_.clear();
  for (uint64_t i = 0; i < type->element_count(); ++i) {
    const Constant* lane = mask->element(i);
    if (!lane || (!lane->is<ConstantInt>() && !lane->is<UndefValue>()))
      throw error_since(start, "the mask must hold numbers");
    numbers_.push_back(lane->is<UndefValue>()
                           ? -1
                           : static_cast<int32_t>(std::min<uint64_t>(lane->as<ConstantInt>()->bits(), INT32_MAX)));
  }
  shuffle->set_type(VectorType::get(shuffle->get_type()->element(), numbers_.size()));
  shuffle->set_numbers(*function_, numbers_);
  return shuffle;
}

}  // namespace lightir::text
