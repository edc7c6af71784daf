// The allocated code runs on symbols: each register and spill slot holds the set of virtual registers that it is
// known to equal. A move copies a set, a definition replaces one, a phi adds its name beside its input, and a join
// keeps what all its edges agree on. At the fixed point, each operand must hold the virtual register that it stood
// for. The checker knows nothing of intervals or of how the allocator decides.
#include "codegen/regalloc/checker.hpp"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <optional>
#include <set>

#include "codegen/regalloc/parallel_moves.hpp"
#include "ir/support/format.hpp"

namespace lightir::x86 {

namespace {

/// The low `bytes` of a place are those of a register. A physical one stands for what was last put there on purpose.
struct Fact {
  Register name;
  uint8_t bytes;
};
using Facts = absl::InlinedVector<Fact, 2>;
using State = absl::flat_hash_map<Place, Facts>;

class Checker {
 public:
  Checker(const MachineFunction& machine, const MachineFunction& original)
      : machine_(machine),
        original_(original.instructions),
        own_slots_(original.slots.size()),
        first_edge_block_(original.blocks.size()),
        entries_(machine.blocks.size()) {}

  /// Facts only ever shrink, so an operand that is wrong on the way is wrong at the end.
  void run() {
    find_last_readers();
    entries_[0].emplace();
    std::set<std::pair<uint32_t, uint32_t>> pending{{0, 0}};
    while (!pending.empty()) {
      block_ = pending.extract(pending.begin()).value().second;
      const MachineBlock& block = machine_.blocks[block_];
      state_ = *entries_[block_];
      for (const MachineInstruction& instruction : machine_.code(block)) step(instruction);
      for (const Edge& edge : block.edges.in(machine_.edges)) {
        if (meet(edge.target, across(edge))) pending.emplace(rank(edge.target), edge.target);
      }
    }
  }

 private:
  /// A block on an edge comes right after that edge's source.
  uint32_t rank(uint32_t block) const {
    return block < first_edge_block_ ? 2 * block : 2 * machine_.blocks[block].dominator + 1;
  }

  /// Names that no later block reads are dropped, to keep the states small.
  void find_last_readers() {
    last_reader_.assign(machine_.registers.size(), 0);
    earliest_reached_.resize(2 * machine_.blocks.size() + 1, UINT32_MAX);
    for (uint32_t index = 0; index < machine_.blocks.size(); ++index) {
      const MachineBlock& block = machine_.blocks[index];
      const auto read = [&](Register reg) { last_reader_[reg] = std::max(last_reader_[reg], rank(index)); };
      for (const MachineInstruction& instruction : machine_.code(block)) {
        if (instruction.origin < remade_constant)
          std::ranges::for_each(std::span(original_[instruction.origin].registers).subspan(1), read);
      }
      for (const Edge& edge : block.edges.in(machine_.edges)) {
        for (const PhiMove& move : edge.phi_moves.in(machine_.phi_moves)) read(move.from);
        earliest_reached_[rank(index)] = std::min(earliest_reached_[rank(index)], rank(edge.target));
      }
    }
    for (uint32_t at = earliest_reached_.size() - 1; at-- > 0;)
      earliest_reached_[at] = std::min({earliest_reached_[at], earliest_reached_[at + 1], at});
    for (uint32_t& earliest : earliest_reached_) {
      if (earliest != UINT32_MAX) earliest = earliest_reached_[earliest];
    }
  }

  [[noreturn]] void fail(const MachineInstruction& instruction, const std::string& what) const {
    internal_error(formatted("register allocation of '@{}', block {}, instruction {} ('{}'): {}",
                             machine_.source->name(), block_, instruction.origin, instruction.info().mnemonic, what));
  }

  unsigned width_of(Register name) const { return is_virtual(name) ? machine_.registers[name].width : 0; }
  bool is_spill(const MachineInstruction& instruction) const {
    return instruction.anchor == Anchor::slot && instruction.symbol >= own_slots_;
  }
  static Place place_of(const MachineInstruction& instruction, unsigned operand) {
    return instruction.registers[operand] != no_register ? instruction.registers[operand]
                                                         : slot_place(instruction.symbol);
  }

  void require(const MachineInstruction& instruction, Place place, Register name, unsigned bytes) {
    const auto holds = [&](const Fact& fact) { return fact.name == name && fact.bytes >= bytes; };
    if (place != rsp && std::ranges::none_of(state_[place], holds))
      fail(instruction, formatted("place {} does not hold register {}", place, name));
  }

  void move(Place to, Place from, unsigned bytes) {
    Facts facts = state_[from];
    for (Fact& fact : facts) fact.bytes = std::min<unsigned>(fact.bytes, bytes);
    state_[to] = facts;
  }

