#pragma once

#include <cassert>
#include <cstdint>
#include <functional>
#include <iterator>
#include <list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ir/core/type.hpp"

namespace lightir {

class Instruction;
class User;
class Value;

/// One operand slot. While it holds a local value (an instruction, an argument, or a block named by a terminator)
/// it is a link in that value's list of uses. Constants and globals keep no such list, so threads can share them.
class Operand {
 public:
  Value* get() const { return value_; }
  inline void set(Value* value);
  /// For a slot found in a list of uses, as only instructions use local values.
  inline Instruction* user() const;
  inline unsigned index() const;
  Operand* next_use() const { return next_; }

 private:
  friend class User;
  friend class OperandValues;
  inline void link();
  void unlink() {
    if (!previous_) return;
    *previous_ = next_;
    if (next_) next_->previous_ = previous_;
    previous_ = nullptr;
  }

  Value* value_;
  Operand* next_;
  Operand** previous_;
  User* user_;
};

/// Walks a list of uses one step ahead, so that the loop's body may change the current use.
template <typename View>
class UseIterator {
 public:
  using iterator_category = std::forward_iterator_tag;
  using reference = decltype(View::of(std::declval<Operand&>()));
  using value_type = std::remove_reference_t<reference>;
  using difference_type = std::ptrdiff_t;
  using pointer = void;

  explicit UseIterator(Operand* use = nullptr) : use_(use), next_(use ? use->next_use() : nullptr) {}
  reference operator*() const { return View::of(*use_); }
  UseIterator& operator++() { return *this = UseIterator(next_); }
  UseIterator operator++(int) { return std::exchange(*this, UseIterator(next_)); }
  bool operator==(const UseIterator& other) const { return use_ == other.use_; }
  bool operator!=(const UseIterator& other) const { return use_ != other.use_; }

 private:
  Operand* use_;
  Operand* next_;
};

/// A use as the course's passes read it: the user, and which of its operands.
struct Use {
  User* val_;
  unsigned arg_no_;

  Use(User* user, unsigned index) : val_(user), arg_no_(index) {}
  bool operator==(const Use& other) const { return val_ == other.val_ && arg_no_ == other.arg_no_; }
};

/// Anything that can be an operand. Values live in arenas, so `delete` only ends their part in the module.
class Value {
 public:
  enum class Kind : uint8_t {
    instruction,
    argument,
    block,
    constant_int,
    constant_fp,
    constant_zero,
    undefined,
    constant_data,
    constant_aggregate,
    constant_address,
    constant_expression,
    block_address,
    inline_assembly,
    function,
    global_variable,
    global_alias,
  };

  Value(const Value&) = delete;
  virtual ~Value() = default;
  static void* operator new(size_t, void* place) { return place; }
  static void operator delete(void*) {}

  Kind kind() const { return kind_; }
  Type* get_type() const { return type_; }
  Module* get_module() const { return type_->get_module(); }
  bool is_local() const { return kind_ <= Kind::block; }

  /// A dense number for side tables. A function numbers its instructions and arguments together (below
  /// `value_count`) and its blocks apart (below `block_count`); a module numbers its globals (below `global_count`).
  uint32_t id() const { return id_; }

  /// Empty for an unnamed value.
  std::string_view name() const { return name_ ? name_ : ""; }
  std::string get_name() const { return std::string(name()); }
  /// Names a value that has no name yet, and says whether it did.
  bool set_name(const std::string& name);
  /// `name` is null or ends in a zero byte, and lives as long as the value.
  void adopt_name(const char* name) { name_ = name; }

  template <typename T>
  [[nodiscard]] bool is() const {
    return T::classof(this);
  }
  template <typename T>
  T* as() {
    assert(is<T>());
    return static_cast<T*>(this);
  }
  template <typename T>
  [[nodiscard]] const T* as() const {
    assert(is<T>());
    return static_cast<const T*>(this);
  }
  /// Null where the value is no T.
  template <typename T>
  T* try_as() {
    return is<T>() ? static_cast<T*>(this) : nullptr;
  }
  template <typename T>
  const T* try_as() const {
    return is<T>() ? static_cast<const T*>(this) : nullptr;
  }
  static bool classof(const Value*) { return true; }

  // The uses of a local value. A user comes once for each operand.
  struct AsOperand {
    static Operand& of(Operand& use) { return use; }
  };
  struct AsUser {
    static Instruction* of(Operand& use) { return use.user(); }
  };
  Range<UseIterator<AsOperand>> uses() const { return {UseIterator<AsOperand>(first_use_), UseIterator<AsOperand>()}; }
  Range<UseIterator<AsUser>> users() const { return {UseIterator<AsUser>(first_use_), UseIterator<AsUser>()}; }
  Operand* first_use() const { return first_use_; }
  bool has_uses() const { return first_use_; }
  bool has_one_use() const { return first_use_ && !first_use_->next_use(); }

