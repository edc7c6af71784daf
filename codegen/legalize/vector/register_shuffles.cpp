// Any shuffle of two registers. Masks here name bytes, so a pattern is found at the widest lanes that it fits, whatever
// the type. Single instructions are tried first, and then ways to split the shuffle into simpler ones, of which the
// last always applies. Most 256-bit instructions work on each 16-byte half by itself, so a mask that is the same in
// both halves takes the same path as a 128-bit one.
#include <algorithm>
#include <map>
#include <optional>

#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {
namespace {

using Mask = ShuffleMask;

int size_of(const Mask& mask) { return static_cast<int>(mask.size()); }

/// Whether each defined entry is `expected(position)`.
template <typename Expected>
bool matches(const Mask& mask, Expected expected) {
  for (int i = 0; i < size_of(mask); ++i) {
    if (mask[i] >= 0 && mask[i] != expected(i)) return false;
  }
  return true;
}

bool is_identity(const Mask& mask) {
  return matches(mask, [](int i) { return i; });
}
bool is_blend(const Mask& mask) {
  return matches(mask, [&](int i) { return mask[i] < size_of(mask) ? i : i + size_of(mask); });
}

Mask in_bytes(ArrayView<int32_t> mask, int lane_size) {
  Mask bytes;
  for (const int32_t lane : mask) {
    for (int i = 0; i < lane_size; ++i) bytes.push_back(lane < 0 ? -1 : lane * lane_size + i);
  }
  return bytes;
}

/// The same shuffle on lanes of `size` bytes, if it moves them whole.
std::optional<Mask> in_lanes(const Mask& bytes, int size) {
  Mask lanes(bytes.size() / size, -1);
  for (int i = 0; i < size_of(bytes); ++i) {
    if (bytes[i] < 0) continue;
    int32_t& lane = lanes[i / size];
    if (bytes[i] % size != i % size || (lane >= 0 && lane != bytes[i] / size)) return std::nullopt;
    lane = bytes[i] / size;
  }
  return lanes;
}

/// The entries that read one of the two registers, as a mask of that one alone.
Mask only_from(Mask mask, int side) {
  for (int32_t& entry : mask) entry = entry >= 0 && entry / size_of(mask) == side ? entry % size_of(mask) : -1;
  return mask;
}

bool is_undefined(const Mask& mask) {
  return std::ranges::all_of(mask, [](int32_t entry) { return entry < 0; });
}

/// Four lanes from `first` on, in two bits each.
int immediate(const Mask& lanes, int first = 0) {
  int result = 0;
  for (int i = 0; i < 4; ++i) result |= (lanes[first + i] < 0 ? i : lanes[first + i] % 4) << 2 * i;
  return result;
}

/// A bit for each lane that comes from the second register.
int blend_immediate(const Mask& lanes) {
  int result = 0;
  for (int i = 0; i < size_of(lanes); ++i) result |= (lanes[i] >= size_of(lanes)) << i;
  return result;
}

/// The 16-byte mask that both halves of a 32-byte one follow, each within its own half.
std::optional<Mask> repeated_half(const Mask& bytes) {
  Mask half(16, -1);
  for (int i = 0; i < 32; ++i) {
    if (bytes[i] < 0) continue;
    const int32_t entry = bytes[i] / 32 * 16 + bytes[i] % 16;
    if (bytes[i] % 32 / 16 != i / 16 || (half[i % 16] >= 0 && half[i % 16] != entry)) return std::nullopt;
    half[i % 16] = entry;
  }
  return half;
}

class Shuffler {
 public:
  Shuffler(Builder& ir, Type* type) : ir_(ir), type_(type) {}

  /// The mask has 16 entries, or 32 for a 256-bit one whose halves differ.
  Value* shuffle(Value* first, Value* second, Mask mask) {
    for (int32_t& entry : mask) {
      if (entry >= 0 && (entry < size_of(mask) ? first : second)->is<UndefValue>()) entry = -1;
      if (entry >= 0 && first == second) entry %= size_of(mask);
    }
    if (is_undefined(only_from(mask, 1))) return permute(first, mask);
    if (is_undefined(only_from(mask, 0))) return permute(second, only_from(mask, 1));
    return mask.size() == 16 ? merge(first, second, mask) : merge_across(first, second, mask);
  }

