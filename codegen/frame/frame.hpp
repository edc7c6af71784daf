#pragma once

#include <vector>

#include "codegen/machine/machine_function.hpp"

namespace lightir::x86 {

/// The stack frame of an allocated function. From the top: the return address, the saved registers, the slots,
/// variable-size allocas, and the outgoing arguments.
class Frame {
 public:
  /// Places the slots, and finds the blocks that need the frame. It may put new blocks on edges, for prologues.
  Frame(MachineFunction& machine, bool shrink_wrap);

  bool is_empty() const { return saved_ == 0 && size_ == 0 && !has_frame_pointer_; }
  /// Whether a block's own instructions run within the frame.
  bool covers(uint32_t block) const { return block >= coverage_.size() || coverage_[block] != outside; }
  bool is_built_by(uint32_t block) const { return block < coverage_.size() && coverage_[block] == builds; }
  unsigned epilogue_length() const { return std::popcount(saved_) + (size_ != 0) + has_frame_pointer_; }

  using Code = std::vector<MachineInstruction>;
  void append_prologue(Code& out) const;
  void append_epilogue(Code& out) const;
  /// Tells the unwinder, at the start of a block, that the frame is whole or absent.
  void append_unwind_state(Code& out, bool is_whole, bool registers_were_saved) const;
  /// Rewrites an address in the frame as one from rsp or rbp.
  void resolve_address(MachineInstruction& instruction, bool is_covered) const;

  /// Touches the pages of `size` bytes above rsp, from the top, so that none of them skips the guard page.
  static void append_probe(Code& out, Register size);

 private:
  enum Coverage : uint8_t { outside, inside, builds };

  void place_slots();
  void find_coverage(const std::vector<uint8_t>& needs);
  void append_saved_places(Code& out) const;
  int32_t pushed_bytes() const { return 8 * (std::popcount(saved_) + has_frame_pointer_); }

  MachineFunction& machine_;
  std::vector<Coverage> coverage_;
  RegisterSet saved_ = 0;    // Without a frame pointer.
  int32_t size_ = 0;         // What the prologue subtracts from rsp.
  int32_t slots_start_ = 0;  // From rsp. Negative in the red zone.
  int32_t outgoing_ = 0;
  bool has_frame_pointer_;
  bool realigns_;
};

}  // namespace lightir::x86
