// Sorted cases are grouped into clusters (a range with one target, a jump table, or a set of bit tests), and a
// binary search picks the cluster.
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <span>

#include "codegen/select/prepare.hpp"
#include "ir/core/inserter.hpp"

namespace lightir::x86 {

namespace {

constexpr size_t fewest_table_cases = 4;
constexpr uint64_t table_entries_per_case = 10;
constexpr size_t most_bit_test_targets = 3;
constexpr size_t most_clusters_in_a_row = 3;

/// Consecutive values with one target.
struct Case {
  int64_t low;
  int64_t high;
  BasicBlock* target;
  double weight;

  uint64_t size() const { return static_cast<uint64_t>(high) - low + 1; }
};

struct Cluster {
  enum Kind : uint8_t { range, table, bit_tests };
  Kind kind;
  std::span<const Case> cases;

  int64_t low() const { return cases.front().low; }
  int64_t high() const { return cases.back().high; }
  uint64_t extent() const { return static_cast<uint64_t>(high()) - low(); }
};

struct Bounds {
  int64_t low;
  int64_t high;
};

double weight_of(std::span<const Case> cases) {
  double sum = 0;
  for (const Case& each : cases) sum += each.weight;
  return sum;
}

double weight_of(std::span<const Cluster> clusters) {
  double sum = 0;
  for (const Cluster& cluster : clusters) sum += weight_of(cluster.cases);
  return sum;
}

/// The distinct targets, until there are too many for bit tests.
std::vector<BasicBlock*> few_targets(std::span<const Case> cases) {
  std::vector<BasicBlock*> targets;
  for (const Case& each : cases) {
    if (std::ranges::find(targets, each.target) == targets.end()) targets.push_back(each.target);
    if (targets.size() > most_bit_test_targets) break;
  }
  return targets;
}

Cluster next_cluster(std::span<const Case> cases) {
  const auto prefix = [&](Cluster::Kind kind, size_t count) { return Cluster{kind, cases.first(count)}; };
  size_t dense = 1;
  uint64_t covered = 0;
  // Looks a little past a gap, as later cases may make up for it.
  for (size_t count = 1; count <= cases.size() && count <= 2 * dense + 8; ++count) {
    covered += cases[count - 1].size();
    if (prefix(Cluster::table, count).extent() < covered * table_entries_per_case) dense = count;
  }
  size_t near = 1;
  while (near < cases.size() && prefix(Cluster::bit_tests, near + 1).extent() < 64) ++near;
  if (near >= dense && near >= 3) {
    const size_t targets = few_targets(cases.first(near)).size();
    if (targets <= most_bit_test_targets && near >= 2 * targets) return prefix(Cluster::bit_tests, near);
  }
  return dense >= fewest_table_cases ? prefix(Cluster::table, dense) : prefix(Cluster::range, 1);
}

class SwitchLowering {
 public:
  explicit SwitchLowering(SwitchInst& instruction)
      : instruction_(instruction),
        origin_(instruction.get_parent()),
        value_(instruction.get_condition()),
        default_(instruction.default_target()),
        default_is_dead_(default_->first_non_phi()->opcode() == Op::unreachable),
        inserter_(&instruction) {}

  void run() {
    const std::vector<Case> cases = read_cases();
    std::vector<Cluster> clusters;
    for (std::span<const Case> rest = cases; !rest.empty(); rest = rest.subspan(clusters.back().cases.size())) {
      clusters.push_back(next_cluster(rest));
    }
    detach_phis();
    instruction_.erase();
    inserter_.move_to_end(origin_);
    const unsigned bits = value_->get_type()->bits();
    search(clusters, {sign_extend(sign_bit(bits), bits), static_cast<int64_t>(sign_bit(bits) - 1)}, default_weight_);
  }

