#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "ir/core/intrinsic.hpp"
#include "ir/core/list.hpp"
#include "ir/core/value.hpp"
#include "ir/support/arena.hpp"
#include "ir/support/error.hpp"

namespace lightir {

class BasicBlock;
class Function;

/// As in LLVM, a floating-point predicate is a set of outcomes: equal 1, greater 2, less 4, unordered 8.
// clang-format off
enum class Predicate : uint8_t {
  f_false, f_oeq, f_ogt, f_oge, f_olt, f_ole, f_one, f_ord, f_uno, f_ueq, f_ugt, f_uge, f_ult, f_ule, f_une, f_true,
  eq, ne, ugt, uge, ult, ule, sgt, sge, slt, sle,
};
// clang-format on

/// The predicate that holds exactly when this one does not.
Predicate inverse(Predicate predicate);
/// The predicate that gives the same result on exchanged operands.
Predicate swapped(Predicate predicate);
inline bool is_equality(Predicate predicate) { return predicate == Predicate::eq || predicate == Predicate::ne; }
inline bool is_signed(Predicate predicate) { return predicate >= Predicate::sgt; }
inline bool is_unsigned(Predicate predicate) { return predicate >= Predicate::ugt && predicate <= Predicate::ule; }
std::string_view spelling(Predicate predicate);

enum class Ordering : uint8_t { not_atomic, unordered, monotonic, acquire, release, acq_rel, seq_cst };

// clang-format off
enum class AtomicOperation : uint8_t {
  xchg, add, sub, and_, nand, or_, xor_, max, min, umax, umin, fadd, fsub, fmax, fmin,
};
// clang-format on

/// All instructions have this one layout. The classes in instructions.hpp add accessors, and say what the operands are.
class Instruction : public User, public ListNode<Instruction> {
 public:
  // clang-format off
  enum OpID : uint8_t {
    phi = phi_opcode,
    ret, br, switch_, indirectbr, unreachable,
    add, sub, mul, sdiv, udiv, srem, urem, shl, lshr, ashr, and_, or_, xor_,
    fadd, fsub, fmul, fdiv, frem, fneg,
    trunc, zext, sext, fptrunc, fpext, fptosi, fptoui, sitofp, uitofp, ptrtoint, inttoptr, bitcast,
    icmp, fcmp, select, freeze, getelementptr,
    extractvalue, insertvalue, extractelement, insertelement, shufflevector,
    alloca, load, store, atomicrmw, cmpxchg, fence, va_arg, call,
    target,  // One machine instruction, made by the legaliser.
    // The course's names for comparisons. Only `get_instr_type` gives these.
    ge, gt, le, lt, eq, ne, fge, fgt, fle, flt, feq, fne,
  };
  // clang-format on

  enum Flag : uint16_t {
    no_signed_wrap = 1 << 0,
    no_unsigned_wrap = 1 << 1,
    exact = 1 << 2,
    in_bounds = 1 << 3,
    disjoint = 1 << 4,      // Of `or`.
    non_negative = 1 << 5,  // `nneg` of a cast.
    volatile_ = 1 << 6,
    reassociate = 1 << 7,
    no_nans = 1 << 8,
    no_infinities = 1 << 9,
    no_signed_zeros = 1 << 10,
    reciprocal = 1 << 11,
    contract = 1 << 12,
    approximate = 1 << 13,
    tail = 1 << 14,  // The callee touches no alloca of the caller.
    must_tail = 1 << 15,
  };
  static constexpr uint16_t fast_math =
      reassociate | no_nans | no_infinities | no_signed_zeros | reciprocal | contract | approximate;
  /// Promises whose breach makes the result poison.
  static constexpr uint16_t poison_flags =
      no_signed_wrap | no_unsigned_wrap | exact | in_bounds | disjoint | non_negative | no_nans | no_infinities;

