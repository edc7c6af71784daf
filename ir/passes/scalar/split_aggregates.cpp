// Splits each stack slot that is only accessed at constant offsets into pieces, and turns those into SSA values.
//
// Loads and stores that overlap share a piece, and reach parts of it by shifts and masks. Copies, fills, and integers
// that merely carry several fields at once are cut up along the pieces. Bytes that only they touch become word-sized
// pieces too, or stay in memory where there are many.
#include <algorithm>
#include <bit>

#include "ir/analysis/patterns.hpp"
#include "ir/core/inserter.hpp"
#include "ir/passes/pass.hpp"
#include "ir/passes/scalar/promote.hpp"

namespace lightir {

namespace {

constexpr uint64_t word = 8;
constexpr uint64_t scalar_gap_limit = 40;
constexpr uint64_t member_limit = 16;
constexpr size_t rewrite_limit = 4096;  // Pieces times copies and fills.
constexpr unsigned round_limit = 4;

bool is_small_aggregate(Type* type) {
  return type->size() <= member_limit * word && type->element_count() <= member_limit;
}

/// Replaces a load or store of an aggregate by one for each member.
void split_aggregate_access(Instruction* access) {
  Inserter inserter(access);
  Type* type = accessed_type(*access);
  Value* whole = access->is_load() ? UndefValue::get(type) : access->get_operand(0);
  for (int32_t i = 0; i < static_cast<int32_t>(type->element_count()); ++i) {
    Value* place = inserter.offset_address(accessed_address(*access), type->element_offset(i));
    const uint64_t alignment = alignment_at(access->alignment(), type->element_offset(i));
    if (access->is_load()) {
      whole = inserter.insert_value(whole, inserter.load(type->element(i), place, alignment), {i});
    } else {
      inserter.store(inserter.extract_value(whole, {i}), place, alignment);
    }
  }
  access->replace_and_erase(whole);
}

/// The scalar that starts at this offset in an object of the type, or null.
Type* scalar_at(Type* type, uint64_t offset) {
  while (type->is_aggregate() && offset < type->size()) {
    uint64_t index = 0;
    if (type->is_array_type()) {
      index = offset / type->element()->size();
    } else {
      const ArrayView<uint64_t> offsets = static_cast<StructType*>(type)->offsets();
      index = std::ranges::upper_bound(offsets, offset) - offsets.begin() - 1;
    }
    offset -= type->element_offset(index);
    type = type->element(index);
  }
  return offset == 0 && !type->is_aggregate() ? type : nullptr;
}

/// Whether values of the type and integers of its size convert without loss.
bool is_bit_exact(Type* type) {
  return type->bits() == 8 * type->store_size() && !(type->is_vector_type() && type->element()->is_pointer_type());
}

class SlotSplitter {
 public:
  explicit SlotSplitter(AllocaInst& slot) : slot_(slot), module_(*slot.get_module()), inserter_(&slot) {}

  /// Appends the pieces that can be promoted, and says whether it changed anything.
  bool run(std::vector<Instruction*>& promotable) {
    if (!collect()) return false;
    if (!aggregate_accesses_.empty()) {
      for (Instruction* access : aggregate_accesses_) split_aggregate_access(access);
      return true;
    }
    if (!partition()) return false;
    for (Piece& piece : pieces_) {
      Type* type = piece.type ? piece.type : module_.get_array_type(module_.get_int8_type(), piece.size());
      piece.slot = inserter_.stack_slot(type, piece.type ? 0 : alignment_at(slot_.alignment(), piece.begin));
      if (piece.type) promotable.push_back(piece.slot);
    }
    for (const Slice& slice : slices_) rewrite(slice);
    for (Instruction* marker : markers_) copy_marker(marker);
    for (; !addresses_.empty(); addresses_.pop_back()) addresses_.back().first->erase();
    return true;
  }

 private:
  struct Slice {
    uint64_t begin, end;
    Instruction* access;
    Type* type;  // Null for a copy or fill.
    bool writes;
    bool divisible;
  };
  struct Piece {
    uint64_t begin, end;
    Type* type;  // Null for bytes that stay in memory.
    AllocaInst* slot = nullptr;

    uint64_t size() const { return end - begin; }
  };

