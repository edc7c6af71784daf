// Two accesses are told apart by their distance where they share a base, by their objects where those differ, and
// by their type-based tags. An object whose address is never captured cannot come out of memory or out of a call.
#include "ir/analysis/alias.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "ir/analysis/module_facts.hpp"
#include "ir/analysis/patterns.hpp"

namespace lightir {

namespace {

constexpr uint64_t unknown_size = MemoryAccess::unknown_size;

/// base + offset + the sum of index * stride, modulo 2^64. Indices are sign-extended.
struct LinearAddress {
  struct Term {
    Value* index;
    uint64_t stride;
  };
  static constexpr unsigned step_limit = 6, term_limit = 8;

  Value* base;
  uint64_t offset;
  std::array<Term, 2 * term_limit> terms;
  unsigned term_count = 0;

  explicit LinearAddress(const MemoryAccess& access) : base(access.address), offset(access.offset) {
    for (unsigned steps = 0; steps < step_limit && base->is<GetElementPtrInst>(); ++steps) {
      const auto* step = base->as<GetElementPtrInst>();
      if (term_count + step->get_num_operand() > term_limit) break;
      const int64_t bytes = step->split_offset([&](Value* index, uint64_t stride) { add_index(index, stride); });
      offset += bytes;
      base = step->get_operand(0);
    }
    if (const auto* constant = base->try_as<ConstantAddress>()) {
      base = constant->base();
      offset += constant->offset();
    }
  }

  void add_index(Value* index, uint64_t stride) {
    const Instruction* extension = as_op(index, Op::zext);
    if (!extension || !extension->has(Instruction::non_negative)) extension = as_op(index, Op::sext);
    if (extension) index = extension->get_operand(0);
    const WithConstant sum = with_constant(index, Op::add);
    if (sum && (width_of(index) == 64 || sum.has(Instruction::no_signed_wrap))) {
      offset += sum.signed_value() * stride;
      index = sum.operand;
    }
    add_term({index, stride});
  }