  /// Makes an instruction of the right class, in no block yet, with room for `capacity` operands. It checks nothing.
  static Instruction* create(Function& function, OpID opcode, Type* type, unsigned capacity);
  static Instruction* create(Function& function, OpID opcode, Type* type, ArrayView<Value*> operands);
  /// A copy for `function` with the same operands, in no block.
  Instruction* clone(Function& function) const;
  /// The same with room for its operands but none yet. It only reads the original, so several threads may copy one.
  Instruction* clone_without_operands(Function& function) const;
  ~Instruction() override { remove_all_operands(); }

  OpID opcode() const { return static_cast<OpID>(opcode_); }
  OpID get_instr_type() const;
  std::string get_instr_op_name() const;

  BasicBlock* get_parent() const { return parent_; }
  void set_parent(BasicBlock* parent) { parent_ = parent; }
  void set_parent_null() { parent_ = nullptr; }
  Function* get_function() const;

  void insert_before(Instruction* position);
  /// Leaves its block first. `insert_before` is for an instruction that is in none.
  void move_before(Instruction* position);
  /// Leaves its block and frees its memory for the next instruction. Remaining uses become undef.
  void erase();
  void replace_and_erase(Value* replacement);
  /// Like `erase`, for an instruction in no block.
  void destroy();

  uint16_t flags() const { return flags_; }
  bool has(Flag flag) const { return flags_ & flag; }
  void set_flags(uint16_t flags) { flags_ = flags; }
  void add_flags(uint16_t flags) { flags_ |= flags; }
  void drop_flags(uint16_t flags) { flags_ &= ~flags; }
  /// Only to another opcode of the same class.
  void set_opcode(OpID opcode) { opcode_ = opcode; }
  void set_type(Type* type) { type_ = type; }

  /// Of icmp and fcmp.
  Predicate predicate() const { return static_cast<Predicate>(variant_); }
  void set_predicate(Predicate predicate) { variant_ = static_cast<uint8_t>(predicate); }
  /// Of alloca and of memory accesses.
  uint64_t alignment() const { return uint64_t{1} << alignment_log2_; }
  void set_alignment(uint64_t alignment) { alignment_log2_ = __builtin_ctzll(alignment); }
  Ordering ordering() const { return ordering_; }
  void set_ordering(Ordering ordering) { ordering_ = ordering; }
  /// Neither volatile nor atomic.
  bool is_simple() const { return !has(volatile_) && ordering_ == Ordering::not_atomic; }
  /// Of a load or store: an index into Module::alias_tags, or 0 for none.
  uint32_t alias_tag() const { return tag_; }
  void set_alias_tag(uint32_t tag) { tag_ = tag; }

  Location location() const { return location_; }
  /// An index into Module::debug_info's positions, or 0 for none.
  uint32_t debug_position() const { return debug_position_; }
  void set_location(Location location, uint32_t debug_position = 0) {
    location_ = location;
    debug_position_ = debug_position;
  }
  void copy_location(const Instruction& other) { set_location(other.location_, other.debug_position_); }

  /// `none` for anything but a call of an intrinsic.
  Intrinsic intrinsic() const;
  bool may_read_memory() const;
  /// True for volatile and ordered loads and for lifetime markers too.
  bool may_write_memory() const;
  /// Whether it must stay although its result is unused.
  bool has_side_effects() const;
  bool is_commutative() const;
  /// Whether the two agree in everything but operands, flags, alignment, alias tags and locations.
  bool same_operation(const Instruction& other) const;

