// Loads, stores and addresses of vectors. No access touches a byte outside the vector, or of a lane that is masked off.
#include <algorithm>

#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {
namespace {

/// A load or store, in pieces at offsets from its address.
class Access {
 public:
  Access(Builder& ir, Instruction& original) : ir_(ir), original_(original), base_(original.get_operands().back()) {}

  Value* load(Type* type, uint64_t offset) {
    return ir_.load(type, ir_.offset(base_, offset), alignment_at(original_.alignment(), offset), original_.flags());
  }
  void store(Value* value, uint64_t offset) {
    ir_.store(value, ir_.offset(base_, offset), alignment_at(original_.alignment(), offset), original_.flags());
  }

  /// Fills the first `size` bytes of a register.
  Value* load_low(Type* type, uint64_t offset, uint64_t size) {
    if (size >= type->size()) return load(type, offset);
    Type* piece = register_of(type->element());
    if (size > 16) {
      Value* low = load(piece, offset);
      return join_halves(ir_, type, low, load_low(piece, offset + 16, size - 16));
    }
    if (size > 8 && size < 16) {
      Value* low = load_low(piece, offset, 8);
      return ir_.retype(ir_.machine(Opcode::punpcklqdq, piece, {low, load_low(piece, offset + 8, size - 8)}), type);
    }
    Value* value = load(carrier(size, piece), offset);
    return ir_.retype(value->get_type()->is_integer_type() ? scalar_to_register(ir_, ir_.parts(value)[0]) : value,
                      type);
  }

