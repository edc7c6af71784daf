// A load is redundant if every path to it has read or written the same place, with nothing in between that may write
// there. Each block's memory instructions stand in one flat array, and a search runs backward through them and over
// the graph, on a budget. It only starts for a place that some earlier instruction has touched. A place is a base and
// constant bytes, and a base that is a phi becomes the incoming value as the search crosses its block.
#include "ir/passes/scalar/available_loads.hpp"

#include <bit>

#include "ir/analysis/patterns.hpp"
#include "ir/analysis/value_facts.hpp"
#include "ir/core/constant_fold.hpp"
#include "ir/core/inserter.hpp"

namespace lightir {

namespace {

constexpr int search_budget = 240;
constexpr int block_cost = 2, query_cost = 3;
constexpr unsigned predecessor_limit = 16;
constexpr int64_t any_offset = INT64_MIN;

/// Whether the first bytes of a `from` in memory can be had as a `to` with one cast.
bool is_convertible(const Type* from, const Type* to) {
  if (from == to) return true;
  if (!from->is_plain_scalar() || !to->is_plain_scalar() || from->bits() == 1 || to->bits() == 1) return false;
  if (from->is_integer_type() && to->is_integer_type()) return from->bits() > to->bits();
  return from->bits() == to->bits() && (from->is_integer_type() || to->is_integer_type());
}

/// The base as it is at the end of `predecessor`. Null if `block` computes it.
Value* translate(Value* base, const BasicBlock* block, const BasicBlock* predecessor) {
  if (!is_defined_in(base, block)) return base;
  const auto* phi = base->try_as<PhiInst>();
  return phi && phi->incoming_count() <= predecessor_limit ? phi->value_for(predecessor) : nullptr;
}

}  // namespace

AvailableLoads::AvailableLoads(Function& function, const DominatorTree& dominators, const ModuleFacts& facts)
    : dominators_(dominators),
      aliases_(function, facts),
      updater_(function),
      entry_of_(function.value_count()),
      blocks_(function.block_count()) {
  entries_.reserve(function.value_count() / 2);
  for (BasicBlock* block : dominators.preorder()) {
    blocks_[block->id()].first = entries_.size();
    for (Instruction& instruction : block->get_instructions()) {
      if (!is_tracked(instruction)) continue;
      entry_of_[instruction.id()] = entries_.size();
      entries_.push_back(
          {&instruction, nullptr, 0, instruction.is_load() && instruction.is_simple() ? &instruction : nullptr});
      refresh(instruction);
    }
    blocks_[block->id()].end = entries_.size();
  }
  accessed_.resize(std::bit_ceil(32 * entries_.size() + 1));
}

AvailableLoads::Entry& AvailableLoads::refresh(Instruction& instruction) {
  Entry& entry = entries_[entry_of_[instruction.id()]];
  if ((instruction.is_load() || instruction.is_store()) && instruction.is_simple()) {
    const BaseAndOffset place = strip_constant_offsets(accessed_address(instruction));
    entry.base = place.base;
    entry.offset = place.offset;
  }
  return entry;
}

/// Says whether the place may have been touched before. Only ids go into the hash, so that runs repeat.
bool AvailableLoads::note_access(const Value* base, int64_t offset) {
  const uint64_t key = base->is_local() ? base->id() + 1 : 0;
  const auto bit = [&](int64_t at) {
    return accessed_[((key << 32) + at) * 0x9E3779B97F4A7C15 >> 32 & (accessed_.size() - 1)];
  };
  const bool seen = bit(offset) || bit(any_offset);
  bit(offset) = true;
  return seen;
}

AvailableLoads::Finding AvailableLoads::examine_call(Instruction& call, const MemoryAccess& access) {
  if (is_lifetime_marker(call) && marked_object(call) == access.address)
    return {Outcome::found, UndefValue::get(type_)};
  if (!aliases_.may_write(call, access)) return {Outcome::transparent};
  const BlockOperation operation = as_block_operation(call);
  if (!operation || !operation.size || !type_->is_plain_scalar()) return {Outcome::clobbered};
  const BaseAndOffset target = strip_constant_offsets(operation.destination);
  const uint64_t within = static_cast<uint64_t>(access.offset) - target.offset;
  if (target.base != access.address || within >= operation.size->bits() ||
      access.size > operation.size->bits() - within)
    return {Outcome::clobbered};
  Value* value = nullptr;
  if (operation.fill) {
    if (is_integer(operation.fill, 0)) value = Constant::zero(type_);
  } else {
    const BaseAndOffset source = strip_constant_offsets(operation.source);
    const auto* global = source.base->try_as<GlobalVariable>();
    if (global && global->has_fixed_contents()) value = fold_load(global->get_init(), source.offset + within, type_);
  }
  return {value ? Outcome::found : Outcome::clobbered, value};
}

AvailableLoads::Finding AvailableLoads::scan(uint32_t first, uint32_t end, const MemoryAccess& access) {
  for (uint32_t index = end; index-- > first;) {
    if (--budget_ < 0) return {Outcome::clobbered};
    const Entry& entry = entries_[index];
    if (entry.base == access.address && entry.offset == access.offset) {
      Value* value = entry.loaded ? entry.loaded : entry.instruction->get_operand(0);
      if (is_convertible(value->get_type(), type_)) return {Outcome::found, value};
    }
    if (entry.loaded) continue;
    budget_ -= query_cost;
    if (entry.instruction->is_call()) {
      const Finding finding = examine_call(*entry.instruction, access);
      if (finding.outcome != Outcome::transparent) return finding;
    } else if (aliases_.may_write(*entry.instruction, access)) {
      return {Outcome::clobbered};
    }
  }
  return {Outcome::transparent};
}

/// Searches up through blocks with one predecessor. Without a result, leaves `block` at the join reached, or null.
Value* AvailableLoads::search_straight(BasicBlock*& block, uint32_t end, const MemoryAccess& access) {
  budget_ = search_budget;
  while (true) {
    const Finding finding = scan(blocks_[block->id()].first, end, access);
    BasicBlock* predecessor = block->single_predecessor();
    budget_ -= block_cost;
    if (finding.outcome != Outcome::transparent || (predecessor && is_defined_in(access.address, block)) ||
        budget_ < 0) {
      block = nullptr;
      return finding.value;
    }
    if (!predecessor) return nullptr;
    block = predecessor;
    end = blocks_[block->id()].end;
  }
}

/// Whether all paths to the end of `start` hold the value. If so it adds where they get it to `definitions_`.
bool AvailableLoads::search_paths(BasicBlock* start, Value* start_base, const BasicBlock* join,
                                  const MemoryAccess& wanted) {
  MemoryAccess access = wanted;
  ++search_;
  pending_.assign({{start, start_base}});
  while (!pending_.empty()) {
    const auto [block, base] = pending_.back();
    pending_.pop_back();
    budget_ -= block_cost;
    if (!base || budget_ < 0) return false;
    Block& state = blocks_[block->id()];
    if (state.search >= first_search_) {
      if (state.search == failed_search_ || state.base != base) return false;
      continue;
    }
    state.search = search_;
    state.base = access.address = base;
    const Finding finding = scan(state.first, state.end, access);
    if (finding.outcome == Outcome::found) {
      definitions_.emplace_back(block, finding.value);
      continue;
    }
    if (finding.outcome == Outcome::clobbered || !block->has_uses()) return false;
    if (block == join) {
      // The path has come round a loop to where the value is wanted.
      if (base != wanted.address) return false;
      continue;
    }
    for (BasicBlock* predecessor : block->predecessors()) {
      if (--budget_ < 0) return false;
      pending_.emplace_back(predecessor, translate(base, block, predecessor));
    }
  }
  return true;
}

/// Whether a load at the end of the predecessor would run exactly when this one does, and not more often in a loop.
bool AvailableLoads::can_load_earlier(const Instruction& load, const BasicBlock* predecessor) const {
  constexpr unsigned distance_limit = 32;
  if (!jump_target(predecessor) || dominators_.dominates(load.get_parent(), predecessor)) return false;
  unsigned distance = 0;
  for (const Instruction* earlier = load.previous(); earlier; earlier = earlier->previous()) {
    if (++distance > distance_limit || !always_continues(*earlier)) return false;
  }
  return true;
}

Value* AvailableLoads::search_predecessors(Instruction& load, BasicBlock* join, const MemoryAccess& access) {
  if (is_defined_in(access.address, join) && !access.address->is<PhiInst>()) return nullptr;
  definitions_.clear();
  first_search_ = search_ + 1;
  failed_search_ = 0;
  BasicBlock* lacking = nullptr;
  for (BasicBlock* predecessor : join->predecessors()) {
    Value* base = translate(access.address, join, predecessor);
    if (!base) return nullptr;
    const size_t found = definitions_.size();
    if (search_paths(predecessor, base, join, access)) continue;
    if (lacking || join != load.get_parent() || !can_load_earlier(load, predecessor)) return nullptr;
    definitions_.resize(found);
    failed_search_ = search_;
    lacking = predecessor;
  }
  if (definitions_.empty()) return nullptr;
  updater_.reset(type_);
  for (const auto& [block, value] : definitions_) updater_.define(block, convert(value, block->get_terminator()));
  if (lacking) {
    Inserter inserter(lacking->get_terminator());
    Instruction* copy = load.clone(inserter.function());
    copy->set_operand(0, inserter.offset_address(translate(access.address, join, lacking), access.offset));
    updater_.define(lacking, inserter.insert(copy));
  }
  Value* value = updater_.value_at_start(join);
  return value == &load ? nullptr : value;
}

Value* AvailableLoads::convert(Value* value, Instruction* position) {
  const Type* from = value->get_type();
  const Op opcode = from->bits() != type_->bits() ? Op::trunc
                    : from->is_pointer_type()     ? Op::ptrtoint
                    : type_->is_pointer_type()    ? Op::inttoptr
                                                  : Op::bitcast;
  return Inserter(position).cast(opcode, value, type_);
}

Value* AvailableLoads::visit_load(Instruction& load, Value* known) {
  Entry& entry = refresh(load);
  if (!entry.base) return nullptr;
  const bool may_repeat = note_access(entry.base, entry.offset) || as_phi_of(entry.base, load.get_parent());
  if (!known && may_repeat) {
    type_ = load.get_type();
    const MemoryAccess access{entry.base, type_->store_size(), load.alias_tag(), entry.offset};
    BasicBlock* join = load.get_parent();
    known = search_straight(join, entry_of_[load.id()], access);
    if (known) known = convert(known, &load);
    if (join) known = search_predecessors(load, join, access);
  }
  if (known) entry.loaded = known;
  return known;
}

bool AvailableLoads::visit_writer(Instruction& writer) {
  Entry& entry = refresh(writer);
  if (!entry.base) {
    if (const BlockOperation operation = as_block_operation(writer))
      note_access(strip_constant_offsets(operation.destination).base, any_offset);
    return false;
  }
  Value* value = writer.get_operand(0);
  if (!note_access(entry.base, entry.offset) || (!value->is<Constant>() && !value->is<LoadInst>())) return false;
  type_ = value->get_type();
  BasicBlock* block = writer.get_parent();
  // Without its tag, as the store may be what changes the memory's type.
  if (search_straight(block, entry_of_[writer.id()], {entry.base, type_->store_size(), 0, entry.offset}) != value)
    return false;
  entry.loaded = value;
  return true;
}

}  // namespace lightir