  bool isTerminator() const { return opcode_ >= ret && opcode_ <= unreachable; }
  bool isBinary() const { return opcode_ >= add && opcode_ <= frem; }
  bool is_cast() const { return opcode_ >= trunc && opcode_ <= bitcast; }
  bool is_void() const { return type_->is_void_type(); }
  bool is_phi() const { return opcode_ == phi; }
  bool is_store() const { return opcode_ == store; }
  bool is_alloca() const { return opcode_ == alloca; }
  bool is_ret() const { return opcode_ == ret; }
  bool is_load() const { return opcode_ == load; }
  bool is_br() const { return opcode_ == br; }
  bool is_add() const { return opcode_ == add; }
  bool is_sub() const { return opcode_ == sub; }
  bool is_mul() const { return opcode_ == mul; }
  bool is_div() const { return opcode_ == sdiv; }
  bool is_fadd() const { return opcode_ == fadd; }
  bool is_fsub() const { return opcode_ == fsub; }
  bool is_fmul() const { return opcode_ == fmul; }
  bool is_fdiv() const { return opcode_ == fdiv; }
  bool is_fp2si() const { return opcode_ == fptosi; }
  bool is_si2fp() const { return opcode_ == sitofp; }
  bool is_cmp() const { return opcode_ == icmp; }
  bool is_fcmp() const { return opcode_ == fcmp; }
  bool is_call() const { return opcode_ == call; }
  bool is_gep() const { return opcode_ == getelementptr; }
  bool is_zext() const { return opcode_ == zext; }

  // The edges of a terminator. A block comes once for each edge to it.
  unsigned successor_count() const;
  BasicBlock* successor(unsigned index) const;
  /// Phis are the caller's business.
  void set_successor(unsigned index, BasicBlock* block);

  /// The numbers that belong to the opcode: the indices of extractvalue and insertvalue, the mask of shufflevector
  /// (-1 for any lane), or a terminator's `!prof` weights. Weights count only while there is one for each edge.
  ArrayView<int32_t> numbers() const {
    return numbers_ ? ArrayView<int32_t>(numbers_ + 1, numbers_[0]) : ArrayView<int32_t>();
  }
  void set_numbers(Function& function, ArrayView<int32_t> numbers);

  static bool classof(const Value* value) { return value->kind() == Kind::instruction; }

  /// For `create`, which leaves room for the operands behind the object.
  Instruction(OpID opcode, Type* type, unsigned capacity)
      : User(Kind::instruction, type, this + 1, capacity), size_class_(capacity < 255 ? capacity : 255) {
    opcode_ = opcode;
  }

 protected:
  static bool has_opcode(const Value* value, OpID first, OpID last) {
    const auto* instruction = value->try_as<Instruction>();
    return instruction && instruction->opcode_ >= first && instruction->opcode_ <= last;
  }
  bool has_numbers() const {
    return isTerminator() || opcode_ == extractvalue || opcode_ == insertvalue || opcode_ == shufflevector;
  }

  BasicBlock* parent_ = nullptr;
  union {
    const int32_t* numbers_ = nullptr;  // The count, then the numbers.
    Type* element_type_;                // alloca, getelementptr
    const Signature* signature_;        // call
    int64_t immediate_;                 // target
  };
  Location location_ = no_location;
  uint32_t debug_position_ = 0;
  uint32_t tag_ = 0;     // An alias tag, a call's attributes or a machine opcode.
  uint8_t variant_ = 0;  // A predicate or an atomic operation.
  uint8_t alignment_log2_ = 0;
  Ordering ordering_ = Ordering::not_atomic;
  uint8_t size_class_;
};

static_assert(sizeof(Instruction) == 104 && sizeof(Operand) == 32);

using Op = Instruction::OpID;

/// As in LLVM's text.
std::string_view spelling(Op opcode);
inline bool is_commutative(Op opcode) {
  return opcode == Op::add || opcode == Op::mul || opcode == Op::fadd || opcode == Op::fmul ||
         (opcode >= Op::and_ && opcode <= Op::xor_);
}
inline bool is_division(Op opcode) { return opcode >= Op::sdiv && opcode <= Op::urem; }
inline bool is_shift(Op opcode) { return opcode >= Op::shl && opcode <= Op::ashr; }

/// The value as an instruction with this opcode, or null.
inline Instruction* as_op(Value* value, Op opcode) {
  auto* instruction = value->try_as<Instruction>();
  return instruction && instruction->opcode() == opcode ? instruction : nullptr;
}

}  // namespace lightir
