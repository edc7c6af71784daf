#include "codegen/regalloc/parallel_moves.hpp"

#include <gtest/gtest.h>

#include <map>

namespace lightir::x86 {
namespace {

/// Runs the emitted moves on a machine in which each place starts with its own number.
std::map<Place, Place> execute(const MachineFunction& machine, const std::vector<Place>& places) {
  std::map<Place, Place> contents;
  for (const Place place : places) contents[place] = place;
  for (const MachineInstruction& move : machine.instructions) {
    const auto place = [&](unsigned operand) {
      return move.registers[operand] != no_register ? move.registers[operand] : slot_place(move.symbol);
    };
    EXPECT_TRUE(move.registers[0] != no_register || move.registers[1] != no_register) << "memory to memory";
    contents[place(0)] = contents[place(1)];
  }
  return contents;
}

/// Every way in which each of five places takes one of the five, itself included.
void check_all_assignments(RegisterSet spare) {
  const std::vector<Place> places{rax, rcx, slot_place(0), slot_place(1), slot_place(2)};
  for (unsigned choice = 0; choice < 5 * 5 * 5 * 5 * 5; ++choice) {
    MachineFunction machine;
    machine.slots.resize(3);
    ParallelMoves moves(machine);
    std::map<Place, Place> wanted;
    for (unsigned rest = choice; const Place to : places) {
      moves.add(to, wanted[to] = places[rest % 5], RegisterClass::general, 8, 8);
      rest /= 5;
    }
    moves.emit(spare);
    std::map<Place, Place> contents = execute(machine, places);
    for (const Place place : places) ASSERT_EQ(contents[place], wanted[place]) << "assignment " << choice;
  }
}

TEST(ParallelMoves, EveryAssignmentWithNoSpareRegister) { check_all_assignments(0); }
TEST(ParallelMoves, EveryAssignmentWithOneSpareRegister) { check_all_assignments(set_of(rdx)); }
TEST(ParallelMoves, EveryAssignmentWithTwoSpareRegisters) { check_all_assignments(set_of(rdx, rsi)); }

}  // namespace
}  // namespace lightir::x86
