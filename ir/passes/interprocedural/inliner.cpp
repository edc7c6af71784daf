// The inliner's cost model. Sizes count the machine instructions that IR is likely to become. A call is inlined if what
// remains of the callee, given the call's constant arguments, is below a threshold that depends on how often the call
// may run; or if it is the callee's only use, so that the program shrinks.
//
// A thread may only look into a callee whose turn is over. The scheduler sees to that for the functions that a caller
// names, and so for those that they name in turn. Any other target that turns up later is left alone, whether or not
// it happens to be ready, so that the result does not depend on timing.
#include "ir/passes/interprocedural/inliner.hpp"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "ir/analysis/alias.hpp"
#include "ir/analysis/patterns.hpp"
#include "ir/core/cfg.hpp"
#include "ir/passes/interprocedural/inline_call.hpp"
#include "ir/passes/utilities/blocks.hpp"
#include "ir/passes/utilities/simplify.hpp"

namespace lightir {

namespace {

constexpr unsigned call_cost = 5;
constexpr unsigned cold_threshold = 2, usual_threshold = 45, hinted_threshold = 65, loop_threshold = 75;
constexpr unsigned popular_threshold = 28, popular_use_count = 8;  // Many copies cost more than they save.
constexpr unsigned eager_loop_threshold = 160;                     // At -O3.
constexpr unsigned estimate_factor = 4;  // A callee beyond this many thresholds is not examined.
constexpr unsigned absorbed_limit = 3000, caller_limit = 12000;
constexpr unsigned nesting_limit = 8;  // Each instruction is copied at most so often on its way into sole callers.
constexpr unsigned round_limit = 4;
constexpr uint64_t recursive_frame_limit = 256, frame_limit = 1 << 16;
constexpr unsigned recursion_size_limit = 160, recursion_round_limit = 2;

unsigned largest_threshold(int level) { return level >= 3 ? eager_loop_threshold : loop_threshold; }

unsigned cost_of(const Instruction& instruction) {
  switch (instruction.opcode()) {
    case Op::phi:
    case Op::ret:
    case Op::unreachable:
    case Op::alloca:
    case Op::trunc:
    case Op::ptrtoint:
    case Op::inttoptr:
    case Op::freeze:
    case Op::extractvalue:
    case Op::insertvalue: return 0;
    case Op::br: return is_conditional_branch(&instruction);
    case Op::switch_: return std::min(2 * instruction.successor_count(), 4 + instruction.successor_count());
    case Op::getelementptr: return !instruction.get_operands().back()->is<Constant>();
    case Op::zext:
    case Op::sext: return !instruction.get_operand(0)->is<LoadInst>();
    case Op::call:
      if (const BlockOperation operation = as_block_operation(instruction)) {
        return operation.size && operation.size->bits() <= 64 ? 2 + operation.size->bits() / 16 : call_cost + 3;
      }
      // An error path is out of the way, and keeps no value from its register.
      if (instruction.next()->opcode() == Op::unreachable ||
          (instruction.as<CallInst>()->attributes() & Attributes::cold))
        return 3;
      if (instruction.intrinsic() == Intrinsic::none) return call_cost + instruction.get_num_operand();
      return !is_lifetime_marker(instruction);
    default: return 1;
  }
}

/// Whether the instruction depends on having a frame, or an address, of its function's own.
bool ties_to_function(const Instruction& instruction) {
  if (const auto* slot = instruction.try_as<AllocaInst>())
    return !slot->has_fixed_size() || slot->get_parent()->previous();
  const auto* call = instruction.try_as<CallInst>();
  if (!call) return instruction.opcode() == Op::indirectbr;
  const Intrinsic intrinsic = call->intrinsic();
  return call->has(Instruction::must_tail) || (call->attributes() & Attributes::returns_twice) ||
         intrinsic == Intrinsic::va_start || intrinsic == Intrinsic::frameaddress ||
         intrinsic == Intrinsic::returnaddress;
}

/// Sets the size, the frame and the recursion, and says whether the function can be inlined at all.
bool measure(const Function& function, Inliner::Summary& summary) {
  summary.size = summary.frame_size = 0;
  summary.is_recursive = false;
  if (function.is_replaceable() || !is_optimizable(function) || function.has(Attributes::no_inline) ||
      function.get_function_type()->is_variadic())
    return false;
  for (const BasicBlock& block : function.get_basic_blocks()) {
    if (block.address_label()) return false;
    for (const Instruction& instruction : block.get_instructions()) {
      summary.size += cost_of(instruction);
      if (ties_to_function(instruction)) return false;
      if (const auto* slot = instruction.try_as<AllocaInst>())
        summary.frame_size += std::min(slot->fixed_size(), frame_limit + 1);
      summary.is_recursive |= instruction.is_call() && instruction.get_operand(0) == &function;
    }
  }
  return true;
}

bool is_absorbable(const Inliner::Summary& summary) {
  return summary.size <= absorbed_limit && summary.nesting < nesting_limit && !summary.is_recursive;
}

bool has_telling_argument(const CallInst& call) {
  return std::ranges::any_of(call.operand_slots().begin() + 1, call.operand_slots().end(), [](const Operand& argument) {
    return argument.get()->is<Constant>() || argument.get()->is<AllocaInst>();
  });
}

/// A call that does not return ends its block.
bool cut_after(CallInst& call) {
  if (!(call.attributes() & Attributes::no_return) || call.next()->opcode() == Op::unreachable ||
      call.has(Instruction::must_tail))
    return false;
  BasicBlock* block = call.get_parent();
  keep_only_successor(block, nullptr);
  while (call.next() != block->get_terminator()) call.next()->erase();
  return true;
}

}  // namespace

class CallerTurn {
 public:
  CallerTurn(Inliner& inliner, Function& caller, PassContext& context)
      : inliner_(inliner), caller_(caller), context_(context), own_(inliner.summaries_[caller.id()]) {}

