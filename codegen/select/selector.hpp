// Instruction selection goes backward through the function, and is greedy. An instruction asks for its operands in
// registers, or folds them into itself: as an immediate, an address, a load or a compare. Asking for a register is
// what marks a value as needed, so by the time the walk reaches an instruction that all its users folded, it is
// passed over.
//
// Asking for an operand may emit instructions that change the flags. So each rule first gathers its operands, and
// only then emits its compare or fills its fixed registers.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <functional>
#include <optional>

#include "codegen/legalize/legalize.hpp"
#include "codegen/machine/machine_function.hpp"
#include "codegen/machine/symbols.hpp"
#include "codegen/select/calling_convention.hpp"

namespace lightir::x86 {

struct SelectionOptions {
  const Symbols& symbols;
  int level;
  /// The registers that a direct call of this function may change.
  std::function<RegisterSet(const Function&)> clobbers;
};

/// Keeps its memory from one function to the next.
class Selector {
 public:
  explicit Selector(MachineFunction& machine) : machine_(machine) {}
  void run(Function& function, const LegalEntry& entry, const SelectionOptions& options);

 private:
  using enum RegisterClass;

  /// Offsets stay well within 32 bits, as the frame layout and the linker add their own.
  static constexpr unsigned largest_offset_bits = 29;

  /// An operand that may be in memory.
  struct Source {
    Register reg = no_register;
    Address address;
    Source(Register reg) : reg(reg) {}
    Source(const Address& address) : address(address) {}
    bool in_memory() const { return reg == no_register; }
  };
  struct ValueState {
    Register reg = no_register;
    uint32_t home = 0;  // One more than its index in `homes_`.
    bool has_garbage_above = false;
  };

  // blocks.cpp
  void make_blocks();
  void make_edges(uint32_t index, const std::function<float(unsigned)>& frequency);
  void index_incoming_edges();
  void make_phi_moves(uint32_t index);
  void select_block(uint32_t index);
  void end_segment(size_t start, uint32_t debug_position);
  void select(Instruction& instruction);
  void select_branch(BranchInst& branch);
  void select_jump_table(SwitchInst& table);
  bool may_be_in_cycle(const BasicBlock* block);
  uint32_t index_of(const BasicBlock* block) const { return block_index_[block->id()]; }

  // operands.cpp
  Value* resolve(Value* value) const;
  bool is_free_cast(const Instruction& cast) const;
  bool has_zeros_above(const Value* value) const;
  void find_phis_with_garbage();
  Register in_register(Value* value);
  Register result(const Instruction& instruction);
  Register temporary(const Type* type) { return machine_.add_register(class_for(type), register_width(type)); }
  Register temporary(unsigned width) { return machine_.add_register(general, width); }
  /// An integer of fewer than `width` bytes, with that many made right.
  Register extended(Value* value, bool is_signed, unsigned width);
  void extend_into(Register to, Value* value, bool is_signed, unsigned width);
  LoadInst* foldable_load(Value* value, unsigned bytes, unsigned alignment = 1) const;
  bool memory_is_unchanged_since(const Instruction& load) const;
  Source source(Value* value, unsigned bytes, unsigned alignment = 1);
  /// The instruction, if it has this opcode, one use, and stands in the current block.
  Instruction* foldable(Value* value, Op opcode) const;
  bool is_in_current_loop(const Instruction& instruction) const;
  static std::optional<int32_t> as_immediate(const Value* value);

  // constants.cpp
  Register constant_register(Constant* constant);
  std::optional<Address> direct_address(Constant* pointer);
  Register integer_register(uint64_t value);
  Register address_register(const Address& address);
  Register add_constant(const MachineInstruction& maker, RegisterClass kind, unsigned width);
  Register shared_constant(const MachineInstruction& maker, RegisterClass kind, unsigned width);
  Address pool_address(const Constant* constant, unsigned size);
  Address symbol_address(Anchor anchor, const Constant* symbol, int32_t offset = 0);
  void copy_to(Register physical, Register from);

  // addresses.cpp
  Address address_of(Value* pointer, const Instruction* whole = nullptr);
  bool should_fold(const GetElementPtrInst& gep, const Address& address) const;
  void add_index(Address& address, Value* index, uint64_t stride);
  void add_offset(Address& address, int64_t offset);
  void add_register(Address& address, Register index, unsigned scale);
  void set_base(Address& address, Value* base);
  const Address* home_of(Value* value);
  const Address& set_home(const Value& value, const Address& address);
  bool has_fixed_slot(const AllocaInst& alloca);
  Address add_alloca_slot(const AllocaInst& alloca, uint64_t slack);
  void select_address(Instruction& gep);
  void select_alloca(AllocaInst& alloca);