  bool collect() {
    addresses_.emplace_back(&slot_, 0);
    for (size_t next = 0; next < addresses_.size(); ++next) {
      const auto [address, offset] = addresses_[next];
      for (const Operand& use : address->uses()) {
        if (!add_use(use, offset)) return false;
      }
    }
    std::ranges::sort(copies_);
    return std::ranges::adjacent_find(copies_) == copies_.end();  // No copy within the slot.
  }

  bool add_use(const Operand& use, uint64_t offset) {
    Instruction* user = use.user();
    if (const auto* step = user->try_as<GetElementPtrInst>()) {
      bool varies = !step->get_type()->is_pointer_type();
      addresses_.emplace_back(user, offset + step->split_offset([&](Value*, uint64_t) { varies = true; }));
      return !varies;
    }
    if (is_access_through(use)) {
      Type* type = accessed_type(*user);
      if (type->is_aggregate()) aggregate_accesses_.push_back(user);
      return user->is_simple() && (!type->is_aggregate() || is_small_aggregate(type)) &&
             add_slice({offset, offset + type->store_size(), user, type, user->is_store(), false});
    }
    if (is_lifetime_marker(*user)) {
      markers_.push_back(user);
      return true;
    }
    const BlockOperation operation = as_block_operation(*user);
    if (!operation || !operation.size) return false;
    copies_.push_back(user->id());
    return add_slice({offset, offset + operation.size->bits(), user, nullptr, use.index() == 1, true});
  }

  bool add_slice(const Slice& slice) {
    slices_.push_back(slice);
    return slice.begin < slice.end && slice.end <= slot_.fixed_size();
  }

  /// An integer is divisible where another scalar starts inside it.
  void mark_divisible_integers() {
    std::vector<uint64_t> starts;
    for (const Slice& slice : slices_) {
      if (slice.type) starts.push_back(slice.begin);
    }
    for (Slice& slice : slices_) {
      if (!slice.type || !slice.type->is_word_integer() || !is_bit_exact(slice.type)) continue;
      const auto next = std::ranges::upper_bound(starts, slice.begin);
      slice.divisible = next != starts.end() && *next < slice.end;
    }
  }

  bool partition() {
    std::ranges::sort(slices_, {}, [](const Slice& slice) { return std::pair(slice.begin, ~slice.end); });
    mark_divisible_integers();
    for (const Slice& slice : slices_) {
      if (!slice.divisible) add_to_piece(slice);
    }
    const bool has_scalars = !pieces_.empty();
    fill_gaps();
    return (has_scalars || std::ranges::all_of(pieces_, &Piece::type)) &&
           pieces_.size() * copies_.size() <= rewrite_limit && std::ranges::all_of(slices_, [&](const Slice& slice) {
             return std::ranges::all_of(pieces_of(slice), [&](const Piece& piece) { return can_reach(slice, piece); });
           });
  }

  void add_to_piece(const Slice& slice) {
    if (pieces_.empty() || pieces_.back().end <= slice.begin)
      return pieces_.push_back({slice.begin, slice.end, slice.type});
    Piece& piece = pieces_.back();
    piece.end = std::max(piece.end, slice.end);
    const bool fills_piece = slice.begin == piece.begin && slice.end == piece.end;
    if (!fills_piece || (slice.type != piece.type && slice.type->is_integer_type()))
      piece.type = integer_of(piece.size());
  }

  /// Makes pieces of the bytes that only divisible slices touch, cut wherever one of those begins or ends.
  void fill_gaps() {
    std::vector<std::pair<uint64_t, int>> edges;  // Bytes are in a gap where the sum so far is positive.
    const auto add = [&](uint64_t begin, uint64_t end, int weight) {
      edges.emplace_back(begin, weight);
      edges.emplace_back(end, -weight);
    };
    for (const Slice& slice : slices_) {
      if (slice.divisible) add(slice.begin, slice.end, 1);
    }
    if (edges.empty()) return;
    for (const Piece& piece : pieces_) add(piece.begin, piece.end, -static_cast<int>(slices_.size()));
    std::ranges::sort(edges);
    int sum = 0;
    for (size_t i = 0; i + 1 < edges.size(); ++i) {
      sum += edges[i].second;
      if (sum > 0) add_gap(edges[i].first, edges[i + 1].first);
    }
    std::ranges::sort(pieces_, {}, &Piece::begin);
  }