  void store_low(Value* source, uint64_t offset, uint64_t size) {
    if (size >= source->get_type()->size()) return store(source, offset);
    Type* piece = register_of(source->get_type()->element());
    Value* low = ir_.retype(source, piece);
    if (size > 16) {
      store(low, offset);
      store_low(half_of(ir_, source, true), offset + 16, size - 16);
    } else if (size > 8 && size < 16) {
      store_low(low, offset, 8);
      store_low(ir_.machine(Opcode::pshufd, piece, {low}, 0b11'10'11'10), offset + 8, size - 8);
    } else if (Type* type = carrier(size, piece); type->is_integer_type() || (low->is<Constant>() && size <= 8)) {
      Value* word = register_to_scalar(ir_, low, ir_.integer_type(size <= 4 ? 32 : 64));
      store(ir_.resize(word, ir_.integer_type(8 * size)), offset);
    } else {
      store(ir_.retype(low, type), offset);
    }
  }

 private:
  /// The type that moves this many bytes, straight to a vector register where it can.
  Type* carrier(uint64_t size, Type* piece) const {
    if (size == 16) return piece;
    if (size == 4 || size == 8) return size == 4 ? ir_.module().get_float_type() : ir_.module().get_double_type();
    return ir_.integer_type(8 * size);
  }

  Builder& ir_;
  Instruction& original_;
  Value* base_;
};

/// Lanes that are no whole bytes are packed bit to bit.
bool is_bit_packed(Type* type) { return lane_bits(type) % 8 != 0; }

/// Each lane's address. Those of a getelementptr on scalars and one vector are made from its index, in the addressing
/// modes of the accesses.
class LaneAddresses {
 public:
  LaneAddresses(Builder& ir, Value* addresses, Type* lane) : ir_(ir), base_(addresses), stride_(lane->store_size()) {
    if (!addresses->get_type()->is_vector_type()) return;
    std::swap(base_, indices_);
    auto* address = ir.origin(addresses)->try_as<GetElementPtrInst>();
    if (!address || address->get_num_operand() != 2 || !address->get_operand(1)->get_type()->is_vector_type()) return;
    Value* start = address->get_operand(0);
    base_ = start->get_type()->is_vector_type() ? splat_source(ir, start) : start;
    if (!base_) return;
    indices_ = address->get_operand(1);
    stride_ = address->source_type()->size();
    if (Instruction* extension = ir.origin(indices_, Op::sext)) indices_ = extension->get_operand(0);
    if (Instruction* extension = ir.origin(indices_, Op::zext)) {
      indices_ = extension->get_operand(0);
      is_signed_ = false;
    }
  }

  Value* at(unsigned lane) {
    if (!indices_) return ir_.offset(base_, lane * stride_);
    Value* index = extract_lane(ir_, indices_, lane);
    if (!base_) return index;
    index = ir_.resize(index, ir_.module().get_int64_type(), is_signed_);
    return ir_.materialize(ir_.raw().element_address(base_, index, stride_));
  }

 private:
  Builder& ir_;
  Value* base_;
  Value* indices_ = nullptr;
  uint64_t stride_;
  bool is_signed_ = true;
};

/// A lane that is masked off goes to a scratch slot, which takes no branch.
class MaskedLanes {
 public:
  MaskedLanes(Builder& ir, Value* addresses, Value* mask, Type* lane) : ir_(ir), addresses_(ir, addresses, lane) {
    if (is_bit_packed(lane)) ir.refuse("a masked access of `" + lane->print() + "` lanes");
    bits_ = ir.bitcast(mask, ir.integer_type(lane_count(mask)));
    scratch_ = is_all_ones(mask) ? nullptr : ir.stack_slot(lane);
  }

  Value* address(unsigned lane) {
    if (!scratch_) return addresses_.at(lane);
    Value* word = ir_.parts(bits_)[lane / 64];
    return ir_.select(ir_.compare(Predicate::ne, ir_.bit_and(word, uint64_t{1} << lane % 64), 0), addresses_.at(lane),
                      scratch_);
  }

 private:
  Builder& ir_;
  LaneAddresses addresses_;
  Value* bits_;
  Value* scratch_;
};

/// Calls `visit(address, mask register, index)` for each register of a vector that `vmaskmovps` can move. False if it
/// cannot.
template <typename Visit>
bool for_each_masked_register(Builder& ir, Type* type, Value* address, Value* mask, Visit visit) {
  if (!ir.has(Features::avx) || address->get_type()->is_vector_type() || !fills_registers(type) || lane_bits(type) < 32)
    return false;
  const Layout layout(ir, type);
  Value* lanes = mask_lanes(ir, mask, lane_bits(type));
  ShuffleMask padded(layout.count * layout.lanes);
  for (size_t i = 0; i < padded.size(); ++i) padded[i] = static_cast<int32_t>(std::min<size_t>(i, lane_count(type)));
  const Values masks = ir.parts(ir.shuffle(lanes, Constant::zero(lanes->get_type()), padded));
  for (unsigned i = 0; i < layout.count; ++i) visit(ir.offset(address, i * layout.part->size()), masks[i], i);
  return true;
}

/// Checks the operands that the shapes of intrinsics.def leave open.
void check_mask(Builder& ir, const IntrinsicCall& call, Type* type, Value* mask) {
  if (!type->is_vector_type() || mask->get_type() != ir.with_integer(type, 1)) {
    ir.refuse("`llvm." + std::string(describe(call.id).name) + "` with these operand types");
  }
}

}  // namespace

Value* lower_vector_load(Builder& ir, Instruction& load) {
  Type* type = load.get_type();
  Access access(ir, load);
  if (is_bit_packed(type)) return ir.bitcast(access.load(ir.integer_type(type->bits()), 0), type);
  const Layout layout(ir, type);
  Values parts;
  for (uint64_t offset = 0; offset < type->store_size(); offset += layout.part->store_size()) {
    parts.push_back(layout.is_scalar() ? access.load(layout.part, offset)
                                       : access.load_low(layout.part, offset, type->store_size() - offset));
  }
  return ir.bundle(type, parts);
}

void lower_vector_store(Builder& ir, Instruction& store) {
  Value* value = store.get_operand(0);
  Type* type = value->get_type();
  Access access(ir, store);
  if (is_bit_packed(type)) return access.store(ir.bitcast(value, ir.integer_type(type->bits())), 0);
  uint64_t offset = 0;
  for (Value* part : ir.parts(value)) {
    if (fills_registers(type)) {
      access.store_low(ir.materialize(part), offset, type->store_size() - offset);
    } else {
      access.store(part, offset);
    }
    offset += part->get_type()->store_size();
  }
}

Value* lower_vector_address(Builder& ir, GetElementPtrInst& address) {
  Type* type = ir.with_integer(address.get_type(), 64);
  const auto in_lanes = [&](Value* value) {
    return value->get_type()->is_vector_type() ? value : splat(ir, type, value);
  };
  Value* base = address.get_operand(0);
  Value* sum = in_lanes(ir.cast(Op::ptrtoint, base, ir.with_integer(base->get_type(), 64)));
  const int64_t offset = address.split_offset([&](Value* index, uint64_t stride) {
    sum = ir.add(sum, in_lanes(ir.mul(ir.resize(index, ir.with_integer(index->get_type(), 64), true), stride)));
  });
  return ir.cast(Op::inttoptr, ir.add(sum, offset), address.get_type());
}

// Before LLVM 22, an alignment stands before the mask.
Value* lower_masked_read(Builder& ir, const IntrinsicCall& call) {
  Value* others = call.arguments.back();
  Value* mask =
      call.arguments.size() >= 3 && others->get_type() == call.type ? call[call.arguments.size() - 2] : call[0];
  check_mask(ir, call, call.type, mask);
  Values parts;
  const bool is_native =
      for_each_masked_register(ir, call.type, call[0], mask, [&](Value* address, Value* lanes, unsigned) {
        parts.push_back(ir.machine(Opcode::vmaskmovps, Layout(ir, call.type).part, {lanes, address}));
      });
  if (!is_native) {
    MaskedLanes lanes(ir, call[0], mask, call.type->element());
    for (unsigned i = 0; i < lane_count(call.type); ++i)
      parts.push_back(ir.load(call.type->element(), lanes.address(i), 1));
  }
  Value* loaded = is_native ? ir.bundle(call.type, parts) : build_vector(ir, call.type, parts);
  return others->is<UndefValue>() || (is_native && is_zero(others)) ? loaded : ir.select(mask, loaded, others);
}

Value* lower_masked_write(Builder& ir, const IntrinsicCall& call) {
  Type* type = call[0]->get_type();
  Value* mask = call.arguments.back();
  check_mask(ir, call, type, mask);
  const Values parts = ir.parts(call[0]);
  const bool is_native =
      for_each_masked_register(ir, type, call[1], mask, [&](Value* address, Value* lanes, unsigned i) {
        ir.machine(Opcode::store_vmaskmovps, call.type, {address, lanes, parts[i]});
      });
  if (is_native) return nullptr;
  MaskedLanes lanes(ir, call[1], mask, type->element());
  for (unsigned i = 0; i < lane_count(type); ++i) ir.store(extract_lane(ir, call[0], i), lanes.address(i), 1);
  return nullptr;
}

}  // namespace lightir::x86
