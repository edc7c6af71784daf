// Decides whether a loop can be vectorised, and how each access is made.
#include "ir/passes/vector/plan.hpp"

#include <algorithm>

#include "ir/analysis/value_facts.hpp"
#include "ir/passes/loop/bulk_loop.hpp"

namespace lightir {

namespace {

constexpr size_t max_accesses = 48;
constexpr size_t max_serial = 16;

bool is_lane_type(const Type* type) { return type->is_plain_scalar() && !type->is_pointer_type(); }

bool is_vector_intrinsic(Intrinsic intrinsic) {
  switch (intrinsic) {
    case Intrinsic::abs:
    case Intrinsic::smin:
    case Intrinsic::smax:
    case Intrinsic::umin:
    case Intrinsic::umax:
    case Intrinsic::fshl:
    case Intrinsic::fshr:
    case Intrinsic::sadd_sat:
    case Intrinsic::uadd_sat:
    case Intrinsic::ssub_sat:
    case Intrinsic::usub_sat:
    case Intrinsic::fabs:
    case Intrinsic::copysign:
    case Intrinsic::sqrt:
    case Intrinsic::fmuladd: return true;
    default: return false;
  }
}

/// By a constant the legaliser does it. Otherwise it goes through doubles, which hold every i32.
bool can_widen_division(const Instruction& division) {
  const unsigned width = division.get_type()->bits();
  if (const auto* constant = division.get_operand(1)->try_as<ConstantInt>()) {
    return !constant->is_zero() && !constant->is_all_ones() && (width <= 32 || is_power_of_two(constant->bits()));
  }
  const bool is_signed = division.opcode() == Op::sdiv || division.opcode() == Op::srem;
  return width == 32 && (is_signed || std::ranges::all_of(division.get_operands(), is_non_negative));
}

bool can_widen(const Instruction& instruction) {
  if (instruction.is_store()) return is_lane_type(instruction.get_operand(0)->get_type());
  if (!is_lane_type(instruction.get_type())) return false;
  if (instruction.is_load() || instruction.is_phi()) return true;
  if (instruction.is_call()) return is_vector_intrinsic(instruction.intrinsic());
  if (is_division(instruction.opcode())) return can_widen_division(instruction);
  if (instruction.opcode() == Op::frem || instruction.opcode() < Op::add || instruction.opcode() > Op::freeze)
    return false;
  return std::ranges::all_of(instruction.get_operands(),
                             [](Value* operand) { return is_lane_type(operand->get_type()); });
}

class Planner {
 public:
  Planner(VectorPlan& plan, AliasAnalysis& aliases, const PassContext& context)
      : plan_(plan), loop_(plan.loop), evolution_(plan.evolution), aliases_(aliases), context_(context) {}

  Obstacle run() {
    for (const auto stage :
         {&Planner::check_instructions, &Planner::check_exits, &Planner::check_phis, &Planner::find_lanes_that_differ,
          &Planner::plan_accesses, &Planner::choose_lanes, &Planner::check_dependences}) {
      if (const Obstacle obstacle = (this->*stage)(); !obstacle.empty()) return obstacle;
    }
    return {};
  }

 private:
  Obstacle check_instructions() {
    const bool is_unsuitable = any_instruction(loop_, [&](Instruction& instruction) {
      if (instruction.get_type()->is_vector_type() || instruction.is_alloca()) return true;
      if (!instruction.is_load() && !instruction.is_store()) {
        return !instruction.isTerminator() && (instruction.has_side_effects() || instruction.may_read_memory());
      }
      accesses_.push_back(&instruction);
      const Type* type = instruction.is_store() ? instruction.get_operand(0)->get_type() : instruction.get_type();
      return !instruction.is_simple() || !type->is_plain_scalar() || type->is_int1_type();
    });
    if (is_unsuitable) return "it has a volatile, atomic or vector operation";
    if (accesses_.size() > max_accesses) return "it has too many accesses";
    return is_reducible(loop_) ? "" : "it has a cycle with two entries";
  }

  Obstacle check_exits() {
    if (context_.level() >= 3) evolution_.allow_variable_step();
    plan_.exit = evolution_.counted_exit(loop_);
    if (!plan_.exit || !plan_.exit->decides_alone || !plan_.requirements.require(plan_.exit->unit - 1) ||
        !plan_.requirements.require(INT32_MAX - plan_.exit->unit))
      return "its iterations cannot be counted";
    plan_.is_search = !only_exit(loop_);
    if (!plan_.is_search) return {};
    if (!loop_.is_innermost() || has_side_effects(loop_) || context_.level() < 3) return "it has several exits";
    const auto is_in_line = [&](const BasicBlock* block) {
      return evolution_.dominators().dominates(block, loop_.latch());
    };
    return std::ranges::all_of(loop_.blocks, is_in_line) ? "" : "it has several exits";
  }