  void step(const MachineInstruction& instruction) {
    if (instruction.origin == MachineInstruction::no_origin) {
      const bool is_whole =
          instruction.opcode == Opcode::copy && class_of(instruction.registers[0]) == RegisterClass::vector;
      return move(place_of(instruction, 0), place_of(instruction, 1),
                  is_whole ? std::max<unsigned>(instruction.width, 16) : instruction.width);
    }
    if (instruction.origin & remade_constant) {
      const Register name = instruction.origin & ~remade_constant;
      state_[instruction.registers[0]] = {{name, static_cast<uint8_t>(width_of(name))}};
      return;
    }
    MachineInstruction before = original_[instruction.origin];
    if (instruction.commuted) std::swap(before.registers[1], before.registers[2]);
    for (unsigned operand = 1; operand < before.registers.size(); ++operand)
      check_input(instruction, operand, before.registers[operand]);
    for (const Register reg : Each{machine_.fixed_uses(instruction)}) require(instruction, reg, reg, 0);
    for (const Register reg : Each{machine_.fixed_results(instruction)}) state_[reg] = {{reg, 0}};

    const Register name = before.registers[0];
    if (name == no_register) return;
    if (before.registers[1] != no_register && instruction.info().is_two_address(machine_.avx) &&
        instruction.registers[0] != instruction.registers[1]) {
      fail(instruction, "its result is not in its first input");
    }
    const Place place = place_of(instruction, 0);
    if (is_physical(name) && place != name) fail(instruction, "a fixed result has moved");
    if (instruction.opcode != Opcode::copy || place != instruction.registers[1]) state_[place].clear();
    state_[place].push_back({name, static_cast<uint8_t>(width_of(name))});
  }

  void check_input(const MachineInstruction& instruction, unsigned operand, Register name) {
    if (name == no_register) return;
    if (instruction.registers[operand] != no_register || is_spill(instruction)) {
      const bool is_narrow_copy = operand == 1 && instruction.info().is_two_address(machine_.avx);
      return require(instruction, place_of(instruction, operand), name,
                     std::min(width_of(name), is_narrow_copy ? instruction.width : 32U));
    }
    const VirtualRegister& shape = machine_.registers[name];
    if (!shape.is_constant() || machine_.constants[shape.constant].address() != instruction.address())
      fail(instruction, "it reads the wrong memory");
  }

  State across(const Edge& edge) const {
    absl::flat_hash_map<Register, absl::InlinedVector<Register, 1>> renamed;
    absl::flat_hash_set<Register> redefined;
    for (const PhiMove& move : edge.phi_moves.in(machine_.phi_moves)) {
      renamed[move.from].push_back(move.to);
      redefined.insert(move.to);
    }
    const uint32_t earliest = earliest_reached_[rank(edge.target)];
    State after;
    for (const auto& [place, facts] : state_) {
      for (const Fact& fact : facts) {
        if (is_virtual(fact.name) && last_reader_[fact.name] >= earliest && !redefined.contains(fact.name))
          after[place].push_back(fact);
        const auto phis = renamed.find(fact.name);
        if (phis == renamed.end()) continue;
        for (const Register phi : phis->second) {
          if (fact.bytes >= std::min(width_of(phi), width_of(fact.name)))
            after[place].push_back({phi, static_cast<uint8_t>(width_of(phi))});
        }
      }
    }
    return after;
  }

  /// Says whether the block's entry has changed.
  bool meet(uint32_t block, State incoming) {
    std::optional<State>& entry = entries_[block];
    if (!entry) {
      entry = std::move(incoming);
      return true;
    }
    bool changed = false;
    for (auto& [place, facts] : *entry) {
      const Facts& others = incoming[place];
      const auto is_lost = [&](const Fact& fact) {
        return std::ranges::none_of(
            others, [&](const Fact& other) { return other.name == fact.name && other.bytes >= fact.bytes; });
      };
      const auto lost = std::remove_if(facts.begin(), facts.end(), is_lost);
      changed = changed || lost != facts.end();
      facts.erase(lost, facts.end());
    }
    return changed;
  }

  const MachineFunction& machine_;
  const std::vector<MachineInstruction>& original_;
  uint32_t own_slots_;  // Those that are not the allocator's.
  uint32_t first_edge_block_;
  std::vector<uint32_t> last_reader_;       // By register, as a rank.
  std::vector<uint32_t> earliest_reached_;  // By rank.
  std::vector<std::optional<State>> entries_;
  State state_;
  uint32_t block_ = 0;
};

}  // namespace

void check_allocation(const MachineFunction& machine, const MachineFunction& original) {
  Checker(machine, original).run();
}

}  // namespace lightir::x86