  Change run() {
    std::vector<CallInst*> calls;
    if (find_calls(calls)) {
      // Cutting may have erased calls, or left them unreachable.
      remove_unreachable_blocks(caller_);
      context_.invalidate();
      calls.clear();
      find_calls(calls);
      changed_ = true;
    }
    done_.insert(own_.done.begin(), own_.done.end());
    for (unsigned round = 0; round < round_limit && !calls.empty(); ++round) {
      std::erase_if(calls, [&](const CallInst* call) { return !should_inline(*call, round == 0); });
      // From the end, so that splitting a long block moves each instruction once.
      std::vector<CallInst*> next;
      for (size_t index = calls.size(); index-- > 0;) expand(*calls[index], round == 0, next);
      calls = std::move(next);
    }
    return control_flow_if(changed_);
  }

 private:
  bool find_calls(std::vector<CallInst*>& calls) {
    bool was_cut = false;
    size_ = 0;
    for (BasicBlock& block : caller_.get_basic_blocks()) {
      size_ += block.get_instructions().size();
      for (Instruction& instruction : block.get_instructions()) {
        auto* call = instruction.try_as<CallInst>();
        if (!call) continue;
        was_cut |= cut_after(*call);
        is_recursive_ |= call->callee() == &caller_;
        if (call->intrinsic() == Intrinsic::none) calls.push_back(call);
      }
    }
    return was_cut;
  }

  const Inliner::Summary& summary_of(const Function& callee) const { return inliner_.summaries_[callee.id()]; }

  unsigned threshold(const CallInst& call, unsigned size, bool is_original) {
    const bool is_cold = (call.attributes() & (Attributes::cold | Attributes::no_return)) ||
                         call.get_parent()->get_terminator()->opcode() == Op::unreachable;
    if (is_cold || caller_.has(Attributes::cold)) return cold_threshold;
    if (caller_.has(Attributes::optimize_size)) return usual_threshold / 4;
    const bool is_popular = inliner_.program_.uses(*call.called_function()).size() > popular_use_count;
    const unsigned usual = call.attributes() & Attributes::inline_hint ? hinted_threshold
                           : is_popular                                ? popular_threshold
                                                                       : usual_threshold;
    const unsigned in_loop = largest_threshold(context_.level());
    return size > usual && is_original && context_.loops().depth(call.get_parent()) > 0 ? in_loop : usual;
  }

