// Builds the control flow of a vector loop from its plan. lanes.cpp makes the instructions.
#include <algorithm>

#include "ir/analysis/value_facts.hpp"
#include "ir/passes/vector/lanes.hpp"

namespace lightir {

namespace {

class Widener {
 public:
  Widener(const VectorPlan& plan, unsigned parts, BulkLoops& bulk, bool overlapping)
      : plan_(plan),
        parts_(parts),
        bulk_(bulk),
        inserter_(bulk.begin_loop(plan.lanes * parts, overlapping)),
        lanes_(plan, parts, bulk, inserter_) {}

  void run() {
    const Loop& loop = plan_.loop;
    lanes_.set_counter(loop, bulk_.iteration());
    std::vector<Value*> values = bulk_.values();
    for_each_header_phi([&](PhiInst& phi, size_t index, const Reduction* reduction) {
      if (!reduction && plan_.widened.contains(&phi)) lanes_.emit_recurrence(phi, bulk_.starts()[index]);
      if (!reduction) return;
      Inserter before = bulk_.preheader();
      const std::vector<Value*> starts = reduction->spread(before, values[index], plan_.lanes, parts_);
      lanes_.define(&phi, lanes_.each_part([&](unsigned part) { return bulk_.carry(starts[part]); }));
    });
    emit_steps(loop, {});
    for (const Reduction& reduction : plan_.reductions) {
      add_entries(lanes_.definition(reduction.phi), lanes_.vectors(latch_value(*reduction.phi, loop)));
    }
    emit_serial(values);
    bulk_.end_body(inserter_);
    for_each_header_phi([&](PhiInst& phi, size_t index, const Reduction* reduction) {
      if (!reduction) return;
      const Parts results = lanes_.vectors(latch_value(phi, loop));
      values[index] = reduction->combine(inserter_, {results.begin(), results.end()});
    });
    bulk_.end_loop(inserter_, values);
  }

 private:
  /// Updates the entries of `values` for the phis that must keep their order.
  void emit_serial(std::vector<Value*>& values) {
    std::vector<std::pair<PhiInst*, size_t>> phis;
    std::vector<Value*> carried;
    for_each_header_phi([&](PhiInst& phi, size_t index, const Reduction*) {
      if (!std::ranges::count(plan_.serial, &phi)) return;
      phis.emplace_back(&phi, index);
      carried.push_back(values[index] = bulk_.carry(values[index]));
    });
    for (unsigned lane = 0; lane < plan_.lanes * parts_ && !phis.empty(); ++lane) {
      absl::flat_hash_map<const Value*, Value*> copies;
      for (const auto& [phi, index] : phis) copies[phi] = values[index];
      const auto in_lane = [&](Value* value) {
        Value*& copy = copies[value];
        if (copy) return copy;
        if (!plan_.varies(value)) return copy = lanes_.scalar(value);
        return copy = inserter_.extract_element(lanes_.vectors(value)[lane / plan_.lanes], lane % plan_.lanes);
      };
      for (const Instruction* instruction : ArrayView<Instruction*>(plan_.serial).drop_front(phis.size())) {
        Instruction* copy = instruction->clone(inserter_.function());
        for (Operand& operand : copy->operand_slots()) operand.set(in_lane(operand.get()));
        copies[instruction] = inserter_.insert(copy);
      }
      for (const auto& [phi, index] : phis) values[index] = in_lane(latch_value(*phi, plan_.loop));
    }
    for (size_t i = 0; i < phis.size(); ++i) add_entries({carried[i]}, {values[phis[i].second]});
  }

  template <typename Visit>
  void for_each_header_phi(Visit visit) const {
    size_t index = 0;
    for (PhiInst& phi : plan_.loop.header->phis()) {
      const auto found = std::ranges::find(plan_.reductions, &phi, &Reduction::phi);
      visit(phi, index++, found == plan_.reductions.end() ? nullptr : &*found);
    }
  }

  bool is_emitted(const Instruction& instruction) const {
    return !plan_.varies(&instruction) || plan_.widened.contains(&instruction);
  }
  /// An input of the phi, in the phi's own shape.
  Parts input(const PhiInst& phi, Value* value) {
    return plan_.varies(&phi) ? lanes_.vectors(value) : Parts{lanes_.scalar(value)};
  }
  void add_entries(const Parts& phis, const Parts& values) {
    for (size_t i = 0; i < phis.size(); ++i) phis[i]->as<PhiInst>()->add_phi_pair_operand(values[i], inserter_.block());
  }
  /// Phis in `block`, whose first entries are `values` from the current block.
  Parts make_phis(BasicBlock* block, const Parts& values) {
    Parts phis;
    for (const Value* value : values) phis.push_back(Inserter(block).phi(value->get_type()));
    add_entries(phis, values);
    return phis;
  }

