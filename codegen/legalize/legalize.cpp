// One scan finds the illegal instructions; most functions have none. builder.hpp says how they are then replaced.
#include "codegen/legalize/legalize.hpp"

#include <algorithm>

#include "codegen/legalize/legality.hpp"
#include "codegen/legalize/lowering.hpp"
#include "codegen/legalize/rare_intrinsics.hpp"
#include "codegen/legalize/vector/vectors.hpp"
#include "ir/analysis/dominators.hpp"
#include "ir/core/cfg.hpp"

namespace lightir::x86 {
namespace {

template <typename Test>
bool involves(const Instruction& instruction, Test test) {
  const OperandValues operands = instruction.get_operands();
  return test(instruction.get_type()) ||
         std::any_of(operands.begin(), operands.end(), [&](Value* operand) { return test(operand->get_type()); });
}

void find_illegal(BasicBlock& block, Features features, std::vector<Instruction*>& illegal) {
  for (Instruction& instruction : block.get_instructions()) {
    if (!is_legal(instruction, features)) illegal.push_back(&instruction);
  }
}

/// In an order that has definitions before their uses, if any of them involves more than plain scalars.
std::vector<Instruction*> illegal_instructions(Function& function, Features features) {
  std::vector<Instruction*> illegal;
  for (BasicBlock& block : function.get_basic_blocks()) find_illegal(block, features, illegal);
  const auto needs_order = [](Instruction* instruction) {
    return involves(*instruction, [](Type* type) { return type->is_sized() && !type->is_plain_scalar(); });
  };
  if (function.get_num_basic_blocks() > 1 && std::any_of(illegal.begin(), illegal.end(), needs_order)) {
    illegal.clear();
    for (BasicBlock* block : reverse_postorder(function)) find_illegal(*block, features, illegal);
  }
  return illegal;
}

/// An old phi stays in its block until all its incoming values are final, so that splitting a block updates it.
class PhiReplacer {
 public:
  explicit PhiReplacer(Builder& ir) : ir_(ir) {}

  void begin(PhiInst& phi) {
    ir_.raw().move_before(&phi);
    Value* replacement = ir_.phi(phi.get_type(), is_mask(phi.get_type()) ? natural_mask_bits(ir_, &phi) : 0);
    phi.replace_all_use_with(replacement);
    pending_.emplace_back(&phi, replacement);
  }

  void finish() {
    for (auto [phi, replacement] : pending_) {
      for (unsigned i = 0; i < phi->incoming_count(); ++i) {
        ir_.add_incoming(replacement, phi->incoming_value(i), phi->incoming_block(i));
      }
      unify_edges(replacement);
    }
    for (auto [phi, replacement] : pending_) phi->erase();
  }

 private:
  /// A predecessor with several edges has computed its value once for each, but must bring the same on all.
  void unify_edges(Value* replacement) {
    if (Builder::is_bundle(replacement)) {
      for (Value* part : ir_.parts(replacement)) unify_edges(part);
    } else if (auto* phi = replacement->try_as<PhiInst>()) {
      value_from_.resize(ir_.function().block_count());
      for (unsigned i = 0; i < phi->incoming_count(); ++i) {
        value_from_[phi->incoming_block(i)->id()] = phi->incoming_value(i);
      }
      for (unsigned i = 0; i < phi->incoming_count(); ++i) {
        phi->set_incoming_value(i, value_from_[phi->incoming_block(i)->id()]);
      }
    }
  }

  Builder& ir_;
  std::vector<std::pair<PhiInst*, Value*>> pending_;
  Values value_from_;  // By block id.
};

}  // namespace

Value* lower(Builder& ir, Instruction& instruction) {
  if (auto* call = instruction.try_as<CallInst>()) {
    const Intrinsic id = call->intrinsic();
    if (id == Intrinsic::none) return lower_call(ir, *call);
    if (id == Intrinsic::unknown) return lower_rare_intrinsic(ir, *call);
    return lower_intrinsic(ir, {id, call->get_type(), call->arguments(), call->flags()});
  }
  if (instruction.is_ret()) return lower_return(ir, instruction);
  if (instruction.opcode() == Op::va_arg) return lower_va_arg(ir, instruction);
  if (instruction.ordering() != Ordering::not_atomic) return lower_atomic(ir, instruction);
  if (involves(instruction, [](Type* type) { return type->is_aggregate(); })) {
    return lower_aggregate_operation(ir, instruction);
  }
  if (involves(instruction, [](Type* type) { return type->is_vector_type(); })) {
    return lower_vector_operation(ir, instruction);
  }
  if (involves(instruction, [](Type* type) { return type->is_floating_point(); })) {
    return lower_float_operation(ir, instruction);
  }
  return lower_integer_operation(ir, instruction);
}

LegalEntry legalize(Function& function, Features features, int /*level*/) {
  remove_unreachable_blocks(function);
  const std::vector<Instruction*> illegal = illegal_instructions(function, features);
  LegalEntry entry{function.signature(), {function.arg_begin(), function.arg_end()}};
  const bool legal_signature = is_legal(*function.signature(), features);
  if (illegal.empty() && legal_signature) return entry;

  Builder ir(function, features);
  if (!legal_signature) entry = lower_arguments(ir);
  PhiReplacer phis(ir);
  for (Instruction* instruction : illegal) {
    if (auto* phi = instruction->try_as<PhiInst>()) {
      phis.begin(*phi);
    } else {
      ir.legalize(*instruction);
    }
  }
  phis.finish();
  ir.clean_up();
  return entry;
}

}  // namespace lightir::x86
