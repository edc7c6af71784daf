// Chains of tests for equality become switches, and switches that only choose constants become tables.
#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "ir/analysis/conditions.hpp"
#include "ir/analysis/module_facts.hpp"
#include "ir/core/cfg.hpp"
#include "ir/core/inserter.hpp"
#include "ir/passes/pass.hpp"
#include "ir/passes/utilities/blocks.hpp"
#include "ir/passes/utilities/simplify.hpp"

namespace lightir {

namespace {

constexpr size_t chain_minimum = 4;
constexpr unsigned table_minimum = 3;
constexpr uint64_t sparseness_limit = 6;  // Entries for each case.
constexpr unsigned table_limit = 4096;

/// `if (subject == value) goto match; else goto otherwise;`
struct EqualityTest {
  BasicBlock* block;
  Value* subject;
  ConstantInt* value;
  BasicBlock *match, *otherwise;
};

std::optional<EqualityTest> as_equality_test(BasicBlock* block) {
  const Instruction* branch = block->get_terminator();
  const Instruction* compare = is_conditional_branch(branch) ? as_op(branch->get_operand(0), Op::icmp) : nullptr;
  if (!compare || !is_equality(compare->predicate()) || !as_integer(compare->get_operand(1)) ||
      !branch->numbers().empty())
    return std::nullopt;
  const unsigned side = compare->predicate() == Predicate::ne;
  return EqualityTest{block, compare->get_operand(0), as_integer(compare->get_operand(1)), branch->successor(side),
                      branch->successor(1 - side)};
}

std::vector<EqualityTest> collect_chain(const EqualityTest& first) {
  std::vector<EqualityTest> chain{first};
  for (BasicBlock* next = first.otherwise; next->has_one_use() && !next->address_label() && next != first.block;) {
    const std::optional<EqualityTest> test = as_equality_test(next);
    if (!test || test->subject != first.subject || has_wide_phis(test->match) || chain.size() == wide_phi_limit ||
        next->get_instructions().size() != 2)
      break;
    if (!next->get_instructions().front().has_one_use() ||
        next->get_terminator()->get_operand(0) != next->get_instructions().first())
      break;
    chain.push_back(*test);
    next = test->otherwise;
  }
  return chain;
}

/// Where a switch in `head` should go for the edge from `source` to `target`. An edge whose phis need it keeps a block.
BasicBlock* route_edge(BasicBlock* head, BasicBlock* source, BasicBlock* target) {
  if (!has_phis(target)) return target;
  const int direct = target->get_instructions().front().as<PhiInst>()->index_of(head);
  if (direct < 0 || phis_agree(target, head, source)) {
    copy_phi_entries(target, source, head);
    return target;
  }
  BasicBlock* middle = BasicBlock::create(*head->get_parent(), target);
  Inserter(middle).branch(target);
  copy_phi_entries(target, source, middle);
  return middle;
}

bool chain_to_switch(const EqualityTest& first) {
  const std::vector<EqualityTest> chain = collect_chain(first);
  if (chain.size() < chain_minimum || has_wide_phis(chain.back().otherwise)) return false;
  if (has_wide_phis(first.match) || first.match == first.otherwise) return false;
  BasicBlock* head = first.block;
  Instruction* branch = head->get_terminator();
  BasicBlock* otherwise = route_edge(head, chain.back().block, chain.back().otherwise);
  auto* choice = Inserter(branch).create(Op::switch_, branch->get_type(), {first.subject, otherwise})->as<SwitchInst>();
  absl::flat_hash_set<const Value*> values;
  for (const EqualityTest& test : chain) {
    if (values.insert(test.value).second)
      choice->add_case(test.value, test.block == head ? test.match : route_edge(head, test.block, test.match));
  }
  Value* condition = branch->get_operand(0);
  branch->erase();
  erase_if_dead(condition);
  for (size_t i = 1; i < chain.size(); ++i) keep_only_successor(chain[i].block, nullptr);
  return true;
}

class TableBuilder {
 public:
  TableBuilder(SwitchInst& choice, const ModuleFacts& facts)
      : choice_(choice), block_(choice.get_parent()), facts_(facts) {}

  bool run() {
    if (!choice_.get_condition()->get_type()->is_plain_scalar() || choice_.case_count() < table_minimum ||
        choice_.case_count() > table_limit)
      return false;
    join_ = is_bare_jump(choice_.case_target(0)) ? jump_target(choice_.case_target(0)) : choice_.case_target(0);
    if (!has_phis(join_) || !find_bounds()) return false;
    for (unsigned i = 0; i < choice_.case_count(); ++i) {
      if (!gives_constants(choice_.case_target(i))) return false;
    }
    has_default_ = gives_constants(choice_.default_target());
    if (size_ != choice_.case_count() && !has_default_ && !is_only_unreachable(choice_.default_target())) return false;
    build();
    return true;
  }

 private:
  static bool is_bare_jump(const BasicBlock* block) {
    return block->get_instructions().size() == 1 && jump_target(block);
  }

  bool find_bounds() {
    int64_t high = INT64_MIN;
    for (unsigned i = 0; i < choice_.case_count(); ++i) {
      low_ = std::min(low_, choice_.case_value(i)->signed_value());
      high = std::max(high, choice_.case_value(i)->signed_value());
    }
    if (low_ > 0 && low_ <= 2 && gives_constants(choice_.default_target())) low_ = 0;  // Saves the subtraction.
    const uint64_t span = static_cast<uint64_t>(high) - low_;
    size_ = span + 1;
    return span < sparseness_limit * choice_.case_count();
  }