  void add_term(Term term) {
    for (unsigned i = 0; i < term_count; ++i) {
      if (terms[i].index != term.index) continue;
      terms[i].stride += term.stride;
      return;
    }
    terms[term_count++] = term;
  }
};

/// For addresses with one base.
Alias alias_by_distance(LinearAddress& a, uint64_t a_size, const LinearAddress& b, uint64_t b_size) {
  for (unsigned i = 0; i < b.term_count; ++i) a.add_term({b.terms[i].index, 0 - b.terms[i].stride});
  uint64_t strides = 0;
  for (unsigned i = 0; i < a.term_count; ++i) strides |= a.terms[i].stride;
  // The distance is known modulo the largest power of two that divides all remaining strides.
  const uint64_t mask = low_mask(std::countr_zero(strides));
  const uint64_t ahead = (a.offset - b.offset) & mask, behind = (b.offset - a.offset) & mask;
  if (ahead >= b_size && behind >= a_size) return Alias::no;
  return strides == 0 && ahead == 0 && a_size == b_size ? Alias::must : Alias::may;
}

bool is_smaller_than(const Value* object, uint64_t size) {
  if (size == unknown_size) return false;
  const std::optional<uint64_t> extent = object_size(object);
  return extent && *extent < size;
}

/// Whether the pointer can only be an address that was captured.
bool comes_from_capture(Value* object) {
  return object->is<LoadInst>() || (object->is<CallInst>() && object->as<CallInst>()->intrinsic() == Intrinsic::none);
}

bool is_constant_memory(const Value* object) {
  return object->is<GlobalVariable>() && object->as<GlobalVariable>()->is_const();
}

enum class Containment : uint8_t { unrelated, apart, overlapping };

/// Descends from `outer`'s base type to the member that it accesses, looking for `inner`'s base type on the way.
/// A scalar type's one member is its parent, so the path goes on up to the root, which is left in `root`.
Containment find_within(const Module& module, const AliasTag& outer, const AliasTag& inner, uint32_t& root) {
  constexpr unsigned path_limit = 64;
  uint64_t offset = outer.offset;
  root = outer.base;
  for (unsigned steps = 0; steps < path_limit; ++steps) {
    if (root == inner.base) return offset == inner.offset ? Containment::overlapping : Containment::apart;
    const std::vector<AliasType::Member>& members = module.alias_types[root].members;
    if (members.empty()) return Containment::unrelated;
    auto member = std::ranges::upper_bound(members, offset, {}, &AliasType::Member::offset);
    if (member == members.begin()) break;
    --member;
    offset -= member->offset;
    root = member->type;
  }
  return Containment::overlapping;
}

}  // namespace

bool tags_may_alias(const Module& module, uint32_t a, uint32_t b) {
  if (a == 0 || b == 0 || a == b) return true;
  const AliasTag &first = module.alias_tags[a], &second = module.alias_tags[b];
  uint32_t first_root = 0, second_root = 0;
  Containment found = find_within(module, first, second, first_root);
  if (found == Containment::unrelated) found = find_within(module, second, first, second_root);
  return found == Containment::unrelated ? first_root != second_root : found == Containment::overlapping;
}

bool AliasAnalysis::is_uncaptured(Value* local) {
  if (local->id() >= privacy_.size()) privacy_.resize(std::max(local->id() + 1, function_.value_count()));
  Privacy& privacy = privacy_[local->id()];
  if (privacy == Privacy::unknown) privacy = follow_pointer(local).captured ? Privacy::escapes : Privacy::kept;
  return privacy == Privacy::kept;
}

bool AliasAnalysis::is_private(Value* object) {
  return object->is<Instruction>() && is_identified_object(object) && is_uncaptured(object);
}

bool AliasAnalysis::is_hidden_from(Value* object, Value* other) {
  if (!is_identified_object(object)) return false;
  if (const auto* global = object->try_as<GlobalVariable>()) {
    const ModuleFacts::Variable facts = facts_.variable(*global);
    return !facts.captured && (comes_from_capture(other) || (other->is<Argument>() && !facts.passed));
  }
  return other->is<Argument>() || (comes_from_capture(other) && is_uncaptured(object));
}

bool AliasAnalysis::objects_may_overlap(Value* a, Value* b) {
  if (a == b) return true;
  if (is_identified_object(a) && is_identified_object(b)) return false;
  return !is_hidden_from(a, b) && !is_hidden_from(b, a);
}

Alias AliasAnalysis::alias(const MemoryAccess& a, const MemoryAccess& b) {
  LinearAddress first(a);
  const LinearAddress second(b);
  if (first.base == second.base) {
    const bool sized = a.size != unknown_size && b.size != unknown_size;
    const Alias result = sized ? alias_by_distance(first, a.size, second, b.size) : Alias::may;
    // Type punning through one visible address is common enough to honour.
    if (result != Alias::may || (first.term_count == 0 && sized)) return result;
    return tags_may_alias(*function_.get_module(), a.tag, b.tag) ? Alias::may : Alias::no;
  }
  if (!tags_may_alias(*function_.get_module(), a.tag, b.tag)) return Alias::no;
  Value* first_object = underlying_object(first.base);
  Value* second_object = underlying_object(second.base);
  if (!objects_may_overlap(first_object, second_object)) return Alias::no;
  return is_smaller_than(first_object, b.size) || is_smaller_than(second_object, a.size) ? Alias::no : Alias::may;
}

bool AliasAnalysis::call_may_touch(const CallInst& call, const MemoryAccess& access, bool write) {
  if (const BlockOperation operation = as_block_operation(call)) {
    Value* address = write ? operation.destination : operation.source;
    return address && may_alias({address, operation.size ? operation.size->bits() : unknown_size}, access);
  }
  const Effects effects = facts_.effects(call);
  const Reach& reach = write ? effects.writes : effects.reads;
  if (write && reach.is_empty()) return false;
  Value* object = underlying_object(access.address);
  if (const auto* global = object->try_as<GlobalVariable>()) {
    const ModuleFacts::Variable facts = facts_.variable(*global);
    if (write && global->is_const()) return false;
    if ((reach.globals & facts.bit) || (reach.escaped && facts.captured)) return true;
  } else if (is_identified_object(object)) {
    // After a second return, memory holds what was stored since the first.
    if ((reach.escaped && !is_uncaptured(object)) || (call.attributes() & Attributes::returns_twice)) return true;
  } else {
    const uint64_t candidates = comes_from_capture(object) ? facts_.captured_globals
                                : object->is<Argument>()   ? facts_.exposed_globals
                                                           : ~uint64_t{0};
    if (reach.escaped || (reach.globals & candidates)) return true;
  }
  for (unsigned i = 0; i < call.argument_count(); ++i) {
    Value* argument = call.argument(i);
    if (!argument->get_type()->is_pointer_type()) continue;
    if (!reach.arguments && !call.signature()->argument(i).has(Passing::by_value)) continue;
    if (argument_promises(call, i) & (write ? Argument::no_write : Argument::no_read)) continue;
    if (!is_null(argument) && objects_may_overlap(underlying_object(argument), object)) return true;
  }
  return false;
}

bool AliasAnalysis::may_touch(const Instruction& instruction, const MemoryAccess& access, bool write) {
  switch (instruction.opcode()) {
    case Op::call: return call_may_touch(*instruction.as<CallInst>(), access, write);
    case Op::load:
    case Op::store:
      if (instruction.ordering() == Ordering::not_atomic) {
        return instruction.is_store() == write && may_alias(MemoryAccess::of(instruction), access);
      }
      [[fallthrough]];
    case Op::atomicrmw:
    case Op::cmpxchg:
    case Op::fence:
    case Op::va_arg: return !is_private(underlying_object(access.address));
    default: return false;
  }
}

bool AliasAnalysis::may_write(const Instruction& instruction, const MemoryAccess& access) {
  return may_touch(instruction, access, true) &&
         (instruction.is_call() || !is_constant_memory(underlying_object(access.address)));
}

bool AliasAnalysis::may_read(const Instruction& instruction, const MemoryAccess& access) {
  return may_touch(instruction, access, false);
}

}  // namespace lightir
