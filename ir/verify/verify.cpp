#include "ir/verify/verify.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "ir/analysis/dominators.hpp"
#include "ir/core/phi_completion.hpp"
#include "ir/support/format.hpp"
#include "ir/text/characters.hpp"
#include "ir/text/diagnostics.hpp"
#include "ir/text/printer.hpp"
#include "ir/verify/instruction_rules.hpp"
#include "ir/verify/limits.hpp"

namespace lightir {

namespace {

/// Where `token` first stands as an operand of the statement at `start`, or else `start`.
Location find_operand(std::string_view source, Location start, std::string_view token) {
  constexpr size_t longest_statement = 4096;
  const std::string_view statement = source.substr(start, longest_statement);
  const std::string_view line = statement.substr(0, statement.find('\n'));
  for (size_t at = line.find(token, 1); at != std::string_view::npos; at = line.find(token, at + 1)) {
    if (token_length(line.substr(at)) == token.size()) return start + at;
  }
  return start;
}

std::string describe_place(const BasicBlock* block) {
  if (!block || !block->get_parent()) return "";
  return formatted("in function '{}', block '{}': ", name_in_message(*block->get_parent()), name_in_message(*block));
}

/// `printable` is false where operands are missing.
Error error_at(const Instruction& instruction, const Problem& problem, const Value* operand = nullptr,
               bool printable = true) {
  const std::string_view source = instruction.get_module()->source;
  if (instruction.location() < source.size()) {
    const Location start = instruction.location();
    if (operand) return Error(problem.message, find_operand(source, start, name_in_message(*operand)), problem.help);
    const std::string_view line = source.substr(start, source.find_first_of(";\r\n", start) - start);
    return Error(problem.message, start, problem.help, line.find_last_not_of(" \t") + 1);
  }
  const std::string text = printable ? print_instruction(instruction) : std::string(spelling(instruction.opcode()));
  return Error(formatted("{}{}\n  {}", describe_place(instruction.get_parent()), problem.message, text), no_location,
               problem.help);
}

/// Something that no rule on types can be asked about.
const char* find_stray_operand(const Instruction& instruction) {
  for (const Value* operand : instruction.get_operands()) {
    if (!operand) return "an operand is null";
    if (operand->get_module() != instruction.get_module()) return "an operand belongs to another module";
  }
  return nullptr;
}

class FunctionVerifier {
 public:
  FunctionVerifier(const Function& function, Form form)
      : function_(function), form_(form), is_defined_(function.value_count()) {}

  void run() && {
    const BasicBlock* entry = function_.get_entry_block();
    if (entry && entry->has_uses()) {
      report(*entry->first_use()->user(),
             {"nothing may branch to a function's first block", "put a new block before it, which branches to it"},
             entry);
    }
    for (const BasicBlock& block : function_.get_basic_blocks()) {
      if (errors_.size() >= limits::errors) break;
      check_block(block);
    }
    if (errors_.empty()) check_distant_uses();
    if (!errors_.empty()) throw Errors(std::move(errors_));
  }

 private:
  struct DistantUse {
    const Instruction* user;
    const Instruction* definition;
    const BasicBlock* block;  // Of the user, or for a phi its predecessor.
  };
  struct Edges {
    uint32_t count = 0;
    uint32_t entries = 0;
    const Value* value = nullptr;
  };

  [[gnu::cold]] void report(const Instruction& instruction, const Problem& problem, const Value* operand = nullptr) {
    if (errors_.size() < limits::errors) errors_.push_back(error_at(instruction, problem, operand));
  }

  void check_block(const BasicBlock& block) {
    if (!block.is_terminated()) {
      errors_.emplace_back(describe_place(&block) + "the block does not end with a terminator", no_location,
                           "end it with ret, br, switch or unreachable");
    }
    const size_t earlier_errors = errors_.size();
    for (const Instruction& instruction : block.get_instructions()) {
      if (!check_operands(instruction, block)) continue;
      if (const auto problem = find_problem(instruction, form_)) report(instruction, *problem);
      if (instruction.is_phi() && instruction.previous() && !instruction.previous()->is_phi()) {
        report(instruction, {"a phi must come before the other instructions of its block"});
      }
      if (instruction.isTerminator() && instruction.next())
        report(*instruction.next(), {"this follows the block's terminator"});
      if (instruction.id() < is_defined_.size()) is_defined_[instruction.id()] = 1;
    }
    if (errors_.size() == earlier_errors && !block.phis().empty()) check_phis(block);
  }

  const Function* owner(const Value& value) const {
    if (const auto* instruction = value.try_as<Instruction>()) {
      const BasicBlock* block = instruction->get_parent();
      return block && block->get_instructions().contains(instruction) && value.id() < is_defined_.size()
                 ? block->get_parent()
                 : nullptr;
    }
    if (const auto* argument = value.try_as<Argument>()) return argument->get_parent();
    const auto* block = value.as<BasicBlock>();
    return function_.get_basic_blocks().contains(block) ? block->get_parent() : nullptr;
  }

