// Where all calls of a function are known: a constant that they all pass moves into the function, and an argument or
// result that nothing uses goes.
#include <algorithm>

#include "ir/passes/interprocedural/program.hpp"

namespace lightir {

namespace {

CallInst& call_at(const Operand* use) { return *use->user()->as<CallInst>(); }

Constant* common_constant(const Argument& argument, ArrayView<Operand*> calls) {
  Constant* common = nullptr;
  for (const Operand* use : calls) {
    Value* passed = call_at(use).argument(argument.get_arg_no());
    if (passed == &argument) continue;
    if (!passed->is<Constant>() || (common && common != passed)) return nullptr;
    common = passed->as<Constant>();
  }
  return common;
}

void pass_constants_down(Function& function, Program& program) {
  for (Argument& argument : function.get_args()) {
    if (!argument.has_uses() || argument.passing().has(Passing::by_value)) continue;
    Constant* constant = common_constant(argument, program.uses(function));
    if (!constant) continue;
    argument.replace_all_use_with(constant);
    program.body(function).note_change();
    // It may now name a global that it used to be given.
    program.facts.set_effects(function, Effects::unknown());
    function.attributes &= ~Attributes::argument_memory_only;
    for (const Operand* use : program.uses(function))
      call_at(use).set_own_attributes(call_at(use).own_attributes() & ~Attributes::argument_memory_only);
  }
}

class SignatureTrimmer {
 public:
  SignatureTrimmer(Function& function, Program& program)
      : function_(function), program_(program), calls_(program.uses(function)) {}

  void run() {
    for (const Argument& argument : function_.get_args()) {
      if (is_needed(argument)) kept_.push_back(argument.get_arg_no());
    }
    const auto has_uses = [](const Operand* use) { return use->user()->has_uses(); };
    drops_result_ = !function_.get_return_type()->is_void_type() && std::ranges::none_of(calls_, has_uses);
    if ((kept_.size() == function_.get_num_of_args() && !drops_result_) || !find_returns()) return;
    const Signature* signature = trimmed_signature();
    for (const Operand* use : calls_) trim_call(call_at(use), signature);
    trim_function(signature);
  }

 private:
  bool is_needed(const Argument& argument) const {
    return argument.passing().has(Passing::struct_return) ||
           std::ranges::any_of(argument.uses(), [&](const Operand& use) {
             return !use.user()->is_call() || use.user()->get_operand(0) != &function_ ||
                    use.index() != argument.get_arg_no() + 1;
           });
  }

  /// False if a `musttail` call ties the signature to another function's.
  bool find_returns() {
    for (const BasicBlock& block : function_.get_basic_blocks()) {
      Instruction* last = block.get_terminator();
      if (!last->is_ret()) continue;
      if (last->previous() && last->previous()->is_call() && last->previous()->has(Instruction::must_tail))
        return false;
      returns_.push_back(last);
    }
    return true;
  }

  const Signature* trimmed_signature() const {
    std::vector<Type*> types;
    std::vector<Passing> passing;
    for (const unsigned index : kept_) {
      types.push_back(function_.argument(index)->get_type());
      passing.push_back(function_.argument(index)->passing());
    }
    Type* result = drops_result_ ? program_.module.get_void_type() : function_.get_return_type();
    return Signature::get(FunctionType::get(result, types), drops_result_ ? Passing{} : function_.signature()->result,
                          passing);
  }

  static constexpr uint32_t result_attributes = Attributes::result_no_alias | Attributes::result_non_null;

  void trim_call(CallInst& call, const Signature* signature) {
    for (size_t i = 0; i < kept_.size(); ++i) call.set_operand(i + 1, call.argument(kept_[i]));
    call.truncate_operands(kept_.size() + 1);
    call.set_signature(signature);
    if (drops_result_) {
      call.set_type(signature->type->get_return_type());
      call.drop_flags(Instruction::fast_math);
      call.set_own_attributes(call.own_attributes() & ~result_attributes);
    }
    program_.body(*call.get_function()).note_change();
  }

  void trim_function(const Signature* signature) {
    const ArrayView<Argument*> old = function_.change_signature(signature);
    for (Argument& argument : function_.get_args()) {
      Argument* original = old[kept_[argument.get_arg_no()]];
      argument.set_flags(original->flags());
      if (!original->name().empty()) argument.set_name(original->get_name());
      original->replace_all_use_with(&argument);
    }
    if (drops_result_) {
      function_.attributes &= ~result_attributes;
      for (Instruction* ret : returns_) ret->remove_all_operands();
    }
    program_.body(function_).note_change();
  }

  Function& function_;
  Program& program_;
  ArrayView<Operand*> calls_;
  std::vector<unsigned> kept_;
  std::vector<Instruction*> returns_;
  bool drops_result_ = false;
};

}  // namespace

void propagate_arguments(Program& program) {
  std::vector<Function*> closed;
  for (Function* function : program.bottom_up()) {
    if (!function->get_function_type()->is_variadic() && program.knows_all_calls(*function)) closed.push_back(function);
  }
  for (size_t index = closed.size(); index-- > 0;) pass_constants_down(*closed[index], program);
  for (Function* function : closed) SignatureTrimmer(*function, program).run();
}

}  // namespace lightir