 private:
  std::vector<Case> read_cases() {
    const ArrayView<int32_t> weights = instruction_.numbers();
    const auto weight = [&](unsigned successor) -> double {
      if (weights.size() == instruction_.successor_count()) return static_cast<uint32_t>(weights[successor]) + 0.01;
      return instruction_.successor(successor)->get_terminator()->opcode() == Op::unreachable ? 0.001 : 1;
    };
    default_weight_ = weight(0);
    std::vector<Case> singles;
    for (unsigned i = 0; i < instruction_.case_count(); ++i) {
      const int64_t value = instruction_.case_value(i)->signed_value();
      if (instruction_.case_target(i) != default_)
        singles.push_back({value, value, instruction_.case_target(i), weight(i + 1)});
    }
    std::ranges::sort(singles, {}, &Case::low);
    std::vector<Case> cases;
    for (const Case& single : singles) {
      if (cases.empty() || cases.back().target != single.target || cases.back().high + 1 != single.low) {
        cases.push_back(single);
      } else {
        cases.back().high = single.high;
        cases.back().weight += single.weight;
      }
    }
    return cases;
  }

  /// Takes the switch's entries out of its targets' phis. `connect` puts one back for each new edge.
  void detach_phis() {
    for (BasicBlock* target : origin_->successors()) {
      if (target->phis().empty() || phi_inputs_.contains(target)) continue;
      std::vector<Value*>& inputs = phi_inputs_[target];
      for (PhiInst& phi : target->phis()) {
        inputs.push_back(phi.value_for(origin_));
        phi.remove_phi_operand(origin_);
      }
    }
  }

  BasicBlock* connect(BasicBlock* target) {
    size_t index = 0;
    for (PhiInst& phi : target->phis()) phi.add_phi_pair_operand(phi_inputs_[target][index++], inserter_.block());
    return target;
  }

  BasicBlock* new_block() { return BasicBlock::create(inserter_.function(), inserter_.block()->next()); }

  void set_weights(Instruction* terminator, ArrayView<double> weights) {
    const double greatest = std::max(*std::ranges::max_element(weights), 1e-9);
    std::vector<int32_t> scaled;
    for (const double weight : weights) scaled.push_back(static_cast<int32_t>(weight / greatest * (1 << 20)));
    terminator->set_numbers(inserter_.function(), scaled);
  }

  void branch(Value* condition, BasicBlock* if_true, double true_weight, BasicBlock* if_false, double false_weight) {
    set_weights(inserter_.branch(condition, connect(if_true), connect(if_false)), {true_weight, false_weight});
  }

  void search(std::span<const Cluster> clusters, Bounds bounds, double missing_weight) {
    if (clusters.size() <= most_clusters_in_a_row) return chain(clusters, bounds, missing_weight);
    const auto lower = clusters.first(clusters.size() / 2);
    const auto upper = clusters.subspan(lower.size());
    const int64_t pivot = upper.front().low();
    BasicBlock* upper_block = new_block();
    BasicBlock* lower_block = new_block();
    missing_weight /= 2;
    branch(inserter_.compare_with(Predicate::slt, value_, pivot), lower_block, weight_of(lower) + missing_weight,
           upper_block, weight_of(upper) + missing_weight);
    inserter_.move_to_end(lower_block);
    search(lower, {bounds.low, pivot - 1}, missing_weight);
    inserter_.move_to_end(upper_block);
    search(upper, {pivot, bounds.high}, missing_weight);
  }

  /// Tries the clusters in turn, the likeliest first.
  void chain(std::span<const Cluster> sorted, Bounds bounds, double missing_weight) {
    if (sorted.empty()) inserter_.branch(connect(default_));
    std::vector<Cluster> clusters(sorted.begin(), sorted.end());
    std::ranges::stable_sort(clusters, std::greater(), [](const Cluster& cluster) { return weight_of(cluster.cases); });
    for (size_t i = 0; i < clusters.size(); ++i) {
      const Cluster& cluster = clusters[i];
      const bool is_last = i + 1 == clusters.size();
      const bool is_certain =
          is_last && (default_is_dead_ || (cluster.low() == bounds.low && cluster.high() == bounds.high));
      BasicBlock* otherwise = is_last ? default_ : new_block();
      const double otherwise_weight = weight_of(std::span(clusters).subspan(i + 1)) + missing_weight;
      lower_cluster(cluster, is_certain ? nullptr : otherwise, otherwise_weight, is_last);
      if (!is_last) inserter_.move_to_end(otherwise);
    }
  }