  /// The block that the join's phis name for this successor of the switch, or null if it does not lead there.
  const BasicBlock* source_for(const BasicBlock* target) const {
    return target == join_ ? block_ : is_bare_jump(target) && jump_target(target) == join_ ? target : nullptr;
  }

  bool can_store(Value* value) const {
    if (!value->is<Constant>() || !value->get_type()->is_plain_scalar() || value->is<ConstantExpr>()) return false;
    if (const auto* address = value->try_as<ConstantAddress>()) value = address->base();
    const auto* variable = value->try_as<GlobalVariable>();
    return !variable || (variable->thread_local_mode == ThreadLocal::no && facts_.variable(*variable).captured);
  }

  bool gives_constants(const BasicBlock* target) const {
    const BasicBlock* source = source_for(target);
    if (!source) return false;
    for (const PhiInst& phi : join_->phis()) {
      if (!can_store(phi.value_for(source))) return false;
    }
    return true;
  }

  std::vector<Constant*> entries_of(const PhiInst& phi) const {
    const auto entry = [&](const BasicBlock* target) {
      auto* constant = phi.value_for(source_for(target))->as<Constant>();
      return constant->is<UndefValue>() ? Constant::zero(phi.get_type()) : constant;
    };
    std::vector<Constant*> entries(size_, entry(has_default_ ? choice_.default_target() : choice_.case_target(0)));
    for (unsigned i = 0; i < choice_.case_count(); ++i)
      entries[choice_.case_value(i)->signed_value() - low_] = entry(choice_.case_target(i));
    return entries;
  }

  /// `first + index * step`, where the entries lie on a line.
  static Value* look_up_on_line(ArrayView<Constant*> entries, Value* index, Inserter& inserter) {
    const uint64_t first = as_integer(entries[0])->bits(), step = as_integer(entries[1])->bits() - first;
    for (size_t i = 0; i < entries.size(); ++i) {
      if (!is_integer(entries[i], first + i * step)) return nullptr;
    }
    return inserter.binary_with(
        Op::add, inserter.binary_with(Op::mul, inserter.resize(index, entries[0]->get_type(), false), step), first);
  }

  static Value* look_up_integer(std::vector<Constant*> entries, Value* index, Inserter& inserter) {
    if (Value* result = look_up_on_line(entries, index, inserter)) return result;
    Type* type = entries[0]->get_type();
    uint64_t all_bits = 0;
    for (Constant* entry : entries) all_bits |= as_integer(entry)->bits();
    if (all_bits == 1 && entries.size() <= 64) {
      uint64_t bits = 0;
      for (size_t i = 0; i < entries.size(); ++i) bits |= as_integer(entries[i])->bits() << i;
      Value* shifted = inserter.binary(Op::lshr, ConstantInt::get(index->get_type(), bits), index);
      return inserter.resize(inserter.binary_with(Op::and_, shifted, 1), type, false);
    }
    Type* stored = all_bits <= UINT8_MAX ? inserter.module().get_int8_type() : type;
    for (Constant*& entry : entries) entry = ConstantInt::get(stored, as_integer(entry)->bits());
    return inserter.resize(look_up_in_memory(entries, index, inserter), type, false);
  }

  static Value* look_up_in_memory(ArrayView<Constant*> entries, Value* index, Inserter& inserter) {
    Type* type = entries[0]->get_type();
    Constant* contents = Constant::aggregate(ArrayType::get(type, entries.size()), entries);
    GlobalVariable* table = inserter.module().add_private_constant(inserter.function(), contents);
    return inserter.load(type, inserter.element_address(table, index, type->size(), Instruction::in_bounds));
  }

  void build() {
    Inserter test(&choice_);
    Value* distance = test.binary_with(Op::add, choice_.get_condition(), 0 - static_cast<uint64_t>(low_));
    BasicBlock* lookup = BasicBlock::create(test.function(), block_->next());
    Inserter inserter(&choice_);
    inserter.move_to_end(lookup);
    Value* index = inserter.resize(distance, test.module().get_int64_type(), false);
    for (PhiInst& phi : join_->phis()) {
      const std::vector<Constant*> entries = entries_of(phi);
      phi.add_phi_pair_operand(phi.get_type()->is_integer_type() ? look_up_integer(entries, index, inserter)
                                                                 : look_up_in_memory(entries, index, inserter),
                               lookup);
    }
    inserter.branch(join_);
    for (unsigned i = 0; i < choice_.case_count(); ++i) remove_phi_entries(choice_.case_target(i), block_);
    test.branch(test.compare_with(Predicate::ule, distance, size_ - 1), lookup, choice_.default_target());
    choice_.erase();
  }

  SwitchInst& choice_;
  BasicBlock* block_;
  const ModuleFacts& facts_;
  BasicBlock* join_ = nullptr;
  int64_t low_ = INT64_MAX;
  uint64_t size_ = 0;
  bool has_default_ = false;
};

}  // namespace

Change form_switches(Function&, PassContext& context) {
  bool changed = false;
  for (BasicBlock* block : context.order()) {
    const std::optional<EqualityTest> test = as_equality_test(block);
    if (test && test->otherwise->get_instructions().size() == 2) changed |= chain_to_switch(*test);
  }
  return control_flow_if(changed);
}

Change form_tables(Function& function, PassContext& context) {
  bool changed = false;
  for (BasicBlock& block : function.get_basic_blocks()) {
    if (auto* choice = block.get_terminator()->try_as<SwitchInst>())
      changed |= TableBuilder(*choice, context.facts()).run();
  }
  return control_flow_if(changed);
}

}  // namespace lightir