  // Masks

  Parts both(const Parts& mask, const Parts& condition) {
    if (mask.empty()) return condition;
    return lanes_.each_part([&](unsigned part) { return inserter_.binary(Op::and_, mask[part], condition[part]); });
  }

  /// The lanes, of those in `mask`, that go from one block to the other.
  Parts edge_mask(const BasicBlock* from, const BasicBlock* to, const Parts& mask) {
    const Instruction* branch = from->get_terminator();
    if (branch->successor_count() == 1 || branch->successor(0) == branch->successor(1)) {
      return mask.empty() ? lanes_.vectors(ConstantInt::get(true, from->get_module())) : mask;
    }
    Parts condition = lanes_.vectors(branch->get_operand(0));
    for (Value*& part : condition) part = branch->successor(0) == to ? part : inserter_.invert(part);
    return both(mask, condition);
  }

  /// The lanes that enter a block of a divergent run from one of its predecessors.
  Parts entering(const BasicBlock* from, const BasicBlock* to) {
    const Loop* inner = plan_.loop.forest->loop_of(from);
    return inner->contains(to) ? edge_mask(from, to, masks_.at(from)) : masks_.at(inner->preheader());
  }

  /// What a phi is in each lane, by the edge that it came along within the current run.
  Parts blend(const PhiInst& phi) {
    Parts result;
    for (unsigned i = 0; i < phi.incoming_count(); ++i) {
      if (!masks_.contains(phi.incoming_block(i))) continue;
      const Parts value = input(phi, phi.incoming_value(i));
      if (result.empty()) {
        result = value;
        continue;
      }
      const Parts taken = entering(phi.incoming_block(i), phi.get_parent());
      result =
          lanes_.each_part([&](unsigned part) { return inserter_.select(taken[part], value[part], result[part]); });
    }
    return result;
  }

  /// Emits something only if a lane wants it. `results` are the instructions that it defines for later use.
  template <typename Emit>
  void if_any(const Mask& mask, ArrayView<Instruction*> results, Emit emit) {
    BasicBlock* arm = bulk_.new_block();
    BasicBlock* join = bulk_.new_block();
    inserter_.branch(lanes_.any(mask.parts), arm, join);
    BasicBlock* skipping = inserter_.block();
    inserter_.move_to_end(arm);
    emit(Mask{mask.parts, false});
    for (Instruction* result : results) {
      if (result->is_void() || !is_emitted(*result)) continue;
      const Parts phis = make_phis(join, lanes_.definition(result));
      for (Value* phi : phis) phi->as<PhiInst>()->add_phi_pair_operand(Constant::zero(phi->get_type()), skipping);
      lanes_.define(result, phis);
    }
    inserter_.branch(join);
    enter(join);
  }

  // Blocks

  void enter(BasicBlock* block) {
    block->move_before(bulk_.position());
    inserter_.move_to_end(block);
  }

  void emit_instructions(BasicBlock& block, const Mask& mask) {
    for (Instruction& instruction : block.get_instructions()) {
      if (instruction.is_phi() || instruction.isTerminator()) continue;
      const auto emit = [&](const Mask& running) { lanes_.emit(instruction, running); };
      // What stays scalar knows no mask, and a masked store is slow enough to be worth skipping.
      const bool is_unsafe = !plan_.varies(&instruction) && mask.may_be_empty && !is_safe_to_speculate(instruction);
      is_unsafe || (instruction.is_store() && mask.may_be_empty) ? if_any(mask, {&instruction}, emit) : emit(mask);
    }
  }

  /// The new block for an edge from the current one, whose phis get `value_of(phi)`.
  template <typename ValueOf>
  BasicBlock* connect(const BasicBlock* target, ValueOf value_of) {
    BasicBlock*& start = starts_[target];
    const bool is_new = !start;
    if (is_new) start = bulk_.new_block();
    for (const PhiInst& phi : target->phis()) {
      if (!is_emitted(phi)) continue;
      const Parts values = value_of(phi);
      is_new ? lanes_.define(&phi, make_phis(start, values)) : add_entries(lanes_.definition(&phi), values);
    }
    return start;
  }

