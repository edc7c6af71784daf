#pragma once

#include <absl/container/inlined_vector.h>

#include "ir/passes/loop/bulk_loop.hpp"
#include "ir/passes/vector/plan.hpp"

namespace lightir {

/// A value for all lanes: one vector for each part.
using Parts = absl::InlinedVector<Value*, 4>;

/// The lanes that are running. No parts means all.
struct Mask {
  Parts parts;
  bool may_be_empty = false;
};

/// Makes the vector forms of a plan's instructions, for one vector loop. Control flow is the caller's business.
class LaneBuilder {
 public:
  LaneBuilder(const VectorPlan& plan, unsigned parts, BulkLoops& bulk, Inserter& inserter)
      : plan_(plan), parts_(parts), bulk_(bulk), inserter_(inserter) {}

  Value* scalar(Value* uniform) const;
  Parts vectors(Value* value);
  void define(const Value* original, Parts parts) { values_[original] = std::move(parts); }
  /// One scalar for a uniform instruction, and else its vectors, if it has any.
  Parts definition(const Value* original) { return values_[original]; }
  void set_counter(const Loop& loop, Value* counter) { counters_[&loop] = counter; }
  Expander expander();

  /// Of a phi of the header that has a formula.
  void emit_recurrence(PhiInst& phi, Value* start);
  /// Of anything but a phi or a branch.
  void emit(Instruction& instruction, const Mask& mask);
  /// An i1 that says whether any lane is set.
  Value* any(const Parts& mask);

  template <typename Make>
  Parts each_part(Make make) const {
    Parts parts;
    for (unsigned part = 0; part < parts_; ++part) parts.push_back(make(part));
    return parts;
  }

 private:
  Type* widened(Type* type) const { return VectorType::get(type, plan_.lanes); }
  /// The numbers of a part's lanes, times a factor.
  Constant* lane_numbers(Type* type, unsigned part, int64_t factor) const;
  Parts emit_arithmetic(Instruction& instruction);
  Parts emit_distance(const Instruction& compare);
  Parts emit_division(Instruction& division);
  Parts emit_in_line(Instruction& instruction, const LaneAccess& access, const Mask& mask);
  Parts emit_scattered(Instruction& instruction, const LaneAccess& access);

  const VectorPlan& plan_;
  unsigned parts_;
  BulkLoops& bulk_;
  Inserter& inserter_;
  absl::flat_hash_map<const Value*, Parts> values_;
  absl::flat_hash_map<const Value*, Value*> invariant_splats_;
  absl::flat_hash_map<const Loop*, Value*> counters_;
};

}  // namespace lightir