  // Most uses are settled at once, as the definition is in the entry or earlier in the same block.
  bool check_operands(const Instruction& user, const BasicBlock& block) {
    if (const char* stray = find_stray_operand(user)) {
      errors_.push_back(error_at(user, {stray}, nullptr, false));
      return false;
    }
    for (unsigned i = 0; i < user.get_num_operand(); ++i) {
      const Value& operand = *user.get_operand(i);
      if (!operand.is_local()) continue;
      if (owner(operand) != &function_) {
        report(user, {formatted("operand {} of this {} is not part of this function", i + 1, spelling(user.opcode()))});
        return false;
      }
      const auto* definition = operand.try_as<Instruction>();
      if (!definition) continue;
      const BasicBlock* home = definition->get_parent();
      if (user.is_phi()) {
        const auto* from = i + 1 < user.get_num_operand() ? user.get_operand(i + 1)->try_as<BasicBlock>() : nullptr;
        if (from != home && home != function_.get_entry_block()) distant_uses_.push_back({&user, definition, from});
      } else if (!is_defined_[definition->id()] || (home != &block && home != function_.get_entry_block())) {
        distant_uses_.push_back({&user, definition, &block});
      }
    }
    return true;
  }

  void check_distant_uses() {
    if (distant_uses_.empty()) return;
    const DominatorTree dominators(function_);
    for (const auto& [user, definition, block] : distant_uses_) {
      const BasicBlock* home = definition->get_parent();
      if (home == block ? !dominators.is_reachable(block) : dominators.dominates(home, block)) continue;
      if (errors_.size() >= limits::errors) return;
      const std::string name = name_in_message(*definition);
      if (home == block) {
        report(*user,
               {formatted("'{}' is used before it is defined", name),
                "a value never changes; a phi, or a load from an alloca, carries one round a loop"},
               definition);
      } else {
        report(*user,
               {formatted("'{}' is not defined on every path to this use", name),
                formatted("'{}' can be reached without passing '{}', which defines it; merge the paths with a phi, or "
                          "keep the value in an alloca",
                          name_in_message(*block), name_in_message(*home))},
               definition);
      }
    }
  }

  void check_phis(const BasicBlock& block) {
    edges_.resize(function_.block_count());
    unsigned edge_count = 0;
    for (const BasicBlock* predecessor : block.predecessors()) {
      if (!predecessor || owner(*predecessor) != &function_) {
        return report(block.get_instructions().front(), {"a branch to this block is not part of the function"});
      }
      ++edges_[predecessor->id()].count;
      ++edge_count;
    }
    for (const PhiInst& phi : block.phis()) {
      const bool is_right =
          check_entries(phi, block) && (phi.incoming_count() == edge_count || report_missing_entry(phi, block));
      for (unsigned i = 0; i < phi.incoming_count(); ++i) edges_[phi.incoming_block(i)->id()].entries = 0;
      if (!is_right) break;
    }
    for (const BasicBlock* predecessor : block.predecessors()) edges_[predecessor->id()].count = 0;
  }

  bool check_entries(const PhiInst& phi, const BasicBlock& block) {
    for (unsigned i = 0; i < phi.incoming_count(); ++i) {
      const BasicBlock* from = phi.incoming_block(i);
      Edges& edges = edges_[from->id()];
      const char* fault = nullptr;
      if (edges.entries > 0 && edges.value != phi.incoming_value(i))
        fault = "this phi has two values for the edge from '{}' to '{}'";
      if (edges.entries == edges.count) fault = "this phi has more entries than '{}' has edges to '{}'";
      if (edges.count == 0) fault = "this phi names '{}', which does not branch to '{}'";
      if (fault) {
        const std::string from_name = name_in_message(*from), to_name = name_in_message(block);
        report(phi, {format_arguments(fault, fmt::make_format_args(from_name, to_name))}, from);
        return false;
      }
      ++edges.entries;
      edges.value = phi.incoming_value(i);
    }
    return true;
  }

  bool report_missing_entry(const PhiInst& phi, const BasicBlock& block) {
    for (const BasicBlock* from : block.predecessors()) {
      const Edges& edges = edges_[from->id()];
      if (edges.entries == edges.count) continue;
      const std::string name = name_in_message(*from);
      report(phi, {formatted("this phi has no value for {} edge from '{}'", edges.entries ? "another" : "the", name),
                   formatted("a phi needs an entry for each edge into its block: add [ VALUE, {} ]", name)});
      break;
    }
    return false;
  }

  const Function& function_;
  Form form_;
  std::vector<uint8_t> is_defined_;
  std::vector<DistantUse> distant_uses_;
  std::vector<Edges> edges_;
  std::vector<Error> errors_;
};

}  // namespace

void check_instruction(const Instruction& instruction) {
  if (const char* stray = find_stray_operand(instruction)) throw error_at(instruction, {stray}, nullptr, false);
  if (const auto problem = find_problem(instruction, Form::portable)) throw error_at(instruction, *problem);
}

void verify_function(const Function& function, Form form) { FunctionVerifier(function, form).run(); }

void verify_module(Module& module) {
  Diagnostics diagnostics;
  diagnostics.attempt([&] { verify_globals(module); });
  for (Function& function : module.get_functions()) {
    if (module.source.empty()) complete_phis(function);
    if (!diagnostics.is_full()) diagnostics.attempt([&] { verify_function(function); });
  }
  diagnostics.throw_errors();
}

}  // namespace lightir