  void add_gap(uint64_t begin, uint64_t end) {
    if (end - begin > scalar_gap_limit) return pieces_.push_back({begin, end, nullptr});
    while (begin < end) {
      const uint64_t size = std::min(alignment_at(word, begin), std::bit_floor(end - begin));
      Type* declared = scalar_at(slot_.get_alloca_type(), begin);
      const bool fits = declared && declared->is_plain_scalar() && declared->bits() == 8 * size;
      pieces_.push_back({begin, begin + size, fits ? declared : integer_of(size)});
      begin += size;
    }
  }

  Type* integer_of(uint64_t bytes) const { return module_.get_int_type(8 * bytes); }

  Range<std::vector<Piece>::const_iterator> pieces_of(const Slice& slice) const {
    return {std::ranges::upper_bound(pieces_, slice.begin, {}, &Piece::end),
            std::ranges::lower_bound(pieces_, slice.end, {}, &Piece::begin)};
  }

  static bool can_reach(const Slice& slice, const Piece& piece) {
    if (!piece.type) return !slice.type;
    const bool covers_piece = slice.begin <= piece.begin && piece.end <= slice.end;
    if (covers_piece && slice.type == piece.type) return true;
    if (!is_bit_exact(piece.type) || (slice.type && !is_bit_exact(slice.type))) return false;
    if (piece.size() <= word) return true;
    if (!covers_piece) return false;
    return slice.type ? slice.type->is_vector_type() && piece.type->is_vector_type()
                      : as_block_operation(*slice.access).source != nullptr;
  }

  /// Between types of one size.
  Value* convert(Value* value, Type* type) {
    if (value->get_type() == type) return value;
    Type* address_bits = module_.get_int64_type();
    if (value->get_type()->is_pointer_type()) value = inserter_.cast(Op::ptrtoint, value, address_bits);
    if (!type->is_pointer_type()) return inserter_.cast(Op::bitcast, value, type);
    return inserter_.cast(Op::inttoptr, inserter_.cast(Op::bitcast, value, address_bits), type);
  }

  Value* bits_of(Value* value) { return convert(value, integer_of(value->get_type()->store_size())); }

  /// The bytes of `value` from `offset`, as a `type`.
  Value* extract(Value* value, uint64_t offset, Type* type) {
    if (type->store_size() == value->get_type()->store_size()) return convert(value, type);
    Value* shifted = inserter_.binary_with(Op::lshr, bits_of(value), 8 * offset);
    return convert(inserter_.cast(Op::trunc, shifted, integer_of(type->store_size())), type);
  }

  /// `part`, moved to `offset` in an integer of the type that is otherwise zero.
  Value* position(Value* part, uint64_t offset, Type* type) {
    return inserter_.binary_with(Op::shl, inserter_.cast(Op::zext, bits_of(part), type), 8 * offset);
  }

  Value* read(const Piece& piece, uint64_t begin, Type* type) {
    return extract(inserter_.load(piece.type, piece.slot), begin - piece.begin, type);
  }

  void write(const Piece& piece, uint64_t begin, Value* value) {
    if (value->get_type()->store_size() < piece.size()) {
      Type* whole = integer_of(piece.size());
      const uint64_t mask = low_mask(width_of(value)) << 8 * (begin - piece.begin);
      Value* rest = inserter_.binary_with(Op::and_, read(piece, piece.begin, whole), ~mask);
      value = inserter_.binary(Op::or_, rest, position(value, begin - piece.begin, whole));
    }
    inserter_.store(convert(value, piece.type), piece.slot);
  }

