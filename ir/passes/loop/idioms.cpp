// Replaces a loop's stores by one memset or memcpy before it, where they fill or copy consecutive bytes.
#include <algorithm>

#include "ir/analysis/alias.hpp"
#include "ir/passes/loop/expander.hpp"
#include "ir/passes/loop/shape.hpp"
#include "ir/passes/utilities/simplify.hpp"

namespace lightir {

namespace {

constexpr size_t max_accesses = 16;

/// The byte that every byte of the value is, or null.
Value* repeated_byte(Value* value) {
  Type* byte = value->get_module()->get_int8_type();
  if (value->get_type() == byte) return value;
  const auto* constant = value->try_as<Constant>();
  const uint64_t size = value->get_type()->store_size();
  char bytes[8];
  if (!constant || !constant->read_bytes(0, size, bytes)) return nullptr;
  if (std::count(bytes, bytes + size, bytes[0]) != static_cast<ptrdiff_t>(size)) return nullptr;
  return ConstantInt::get(byte, static_cast<uint8_t>(bytes[0]));
}

class IdiomFinder {
 public:
  IdiomFinder(Function& function, PassContext& context)
      : context_(context), aliases_(function, context.facts()), evolution_(context.dominators(), context.loops()) {}

  bool rewrite(const Loop& loop) {
    if (loop.blocks.size() > 2 || !only_exit(loop) || has_calls(loop)) return false;
    accesses_.clear();
    const bool is_unsuitable = any_instruction(loop, [&](Instruction& instruction) {
      if (!instruction.may_read_memory() && !instruction.may_write_memory()) return false;
      accesses_.push_back(&instruction);
      return (!instruction.is_load() && !instruction.is_store()) || !instruction.is_simple();
    });
    if (is_unsuitable || accesses_.size() > max_accesses) return false;
    evolution_.focus(loop, true);
    std::vector<Instruction*> replaced;
    for (Instruction* access : accesses_) {
      if (access->is_store() && replace(*access, loop)) replaced.push_back(access);
    }
    for (Instruction* store : replaced) {
      Value* value = store->get_operand(0);
      store->erase();
      erase_if_dead(value);
    }
    return !replaced.empty();
  }

 private:
  /// Whether the access may touch, in any iteration, what another does.
  bool meets_another(const Instruction& access, bool only_stores) {
    return std::ranges::any_of(accesses_, [&](const Instruction* other) {
      return other != &access && (other->is_store() || !only_stores) &&
             aliases_.may_alias(MemoryAccess::of(access).anywhere(), MemoryAccess::of(*other).anywhere());
    });
  }

  bool replace(Instruction& store, const Loop& loop) {
    Value* value = store.get_operand(0);
    Type* type = value->get_type();
    if (!type->is_plain_scalar() || type->is_int1_type()) return false;
    Value* byte = loop.is_invariant(value) ? repeated_byte(value) : nullptr;
    Instruction* load = loop.is_invariant(value) ? nullptr : as_op(value, Op::load);
    if ((!byte && !load) || store.get_module()->defines(byte ? "memset" : "memcpy")) return false;

    const Polynomial target = evolution_.of(store.get_operand(1));
    const Polynomial stride = evolution_.stride(target, loop);
    const auto size = static_cast<int64_t>(type->size());
    if (!stride.is(size) && !stride.is(-size)) return false;
    const Polynomial source = load ? evolution_.of(load->get_operand(0)) : target;
    const CountedExit* exit = only_counted_exit(loop, evolution_);
    if (!exit || !(evolution_.stride(source, loop) == stride)) return false;
    if (meets_another(store, false) || (load && meets_another(*load, true))) return false;

    const Polynomial lowest = stride.is(size) ? 0 : evolution_.count(loop);
    const Polynomial first_target = target.substituted(evolution_.counter(loop), lowest);
    const Polynomial first_source = source.substituted(evolution_.counter(loop), lowest);
    if (!first_target.is_valid() || !first_source.is_valid()) return false;
    Inserter inserter(loop.preheader()->get_terminator());
    Expander expander(evolution_, inserter);
    Module& module = inserter.module();
    inserter.call(byte ? Intrinsic::memset : Intrinsic::memcpy, module.get_void_type(),
                  {expander.address(first_target), byte ? byte : expander.address(first_source),
                   inserter.binary_with(Op::mul, expander.iterations(*exit), size), ConstantInt::get(false, &module)});
    remark_on(loop, context_, true, byte ? "stores became a memset" : "stores became a memcpy");
    return true;
  }

  PassContext& context_;
  AliasAnalysis aliases_;
  Evolution evolution_;
  std::vector<Instruction*> accesses_;
};

}  // namespace

Change recognize_idioms(Function& function, PassContext& context) {
  if (function.has(Attributes::no_builtin)) return Change::none;
  IdiomFinder finder(function, context);
  bool changed = false;
  for (const Loop* loop : hot_inner_loops(context)) changed |= finder.rewrite(*loop);
  return instructions_if(changed);
}

}  // namespace lightir