  Obstacle check_phis() {
    for (PhiInst& phi : loop_.header->phis()) {
      if (BulkLoops::has_formula(phi, loop_)) continue;
      auto reduction = plan_.is_search ? std::nullopt : find_reduction(phi, loop_);
      if (!reduction) {
        plan_.serial.push_back(&phi);
        continue;
      }
      roots_.push_back(latch_value(phi, loop_));
      plan_.reductions.push_back(std::move(*reduction));
    }
    if (plan_.serial.empty() || find_serial_tail()) return {};
    return plan_.serial[0]->get_type()->is_floating_point() ? "the order of its floating-point operations matters"
                                                            : "each iteration needs a value from the one before";
  }

  bool find_serial_tail() {
    std::vector<Instruction*>& serial = plan_.serial;
    if (plan_.is_search || context_.level() < 3) return false;
    const auto is_serial = [&](const Value* value) { return std::ranges::count(serial, value) != 0; };
    const bool escapes = any_instruction(loop_, [&](Instruction& instruction) {
      const BasicBlock* block = instruction.get_parent();
      if (instruction.is_phi() && block == loop_.header) return false;
      if (std::ranges::none_of(instruction.get_operands(), is_serial)) return false;
      serial.push_back(&instruction);
      return instruction.is_phi() || instruction.isTerminator() || instruction.is_load() || instruction.is_store() ||
             serial.size() > max_serial || loop_.forest->loop_of(block) != &loop_ ||
             !evolution_.dominators().dominates(block, loop_.latch());
    });
    const auto feeds_on_serial = [&](const Reduction& reduction) {
      return std::ranges::any_of(reduction.chain, is_serial);
    };
    if (escapes || std::ranges::any_of(plan_.reductions, feeds_on_serial)) return false;
    for (Instruction* instruction : serial) {
      for (const Value* operand : instruction->get_operands()) {
        if (operand->is<Instruction>() && !loop_.is_invariant(operand) && !is_serial(operand))
          roots_.push_back(operand);
      }
    }
    return true;
  }

  Obstacle find_lanes_that_differ() {
    if (const Obstacle obstacle = find_divergence(plan_); !obstacle.empty()) return obstacle;
    for (const BasicBlock* block : loop_.blocks) {
      if (block != plan_.exit->exiting && plan_.varies(block) && block->get_terminator()->successor_count() == 2)
        roots_.push_back(block->get_terminator()->get_operand(0));
    }
    return {};
  }

  Obstacle plan_accesses() {
    for (Instruction* instruction : accesses_) {
      const auto access = classify(*instruction);
      if (!access) return "an address is too irregular";
      if (access->needs_mask && access->kind != LaneAccess::uniform) {
        const bool is_wide = MemoryAccess::of(*instruction).size >= 4;
        if (access->kind == LaneAccess::scattered || !is_wide || !context_.features().has(Features::avx2)) {
          return "a conditional access has no masked instruction";
        }
      }
      if (instruction->is_store()) {
        if (access->kind == LaneAccess::uniform) return "every iteration stores to the same place";
        plan_.varying.insert(instruction);
        roots_.push_back(instruction);
      }
      if (plan_.is_search && access->kind != LaneAccess::uniform &&
          !Dependences(evolution_, aliases_, plan_.requirements).stays_in_object(*instruction)) {
        return "reading past where it stops might fault";
      }
      plan_.accesses.emplace(instruction, *access);
    }
    return {};
  }

  std::optional<LaneAccess> classify(const Instruction& instruction) {
    const MemoryAccess memory = MemoryAccess::of(instruction);
    LaneAccess access{LaneAccess::uniform, evolution_.of(memory.address)};
    access.needs_mask = plan_.masked.contains(instruction.get_parent()) && !is_read_anyway(instruction);
    if (!plan_.varies(memory.address)) return access;

    for (const Term& term : access.address.terms()) {
      const Value* value = evolution_.meaning(term.factors[0]).value;
      if (term.degree() > 1 || !value || !plan_.varies(value)) continue;
      access.index = term.factors[0];
      access.index_scale = term.coefficient;
    }
    if (access.index) access.address = access.address - Polynomial::of_symbol(access.index) * access.index_scale;
    const Symbol counter = evolution_.counter(loop_);
    access.stride = access.address.factor_of(counter);
    if (!plan_.is_uniform(access.stride) || !plan_.is_uniform(access.address.without(counter))) return {};
    if (!evolution_.base_pointer(access.address)) return {};
    const auto size = static_cast<int64_t>(memory.size);
    access.kind = LaneAccess::scattered;
    if (!access.index && access.stride.is(size)) access.kind = LaneAccess::consecutive;
    if (!access.index && access.stride.is(-size)) access.kind = LaneAccess::reversed;
    return access;
  }

