// Every lowering writes its replacement through a Builder, in ordinary operations on whatever types suit it. The
// Builder lowers each of those in turn as it is made, so what it hands back is final: a legal value, a constant, or a
// *bundle*. One expansion of `ctpop` or of a division therefore serves i32, i200 and <3 x i16> alike.
//
// A bundle stands for a value of an illegal type. It is an instruction in no block, whose operands are the parts:
//   - an integer: its words from the lowest, i64 (or one i32 below 32 bits), with zeros above the integer's width;
//   - a vector: its registers, the last one padded with any lanes; or its elements, if no register has such lanes;
//   - a vector of i1: one vector of as many wider integers, each 0 or -1;
//   - an aggregate: its members; or, for a large one, the address of a copy on the stack.
// Instructions are lowered in reverse postorder, so their operands are final by then, except those of phis.
#pragma once

#include <concepts>
#include <functional>
#include <string>
#include <vector>

#include "codegen/machine/opcodes.hpp"
#include "ir/core/inserter.hpp"

namespace lightir::x86 {

using Values = std::vector<Value*>;

/// A right operand: a value, or a number that takes the type of the left one, in every lane.
struct Input {
  Input(Value* value) : value(value) {}
  template <std::integral Number>
  Input(Number number) : number(static_cast<int64_t>(number)) {}

  Value* of_type(Type* type) const { return value ? value : Constant::integer(type, number); }

  Value* value = nullptr;
  int64_t number = 0;
};

class Builder {
 public:
  Builder(Function& function, Features features);

  Function& function() const { return function_; }
  Module& module() const { return *function_.get_module(); }
  Features features() const { return features_; }
  bool has(uint32_t features) const { return features_.has(features); }
  /// For instructions that are legal as they stand.
  Inserter& raw() { return inserter_; }
  /// Throws an Error at the instruction that is being lowered.
  [[noreturn]] void refuse(const std::string& what, const std::string& help = {}) const;

  /// Lowers an instruction of the function, other than a phi.
  void legalize(Instruction& instruction);
  /// Frees the bundles, and the code that only they used. Call it last.
  void clean_up();

  Type* integer_type(unsigned bits) const { return module().get_int_type(bits); }
  /// Another scalar type in the shape of `shape`, which may be a vector.
  static Type* with_scalar(Type* shape, Type* scalar);
  Type* with_integer(Type* shape, unsigned bits) const { return with_scalar(shape, integer_type(bits)); }
  Value* int32(int64_t number) const { return Constant::integer(module().get_int32_type(), number); }
  Value* int64(int64_t number) const { return Constant::integer(module().get_int64_type(), number); }

  Value* binary(Op opcode, Value* left, Input right, uint16_t flags = 0);
  Value* add(Value* left, Input right) { return binary(Op::add, left, right); }
  Value* sub(Value* left, Input right) { return binary(Op::sub, left, right); }
  Value* mul(Value* left, Input right) { return binary(Op::mul, left, right); }
  Value* shl(Value* left, Input right) { return binary(Op::shl, left, right); }
  Value* lshr(Value* left, Input right) { return binary(Op::lshr, left, right); }
  Value* ashr(Value* left, Input right) { return binary(Op::ashr, left, right); }
  Value* bit_and(Value* left, Input right) { return binary(Op::and_, left, right); }
  Value* bit_or(Value* left, Input right) { return binary(Op::or_, left, right); }
  Value* bit_xor(Value* left, Input right) { return binary(Op::xor_, left, right); }
  Value* invert(Value* value) { return bit_xor(value, -1); }
  Value* negate(Value* integer) { return sub(Constant::zero(integer->get_type()), integer); }
  /// -1 for a negative integer, else 0.
  Value* sign_of(Value* integer) { return ashr(integer, integer->get_type()->scalar()->bits() - 1); }
  Value* compare(Predicate predicate, Value* left, Input right);
  Value* select(Value* condition, Input if_true, Input if_false);
  Value* cast(Op opcode, Value* value, Type* type);
  Value* bitcast(Value* value, Type* type) { return cast(Op::bitcast, value, type); }
  /// The bits of a float, or of each in a vector.
  Value* bits_of(Value* value);
  Value* resize(Value* integer, Type* type, bool is_signed = false);
  /// Any operation that needs nothing but operands. It folds nothing, even of constants.
  Value* create(Op opcode, Type* type, ArrayView<Value*> operands);
  /// The operation of `model`, with its flags and predicate, on other types.
  Value* like(const Instruction& model, Type* type, ArrayView<Value*> operands);
  Value* intrinsic(Intrinsic intrinsic, Type* type, ArrayView<Value*> arguments);
  Value* call_library(std::string_view name, Type* result, ArrayView<Value*> arguments);

  Value* offset(Value* address, int64_t bytes);
  Value* load(Type* type, Value* address, uint64_t alignment, uint16_t flags = 0);
  void store(Value* value, Value* address, uint64_t alignment, uint16_t flags = 0);
  Value* stack_slot(Type* type, uint64_t alignment = 0) { return inserter_.stack_slot(type, alignment); }

  /// `second` may be null.
  Value* shuffle(Value* first, Value* second, ArrayView<int32_t> mask);
  /// One machine instruction, or one for each register of an illegal vector type, whose layout its operands share.
  Value* machine(Opcode opcode, Type* type, ArrayView<Value*> operands, int64_t immediate = 0);
  /// Always one, whatever the type.
  Value* instruction(Opcode opcode, Type* type, ArrayView<Value*> operands, int64_t immediate = 0);
  /// The same vector register under another type, of any size.
  Value* retype(Value* value, Type* type);

  /// A legal value is its own one part.
  Values parts(Value* value);
  Value* bundle(Type* type, ArrayView<Value*> parts);
  /// A bundle even for a legal type, which only a user that looks at its `origin` may see.
  Value* placeholder(Type* type);
  static bool is_bundle(const Value* value);
  /// The instruction that a vector was before it was lowered, with final operands; else the value itself.
  Value* origin(Value* value) const;
  Instruction* origin(Value* value, Op opcode) const { return as_op(origin(value), opcode); }
  /// The instructions that compute a constant for which needs_instructions holds; else the value itself.
  Value* materialize(Value* value);

  /// A phi, or a bundle of them, at the top of the current block. Masks get lanes of `mask_bits`, unless that is 0.
  Value* phi(Type* type, unsigned mask_bits = 0);
  /// Adds the edge from `predecessor`, and moves there.
  void add_incoming(Value* phi, Value* value, BasicBlock* predecessor);
  /// A loop that runs at least once. `body` updates the state, and returns whether to go round again.
  Values repeat(Values state, const std::function<Value*(Values& state)>& body);

  /// Where the function's result goes, if that is too large for registers.
  Value* result_address = nullptr;

 private:
  template <typename Make>
  Value* make(Make make);
  Value* replace(Instruction& instruction);

  Function& function_;
  Inserter inserter_;
  Features features_;
  std::vector<Instruction*> origins_;  // By value id.
  std::vector<Instruction*> detached_;
};

}  // namespace lightir::x86