  /// Whether what the call's arguments leave of the callee is at most `limit`.
  bool shrinks_to(const CallInst& call, unsigned limit) {
    known_.clear();
    for (const Argument& argument : call.called_function()->get_args()) {
      Value* value = call.argument(argument.get_arg_no());
      if ((value->is<Constant>() || value->is<AllocaInst>()) && !argument.passing().has(Passing::by_value))
        known_.set(&argument, value);
    }
    reached_.assign({call.called_function()->get_entry_block()});
    unsigned size = 0;
    for (size_t next = 0; next < reached_.size(); ++next) {
      for (const Instruction& instruction : reached_[next]->get_instructions()) {
        if (!vanishes(instruction)) size += cost_of(instruction);
      }
      if (size > limit) return false;
    }
    return true;
  }

  /// Also notes the blocks that a terminator reaches. An access to a slot of the caller is expected to go.
  bool vanishes(const Instruction& instruction) {
    if (instruction.isTerminator()) {
      BasicBlock* taken = instruction.successor_count() > 1
                              ? successor_taken(instruction, known_[instruction.get_operand(0)])
                              : nullptr;
      for (BasicBlock* successor : instruction.get_parent()->successors()) {
        if ((taken && successor != taken) || known_.find(successor)) continue;
        known_.set(successor, successor);
        reached_.push_back(successor);
      }
      return taken;
    }
    if (instruction.is_phi()) return true;
    operands_.clear();
    bool is_sharper = false, uses_slot = false;
    for (Value* operand : instruction.get_operands()) {
      Value* known = known_.find(operand);
      is_sharper |= known != nullptr;
      uses_slot |= known && known->is<AllocaInst>();
      operands_.push_back(known ? known : operand);
    }
    if (!is_sharper) return false;
    Value* result = simplify_with_operands(instruction, operands_);
    if (result && result->is<Constant>()) known_.set(&instruction, result);
    if (uses_slot && instruction.is_gep() && operands_.back()->is<Constant>()) known_.set(&instruction, operands_[0]);
    return result ||
           (uses_slot && (instruction.is_load() || instruction.is_store()) && operands_.back()->is<AllocaInst>());
  }

  bool can_inline(const CallInst& call) const {
    const Function* callee = call.called_function();
    if (!callee || !done_.contains(callee) || !summary_of(*callee).can_be_inlined) return false;
    if (call.has(Instruction::must_tail) || (call.own_attributes() & Attributes::no_inline)) return false;
    return context_.features().has(callee->features.flags);
  }

  bool should_inline(const CallInst& call, bool is_original) {
    if (!can_inline(call)) return false;
    const Inliner::Summary& callee = summary_of(*call.called_function());
    if (!(call.attributes() & Attributes::always_inline) && !is_worthwhile(call, callee, is_original)) return false;
    size_ += callee.size;
    return true;
  }

  bool is_worthwhile(const CallInst& call, const Inliner::Summary& callee, bool is_original) {
    const unsigned saved = call_cost + call.get_num_operand();
    if (callee.is_recursive || callee.frame_size > (is_recursive_ ? recursive_frame_limit : frame_limit)) return false;
    if (callee.size <= saved) return true;
    if (size_ > caller_limit && callee.size > saved + popular_threshold / 2) return false;
    if (is_original && callee.only_call == &call && is_absorbable(callee)) return true;
    if (callee.size > estimate_factor * largest_threshold(context_.level())) return false;
    const unsigned limit = threshold(call, callee.size - saved, is_original) + saved;
    return callee.size <= limit ||
           (callee.size <= estimate_factor * limit && has_telling_argument(call) && shrinks_to(call, limit));
  }