  BasicBlock* connect_edge(const BasicBlock* from, const BasicBlock* to) {
    return connect(to, [&](const PhiInst& phi) { return input(phi, phi.value_for(from)); });
  }

  void emit_branch(const BasicBlock* block, const Loop& loop) {
    const Instruction* branch = block->get_terminator();
    if (is_exiting(block, loop)) {
      const unsigned leaves = loop.contains(branch->successor(0));
      if (block != plan_.exit->exiting)
        bulk_.give_up_if(inserter_, lanes_.any(edge_mask(block, branch->successor(leaves), {})));
      if (block != loop.latch()) inserter_.branch(connect_edge(block, branch->successor(1 - leaves)));
    } else if (branch->successor_count() == 2) {
      BasicBlock* if_true = connect_edge(block, branch->successor(0));
      BasicBlock* if_false = connect_edge(block, branch->successor(1));
      inserter_.branch(lanes_.scalar(branch->get_operand(0)), if_true, if_false);
    } else if (loop.forest->is_header(branch->successor(0))) {
      if (block != loop.latch()) inserter_.branch(landings_[branch->successor(0)] = bulk_.new_block());
    } else {
      inserter_.branch(connect_edge(block, branch->successor(0)));
    }
  }

  /// Emits the divergent steps from `index` on, and returns where they end.
  size_t emit_divergent(const std::vector<Step>& steps, size_t index) {
    for (; index < steps.size() && steps[index].is_divergent; ++index) {
      const Step& step = steps[index];
      if (step.inner) {
        std::vector<Instruction*> results;
        for (PhiInst& phi : common_exit(*step.inner)->phis()) results.push_back(&phi);
        if_any({entering(step.inner->preheader(), step.block)}, results,
               [&](const Mask& mask) { emit_loop(*step.inner, mask); });
        continue;
      }
      Parts mask;
      bool follows_loop = false;
      for (const BasicBlock* source : step.block->predecessors()) {
        follows_loop = !plan_.loop.forest->loop_of(source)->contains(step.block);
        const Parts edge = entering(source, step.block);
        mask = mask.empty()
                   ? edge
                   : lanes_.each_part([&](unsigned part) { return inserter_.binary(Op::or_, mask[part], edge[part]); });
      }
      for (const PhiInst& phi : step.block->phis()) {
        if (!follows_loop && is_emitted(phi)) lanes_.define(&phi, blend(phi));
      }
      masks_[step.block] = mask;
      emit_instructions(*step.block, {mask, true});
    }
    return index;
  }

  /// Emits a divergent run that starts after `steps[first]`, and returns the index of its end.
  size_t emit_run(const std::vector<Step>& steps, size_t first, const Mask& base) {
    auto outer_masks = std::exchange(masks_, {{steps[first].block, base.parts}});
    const size_t index = emit_divergent(steps, first + 1);
    const bool follows_loop =
        !plan_.loop.forest->loop_of(*steps[index].block->predecessors().begin())->contains(steps[index].block);
    inserter_.branch(connect(steps[index].block,
                             [&](const PhiInst& phi) { return follows_loop ? lanes_.definition(&phi) : blend(phi); }));
    masks_ = std::move(outer_masks);
    return index;
  }

  /// Leaves the inserter at the end of the latch, whose branch is the caller's to make.
  void emit_steps(const Loop& loop, const Mask& mask) {
    const std::vector<Step>& steps = plan_.steps.at(&loop);
    for (size_t index = 0; index < steps.size();) {
      const Step& step = steps[index];
      if (index > 0) enter((step.inner ? landings_ : starts_).at(step.block));
      if (step.inner) {
        emit_loop(*step.inner, mask);
        inserter_.branch(starts_[common_exit(*step.inner)] = bulk_.new_block());
        ++index;
        continue;
      }
      emit_instructions(*step.block, mask);
      const bool is_last = index + 1 == steps.size();
      if (!is_last && (steps[index + 1].is_divergent || (plan_.varies(step.block) && !is_exiting(step.block, loop)))) {
        index = emit_run(steps, index, mask);
        continue;
      }
      if (!is_last || &loop == &plan_.loop) emit_branch(step.block, loop);
      ++index;
    }
  }

