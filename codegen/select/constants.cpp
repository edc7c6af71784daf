// A constant is a virtual register with no definition. The allocator makes it where it is needed, or before a loop.
#include <algorithm>

#include "codegen/select/selector.hpp"

namespace lightir::x86 {

namespace {

bool is_all_ones(const Constant& constant) {
  std::array<char, 32> bytes{};
  const uint64_t size = constant.get_type()->size();
  return size >= 16 && constant.read_bytes(0, size, bytes.data()) &&
         std::all_of(bytes.begin(), bytes.begin() + size, [](char byte) { return byte == '\xff'; });
}

}  // namespace

Register Selector::constant_register(Constant* constant) {
  const Type* type = constant->get_type();
  const bool is_zero = constant->is_zero() || constant->is<UndefValue>();
  if (class_for(type) == vector) {
    const unsigned width = register_width(type);
    if (is_zero || is_all_ones(*constant)) {
      return shared_constant({is_zero ? Opcode::vector_zero : Opcode::vector_ones, width}, vector, width);
    }
    return shared_constant(make_load(vector, width, no_register, pool_address(constant, width)), vector, width);
  }
  if (is_zero) return integer_register(0);
  if (const auto* integer = constant->try_as<ConstantInt>()) return integer_register(integer->bits());
  if (constant->is<BlockAddress>()) return address_register(symbol_address(Anchor::symbol, constant));

  if (const std::optional<Address> direct = direct_address(constant)) return address_register(*direct);
  const auto* global = constant->try_as<GlobalValue>();
  const bool in_got = global && options_->symbols.reach(*global) == Symbols::Reach::got;
  const Address holder = in_got ? symbol_address(Anchor::got, global) : pool_address(constant, 8);
  return shared_constant(make_load(general, 8, no_register, holder), general, 8);
}

std::optional<Address> Selector::direct_address(Constant* pointer) {
  const auto* moved = pointer->try_as<ConstantAddress>();
  const GlobalValue* global = moved ? moved->base() : pointer->try_as<GlobalValue>();
  const int64_t offset = moved ? moved->offset() : 0;
  if (!global || options_->symbols.reach(*global) != Symbols::Reach::direct ||
      !fits_signed(offset, largest_offset_bits))
    return std::nullopt;
  return symbol_address(Anchor::symbol, global, static_cast<int32_t>(offset));
}

Register Selector::integer_register(uint64_t value) {
  return shared_constant(make_integer(no_register, value), general, value <= UINT32_MAX ? 4 : 8);
}

Register Selector::address_register(const Address& address) {
  const MachineInstruction lea = MachineInstruction(Opcode::lea, 8).at(address);
  if (address.base == no_register && address.index == no_register) return shared_constant(lea, general, 8);
  if (address == Address::at(address.base) && is_virtual(address.base)) return address.base;
  return emit(lea).registers[0] = temporary(8);
}

Register Selector::add_constant(const MachineInstruction& maker, RegisterClass kind, unsigned width) {
  const Register reg = machine_.add_register(kind, width);
  machine_.registers[reg].constant = machine_.constants.size();
  machine_.constants.emplace_back(maker).registers[0] = reg;
  return reg;
}

Register Selector::shared_constant(const MachineInstruction& maker, RegisterClass kind, unsigned width) {
  if (options_->level == 0) return add_constant(maker, kind, width);
  const auto [entry, is_new] =
      shared_constants_.try_emplace({maker.opcode, maker.anchor, maker.width, maker.symbol, maker.wide_immediate()});
  if (is_new) entry->second = add_constant(maker, kind, width);
  return entry->second;
}

Address Selector::pool_address(const Constant* constant, unsigned size) {
  const auto [entry, is_new] = pool_index_.try_emplace({constant, size}, machine_.pool.size());
  if (is_new) machine_.pool.push_back({constant, size});
  return Address::of(Anchor::pool, entry->second);
}

Address Selector::symbol_address(Anchor anchor, const Constant* symbol, int32_t offset) {
  uint32_t index = machine_.symbols.size();
  // Only shared constants need equal symbols to have equal numbers.
  if (options_->level > 0) index = symbol_index_.try_emplace(symbol, index).first->second;
  if (index == machine_.symbols.size()) machine_.symbols.push_back(symbol);
  return Address::of(anchor, index, offset);
}

void Selector::copy_to(Register physical, Register from) {
  const VirtualRegister& info = machine_.registers[from];
  if (!info.is_constant()) {
    emit(Opcode::copy, info.width, physical, from);
  } else {
    emit(machine_.constants[info.constant]).registers[0] = physical;
  }
}

}  // namespace lightir::x86
