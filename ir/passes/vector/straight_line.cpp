// Vectorises straight-line code (Larsen and Amarasinghe's superword-level parallelism, grown bottom-up).
//
// Stores to neighbouring addresses are the seeds. Their values form a bundle, as do the operands of a bundle of like
// instructions, down to constants, neighbouring loads, or scalars that must be gathered. If the tree saves
// instructions, it is emitted where the last of the stores stood.
#include <absl/container/inlined_vector.h>

#include <algorithm>

#include "ir/analysis/alias.hpp"
#include "ir/core/inserter.hpp"
#include "ir/passes/pass.hpp"

namespace lightir {

namespace {

constexpr size_t max_window = 64;
constexpr unsigned max_depth = 8;

using Bundle = absl::InlinedVector<Value*, 8>;

struct Store {
  Instruction* instruction;
  Value* base;
  int64_t offset;
  Type* type;
};

/// Pointers are moved as the integers that they are.
Type* lane_type(Type* type) { return type->is_pointer_type() ? type->get_module()->get_int64_type() : type; }

bool is_plain_constant(const Value* value) {
  return value->is<ConstantInt>() || value->is<ConstantFP>() || value->is<ConstantZero>();
}

/// A bundle's plan. Its operands follow it in the list.
struct Node {
  enum Kind : uint8_t { gathered, loaded, computed };
  Kind kind;
  Bundle scalars;
};

class Packer {
 public:
  Packer(Function& function, PassContext& context)
      : aliases_(function, context.facts()), features_(context.features()) {}

  bool pack_block(BasicBlock& block) {
    bool changed = false;
    for (Instruction& instruction : block.get_instructions()) {
      if (stores_.size() >= max_window) changed |= pack_stores();
      if (instruction.is_store() && instruction.is_simple()) {
        Type* type = instruction.get_operand(0)->get_type();
        const auto [base, offset] = strip_constant_offsets(instruction.get_operand(1));
        if (type->is_plain_scalar() && type->size() >= 2)
          stores_.push_back({&instruction, base, offset, lane_type(type)});
      } else if (instruction.isTerminator() || instruction.has_side_effects()) {
        changed |= pack_stores();
      }
    }
    return changed;
  }

 private:
  bool pack_stores() {
    bool changed = false;
    // Bases are ordered by their first store, so that nothing depends on addresses.
    for (auto first = stores_.begin(); stores_.end() - first > 1;) {
      const Store key = *first;
      const auto last = std::stable_partition(
          first, stores_.end(), [&](const Store& store) { return store.base == key.base && store.type == key.type; });
      std::stable_sort(first, last, [](const Store& a, const Store& b) { return a.offset < b.offset; });
      while (first != last) {
        const size_t packed = pack_run({&*first, static_cast<size_t>(last - first)});
        changed |= packed > 1;
        first += static_cast<ptrdiff_t>(packed);
      }
    }
    stores_.clear();
    return changed;
  }

  /// Returns how many of the stores it has dealt with.
  size_t pack_run(ArrayView<Store> stores) {
    const uint64_t size = stores[0].type->size();
    size_t length = 1;
    while (length < stores.size() && static_cast<uint64_t>(stores[length].offset - stores[0].offset) == length * size)
      ++length;
    for (unsigned bytes = features_.vector_bits() / 8; bytes >= 16; bytes /= 2) {
      if (bytes / size <= length && pack(stores.take_front(bytes / size))) return bytes / size;
    }
    return 1;
  }

  bool pack(ArrayView<Store> stores) {
    seeds_.clear();
    Bundle values;
    for (const Store& store : stores) {
      seeds_.push_back(store.instruction);
      values.push_back(store.instruction->get_operand(0));
    }
    last_ = find_last_seed();
    if (!last_ || !std::ranges::all_of(seeds_, [&](Value* seed) { return can_sink(*seed->as<Instruction>()); }))
      return false;
    nodes_.clear();
    if (static_cast<int>(stores.size()) - 1 + plan(values, 0, true) <= 0) return false;

    Inserter inserter(last_);
    next_node_ = 0;
    Value* vector = emit(inserter);
    inserter.store(vector, stores[0].instruction->get_operand(1), stores[0].instruction->alignment());
    for (Value* seed : seeds_) seed->as<Instruction>()->erase();
    return true;
  }

  Instruction* find_last_seed() const {
    Instruction* last = seeds_[0]->as<Instruction>();
    Instruction* at = last;
    for (size_t distance = 0; at && distance < 4 * max_window; ++distance, at = at->next()) {
      if (std::ranges::count(seeds_, at)) last = at;
    }
    return last;
  }

  /// Whether an access can move down to the last store. The loads go before all the stores.
  bool can_sink(const Instruction& access) {
    const MemoryAccess memory = MemoryAccess::of(access);
    const Instruction* at = &access;
    for (size_t distance = 0; at != last_; ++distance, at = at->next()) {
      if (!at || distance > 2 * max_window) return false;
      if (at == &access || std::ranges::count(seeds_, at)) continue;
      if (aliases_.may_write(*at, memory) || (access.is_store() && aliases_.may_read(*at, memory))) return false;
    }
    return true;
  }

  bool are_neighbouring_loads(const Bundle& scalars) {
    const auto [base, offset] = strip_constant_offsets(scalars[0]->as<Instruction>()->get_operand(0));
    for (size_t lane = 0; lane < scalars.size(); ++lane) {
      const auto& load = *scalars[lane]->as<Instruction>();
      const BaseAndOffset place = strip_constant_offsets(load.get_operand(0));
      if (place.base != base || static_cast<uint64_t>(place.offset - offset) != lane * load.get_type()->size())
        return false;
      if (!load.is_simple() || !can_sink(load)) return false;
    }
    return true;
  }