  /// Defines the phis of the loop's exit block, and leaves the inserter behind the loop.
  void emit_loop(const Loop& loop, const Mask& mask) {
    const bool is_ragged = plan_.varies(loop.latch());
    const bool is_recounted = !is_ragged && plan_.varies(loop.latch()->get_terminator()->get_operand(0));
    Value* count = is_recounted ? lanes_.expander().iterations(*plan_.uniform_count(loop)) : nullptr;
    BasicBlock* header = connect_edge(loop.preheader(), loop.header);
    PhiInst* counter = add_counter(header, inserter_.block());
    lanes_.set_counter(loop, counter);
    Value* stays = is_ragged ? emit_ragged_body(loop, header, mask) : emit_even_body(loop, header, mask);
    connect_edge(loop.latch(), loop.header);
    Value* next = inserter_.binary_with(Op::add, counter, 1, Instruction::no_signed_wrap);
    add_entries({counter}, {next});
    BasicBlock* after = bulk_.new_block();
    inserter_.branch(count ? inserter_.compare(Predicate::ne, next, count) : stays, header, after);
    enter(after);
  }

  /// For a loop that all lanes leave together. Returns whether they go on, if its own test can tell.
  Value* emit_even_body(const Loop& loop, BasicBlock* header, const Mask& mask) {
    inserter_.branch(header);
    enter(header);
    emit_steps(loop, mask);
    for (const PhiInst& phi : common_exit(loop)->phis()) {
      if (is_emitted(phi)) lanes_.define(&phi, input(phi, phi.incoming_value(0)));
    }
    const Instruction* test = loop.latch()->get_terminator();
    if (plan_.varies(test->get_operand(0))) return nullptr;
    Value* condition = lanes_.scalar(test->get_operand(0));
    return test->successor(0) == loop.header ? condition : inserter_.invert(condition);
  }

  /// For one that they leave as they finish, each with its results. Returns whether any goes on.
  Value* emit_ragged_body(const Loop& loop, BasicBlock* header, const Mask& mask) {
    const Parts running = make_phis(header, edge_mask(loop.preheader(), loop.header, mask.parts));
    std::vector<std::pair<const PhiInst*, Parts>> results;
    for (const PhiInst& phi : common_exit(loop)->phis()) {
      if (is_emitted(phi))
        results.emplace_back(&phi, make_phis(header, lanes_.vectors(Constant::zero(phi.get_type()))));
    }
    inserter_.branch(header);
    enter(header);
    auto outer_masks = std::exchange(masks_, {{loop.header, running}, {loop.latch(), running}});
    if (only_exit(loop)) {
      emit_steps(loop, {running});
    } else {
      emit_instructions(*loop.header, {running});
      emit_divergent(plan_.steps.at(&loop), 1);
    }
    for (const auto& [phi, kept] : results) {
      Parts result = kept;
      for (unsigned i = 0; i < phi->incoming_count(); ++i) {
        const BasicBlock* source = phi->incoming_block(i);
        const Parts leaving = edge_mask(source, phi->get_parent(), masks_.at(source));
        const Parts value = lanes_.vectors(phi->incoming_value(i));
        result =
            lanes_.each_part([&](unsigned part) { return inserter_.select(leaving[part], value[part], result[part]); });
      }
      add_entries(kept, result);
      lanes_.define(phi, result);
    }
    const Parts staying = edge_mask(loop.latch(), loop.header, masks_.at(loop.latch()));
    add_entries(running, staying);
    masks_ = std::move(outer_masks);
    return lanes_.any(staying);
  }

  const VectorPlan& plan_;
  unsigned parts_;
  BulkLoops& bulk_;
  Inserter inserter_;
  LaneBuilder lanes_;
  /// Where the copy of a block starts, and where that of an inner loop's entry does.
  absl::flat_hash_map<const BasicBlock*, BasicBlock*> starts_;
  absl::flat_hash_map<const BasicBlock*, BasicBlock*> landings_;
  /// Of the blocks of the current divergent run.
  absl::flat_hash_map<const BasicBlock*, Parts> masks_;
};

}  // namespace

void widen_loop(const VectorPlan& plan, bool thorough) {
  BulkLoops bulk(plan.loop, *plan.exit, plan.evolution);
  bulk.require(plan.requirements, plan.lanes);
  Widener(plan, plan.parts, bulk, false).run();
  if (thorough && (plan.parts > 1 || plan.is_idempotent)) Widener(plan, 1, bulk, plan.is_idempotent).run();
  bulk.finish();
}

}  // namespace lightir