  void rewrite(const Slice& slice) {
    inserter_.move_before(slice.access);
    Value* loaded = nullptr;
    for (const Piece& piece : pieces_of(slice)) {
      if (!piece.type) {
        copy_bytes(slice, piece);
        continue;
      }
      const uint64_t begin = std::max(slice.begin, piece.begin), end = std::min(slice.end, piece.end);
      const bool is_whole_slice = slice.type && begin == slice.begin && end == slice.end;
      Type* type = is_whole_slice ? slice.type : end - begin == piece.size() ? piece.type : integer_of(end - begin);
      if (slice.writes) {
        write(piece, begin, written_part(slice, begin - slice.begin, type));
      } else if (!slice.type) {
        Value* destination = inserter_.offset_address(slice.access->get_operand(1), begin - slice.begin);
        inserter_.store(read(piece, begin, type), destination, 1);
      } else if (is_whole_slice) {
        loaded = read(piece, begin, type);
      } else {
        Value* part = position(read(piece, begin, type), begin - slice.begin, slice.type);
        loaded = loaded ? inserter_.binary(Op::or_, loaded, part) : part;
      }
    }
    if (loaded) slice.access->replace_all_use_with(loaded);
    slice.access->erase();
  }

  Value* written_part(const Slice& slice, uint64_t offset, Type* type) {
    if (slice.type) return extract(slice.access->get_operand(0), offset, type);
    const BlockOperation operation = as_block_operation(*slice.access);
    if (operation.source) return inserter_.load(type, inserter_.offset_address(operation.source, offset), 1);
    Value* byte = inserter_.cast(Op::zext, operation.fill, integer_of(type->store_size()));
    return convert(inserter_.binary_with(Op::mul, byte, 0x0101010101010101), type);
  }

  /// Repeats a copy or fill for one piece that stays in memory.
  void copy_bytes(const Slice& slice, const Piece& piece) {
    Instruction* copy = slice.access->clone(inserter_.function());
    const unsigned own = slice.writes ? 1 : 2, other = 3 - own;
    copy->set_operand(own, piece.slot);
    if (as_block_operation(*slice.access).source) {
      copy->set_operand(other, inserter_.offset_address(copy->get_operand(other), piece.begin - slice.begin));
    }
    copy->set_operand(3, ConstantInt::get(copy->get_operand(3)->get_type(), piece.size()));
    inserter_.insert(copy);
  }

  /// The start of a lifetime keeps a promoted piece from being carried round a loop.
  void copy_marker(Instruction* marker) {
    const bool helps_scalars = marker->intrinsic() == Intrinsic::lifetime_start && pieces_.size() <= member_limit;
    for (const Piece& piece : pieces_) {
      if (piece.type && !helps_scalars) continue;
      Instruction* copy = marker->clone(inserter_.function());
      copy->set_operand(copy->get_num_operand() - 1, piece.slot);
      copy->insert_before(marker);
    }
    marker->erase();
  }

  AllocaInst& slot_;
  Module& module_;
  Inserter inserter_;
  std::vector<std::pair<Instruction*, uint64_t>> addresses_;  // With their offsets.
  std::vector<Slice> slices_;
  std::vector<Piece> pieces_;
  std::vector<uint32_t> copies_;  // The ids of copies and fills.
  std::vector<Instruction*> markers_;
  std::vector<Instruction*> aggregate_accesses_;
};

/// A quick look at the direct uses, which rules out most slots whose address goes elsewhere.
bool may_split(const AllocaInst& slot) {
  return std::ranges::all_of(slot.users(), [](const Instruction* user) {
    return user->is_gep() || user->is_load() || user->is_store() || user->intrinsic() != Intrinsic::none;
  });
}

}  // namespace

// Promotion may reveal further slots, whose address was only kept in a promoted one, and so may splitting a copy.
Change split_aggregates(Function& function, PassContext& context) {
  std::vector<Instruction*> promotable;
  std::vector<AllocaInst*> others;
  bool changed = false;
  const auto promote = [&] {
    if (promotable.empty()) return;
    promote_slots(function, promotable, context.dominators());
    promotable.clear();
    changed = true;
  };
  for (unsigned round = 0; round < round_limit; ++round) {
    others.clear();
    for (Instruction& instruction : function.get_entry_block()->get_instructions()) {
      auto* slot = instruction.try_as<AllocaInst>();
      if (!slot || !slot->has_fixed_size()) continue;
      is_promotable(*slot) ? promotable.push_back(slot) : others.push_back(slot);
    }
    promote();
    bool split = false;
    for (AllocaInst* slot : others) split |= may_split(*slot) && SlotSplitter(*slot).run(promotable);
    promote();
    if (!split) break;
    changed = true;
  }
  return instructions_if(changed);
}

}  // namespace lightir
