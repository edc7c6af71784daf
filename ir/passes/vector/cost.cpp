// The cost model. Costs are in issue slots, of which a core fills about three in a cycle. A loop that waits for a value
// it carries costs that latency, however few its instructions.
#include <algorithm>

#include "ir/passes/vector/plan.hpp"

namespace lightir {

namespace {

constexpr double usual_trips = 64;
constexpr double slots_in_cycle = 3;
constexpr double cache_line_cost = 3;
constexpr double unpredictable_branch_cost = 3;
constexpr unsigned vector_registers = 16;

bool has_constant_operand(const Instruction& instruction) { return instruction.get_operand(1)->is<Constant>(); }

double scalar_cost(const Instruction& instruction) {
  if (is_division(instruction.opcode())) return has_constant_operand(instruction) ? 4 : 18;
  if (instruction.is_fdiv() || instruction.intrinsic() == Intrinsic::sqrt) return 10;
  if (instruction.is_call()) return 2;
  if (instruction.is_br() || instruction.opcode() == Op::sext || instruction.is_zext()) return 0;
  return code_size(instruction);
}

double latency(const Instruction& instruction) {
  if (is_division(instruction.opcode())) return has_constant_operand(instruction) ? 7 : 12;
  if (instruction.is_fdiv()) return 11;
  if (instruction.is_load()) return 5;
  if (instruction.is_mul() || instruction.get_type()->is_floating_point()) return instruction.is_phi() ? 0 : 3;
  return std::min(code_size(instruction), 1U);
}

double arithmetic_cost(const Instruction& instruction, const VectorPlan& plan, Features features) {
  const unsigned width = instruction.get_operand(instruction.is_call())->get_type()->bits();
  const double each_lane = 3.0 * plan.lanes;
  switch (instruction.opcode()) {
    case Op::mul: return width == 16 ? 1 : width == 32 && features.has(Features::sse41) ? 2 : 7;
    case Op::sdiv:
    case Op::udiv:
    case Op::srem:
    case Op::urem:
      if (const auto* divisor = instruction.get_operand(1)->try_as<ConstantInt>()) {
        return is_power_of_two(divisor->bits()) ? 4 : 12;
      }
      return plan.varies(instruction.get_operand(1)) ? 30 : 14;
    case Op::shl:
    case Op::lshr:
    case Op::ashr:
      if (!has_constant_operand(instruction) && (width < 32 || !features.has(Features::avx2))) return each_lane;
      return width == 8 || (width == 64 && instruction.opcode() == Op::ashr) ? 4 : 1;
    case Op::fdiv: return 10;
    case Op::sitofp:
    case Op::fptosi: return (instruction.is_si2fp() ? width : instruction.get_type()->bits()) == 64 ? each_lane : 2;
    case Op::uitofp: return width < 32 || instruction.has(Instruction::non_negative) ? 2 : each_lane;
    case Op::fptoui: return each_lane;
    case Op::trunc: return 3;
    case Op::zext:
    case Op::sext: return features.has(Features::sse41) ? 1 : 2;
    case Op::icmp: return width == 64 && !features.has(Features::sse42) ? 7 : 1.5;
    case Op::select: return features.has(Features::sse41) ? 2 : 3;
    case Op::call:
      if (instruction.intrinsic() == Intrinsic::sqrt) return 12;
      if (instruction.get_type()->is_floating_point()) return 2;
      return width == 64 ? 8 : features.has(Features::sse41) ? 1.5 : 4;
    default: return 1;
  }
}

class CostModel {
 public:
  CostModel(const VectorPlan& plan, Features features) : plan_(plan), features_(features) {}

  /// Of one iteration of the scalar loop, and of one vector's worth.
  PlanCost of_iteration(const Loop& loop) const {
    PlanCost cost{1, 1.0 / plan_.parts};
    for (const Step& step : plan_.steps.at(&loop)) {
      // The scalar loop runs one arm, and the vector loop all of them.
      const double share = step.is_divergent ? 0.5 : 1;
      PlanCost part = step.inner ? of_iteration(*step.inner) : of_block(*step.block, loop);
      if (step.inner) {
        const double trips = expected_trips(*step.inner, plan_.evolution);
        const bool is_ragged = plan_.varies(step.inner->latch());
        // Lanes wait for the slowest. A loop that nobody can count is seldom long.
        const double weight = plan_.evolution.counted_exit(*step.inner) ? trips : trips / 4;
        part = {part.scalar * weight, is_ragged ? (part.vector + 6) * weight * 2 : part.vector * weight};
      }
      cost = {cost.scalar + part.scalar * share, cost.vector + part.vector};
    }
    const double wait = carried_latency(loop) * slots_in_cycle;
    if (&loop == &plan_.loop && !plan_.serial.empty()) {
      // Taking an operand out of its lane costs about as much as the instruction.
      for (const Instruction* instruction : plan_.serial) {
        cost.scalar += scalar_cost(*instruction);
        cost.vector += (scalar_cost(*instruction) + 1) * plan_.lanes;
      }
      return {std::max(cost.scalar, wait), std::max(cost.vector, wait * plan_.lanes)};
    }
    return {std::max(cost.scalar, wait), std::max(cost.vector, wait / plan_.parts)};
  }

