// Whether accesses in a nest of loops can touch the same bytes. The nest is the scope of the Evolution. What cannot be
// proved is added to the Requirements, where a check at run time can settle it.
#pragma once

#include "ir/analysis/alias.hpp"
#include "ir/analysis/requirements.hpp"
#include "ir/support/function_ref.hpp"

namespace lightir {

class Dependences {
 public:
  Dependences(Evolution& evolution, AliasAnalysis& aliases, Requirements& requirements)
      : evolution_(evolution), aliases_(aliases), requirements_(requirements) {}

  /// Whether two loads or stores touch different bytes throughout the nest.
  bool are_disjoint(const Instruction& first, const Instruction& second);
  /// Whether any `width` successive iterations of the scope can run in lockstep, each instruction for all of them
  /// before the next. `first` comes no later than `second` in the order of the blocks.
  bool allow_lockstep(const Instruction& first, const Instruction& second, unsigned width);
  /// Whether the scope and its one inner loop can change places: the two meet, if at all, only in the same iteration of
  /// one of the loops.
  bool allow_interchange(const Instruction& first, const Instruction& second, const Loop& inner);
  /// Whether every address that a load may have, even where it does not run, lies in one global or local.
  bool stays_in_object(const Instruction& instruction);
  bool are_in_different_objects(const Instruction& first, const Instruction& second);

 private:
  struct Access {
    Polynomial address;
    int64_t size;
  };
  Access describe(const Instruction& instruction);
  bool ranges_are_disjoint(const Access& first, const Access& second);
  bool keep_to_rows(const Access& first, const Access& second, const Loop& loop);
  /// Takes back the requirements of a test that fails, or that would pass only in loops too short to matter.
  bool attempt(FunctionRef<bool()> test);
  bool keep_to_columns(const Access& first, const Access& second, int64_t stride, unsigned width);
  bool keep_distance(const Access& first, const Access& second, const Polynomial& stride, unsigned width);

  Evolution& evolution_;
  AliasAnalysis& aliases_;
  Requirements& requirements_;
};

}  // namespace lightir