  /// Whether all lanes touch what a conditional load reads, earlier or later in the same iteration.
  bool is_read_anyway(const Instruction& load) {
    if (!load.is_load()) return false;
    if (is_safe_to_speculate(load)) return true;
    const Loop* level = loop_.forest->loop_of(load.get_parent());
    const MemoryAccess memory = MemoryAccess::of(load);
    return std::ranges::any_of(accesses_, [&](const Instruction* other) {
      const BasicBlock* block = other->get_parent();
      const DominatorTree& dominators = evolution_.dominators();
      return !plan_.masked.contains(block) && loop_.forest->loop_of(block) == level &&
             (dominators.dominates(block, level->latch()) || dominators.dominates(block, load.get_parent())) &&
             MemoryAccess::of(*other).size >= memory.size &&
             evolution_.of(MemoryAccess::of(*other).address) == evolution_.of(memory.address);
    });
  }

  /// Marks what the roots need as vectors. The widest of those sets the number of lanes.
  Obstacle choose_lanes() {
    unsigned widest = 0;
    while (!roots_.empty()) {
      const Value* value = roots_.back();
      roots_.pop_back();
      if (value->get_type()->bits() > 1) widest = std::max(widest, value->get_type()->bits());
      if (!plan_.varies(value) || !plan_.widened.insert(value).second) continue;
      const auto& instruction = *value->as<Instruction>();
      if (!can_widen(instruction)) return "an operation has no vector form";
      add_inputs(instruction);
    }
    if (widest == 0) return "it has nothing to gain";
    plan_.lanes = context_.features().vector_bits() / widest;
    plan_.parts = choose_parts(plan_, context_.level());
    return {};
  }

  void add_inputs(const Instruction& instruction) {
    if (instruction.is_phi() && instruction.get_parent() == loop_.header) return;
    if (instruction.is_load() || instruction.is_store()) {
      if (instruction.is_store()) roots_.push_back(instruction.get_operand(0));
      if (const Symbol index = plan_.accesses.at(&instruction).index) roots_.push_back(evolution_.meaning(index).value);
      return;
    }
    for (const Value* operand : instruction.get_operands()) {
      if (operand->is<Instruction>()) roots_.push_back(operand);
    }
  }

  bool allows_lockstep(Requirements& requirements) {
    Dependences dependences(evolution_, aliases_, requirements);
    for (size_t later = 0; later < accesses_.size(); ++later) {
      for (size_t earlier = 0; earlier <= later; ++earlier) {
        if (!accesses_[earlier]->is_store() && !accesses_[later]->is_store()) continue;
        if (!dependences.allow_lockstep(*accesses_[earlier], *accesses_[later], plan_.lanes * plan_.parts))
          return false;
      }
    }
    return true;
  }

  /// It is if what it reads is not what it writes, and each place is written by one iteration.
  bool is_idempotent(Requirements& requirements) {
    Dependences dependences(evolution_, aliases_, requirements);
    for (const Instruction* store : accesses_) {
      if (!store->is_store()) continue;
      if (plan_.accesses.at(store).kind == LaneAccess::scattered) return false;
      for (const Instruction* other : accesses_) {
        if (other != store && !dependences.are_disjoint(*store, *other)) return false;
      }
    }
    return plan_.reductions.empty() && plan_.serial.empty() && !plan_.is_search;
  }

  Obstacle check_dependences() {
    const size_t max_checks = context_.level() >= 3 ? 16 : 4;
    for (; plan_.parts > 0; plan_.parts /= 2) {
      Requirements requirements = plan_.requirements;
      if (!allows_lockstep(requirements)) continue;
      if (requirements.clauses().size() > max_checks) return "it would need too many checks for overlap";
      plan_.requirements = requirements;
      Requirements none(evolution_);
      plan_.is_idempotent = is_idempotent(none) && none.empty();
      return {};
    }
    return "an iteration may touch memory that an earlier one needs or writes";
  }

  VectorPlan& plan_;
  const Loop& loop_;
  Evolution& evolution_;
  AliasAnalysis& aliases_;
  const PassContext& context_;
  std::vector<Instruction*> accesses_;
  std::vector<const Value*> roots_;
};

}  // namespace

Obstacle make_plan(VectorPlan& plan, AliasAnalysis& aliases, const PassContext& context) {
  plan.features = context.features();
  return Planner(plan, aliases, context).run();
}

}  // namespace lightir
