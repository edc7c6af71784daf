// A move can go once nothing else reads its target. When none can, the rest are disjoint cycles, and each is opened
// by putting one value aside.
#include "codegen/regalloc/parallel_moves.hpp"

namespace lightir::x86 {

namespace {

Address address_of(Place place) { return Address::of(Anchor::slot, place - first_virtual); }

}  // namespace

MachineInstruction remake(const MachineFunction& machine, Register constant, Register into) {
  MachineInstruction maker = machine.constants[machine.registers[constant].constant];
  maker.registers[0] = into;
  maker.origin = remade_constant | constant;
  return maker;
}

void ParallelMoves::add(Place to, Place from, RegisterClass kind, unsigned read, unsigned written) {
  if (to != from) moves_.push_back({to, from, kind, static_cast<uint8_t>(read), static_cast<uint8_t>(written)});
}

void ParallelMoves::add_constant(Place to, Register constant, unsigned written) {
  constants_.push_back({to, constant, machine_.registers[constant].kind, 0, static_cast<uint8_t>(written)});
}

void ParallelMoves::emit(RegisterSet spare) {
  spare_ = spare;
  if (places_.size() < slot_place(machine_.slots.size() + 2)) places_.resize(slot_place(machine_.slots.size() + 2));
  for (Move& move : moves_) {
    ++places_[move.from].readers;
    places_[move.to].writer = &move;
    if (is_physical(move.from)) spare_ &= ~set_of(move.from);
  }
  for (const Move& move : moves_) emit_chain(places_[move.to].writer);
  for (Move& move : moves_) {
    if (places_[move.to].writer) break_cycle(move);
  }
  spare_ = spare;
  for (const Move& move : constants_) {
    if (is_physical(move.to)) {
      machine_.instructions.push_back(remake(machine_, move.from, move.to));
      continue;
    }
    with_temporary(move.kind, [&](Register reg) {
      machine_.instructions.push_back(remake(machine_, move.from, reg));
      machine_.instructions.push_back(make_store(move.kind, move.written, address_of(move.to), reg));
    });
  }
  moves_.clear();
  constants_.clear();
}

/// Emits a move if it can go, and then the one that it held up, and so on.
void ParallelMoves::emit_chain(Move* move) {
  while (move && places_[move->to].readers == 0) {
    emit_move(*move);
    places_[move->to].writer = nullptr;
    --places_[move->from].readers;
    move = places_[move->from].writer;
  }
}

void ParallelMoves::break_cycle(Move& start) {
  const RegisterSet spare = spare_;
  const RegisterSet usable = spare & members(start.kind);
  const Place aside =
      usable ? first_of(usable & caller_saved ? usable & caller_saved : usable) : slot_place(scratch_slot(0));
  if (usable) spare_ &= ~set_of(aside);
  emit_move({aside, start.from, start.kind, start.read, start.read});
  const Place freed = std::exchange(start.from, aside);
  --places_[freed].readers;
  ++places_[aside].readers;
  emit_chain(places_[freed].writer);
  spare_ = spare;
}

void ParallelMoves::emit_move(const Move& move) {
  std::vector<MachineInstruction>& out = machine_.instructions;
  if (is_physical(move.to) && is_physical(move.from)) {
    out.emplace_back(Opcode::copy, move.read, move.to, move.from);
  } else if (is_physical(move.to)) {
    out.push_back(make_load(move.kind, move.read, move.to, address_of(move.from)));
  } else if (is_physical(move.from)) {
    out.push_back(make_store(move.kind, move.written, address_of(move.to), move.from));
  } else {
    with_temporary(move.kind, [&](Register reg) {
      out.push_back(make_load(move.kind, move.read, reg, address_of(move.from)));
      out.push_back(make_store(move.kind, move.written, address_of(move.to), reg));
    });
  }
}

template <typename Use>
void ParallelMoves::with_temporary(RegisterClass kind, Use use) {
  if (const RegisterSet usable = spare_ & members(kind))
    return use(first_of(usable & caller_saved ? usable & caller_saved : usable));
  const Register borrowed = first_of(members(kind));
  const Address saved = Address::of(Anchor::slot, scratch_slot(1));
  machine_.instructions.push_back(make_store(kind, widest(kind), saved, borrowed));
  use(borrowed);
  machine_.instructions.push_back(make_load(kind, widest(kind), borrowed, saved));
}

uint32_t ParallelMoves::scratch_slot(unsigned which) {
  while (scratch_slots_.size() <= which) scratch_slots_.push_back(machine_.add_slot(widest(RegisterClass::vector), 16));
  return scratch_slots_[which];
}

unsigned ParallelMoves::widest(RegisterClass kind) const {
  return kind == RegisterClass::general ? 8 : machine_.uses_wide_vectors ? 32 : 16;
}

}  // namespace lightir::x86