 private:
  Value* emit(Opcode opcode, ArrayView<Value*> operands, int64_t immediate = 0) {
    return ir_.machine(opcode, type_, operands, immediate);
  }

  /// A register with `byte(entry)` for each entry of the mask, which repeats if it is shorter.
  template <typename Byte>
  Value* control(const Mask& mask, Byte byte) {
    std::string bytes;
    for (unsigned i = 0; i < type_->bits() / 8; ++i) bytes.push_back(static_cast<char>(byte(mask[i % mask.size()])));
    return Constant::from_bytes(register_of(ir_.module().get_int8_type(), type_->bits()), bytes);
  }

  /// Undefined entries become zero.
  Value* pick_bytes(Value* source, const Mask& mask) {
    return emit(Opcode::pshufb, {source, control(mask, [](int32_t entry) { return entry < 0 ? 0x80 : entry % 16; })});
  }

  /// `stride` is 0 where both operands are one register.
  Value* try_unpack(Value* first, Value* second, const Mask& mask, int stride) {
    for (int order = 3; order >= 0; --order) {
      const int size = 1 << order;
      for (const int variant : {0, 1, 2, 3}) {
        const bool high = variant & 1;
        const bool exchanged = variant & 2;
        const auto expected = [&](int i) {
          return (i / size % 2 != exchanged) * stride + 8 * high + i / (2 * size) * size + i % size;
        };
        if (!matches(mask, expected)) continue;
        return emit((high ? Opcode::punpckhbw : Opcode::punpcklbw) + order,
                    {exchanged ? second : first, exchanged ? first : second});
      }
    }
    return nullptr;
  }

  Value* try_broadcast(Value* source, const Mask& mask) {
    if (!ir_.has(Features::avx2) || mask.size() * 8 != type_->bits()) return nullptr;
    for (int order = 3; order >= 0; --order) {
      if (!matches(mask, [&](int i) { return i % (1 << order); })) continue;
      return emit(Opcode::vpbroadcastb + order, {ir_.retype(source, register_of(type_->element()))});
    }
    return nullptr;
  }

  Value* permute(Value* source, const Mask& mask) {
    if (is_undefined(mask)) return UndefValue::get(type_);
    if (is_identity(mask) || is_zero(source)) return source;
    if (Value* result = try_broadcast(source, mask)) return result;
    if (mask.size() == 32) return permute_across(source, mask);
    if (const auto dwords = in_lanes(mask, 4)) return emit(Opcode::pshufd, {source}, immediate(*dwords));
    if (Value* result = try_unpack(source, source, mask, 0)) return result;

    std::map<int, Mask> by_distance;
    for (int i = 0; i < 16; ++i) {
      if (mask[i] >= 0) by_distance.try_emplace(mask[i] - i, 16, -1).first->second[i] = mask[i];
    }
    if (by_distance.size() == 1) return shift_bytes(source, by_distance.begin()->first);
    const auto words = in_lanes(mask, 2);
    if (ir_.has(Features::ssse3)) return pick_bytes(source, mask);
    if (words) return permute_words(source, *words);
    if (Value* result = try_doubling_bytes(source, mask)) return result;
    if (by_distance.size() > 5) return merge_as_words(source, mask);
    Value* result = nullptr;
    for (const auto& [distance, group] : by_distance) {
      Value* moved = emit(Opcode::pand, {shift_bytes(source, distance),
                                         control(group, [](int32_t entry) { return entry < 0 ? 0 : -1; })});
      result = result ? emit(Opcode::por, {result, moved}) : moved;
    }
    return result;
  }

  Value* shift_bytes(Value* source, int distance) {
    return distance == 0 ? source : emit(distance > 0 ? Opcode::psrldq : Opcode::pslldq, {source}, std::abs(distance));
  }