  /// For a block, the phis of its successors follow. For a constant or global, this scans the whole module.
  void replace_all_use_with(Value* replacement);

  // The course's view of uses, computed on request and for any value. Operands keep their own lists, so
  // `add_use` and `remove_use` have nothing left to do.
  const std::list<Use>& get_use_list() const;
  void replace_use_with_if(Value* replacement, const std::function<bool(Use*)>& predicate);
  void add_use(User*, unsigned) {}
  void remove_use(User*, unsigned) {}

  virtual std::string print();

 protected:
  Value(Kind kind, Type* type) : type_(type), kind_(kind) {}

  friend class Operand;
  friend class Function;
  friend class Module;
  Type* type_;
  Operand* first_use_ = nullptr;
  const char* name_ = nullptr;
  uint32_t id_ = 0;
  Kind kind_;
  uint8_t opcode_ = 0;  // Of an instruction or constant expression, as are the flags: here they fill padding.
  uint16_t flags_ = 0;
};

/// The values in a run of operand slots.
class OperandValues {
 public:
  class iterator {
   public:
    using iterator_category = std::bidirectional_iterator_tag;
    using value_type = Value*;
    using difference_type = std::ptrdiff_t;
    using pointer = Value* const*;
    using reference = Value* const&;

    explicit iterator(const Operand* slot = nullptr) : slot_(slot) {}
    reference operator*() const { return slot_->value_; }
    iterator operator+(difference_type distance) const { return iterator(slot_ + distance); }
    iterator& operator++() { return *this = *this + 1; }
    iterator& operator--() { return *this = *this + -1; }
    iterator operator++(int) { return iterator(slot_++); }
    bool operator==(const iterator& other) const { return slot_ == other.slot_; }
    bool operator!=(const iterator& other) const { return slot_ != other.slot_; }

   private:
    const Operand* slot_;
  };

  OperandValues(const Operand* slots, size_t size) : slots_(slots), size_(size) {}
  iterator begin() const { return iterator(slots_); }
  iterator end() const { return iterator(slots_ + size_); }
  size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Value* operator[](size_t index) const { return slots_[index].value_; }
  Value* at(size_t index) const { return (*this)[index]; }
  Value* front() const { return (*this)[0]; }
  Value* back() const { return (*this)[size_ - 1]; }
  OperandValues drop_front(size_t count = 1) const { return {slots_ + count, size_ - count}; }
  operator std::vector<Value*>() const { return {begin(), end()}; }

 private:
  const Operand* slots_;
  size_t size_;
};

/// A value with operands. They stand right behind it, and move out of line when they outgrow that room.
class User : public Value {
 public:
  unsigned get_num_operand() const { return count_; }
  Value* get_operand(unsigned index) const {
    assert(index < count_);
    return operands_[index].value_;
  }
  /// Constant, so that callers can bind it with `auto&`.
  const OperandValues get_operands() const { return {operands_, count_}; }  // NOLINT(readability-const-return-type)
  Range<Operand*> operand_slots() const { return {operands_, operands_ + count_}; }
  Operand& operand_slot(unsigned index) const { return operands_[index]; }

  void set_operand(unsigned index, Value* value) { operands_[index].set(value); }
  void add_operand(Value* value) {
    if (count_ == capacity_) reserve_operands(2 * count_ + 2);
    Operand& slot = operands_[count_++];
    slot.user_ = this;
    slot.value_ = value;
    slot.link();
  }
  /// Keeps the order of the rest.
  void remove_operand(unsigned index);
  void truncate_operands(unsigned count) {
    while (count_ > count) operands_[--count_].unlink();
  }
  void remove_all_operands() { truncate_operands(0); }
  void reserve_operands(unsigned capacity);

  static bool classof(const Value* value) { return value->kind() != Kind::argument && value->kind() != Kind::block; }

 protected:
  User(Kind kind, Type* type, void* room = nullptr, unsigned capacity = 0)
      : Value(kind, type), operands_(static_cast<Operand*>(room)), capacity_(capacity) {}

 private:
  friend class Operand;
  Operand* operands_;
  uint32_t count_ = 0;
  uint32_t capacity_;
};

/// Instruction::phi, which this header cannot name.
inline constexpr uint8_t phi_opcode = 0;

inline void Operand::link() {
  previous_ = nullptr;
  // A phi's blocks are not uses, so that the uses of a block are exactly the edges into it.
  if (!value_ || !value_->is_local() || (value_->kind_ == Value::Kind::block && user_->opcode_ == phi_opcode)) return;
  next_ = value_->first_use_;
  if (next_) next_->previous_ = &next_;
  previous_ = &value_->first_use_;
  *previous_ = this;
}

inline void Operand::set(Value* value) {
  unlink();
  value_ = value;
  link();
}

inline unsigned Operand::index() const { return static_cast<unsigned>(this - user_->operands_); }

// An Instruction begins with its User.
inline Instruction* Operand::user() const { return reinterpret_cast<Instruction*>(user_); }

}  // namespace lightir