  // memory.cpp
  void select_load(Instruction& load);
  void select_store(StoreInst& store);
  void store_value(const Address& address, Value* value, unsigned bytes);
  bool select_update(StoreInst& store);
  void select_atomic(Instruction& atomic);
  void copy_memory(const Address& to, const Address& from, uint64_t size);
  void select_string_operation(CallInst& call);

  // integers.cpp
  void select_arithmetic(Instruction& instruction, Opcode family);
  bool select_add_specially(Instruction& add);
  bool select_and_specially(Instruction& instruction);
  void select_multiply(Instruction& multiply);
  void multiply_by_constant(Register to, Register from, int64_t factor, unsigned width);
  void select_division(Instruction& division);
  const Instruction* partner_division(const Instruction& division) const;
  bool share_division(Instruction& division);
  void select_shift(Instruction& shift);
  void select_cast(Instruction& cast);
  void select_target(TargetInst& instruction);

  // conditions.cpp
  Condition set_flags(Value* condition, bool for_branch);
  Condition compare_integers(const Instruction& compare);
  std::optional<Condition> test_bits(Value* masked);
  Condition compare_floats(const Instruction& compare);
  void materialise_compare(Register to, const Instruction& compare);
  void select_select(Instruction& select);
  bool select_between_constants(Instruction& select);
  bool select_float_without_branch(Instruction& select);

  // floats.cpp
  void select_float_arithmetic(Instruction& instruction);
  void select_float_cast(Instruction& cast);
  Address x87_address(Value* value);
  void push_x87(Value* value);
  void pop_x87(Value& value);
  void select_x87_cast(Instruction& cast);
  void settle_x87(Instruction& instruction);

  // calls.cpp
  void place_arguments();
  void receive_arguments();
  void save_variadic_registers();
  void select_call(CallInst& call);
  bool is_tail_call(const ReturnInst& ret, const CallInst& call);
  void pass_on_stack(Value* argument, const Passing& passing, const Address& place);
  Register as_passed(Value* value, const Passing& passing);
  void receive(Value& value, Register from, const Passing& passing);
  RegisterSet receive_results(CallInst& call);
  void select_return(ReturnInst& ret);
  void emit_with_effects(MachineInstruction instruction, Effects effects);

  // intrinsics.cpp
  void select_intrinsic(CallInst& call);
  void select_va_start(CallInst& call);
  void select_thread_address(CallInst& call);

  // inline_assembly.cpp
  friend class AssemblyStatement;
  void select_inline_assembly(CallInst& call);

  MachineInstruction& emit(Opcode opcode, unsigned width, Register to = no_register, Register from = no_register,
                           Register other = no_register) {
    return machine_.instructions.emplace_back(opcode, width, to, from, other);
  }
  MachineInstruction& emit(const MachineInstruction& instruction) {
    return machine_.instructions.emplace_back(instruction);
  }
  /// Puts `operand` where the row allows memory.
  MachineInstruction& emit(MachineInstruction instruction, const Source& operand) {
    if (operand.in_memory()) return emit(instruction.at(operand.address));
    instruction.registers[instruction.info().memory_operand] = operand.reg;
    return emit(instruction);
  }
  bool has(uint32_t features) const { return machine_.features.has(features); }
  bool is_needed(const Value& value) const { return values_[value.id()].reg != no_register; }

  MachineFunction& machine_;
  Function* function_ = nullptr;
  const LegalEntry* entry_ = nullptr;
  const SelectionOptions* options_ = nullptr;

  std::vector<BasicBlock*> order_;
  std::vector<uint32_t> block_index_;
  std::vector<uint32_t> edge_between_;  // Scratch, by the block at the other end.
  std::vector<bool> in_cycle_;
  std::vector<ValueState> values_;
  std::vector<Address> homes_;  // Of fixed allocas, `byval` arguments and x87 values.
  absl::flat_hash_map<std::tuple<Opcode, Anchor, uint8_t, uint32_t, int64_t>, Register> shared_constants_;
  absl::flat_hash_map<std::pair<const Constant*, unsigned>, uint32_t> pool_index_;
  absl::flat_hash_map<const Constant*, uint32_t> symbol_index_;
  absl::flat_hash_map<const Instruction*, const Instruction*> earlier_divisions_;
  std::vector<ArgumentPlaces::Place> argument_places_;
  ArgumentPlaces named_arguments_{false};

  MachineBlock* block_ = nullptr;
  const Instruction* current_ = nullptr;
  const CallInst* tail_call_ = nullptr;
  Argument* struct_return_ = nullptr;
  std::optional<bool> exposes_frame_;
  std::optional<Address> register_save_area_;
  uint64_t fixed_alloca_bytes_ = 0;
  bool returns_twice_ = false;
};

}  // namespace lightir::x86