  Value* permute_within_quads(Value* source, const Mask& words) {
    for (const int half : {0, 1}) {
      const int order = immediate(words, 4 * half);
      if (order != 0b11'10'01'00) source = emit(Opcode::pshuflw + half, {source}, order);
    }
    return source;
  }

  /// `pshufd` brings two dwords to each half, within which words then move. A half that needs more takes two rounds.
  Value* permute_words(Value* source, const Mask& words) {
    if (matches(words, [&](int i) { return words[i] % 4 + i / 4 * 4; })) return permute_within_quads(source, words);
    Mask dwords(4, -1);
    Mask now(8, -1);
    Mask later(8, -1);
    for (int i = 0; i < 8; ++i) {
      if (words[i] < 0) continue;
      int slot = i / 4 * 2;
      if (dwords[slot] >= 0 && dwords[slot] != words[i] / 2) ++slot;
      if (dwords[slot] >= 0 && dwords[slot] != words[i] / 2) {
        later[i] = words[i];
      } else {
        dwords[slot] = words[i] / 2;
        now[i] = 2 * slot + words[i] % 2;
      }
    }
    Value* result = permute_within_quads(permute(source, in_bytes(dwords, 4)), now);
    if (is_undefined(later)) return result;
    Mask choice(8);
    for (int i = 0; i < 8; ++i) choice[i] = later[i] < 0 ? i : i + 8;
    return blend(result, permute_words(source, later), in_bytes(choice, 2));
  }

  /// Where each word of the result is one of the low 8 bytes twice, as in a splat.
  Value* try_doubling_bytes(Value* source, const Mask& mask) {
    Mask words(8, -1);
    for (int i = 0; i < 16; ++i) words[i / 2] = std::max(words[i / 2], mask[i]);
    if (!matches(mask, [&](int i) { return words[i / 2] % 8; })) return nullptr;
    return permute(emit(Opcode::punpcklbw, {source, source}), in_bytes(words, 2));
  }

  /// Widens the bytes to words, shuffles those, and packs them again.
  Value* merge_as_words(Value* source, const Mask& mask) {
    Value* zero = Constant::zero(type_);
    Value* low = emit(Opcode::punpcklbw, {source, zero});
    Value* high = emit(Opcode::punpckhbw, {source, zero});
    Value* front = shuffle(low, high, in_bytes({mask.data(), 8}, 2));
    Value* back = shuffle(low, high, in_bytes({mask.data() + 8, 8}, 2));
    return emit(Opcode::packuswb, {front, back->is<UndefValue>() ? front : back});
  }

  Value* blend(Value* first, Value* second, const Mask& mask) {
    const bool has_zero = is_zero(first) || is_zero(second);
    const auto dwords = in_lanes(mask, 4);
    if (ir_.has(Features::sse41) && dwords) {
      const int bits = blend_immediate(*dwords);
      return emit(Opcode::blendps, {first, second}, mask.size() * 8 < type_->bits() ? bits * 0x11 : bits);
    }
    const auto words = in_lanes(mask, 2);
    if (ir_.has(Features::sse41) && words && mask.size() == 16)
      return emit(Opcode::pblendw, {first, second}, blend_immediate(*words));
    if (dwords && !has_zero && matches(*dwords, [](int i) { return i ? i : 4; }))
      return emit(Opcode::merge_ss, {first, second});
    if (dwords && !has_zero && matches(*dwords, [](int i) { return i ? i + 4 : 0; }))
      return emit(Opcode::merge_ss, {second, first});
    if (dwords && !has_zero) return merge_dwords(first, second, *dwords);
    const int size = size_of(mask);
    Value* from_first = control(mask, [&](int32_t entry) { return entry < size ? -1 : 0; });
    return blend_register(ir_, from_first, ir_.retype(first, type_), ir_.retype(second, type_));
  }

  /// `shufps` fills each half of its result from one register. A half that needs both gets them together first.
  Value* merge_dwords(Value* first, Value* second, Mask dwords) {
    Value* halves[2];
    for (const size_t half : {0, 1}) {
      int32_t& low = dwords[2 * half];
      int32_t& high = dwords[2 * half + 1];
      const auto source = [&](int32_t lane) { return lane < 4 ? first : second; };
      halves[half] = source(std::max(low, high));
      if (low < 0 || high < 0 || low / 4 == high / 4) continue;
      halves[half] = emit(Opcode::shufps, {source(low), source(high)}, immediate({low, low, high, high}));
      low = 0;
      high = 2;
    }
    return emit(Opcode::shufps, {halves[0], halves[1]}, immediate(dwords));
  }

  /// Where lanes of some size come from the two registers in turn, each is permuted by itself and they are unpacked.
  Value* try_interleave(Value* first, Value* second, const Mask& mask) {
    for (int order = 3; order >= 0; --order) {
      const int size = 1 << order;
      for (const int exchanged : {0, 1}) {
        if (!matches(mask, [&](int i) { return mask[i] % 16 + 16 * (i / size % 2 != exchanged); })) continue;
        Mask sides[] = {Mask(16, -1), Mask(16, -1)};
        for (int i = 0; i < 16; ++i)
          sides[i / size % 2][i / (2 * size) * size + i % size] = mask[i] < 0 ? -1 : mask[i] % 16;
        Value* low = permute(exchanged ? second : first, sides[0]);
        return emit(Opcode::punpcklbw + order, {low, permute(exchanged ? first : second, sides[1])});
      }
    }
    return nullptr;
  }

  Value* try_rotation(Value* first, Value* second, const Mask& mask) {
    for (int distance = 1; distance < 32; ++distance) {
      if (distance == 16 || !matches(mask, [&](int i) { return (i + distance) % 32; })) continue;
      Value* low = distance < 16 ? first : second;
      Value* high = distance < 16 ? second : first;
      if (is_zero(high)) return shift_bytes(low, distance % 16);
      if (is_zero(low)) return shift_bytes(high, distance % 16 - 16);
      if (ir_.has(Features::ssse3)) return emit(Opcode::palignr, {high, low}, distance % 16);
      return in_lanes(mask, 4)
                 ? nullptr
                 : emit(Opcode::por, {shift_bytes(low, distance % 16), shift_bytes(high, distance % 16 - 16)});
    }
    return nullptr;
  }

  Value* permute_and_blend(Value* first, Value* second, const Mask& mask) {
    Mask choice = mask;
    for (int i = 0; i < size_of(mask); ++i) {
      if (mask[i] >= 0) choice[i] = mask[i] / size_of(mask) * size_of(mask) + i;
    }
    Value* low = permute(first, only_from(mask, 0));
    return blend(low, permute(second, only_from(mask, 1)), choice);
  }

  Value* merge(Value* first, Value* second, const Mask& mask) {
    if (Value* result = try_unpack(first, second, mask, 16)) return result;
    if (is_blend(mask)) return blend(first, second, mask);
    if (Value* result = try_rotation(first, second, mask)) return result;
    const bool one_stays = is_identity(only_from(mask, 0)) || is_identity(only_from(mask, 1));
    if (const auto dwords = in_lanes(mask, 4)) {
      const auto mixes = [&](int i) {
        return (*dwords)[i] >= 0 && (*dwords)[i + 1] >= 0 && (*dwords)[i] / 4 != (*dwords)[i + 1] / 4;
      };
      if (!mixes(0) && !mixes(2)) return merge_dwords(first, second, *dwords);
      return one_stays && ir_.has(Features::sse41) ? permute_and_blend(first, second, mask)
                                                   : merge_dwords(first, second, *dwords);
    }
    if (Value* result = try_interleave(first, second, mask)) return result;
    if (!ir_.has(Features::ssse3) || one_stays) return permute_and_blend(first, second, mask);
    return emit(Opcode::por, {pick_bytes(first, only_from(mask, 0)), pick_bytes(second, only_from(mask, 1))});
  }

  /// `halves` names two of the four halves of the operands.
  Value* pick_halves(Value* first, Value* second, const Mask& halves) {
    if (is_identity(halves)) return first;
    if (matches(halves, [](int i) { return i + 2; })) return second;
    const auto source = [&](int32_t half) { return half < 2 ? first : second; };
    if (halves[1] < 0 || (halves[1] % 2 == 0 && halves[0] % 2 != 1)) {
      Value* low = half_of(ir_, source(halves[0]), halves[0] % 2 == 1);
      return halves[1] < 0 ? ir_.retype(low, type_)
                           : join_halves(ir_, type_, low, half_of(ir_, source(halves[1]), false));
    }
    return emit(Opcode::vperm2f128, {first, second}, std::max(halves[0], 0) | halves[1] << 4);
  }

  Value* permute_across(Value* source, const Mask& mask) {
    if (const auto half = repeated_half(mask)) return permute(source, *half);
    if (const auto qwords = in_lanes(mask, 8)) return emit(Opcode::vpermq, {source}, immediate(*qwords));
    if (const auto dwords = in_lanes(mask, 4)) {
      const Mask whole = in_bytes(*dwords, 4);
      return emit(Opcode::vpermd,
                  {control(whole, [](int32_t entry) { return entry % 4 == 0 ? entry / 4 : 0; }), source});
    }
    if (matches(mask, [&](int i) { return i / 16 * 16 + mask[i] % 16; })) return pick_bytes(source, mask);
    return merge_across(source, source, mask);
  }

  /// A shuffle within halves, and then an exchange of the middle quarters, as for taking every other lane.
  Value* try_exchanging_quarters(Value* first, Value* second, Mask mask) {
    std::swap_ranges(mask.begin() + 8, mask.begin() + 16, mask.begin() + 16);
    const auto half = repeated_half(mask);
    return half ? emit(Opcode::vpermq, {shuffle(first, second, *half)}, 0b11'01'10'00) : nullptr;
  }

  /// Where each half of the result reads the same half of both operands, as in an interleaving. The shuffles that make
  /// them also make the halves of its other part.
  Value* try_picking_results(Value* first, Value* second, const Mask& mask) {
    Mask within[] = {Mask(16, -1), Mask(16, -1)};
    Mask halves(2, -1);
    for (int i = 0; i < 32; ++i) {
      if (mask[i] < 0) continue;
      const int32_t half = i / 16 * 2 + mask[i] / 16 % 2;
      if (halves[i / 16] >= 0 && halves[i / 16] != half) return nullptr;
      halves[i / 16] = half;
      within[i / 16][i % 16] = mask[i] / 32 * 16 + mask[i] % 16;
    }
    Value* low = shuffle(first, second, within[0]);
    return pick_halves(low, shuffle(first, second, within[1]), halves);
  }

  Value* merge_across(Value* first, Value* second, const Mask& mask) {
    if (const auto half = repeated_half(mask)) return shuffle(first, second, *half);
    if (is_blend(mask)) return blend(first, second, mask);
    if (const auto halves = in_lanes(mask, 16)) return pick_halves(first, second, *halves);
    if (Value* result = try_exchanging_quarters(first, second, mask)) return result;
    if (Value* result = first == second ? nullptr : try_picking_results(first, second, mask)) return result;
    // Bring the halves that each half of the result reads to its side, in two registers.
    Mask sources[] = {Mask(2, -1), Mask(2, -1)};
    Mask within(32, -1);
    bool fits = true;
    for (int i = 0; i < 32; ++i) {
      if (mask[i] < 0) continue;
      const int side = sources[0][i / 16] >= 0 && sources[0][i / 16] != mask[i] / 16;
      int32_t& half = sources[side][i / 16];
      fits &= half < 0 || half == mask[i] / 16;
      half = mask[i] / 16;
      within[i] = 32 * side + i / 16 * 16 + mask[i] % 16;
    }
    const auto half = repeated_half(within);
    if (!fits || (!half && in_lanes(mask, 4))) return permute_and_blend(first, second, mask);
    Value* low = pick_halves(first, second, sources[0]);
    if (is_undefined(sources[1])) return permute(low, within);
    Value* high = pick_halves(first, second, sources[1]);
    if (half) return shuffle(low, high, *half);
    return emit(Opcode::por, {pick_bytes(low, only_from(within, 0)), pick_bytes(high, only_from(within, 1))});
  }

  Builder& ir_;
  Type* type_;
};

}  // namespace

Value* shuffle_registers(Builder& ir, Type* type, Value* first, Value* second, ArrayView<int32_t> mask) {
  return ir.retype(Shuffler(ir, type).shuffle(first, second, in_bytes(mask, static_cast<int>(lane_bits(type)) / 8)),
                   type);
}

}  // namespace lightir::x86