  bool has_quick_vector_form(const Instruction& instruction) const {
    const unsigned width = instruction.get_type()->bits();
    switch (instruction.opcode()) {
      case Op::add:
      case Op::sub:
      case Op::and_:
      case Op::or_:
      case Op::xor_:
      case Op::fadd:
      case Op::fsub:
      case Op::fmul:
      case Op::fdiv:
      case Op::fneg: return true;
      case Op::mul: return width == 16 || (width == 32 && features_.has(Features::sse41));
      case Op::sitofp:
      case Op::fptosi: return width == 32 && instruction.get_operand(0)->get_type()->bits() == 32;
      default: return instruction.intrinsic() == Intrinsic::fmuladd || instruction.intrinsic() == Intrinsic::sqrt;
    }
  }

  static bool are_alike(const Bundle& scalars) {
    const auto* first = scalars[0]->try_as<Instruction>();
    return first && std::ranges::all_of(scalars, [&](const Value* scalar) {
             const auto* other = scalar->try_as<Instruction>();
             return other && other->opcode() == first->opcode() && other->intrinsic() == first->intrinsic() &&
                    other->get_parent() == first->get_parent();
           });
  }

  /// Adds the bundle's tree to the plan, and returns the instructions that it saves. `may_die` says whether its users
  /// go.
  int plan(const Bundle& scalars, unsigned depth, bool may_die) {
    const int lanes = static_cast<int>(scalars.size());
    const bool is_splat = std::ranges::count(scalars, scalars[0]) == lanes;
    const size_t index = nodes_.size();
    nodes_.push_back({Node::gathered, scalars});
    if (std::ranges::all_of(scalars, is_plain_constant))
      return is_splat && scalars[0]->as<Constant>()->is_zero() ? 0 : -1;
    const int gathering = is_splat ? -2 : -2 * lanes + 1;
    if (is_splat || depth > max_depth || !are_alike(scalars)) return gathering;

    const auto& first = *scalars[0]->as<Instruction>();
    may_die = may_die && std::ranges::all_of(scalars, &Value::has_one_use);
    int saving = may_die ? lanes - 1 : -1;
    if (first.is_load() && are_neighbouring_loads(scalars)) {
      nodes_[index].kind = Node::loaded;
      return saving;
    }
    if (!has_quick_vector_form(first)) return gathering;
    for (unsigned operand = first.is_call(); operand < first.get_num_operand(); ++operand) {
      Bundle inputs;
      for (const Value* scalar : scalars) inputs.push_back(scalar->as<Instruction>()->get_operand(operand));
      if (std::ranges::any_of(inputs, [&](const Value* input) { return input->get_type() != inputs[0]->get_type(); })) {
        saving = gathering;
        break;
      }
      saving += plan(inputs, depth + 1, may_die);
    }
    if (saving <= gathering) {
      nodes_.resize(index + 1);
      return gathering;
    }
    nodes_[index].kind = Node::computed;
    return saving;
  }

  Value* emit(Inserter& inserter) {
    const Node& node = nodes_[next_node_++];
    const auto lanes = static_cast<unsigned>(node.scalars.size());
    Type* element = lane_type(node.scalars[0]->get_type());
    Type* type = VectorType::get(element, lanes);
    if (node.kind == Node::gathered) return gather(inserter, node.scalars, type);
    const auto& first = *node.scalars[0]->as<Instruction>();
    if (node.kind == Node::loaded) return inserter.load(type, first.get_operand(0), first.alignment());
    Bundle operands;
    for (unsigned operand = first.is_call(); operand < first.get_num_operand(); ++operand)
      operands.push_back(emit(inserter));
    return first.is_call() ? inserter.call(first.intrinsic(), type, operands)
                           : inserter.create(first.opcode(), type, operands);
  }

  static Value* gather(Inserter& inserter, Bundle scalars, Type* type) {
    const bool is_splat = std::ranges::count(scalars, scalars[0]) == std::ssize(scalars);
    std::vector<Constant*> constants;
    for (Value*& scalar : scalars) {
      if (scalar->is<ConstantZero>()) scalar = Constant::zero(type->scalar());
      scalar = inserter.cast(Op::ptrtoint, scalar, type->scalar());
      constants.push_back(is_plain_constant(scalar) ? scalar->as<Constant>() : Constant::zero(type->scalar()));
      if (is_splat && !is_plain_constant(scalar)) return inserter.splat(scalar, scalars.size());
    }
    Value* vector = Constant::aggregate(type, constants);
    for (unsigned lane = 0; lane < scalars.size(); ++lane) {
      if (!is_plain_constant(scalars[lane])) vector = inserter.insert_element(vector, scalars[lane], lane);
    }
    return vector;
  }

  AliasAnalysis aliases_;
  Features features_;
  std::vector<Store> stores_;
  Bundle seeds_;
  Instruction* last_ = nullptr;
  std::vector<Node> nodes_;
  size_t next_node_ = 0;
};

}  // namespace

Change vectorize_straight_line(Function& function, PassContext& context) {
  Packer packer(function, context);
  bool changed = false;
  for (BasicBlock& block : function.get_basic_blocks()) changed |= packer.pack_block(block);
  return instructions_if(changed);
}

}  // namespace lightir
