// Adds a pass in the course's style to the pipeline: `x - x` becomes 0. Reads IR, and prints the result.
#include <iterator>

#include "Instruction.hpp"
#include "codegen/lightc.hpp"

static bool fold_self_subtraction(Function& function) {
  std::vector<Instruction*> folded;
  for (auto& block : function.get_basic_blocks()) {
    for (auto& instruction : block.get_instructions()) {
      auto* binary = dynamic_cast<IBinaryInst*>(&instruction);
      if (binary && binary->is_sub() && binary->get_operand(0) == binary->get_operand(1)) folded.push_back(binary);
    }
  }
  for (Instruction* instruction : folded) {
    const std::list<Use> uses = instruction->get_use_list();
    for (const Use& use : uses) use.val_->set_operand(use.arg_no_, Constant::zero(instruction->get_type()));
    instruction->get_parent()->erase_instr(instruction);
  }
  return !folded.empty();
}

int main() {
  Options options;
  options.user_passes.push_back({"fold_self_subtraction", fold_self_subtraction});
  options.passes = {"fold_self_subtraction"};  // Without this line, it joins the level's pipeline.
  const std::string text(std::istreambuf_iterator<char>(std::cin), {});
  try {
    std::cout << optimized(parse(text), options)->print();
  } catch (const Error& error) {
    std::cerr << MessageRenderer("<input>", text).render(error);
    return 1;
  }
}
