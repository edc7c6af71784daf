// Folding getelementptr chains, allocas and globals into base + index * scale + displacement.
#include <algorithm>

#include "codegen/select/selector.hpp"
#include "ir/analysis/patterns.hpp"

namespace lightir::x86 {

namespace {

constexpr unsigned longest_chain = 6;
constexpr uint64_t fixed_alloca_budget = uint64_t{512} << 20;

bool is_scale(uint64_t stride) { return stride <= 8 && is_power_of_two(stride); }

/// Whether every user can take the pointer as part of an address, so that it needs no register of its own.
bool is_only_addressed(const Value& pointer, unsigned depth) {
  unsigned budget = 16;
  for (const Operand& use : pointer.uses()) {
    if (budget-- == 0) return false;
    const auto* gep = use.user()->try_as<GetElementPtrInst>();
    bool is_constant_step = gep && depth > 0;
    if (is_constant_step) gep->split_offset([&](Value*, uint64_t) { is_constant_step = false; });
    if (is_constant_step ? !is_only_addressed(*gep, depth - 1) : !is_access_through(use)) return false;
  }
  return true;
}

/// Whether no copy of the address can survive until the alloca runs again.
bool stays_in_iteration(const AllocaInst& alloca) {
  std::vector<const Value*> pending{&alloca};
  while (!pending.empty()) {
    const Value* pointer = pending.back();
    pending.pop_back();
    for (const Operand& use : pointer->uses()) {
      const Instruction* user = use.user();
      const auto* callee = user->is_call() ? user->as<CallInst>()->called_function() : nullptr;
      const bool is_borrowed = callee && use.index() - 1 < callee->get_num_of_args() &&
                               callee->argument(use.index() - 1)->has(Argument::no_capture);
      const IntrinsicInfo::Effects effects = describe(user->intrinsic()).effects;
      if (user->is_gep()) {
        pending.push_back(user);
      } else if (!is_access_through(use) && !is_borrowed && effects != IntrinsicInfo::marker &&
                 effects != IntrinsicInfo::copies) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

/// `whole` is a getelementptr that must be folded, as it is the one being selected.
Address Selector::address_of(Value* pointer, const Instruction* whole) {
  Address address;
  pointer = resolve(pointer);
  for (unsigned depth = 0; depth < longest_chain; ++depth) {
    const auto* gep = pointer->try_as<GetElementPtrInst>();
    if (!gep || (gep != whole && !should_fold(*gep, address))) break;
    add_offset(address, gep->split_offset([&](Value* index, uint64_t stride) { add_index(address, index, stride); }));
    pointer = resolve(gep->get_operand(0));
  }
  set_base(address, pointer);
  return address;
}

bool Selector::should_fold(const GetElementPtrInst& gep, const Address& address) const {
  unsigned indices = 0;
  bool is_free = true;
  const int64_t offset = gep.split_offset([&](const Value* index, uint64_t stride) {
    ++indices;
    is_free = is_free && is_scale(stride) && index->get_type()->bits() == 64;
  });
  if (!fits_signed(offset, largest_offset_bits - 1)) return false;
  if (indices == 0) {
    // Once a pointer is stepped in a loop, its old value should die.
    return !is_needed(gep) || std::ranges::none_of(gep.users(), &Instruction::is_phi);
  }
  if (indices > 1 || address.index != no_register || !is_in_current_loop(gep)) return false;
  const bool is_near = gep.get_parent() == current_->get_parent();
  if (gep.has_one_use() && is_near && is_only_addressed(gep, 0)) return true;
  // Elsewhere, or beside a register that holds the sum, its two parts would stay alive too.
  if (!is_free || (is_needed(gep) && !is_near)) return false;
  const bool has_constant_base = gep.get_operand(0)->is<Constant>() || gep.get_operand(0)->is<AllocaInst>();
  return (gep.has_one_use() && is_near) ||
         (is_only_addressed(gep, 1) && (has_constant_base || block_->loop != no_block ||
                                        std::ranges::all_of(gep.users(), [&](const Instruction* user) {
                                          return user->get_parent() == gep.get_parent();
                                        })));
}

void Selector::add_index(Address& address, Value* index, uint64_t stride) {
  if (stride == 0) return;
  while (index->get_type()->bits() == 64 && is_scale(stride)) {
    const auto* step = index->try_as<Instruction>();
    const auto* amount = step && step->isBinary() ? step->get_operand(1)->try_as<ConstantInt>() : nullptr;
    if (!amount || !step->has_one_use() || !is_in_current_loop(*step)) break;
    if (step->opcode() == Op::shl && amount->bits() <= 3 && is_scale(stride << amount->bits())) {
      stride <<= amount->bits();
    } else if (step->is_add() && fits_signed(amount->signed_value(), 20)) {
      add_offset(address, amount->signed_value() * static_cast<int64_t>(stride));
    } else {
      break;
    }
    index = step->get_operand(0);
  }
  Register reg = extended(index, true, 8);
  if (!is_scale(stride)) {
    const unsigned scale = alignment_at(8, stride);
    const uint64_t factor = stride / scale;
    const bool by_lea = factor == 3 || factor == 5 || factor == 9;
    const Register product = temporary(8);
    multiply_by_constant(product, reg, static_cast<int64_t>(by_lea ? factor : stride), 8);
    return add_register(address, product, by_lea ? scale : 1);
  }
  add_register(address, reg, stride);
}

void Selector::add_offset(Address& address, int64_t offset) {
  if (fits_signed(offset, 32) && fits_signed(offset + address.displacement, largest_offset_bits)) {
    address.displacement += static_cast<int32_t>(offset);
  } else {
    add_register(address, integer_register(offset), 1);
  }
}

/// Where the address has an index already, the two are summed first.
void Selector::add_register(Address& address, Register index, unsigned scale) {
  if (address.index != no_register) {
    if (address.scale != 1) address.index = address_register({.scale = address.scale, .index = address.index});
    index = address_register({.scale = static_cast<uint8_t>(scale), .base = address.index, .index = index});
    scale = 1;
  }
  address.index = index;
  address.scale = scale;
}

void Selector::set_base(Address& address, Value* base) {
  std::optional<Address> fixed;
  if (auto* constant = base->try_as<Constant>()) {
    if (address.index == no_register) fixed = direct_address(constant);
    if (const auto* moved = constant->try_as<ConstantAddress>(); moved && !fixed) {
      add_offset(address, moved->offset());
      base = moved->base();
    }
  } else if (const Address* home = home_of(base)) {
    fixed = *home;
  }
  if (!fixed) {
    address.base = in_register(base);
    return;
  }
  address.anchor = fixed->anchor;
  address.symbol = fixed->symbol;
  address.displacement += fixed->displacement;
}

/// The place in the frame that a pointer is known to stand for.
const Address* Selector::home_of(Value* value) {
  if (const uint32_t home = values_[value->id()].home) return &homes_[home - 1];
  const auto* alloca = value->try_as<AllocaInst>();
  if (!alloca || is_needed(*alloca)) return nullptr;
  if (alloca->alignment() > 16 || !has_fixed_slot(*alloca)) {
    values_[value->id()].reg = temporary(8);
    return nullptr;
  }
  return &set_home(*value, add_alloca_slot(*alloca, 0));
}

const Address& Selector::set_home(const Value& value, const Address& address) {
  values_[value.id()].home = homes_.size() + 1;
  return homes_.emplace_back(address);
}

bool Selector::has_fixed_slot(const AllocaInst& alloca) {
  if (!alloca.has_fixed_size() || alloca.fixed_size() + alloca.alignment() + fixed_alloca_bytes_ > fixed_alloca_budget)
    return false;
  return alloca.get_parent() == order_[0] || !may_be_in_cycle(alloca.get_parent()) || stays_in_iteration(alloca);
}

Address Selector::add_alloca_slot(const AllocaInst& alloca, uint64_t slack) {
  const uint64_t size = std::max<uint64_t>(alloca.fixed_size(), 1) + slack;
  fixed_alloca_bytes_ += size;
  return Address::of(Anchor::slot, machine_.add_slot(size, std::min<uint64_t>(alloca.alignment(), 16)));
}

void Selector::select_address(Instruction& gep) {
  const Address address = address_of(&gep, &gep);
  const Register to = result(gep);
  const bool is_plain = address.anchor == Anchor::registers;
  // The two-address forms can work on a spill slot, and become a lea again where a register must be copied.
  if (is_plain && address.index == no_register) {
    emit(address.displacement ? Opcode::add_immediate : Opcode::copy, 8, to, address.base).with(address.displacement);
  } else if (is_plain && address.scale == 1 && address.displacement == 0) {
    emit(Opcode::add, 8, to, address.base, address.index);
  } else {
    emit({Opcode::lea, 8, to}, address);
  }
}

/// For an alloca that has no home. The frame is only ever aligned to 16 bytes: for more, an object gets room to move
/// up.
void Selector::select_alloca(AllocaInst& alloca) {
  const auto slack = static_cast<int64_t>(std::max<uint64_t>(alloca.alignment(), 16) - 16);
  if (!fits_signed(slack, largest_offset_bits))
    throw Error("an alloca can be aligned to at most 256 MB", alloca.location());
  Address start = Address::of(Anchor::above_outgoing, 0);
  if (has_fixed_slot(alloca)) {
    start = add_alloca_slot(alloca, slack);
  } else {
    machine_.moves_stack_pointer = true;
    Register size = temporary(8);
    const Register count = alloca.get_num_operand() ? extended(alloca.get_operand(0), false, 8) : integer_register(1);
    multiply_by_constant(size, count, static_cast<int64_t>(alloca.get_alloca_type()->size()), 8);
    size = emit(Opcode::add_immediate, 8, temporary(8), size).with(slack + 15).registers[0];
    size = emit(Opcode::bit_and_immediate, 8, temporary(8), size).with(-16).registers[0];
    emit(Opcode::sub, 8, rsp, rsp, size);
    emit(Opcode::probe_stack, 8, temporary(8), size);
  }
  const Register to = result(alloca);
  const Register unaligned = slack ? temporary(8) : to;
  emit({Opcode::lea, 8, unaligned}, start.plus(static_cast<int32_t>(slack)));
  if (slack) emit(Opcode::bit_and_immediate, 8, to, unaligned).with(-(slack + 16));
}

}  // namespace lightir::x86
