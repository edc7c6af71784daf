// Where a pointer comes from, and where it goes.
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "ir/analysis/alias.hpp"
#include "ir/analysis/patterns.hpp"

namespace lightir {

namespace {

constexpr unsigned chain_limit = 16;
constexpr unsigned merge_limit = 8;

Value* strip_offsets(Value* address) {
  for (unsigned steps = 0; steps < chain_limit && as_op(address, Op::getelementptr); ++steps) {
    address = address->as<Instruction>()->get_operand(0);
  }
  const auto* constant = address->try_as<ConstantAddress>();
  return constant ? constant->base() : address;
}

bool is_merge(Value* value) { return value->is<PhiInst>() || value->is<SelectInst>(); }

/// The one object that all ways into a phi or select come from, or null.
Value* merged_object(Instruction* first) {
  absl::InlinedVector<Instruction*, merge_limit> merges{first};
  Value* found = nullptr;
  for (size_t next = 0; next < merges.size(); ++next) {
    const Instruction* merge = merges[next];
    if (merge->get_num_operand() > 2 * merge_limit) return nullptr;
    for (unsigned i = !merge->is_phi(); i < merge->get_num_operand(); i += 1 + merge->is_phi()) {
      Value* source = strip_offsets(merge->get_operand(i));
      if (!is_merge(source)) {
        if (found && found != source) return nullptr;
        found = source;
      } else if (std::ranges::find(merges, source) == merges.end()) {
        if (merges.size() == merge_limit) return nullptr;
        merges.push_back(source->as<Instruction>());
      }
    }
  }
  return found;
}

class PointerWalk {
 public:
  explicit PointerWalk(PointerUses& uses) : uses_(uses) {}

  void add(Value* pointer) { pending_.push_back(pointer); }

  void visit(const Operand& use) {
    Instruction* user = use.user();
    switch (user->opcode()) {
      case Op::load: uses_.read = true; break;
      case Op::store: (use.index() == 1 ? uses_.written : uses_.captured) = true; break;
      case Op::getelementptr: add(user); break;
      case Op::phi:
      case Op::select:
        uses_.merged = true;
        if (merges_.insert(user).second) add(user);
        break;
      case Op::icmp: break;
      case Op::call: visit_call(*user->as<CallInst>(), use.index()); break;
      default: uses_.captured = true;
    }
    uses_.captured |= !user->is_simple();
  }

  void finish() {
    while (!pending_.empty() && !uses_.captured) {
      const Value* pointer = pending_.back();
      pending_.pop_back();
      for (const Operand& use : pointer->uses()) {
        visit(use);
        if (uses_.captured) return;
      }
    }
  }

 private:
  void visit_call(const CallInst& call, unsigned operand) {
    if (is_lifetime_marker(call)) return;
    const uint16_t promises = operand == 0 ? 0 : argument_promises(call, operand - 1);
    uses_.captured |= !(promises & Argument::no_capture);
    uses_.read |= !(promises & Argument::no_read);
    uses_.written |= !(promises & Argument::no_write);
    uses_.passed |= call.intrinsic() == Intrinsic::none;
  }

  PointerUses& uses_;
  absl::InlinedVector<Value*, 16> pending_;
  absl::flat_hash_set<Value*> merges_;
};

}  // namespace

BaseAndOffset strip_constant_offsets(Value* address) {
  uint64_t offset = 0;
  for (unsigned steps = 0; steps < chain_limit && address->is<GetElementPtrInst>(); ++steps) {
    const auto* step = address->as<GetElementPtrInst>();
    bool varies = !step->get_type()->is_pointer_type();
    const int64_t bytes = step->split_offset([&](Value*, uint64_t) { varies = true; });
    if (varies) break;
    offset += bytes;
    address = step->get_operand(0);
  }
  if (const auto* constant = address->try_as<ConstantAddress>()) {
    return {constant->base(), static_cast<int64_t>(offset + constant->offset())};
  }
  return {address, static_cast<int64_t>(offset)};
}

Value* underlying_object(Value* address) {
  Value* object = strip_offsets(address);
  Value* merged = is_merge(object) ? merged_object(object->as<Instruction>()) : nullptr;
  return merged ? merged : object;
}

bool is_identified_object(const Value* object) {
  if (const auto* argument = object->try_as<Argument>()) {
    return argument->has(Argument::no_alias) || argument->passing().has(Passing::by_value);
  }
  if (const auto* call = object->try_as<CallInst>()) return call->attributes() & Attributes::result_no_alias;
  return object->is<AllocaInst>() || object->is<GlobalVariable>();
}

std::optional<uint64_t> object_size(const Value* object) {
  if (const auto* slot = object->try_as<AllocaInst>(); slot && slot->has_fixed_size()) return slot->fixed_size();
  if (const auto* global = object->try_as<GlobalVariable>();
      global && global->get_init() && !global->is_replaceable()) {
    return global->value_type()->size();
  }
  if (const auto* argument = object->try_as<Argument>(); argument && argument->passing().has(Passing::by_value)) {
    return argument->passing().pointee->size();
  }
  return std::nullopt;
}

uint16_t argument_promises(const CallInst& call, unsigned index) {
  if (const BlockOperation operation = as_block_operation(call)) {
    return Argument::no_capture | (index == 0 ? Argument::no_read : Argument::no_write);
  }
  if (call.signature()->argument(index).has(Passing::by_value)) return Argument::no_capture | Argument::no_write;
  switch (call.intrinsic()) {
    case Intrinsic::none: break;
    case Intrinsic::masked_load:
    case Intrinsic::prefetch: return Argument::no_capture | Argument::no_write;
    case Intrinsic::masked_store: return Argument::no_capture | Argument::no_read;
    case Intrinsic::lifetime_start:
    case Intrinsic::lifetime_end: return Argument::no_capture | Argument::no_read;
    default: return 0;
  }
  const Function* callee = call.called_function();
  uint16_t promises = callee && index < callee->get_num_of_args() ? callee->argument(index)->flags() : 0;
  if (call.attributes() & Attributes::no_write) promises |= Argument::no_write;
  return promises;
}

PointerUses follow_pointer(Value* local) {
  PointerUses uses;
  PointerWalk walk(uses);
  walk.add(local);
  walk.finish();
  return uses;
}

void follow_use(const Operand& use, PointerUses& uses) {
  PointerWalk walk(uses);
  walk.visit(use);
  walk.finish();
}

}  // namespace lightir
