#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "codegen/observer.hpp"

namespace lightir::explain {

/// The linear scan of one function as a picture: a row for each variable, along the positions of the instructions.
class AllocationChart {
 public:
  /// Takes the function before allocation. Each of its debug positions has a line of `ir_lines`, from 1.
  AllocationChart(const x86::MachineFunction& machine, const std::vector<std::string_view>& ir_lines);

  std::string svg(const x86::Intervals& intervals, const std::vector<x86::RegisterChange>& changes) const;

 private:
  /// Where a virtual register comes from.
  struct Origin {
    uint32_t line = 0;
    std::string name;
  };

  std::vector<Origin> origins_;   // By register.
  std::vector<bool> is_in_loop_;  // By block.
};

}  // namespace lightir::explain