 private:
  PlanCost of_block(const BasicBlock& block, const Loop& loop) const {
    PlanCost cost{0, 0};
    if (plan_.varies(&block) && &block != loop.latch()) cost = {unpredictable_branch_cost, 2};
    for (const Instruction& instruction : block.get_instructions()) {
      const bool is_access = instruction.is_load() || instruction.is_store();
      const double misses = is_access && leaps(instruction, loop) ? cache_line_cost : 0;
      const bool is_needed = !plan_.varies(&instruction) || plan_.widened.contains(&instruction);
      if (!is_needed) continue;
      cost.scalar += scalar_cost(instruction) + misses;
      if (!plan_.varies(&instruction)) {
        cost.vector += (scalar_cost(instruction) + misses) / plan_.parts;
      } else if (is_access) {
        cost.vector += access_cost(instruction, misses, &loop == &plan_.loop);
      } else if (instruction.is_phi()) {
        cost.vector += &block == loop.header ? 0 : 2 * (instruction.as<PhiInst>()->incoming_count() - 1);
      } else {
        cost.vector += arithmetic_cost(instruction, plan_, features_);
      }
    }
    return cost;
  }

  /// Whether each iteration of the loop takes it to another cache line.
  bool leaps(const Instruction& access, const Loop& loop) const {
    const Polynomial stride = plan_.accesses.at(&access).address.factor_of(plan_.evolution.counter(loop));
    return !stride.is_constant() || std::abs(stride.constant()) >= 64;
  }

  double access_cost(const Instruction& instruction, double misses, bool is_outermost) const {
    const LaneAccess& access = plan_.accesses.at(&instruction);
    if (access.kind == LaneAccess::scattered) {
      const double each = (access.index ? 3 : 1.3) + (instruction.is_store() ? 1 : 0);
      return (each + misses) * plan_.lanes;
    }
    const double masking = !access.needs_mask ? 0 : instruction.is_store() ? 6 : 1;
    return 1 + masking + (access.kind == LaneAccess::reversed ? 2 : 0) + (is_outermost ? 0 : misses / 2);
  }

  /// The longest path from one of the header's phis to its own next value, in cycles.
  static double carried_latency(const Loop& loop) {
    double longest = 0;
    for (const PhiInst& phi : loop.header->phis()) {
      absl::flat_hash_map<const Value*, double> ready{{&phi, 0}};
      any_instruction(loop, [&](const Instruction& instruction) {
        if (instruction.is_phi() && instruction.get_parent() == loop.header) return false;
        double latest = -1;
        for (const Value* operand : instruction.get_operands()) {
          if (const auto found = ready.find(operand); found != ready.end()) latest = std::max(latest, found->second);
        }
        if (latest >= 0) ready[&instruction] = latest + latency(instruction);
        return false;
      });
      longest = std::max(longest, ready[latch_value(phi, loop)]);
    }
    return longest;
  }

  const VectorPlan& plan_;
  Features features_;
};

/// The most vectors of one part that are live at once, in the order of the blocks.
unsigned register_pressure(const VectorPlan& plan) {
  absl::flat_hash_set<const Value*> live;
  size_t most = 1;
  for (size_t i = plan.loop.blocks.size(); i-- > 0;) {
    const BasicBlock* block = plan.loop.blocks[i];
    for (const Instruction& instruction : block->get_instructions().reversed()) {
      if (!plan.widened.contains(&instruction)) continue;
      live.erase(&instruction);
      if (instruction.is_phi() && plan.loop.forest->is_header(block)) continue;
      for (const Value* operand : instruction.get_operands()) {
        const bool folds =
            plan.widened.contains(operand) && operand->as<Instruction>()->is_load() && operand->has_one_use();
        if (plan.widened.contains(operand) && !folds) live.insert(operand);
      }
      most = std::max(most, live.size());
    }
  }
  // Masks stay live across the blocks that they govern.
  return static_cast<unsigned>(most + std::min<size_t>(plan.masked.size(), 4) / 2);
}

}  // namespace

double expected_trips(const Loop& loop, Evolution& evolution) {
  const Interval count = evolution.interval(evolution.count(loop));
  return count.high < usual_trips ? static_cast<double>(count.high + 1) : usual_trips;
}

PlanCost estimate_cost(const VectorPlan& plan) {
  const PlanCost each = CostModel(plan, plan.features).of_iteration(plan.loop);
  const double trips = expected_trips(plan.loop, plan.evolution);
  const double left_over = trips < plan.lanes                           ? trips
                           : trips < usual_trips && !plan.is_idempotent ? static_cast<int>(trips) % plan.lanes
                                                                        : 0;
  const double overhead = 4.0 + 6.0 * static_cast<double>(plan.requirements.clauses().size() + plan.reductions.size());
  return {each.scalar * trips, each.vector * (trips - left_over) / plan.lanes + each.scalar * left_over + overhead};
}

unsigned choose_parts(const VectorPlan& plan, int level) {
  const bool scatters = std::ranges::any_of(plan.accesses, [&](const auto& entry) {
    const BasicBlock* block = entry.first->get_parent();
    return entry.second.kind == LaneAccess::scattered && plan.loop.forest->loop_of(block)->is_innermost();
  });
  const bool is_ragged = std::ranges::any_of(
      plan.steps, [&](const auto& entry) { return entry.first != &plan.loop && plan.varies(entry.first->latch()); });
  if (scatters || (!plan.serial.empty() && plan.loop.is_innermost())) return 1;
  unsigned parts = level >= 3 && !is_ragged ? 4 : 2;
  const size_t max_size = !plan.loop.is_innermost() ? 400 : level >= 3 ? 64 : 16;
  const unsigned pressure = register_pressure(plan);
  while (parts > 1 && (parts * pressure > vector_registers || parts * plan.widened.size() > max_size ||
                       parts * plan.lanes > expected_trips(plan.loop, plan.evolution))) {
    parts /= 2;
  }
  return parts;
}

}  // namespace lightir