  void expand(CallInst& call, bool is_original, std::vector<CallInst*>& next) {
    Function& callee = *call.called_function();
    const Inliner::Summary& summary = summary_of(callee);
    const bool is_last_use = is_original && summary.only_call == &call;
    if (context_.wants_remarks()) context_.remark(call, true, "inlined @" + callee.get_name());
    const CallExpander::Copy copy = expander_.copy_body(call);
    CallExpander::splice(copy);
    next.insert(next.end(), copy.sharper_calls.begin(), copy.sharper_calls.end());
    if (!copy.sharper_calls.empty()) done_.insert(summary.done.begin(), summary.done.end());
    own_.nesting = std::max(own_.nesting, summary.nesting + 1);
    changed_ = true;
    if (!is_last_use) return;
    callee.set_defined(true);
    callee.release_body();
    inliner_.program_.body(callee).note_change();
  }

  Inliner& inliner_;
  Function& caller_;
  PassContext& context_;
  Inliner::Summary& own_;
  absl::flat_hash_set<const Function*> done_;
  CallExpander expander_;
  ValueMap known_;
  std::vector<const BasicBlock*> reached_;
  std::vector<Value*> operands_;
  size_t size_ = 0;
  bool is_recursive_ = false;
  bool changed_ = false;
};

Inliner::Inliner(Program& program) : program_(program), summaries_(program.module.global_count()) {
  for (const Function* function : program.bottom_up()) {
    Summary& summary = summaries_[function->id()];
    for (const Body::Reference& reference : program.body(*function).references) {
      const auto* named = reference.global->try_as<Function>();
      if (!named || named->is_declaration() || program.position(*named) >= program.position(*function)) continue;
      if (summary.done.empty() || summary.done.back() != named) summary.done.push_back(named);
      summaries_[named->id()].has_caller |= reference.operand && reference.operand->index() == 0;
      if (program.uses(*named).size() == 1 && program.knows_all_calls(*named))
        summaries_[named->id()].only_call = reference.operand->user()->as<CallInst>();
    }
  }
}

std::vector<std::vector<uint32_t>> Inliner::prerequisites() const {
  std::vector<std::vector<uint32_t>> lists;
  for (const Function* function : program_.bottom_up()) {
    std::vector<uint32_t>& list = lists.emplace_back();
    for (const Function* earlier : summaries_[function->id()].done) list.push_back(program_.position(*earlier));
  }
  return lists;
}

Change Inliner::inline_into(Function& caller, PassContext& context) { return CallerTurn(*this, caller, context).run(); }

bool Inliner::is_absorbed(const Function& function) const {
  const Summary& summary = summaries_[function.id()];
  return summary.can_be_inlined && summary.only_call && is_absorbable(summary);
}

bool Inliner::size_matters(Function& function) {
  Summary& summary = summaries_[function.id()];
  summary.can_be_inlined = summary.has_caller && measure(function, summary);
  if (!summary.can_be_inlined || is_absorbed(function)) return false;
  return summary.size <= 2 * largest_threshold(program_.options.level);
}

void Inliner::measure_again(Function& function) {
  Summary& summary = summaries_[function.id()];
  summary.can_be_inlined = summary.has_caller && measure(function, summary);
}

// A small function that calls itself takes in copies of itself, which saves most of the calls near the leaves.
Change inline_recursion(Function& function, PassContext&) {
  Inliner::Summary summary;
  CallExpander expander;
  unsigned rounds = 0;
  for (; rounds < recursion_round_limit && measure(function, summary) && summary.is_recursive; ++rounds) {
    std::vector<CallInst*> calls;
    for (BasicBlock& block : function.get_basic_blocks()) {
      for (Instruction& instruction : block.get_instructions()) {
        if (instruction.is_call() && instruction.as<CallInst>()->called_function() == &function)
          calls.push_back(instruction.as<CallInst>());
      }
    }
    if (calls.empty() || summary.frame_size != 0 || summary.size * (calls.size() + 1) > recursion_size_limit) break;
    std::vector<CallExpander::Copy> copies;
    for (CallInst* call : calls) copies.push_back(expander.copy_body(*call));
    for (const CallExpander::Copy& copy : copies) CallExpander::splice(copy);
    remove_unreachable_blocks(function);
  }
  return control_flow_if(rounds > 0);
}

}  // namespace lightir
