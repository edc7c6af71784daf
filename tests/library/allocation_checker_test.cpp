// The checker passes what the allocator makes, and notices each way in which that is then damaged.
#include <gtest/gtest.h>

#include <algorithm>

#include "codegen/regalloc/checker.hpp"
#include "codegen/regalloc/linear_scan.hpp"

namespace lightir::x86 {
namespace {

class AllocationChecker : public testing::Test {
 protected:
  /// Eight loads that are all live at once, and then summed, in five registers.
  void SetUp() override {
    machine_.reset(*Function::create(FunctionType::get(module_.get_void_type(), {}), "f", &module_), {});
    std::vector<Register> values;
    for (int32_t i = 0; i < 8; ++i) {
      values.push_back(machine_.add_register(RegisterClass::general, 8));
      machine_.instructions.push_back(make_load(RegisterClass::general, 8, values.back(), Address::at(rsp, 8 * i)));
    }
    Register sum = values[0];
    for (size_t i = 1; i < values.size(); ++i) {
      const Register next = machine_.add_register(RegisterClass::general, 8);
      machine_.instructions.emplace_back(Opcode::sub, 8, next, std::exchange(sum, next), values[i]);
    }
    machine_.blocks.push_back({.instructions = {0, static_cast<uint32_t>(machine_.instructions.size())}});
    original_ = machine_;
    LinearScan(machine_).run(allocatable_registers(machine_, true));
  }

  MachineInstruction& first(Opcode opcode) {
    return *std::ranges::find(machine_.instructions, opcode, &MachineInstruction::opcode);
  }
  void check() const { check_allocation(machine_, original_); }

 private:
  Module module_;
  MachineFunction machine_;
  MachineFunction original_;
};

TEST_F(AllocationChecker, PassesTheAllocatorsWork) { EXPECT_NO_THROW(check()); }

TEST_F(AllocationChecker, FindsAnOperandInTheWrongRegister) {
  first(Opcode::sub).registers[2] = r15;
  EXPECT_THROW(check(), Error);
}

TEST_F(AllocationChecker, FindsASpillToTheWrongSlot) {
  ++first(Opcode::store).symbol;
  EXPECT_THROW(check(), Error);
}

TEST_F(AllocationChecker, FindsASpillThatIsTooNarrow) {
  first(Opcode::store).width = 4;
  EXPECT_THROW(check(), Error);
}

TEST_F(AllocationChecker, FindsAnUntiedResult) {
  first(Opcode::sub).registers[0] = r15;
  EXPECT_THROW(check(), Error);
}

}  // namespace
}  // namespace lightir::x86
