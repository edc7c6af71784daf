// Shuffles of whole vectors, as shuffles of two registers at a time.
#include <algorithm>
#include <numeric>

#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {
namespace {

/// Where a lane comes from; a null register for any.
struct Source {
  Value* part = nullptr;
  int32_t lane = -1;
};

/// Splits the source registers into two groups, gathers from each, and merges the results.
Value* gather(Builder& ir, Type* type, const std::vector<Source>& lanes) {
  Values used;
  for (const Source& source : lanes) {
    if (source.part && std::ranges::find(used, source.part) == used.end()) used.push_back(source.part);
  }
  if (used.empty()) return UndefValue::get(type);
  const auto count = static_cast<int32_t>(lanes.size());
  const auto middle = used.begin() + static_cast<ptrdiff_t>((used.size() + 1) / 2);
  const bool is_single[] = {middle - used.begin() == 1, used.end() - middle <= 1};
  std::vector<Source> groups[] = {std::vector<Source>(count), std::vector<Source>(count)};
  ShuffleMask mask(count, -1);
  for (int32_t i = 0; i < count; ++i) {
    if (!lanes[i].part) continue;
    const bool group = std::find(middle, used.end(), lanes[i].part) != used.end();
    groups[group][i] = lanes[i];
    mask[i] = group * count + (is_single[group] ? lanes[i].lane : i);
  }
  Value* first = is_single[0] ? used.front() : gather(ir, type, groups[0]);
  return shuffle_registers(ir, type, first, is_single[1] ? used.back() : gather(ir, type, groups[1]), mask);
}

/// Every `stride`-th of narrow lanes is a truncation of wider ones, which packs do well. Null for other masks.
Value* take_strided(Builder& ir, Type* type, Value* first, Value* second, ArrayView<int32_t> mask) {
  const unsigned width = lane_bits(type);
  if (width > 16 || mask.size() < 4 || mask[0] < 0) return nullptr;
  const int32_t stride = mask[1] - mask[0];
  if ((stride != 2 && stride != 4) || mask[0] >= stride) return nullptr;
  for (size_t i = 2; i < mask.size(); ++i) {
    if (mask[i] >= 0 && mask[i] != mask[0] + static_cast<int32_t>(i) * stride) return nullptr;
  }
  Type* wide = ir.with_integer(type, width * stride);
  const bool uses_second = wide->bits() > first->get_type()->bits();
  if (uses_second ? first->get_type()->bits() % 128 != 0 : wide->bits() <= 128 && ir.has(Features::ssse3))
    return nullptr;
  Values pieces = pieces_of(ir, first);
  if (uses_second) std::ranges::copy(pieces_of(ir, second), std::back_inserter(pieces));
  return ir.resize(ir.lshr(from_pieces(ir, wide, pieces), mask[0] * width), type);
}

/// The registers of a vector, in the size of `part`. A narrower one is the low half of a wider.
Values registers_like(Builder& ir, Value* vector, Type* part) {
  if (part->bits() == 128) return pieces_of(ir, vector);
  Values parts = ir.parts(vector);
  for (Value*& source : parts) source = ir.retype(source, part);
  return parts;
}

}  // namespace

Value* shuffle_vectors(Builder& ir, Value* first, Value* second, ArrayView<int32_t> mask) {
  Type* source_type = first->get_type();
  Type* type = VectorType::get(source_type->element(), mask.size());
  const auto count = static_cast<int32_t>(lane_count(source_type));
  if (is_mask(type)) {
    const unsigned own = std::max(natural_mask_bits(ir, first), natural_mask_bits(ir, second));
    const unsigned bits = own ? own : default_mask_bits(type);
    return as_mask(ir, shuffle_vectors(ir, mask_lanes(ir, first, bits), mask_lanes(ir, second, bits), mask));
  }
  Value* const vectors[] = {first, second};
  if (!fills_registers(type) || !fills_registers(source_type) || (first->is<Constant>() && second->is<Constant>())) {
    Values lanes;
    for (const int32_t lane : mask) {
      lanes.push_back(lane < 0 ? UndefValue::get(type->element())
                               : extract_lane(ir, vectors[lane / count], lane % count));
    }
    return build_vector(ir, type, lanes);
  }
  Instruction* insertion = ir.origin(first, Op::insertelement);
  if (insertion && is_zero(insertion->get_operand(2)) &&
      std::ranges::all_of(mask, [](int32_t lane) { return lane == 0; })) {
    return splat(ir, type, insertion->get_operand(1));
  }
  if (Value* result = take_strided(ir, type, first, second, mask)) return result;

  const Layout layout(ir, type);
  const auto lanes = static_cast<int32_t>(layout.lanes);
  const Values registers[] = {registers_like(ir, first, layout.part), registers_like(ir, second, layout.part)};
  Values parts;
  for (size_t start = 0; start < mask.size(); start += lanes) {
    if (start >= layout.lanes && start + lanes <= mask.size() &&
        std::equal(&mask[start - lanes], &mask[start], &mask[start])) {
      parts.push_back(parts.back());
      continue;
    }
    std::vector<Source> sources(lanes);
    for (size_t i = start; i < std::min(start + lanes, mask.size()); ++i) {
      Value* part = mask[i] < 0 ? nullptr : registers[mask[i] / count][mask[i] % count / lanes];
      if (part && !part->is<UndefValue>()) sources[i - start] = {part, mask[i] % count % lanes};
    }
    parts.push_back(gather(ir, layout.part, sources));
  }
  return ir.bundle(type, parts);
}

Value* slice(Builder& ir, Value* vector, unsigned first, unsigned count) {
  ShuffleMask mask(count);
  std::iota(mask.begin(), mask.end(), first);
  return ir.shuffle(vector, nullptr, mask);
}

}  // namespace lightir::x86