  /// `otherwise` is null where the value must lie within the cluster.
  void lower_cluster(const Cluster& cluster, BasicBlock* otherwise, double otherwise_weight, bool is_last) {
    // Starting at zero saves a subtraction, but claims values below the cluster, which no later one may have.
    const bool from_zero = is_last && cluster.low() > 0 &&
                           (cluster.kind == Cluster::table ? cluster.low() <= 4
                                                           : cluster.kind == Cluster::bit_tests && cluster.high() < 64);
    const int64_t start = from_zero ? 0 : cluster.low();
    const bool is_single = cluster.extent() == 0;
    Value* offset = is_single ? nullptr : inserter_.binary_with(Op::sub, value_, start);
    BasicBlock* inside = cluster.kind == Cluster::range ? cluster.cases[0].target : inserter_.block();
    if (otherwise) {
      if (cluster.kind != Cluster::range) inside = new_block();
      const auto last = static_cast<int64_t>(static_cast<uint64_t>(cluster.high()) - start);
      Value* condition = is_single ? inserter_.compare_with(Predicate::eq, value_, start)
                                   : inserter_.compare_with(Predicate::ule, offset, last);
      branch(condition, inside, weight_of(cluster.cases), otherwise, otherwise_weight);
    } else if (cluster.kind == Cluster::range) {
      inserter_.branch(connect(inside));
    }
    if (cluster.kind == Cluster::range) return;
    inserter_.move_to_end(inside);
    Value* index = inserter_.resize(offset, inserter_.module().get_int64_type(), false);
    cluster.kind == Cluster::table ? make_table(cluster, index, start) : make_bit_tests(cluster, index, start);
  }

  void make_table(const Cluster& cluster, Value* index, int64_t start) {
    uint64_t covered = 0;
    for (const Case& each : cluster.cases) covered += each.size();
    const bool has_holes = !default_is_dead_ && covered <= static_cast<uint64_t>(cluster.high()) - start;
    BasicBlock* filler = has_holes ? default_ : cluster.cases[0].target;
    auto* table =
        inserter_.create(Op::switch_, inserter_.module().get_void_type(), {index, connect(filler)})->as<SwitchInst>();
    table->reserve_operands(2 * covered + 2);
    std::vector<double> weights{has_holes ? default_weight_ / 2 : 0};
    for (const Case& each : cluster.cases) {
      for (uint64_t i = 0; i < each.size(); ++i) {
        table->add_case(ConstantInt::get(index->get_type(), i + each.low - start), connect(each.target));
        weights.push_back(each.weight / static_cast<double>(each.size()));
      }
    }
    set_weights(table, weights);
  }

  void make_bit_tests(const Cluster& cluster, Value* index, int64_t start) {
    const std::vector<BasicBlock*> targets = few_targets(cluster.cases);
    double remaining = weight_of(cluster.cases) + default_weight_;
    for (BasicBlock* target : targets) {
      uint64_t mask = 0;
      double weight = 0;
      for (const Case& each : cluster.cases) {
        if (each.target != target) continue;
        mask |= low_mask(each.size()) << (each.low - start);
        weight += each.weight;
      }
      remaining -= weight;
      Value* shifted = inserter_.binary(Op::lshr, ConstantInt::get(index->get_type(), mask), index);
      Value* is_set = inserter_.compare_with(Predicate::ne, inserter_.binary_with(Op::and_, shifted, 1), 0);
      BasicBlock* next = target == targets.back() ? default_ : new_block();
      branch(is_set, target, weight, next, std::max(remaining, 0.0));
      if (next != default_) inserter_.move_to_end(next);
    }
  }

  SwitchInst& instruction_;
  BasicBlock* origin_;
  Value* value_;
  BasicBlock* default_;
  bool default_is_dead_;
  double default_weight_ = 1;
  Inserter inserter_;
  absl::flat_hash_map<const BasicBlock*, std::vector<Value*>> phi_inputs_;
};

}  // namespace

void lower_switch(SwitchInst& instruction) { SwitchLowering(instruction).run(); }

}  // namespace lightir::x86
