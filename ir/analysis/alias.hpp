#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "ir/core/module.hpp"

namespace lightir {

class ModuleFacts;

/// Some bytes of memory.
struct MemoryAccess {
  /// Any bytes of the object, before the address too.
  static constexpr uint64_t unknown_size = ~uint64_t{0};

  Value* address = nullptr;
  uint64_t size = unknown_size;
  uint32_t tag = 0;    // Of Module::alias_tags.
  int64_t offset = 0;  // Added to the address.

  /// Of a load or store.
  static MemoryAccess of(const Instruction& access) {
    const bool is_store = access.is_store();
    return {access.get_operand(is_store), (is_store ? access.get_operand(0) : &access)->get_type()->store_size(),
            access.alias_tag()};
  }
  /// What the access may touch in any iteration of a loop in which its address varies.
  MemoryAccess anywhere() const { return {address, unknown_size, tag}; }
};

/// `must` is the same address and size.
enum class Alias : uint8_t { no, may, must };

/// An address as a base plus constant bytes.
struct BaseAndOffset {
  Value* base;
  int64_t offset;
};
BaseAndOffset strip_constant_offsets(Value* address);

/// The value that an address is derived from by getelementptr, and by phis and selects that stay in one object.
Value* underlying_object(Value* address);
/// An alloca, a global variable, a fresh allocation, or a `noalias` or `byval` argument: two of them never overlap.
bool is_identified_object(const Value* object);
/// The bytes of a fixed-size alloca, a `byval` argument or a global variable that this module lays out.
std::optional<uint64_t> object_size(const Value* object);
/// False if the type-based tags say that two accesses cannot overlap.
bool tags_may_alias(const Module& module, uint32_t a, uint32_t b);

/// What becomes of an address and of those derived from it.
struct PointerUses {
  bool captured = false;  // A copy may be made. The rest is then incomplete.
  bool read = false;
  bool written = false;
  bool passed = false;  // To a function that keeps no copy.
  bool merged = false;  // In a phi or select.
};
PointerUses follow_pointer(Value* local);
/// Adds what comes of one operand's holding the address.
void follow_use(const Operand& use, PointerUses& uses);
/// The Argument flags that hold for one argument of a call.
uint16_t argument_promises(const CallInst& call, unsigned index);

/// Answers hold where each SSA value has the same value in both accesses. To compare different iterations of a loop,
/// pass `anywhere()` for an address that varies in it. Make one for each run of a pass: it remembers what escapes.
class AliasAnalysis {
 public:
  AliasAnalysis(Function& function, const ModuleFacts& facts) : function_(function), facts_(facts) {}

  Alias alias(const MemoryAccess& a, const MemoryAccess& b);
  bool may_alias(const MemoryAccess& a, const MemoryAccess& b) { return alias(a, b) != Alias::no; }
  /// For any instruction, calls included. An atomic access counts as touching all that others can see.
  bool may_write(const Instruction& instruction, const MemoryAccess& access);
  bool may_read(const Instruction& instruction, const MemoryAccess& access);
  /// Whether it is an alloca or a fresh allocation whose address goes nowhere but to accesses and calls that keep no
  /// copy, so that no other thread and no other call can touch it.
  bool is_private(Value* object);

 private:
  bool may_touch(const Instruction& instruction, const MemoryAccess& access, bool write);
  bool call_may_touch(const CallInst& call, const MemoryAccess& access, bool write);
  bool objects_may_overlap(Value* a, Value* b);
  bool is_hidden_from(Value* object, Value* other);
  bool is_uncaptured(Value* local);

  enum class Privacy : uint8_t { unknown, kept, escapes };
  Function& function_;
  const ModuleFacts& facts_;
  std::vector<Privacy> privacy_;
};

}  // namespace lightir
