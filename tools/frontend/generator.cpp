// Turns a checked program into IR. Variables live in allocas, and the optimiser makes SSA form of them.
#include <ranges>

#include "ir/core/ir_builder.hpp"
#include "tools/frontend/constants.hpp"
#include "tools/frontend/globals.hpp"

namespace lightir::frontend {

namespace {

struct Lowering {
  Op integer;
  Op real;
};
// By Operator.
constexpr Lowering arithmetic[] = {
    {Op::add, Op::fadd}, {Op::sub, Op::fsub}, {Op::mul, Op::fmul}, {Op::sdiv, Op::fdiv}, {Op::srem, Op::frem}};

struct Comparison {
  Predicate integer;
  Predicate sysy;
  Predicate cminusf;
};
// By Operator, from `less`.
constexpr Comparison comparisons[] = {
    {Predicate::slt, Predicate::f_olt, Predicate::f_ult}, {Predicate::sle, Predicate::f_ole, Predicate::f_ule},
    {Predicate::sgt, Predicate::f_ogt, Predicate::f_ugt}, {Predicate::sge, Predicate::f_oge, Predicate::f_uge},
    {Predicate::eq, Predicate::f_oeq, Predicate::f_ueq},  {Predicate::ne, Predicate::f_une, Predicate::f_une},
};

/// LLVM cuts long local names short, which can make two of them the same.
std::string label_of(const Variable& variable) { return std::string(variable.name.text.substr(0, 100)); }

class Generator {
 public:
  Generator(Language language, Module& module)
      : language_(language), module_(module), globals_(module), builder_(nullptr, &module), slots_(nullptr, &module) {}

  void run(const Program& program) {
    for (const auto& item : program.items) std::visit([&](const auto& node) { define(node); }, item);
    globals_.initialise_sparse_arrays();
  }

 private:
  struct Loop {
    BasicBlock* test;
    BasicBlock* exit;
  };

  // Functions and variables.

  void define(const Declaration& declaration) {
    for (const Variable* variable : declaration.variables) define_static(*variable);
  }

  /// A scalar constant needs no storage, as each use has its value.
  void define_static(const Variable& variable) {
    if (!variable.is_const || variable.type.is_array()) addresses_[&variable] = globals_.define(variable);
  }

  void define(const Routine* routine) {
    function_ = globals_.function_of(*routine);
    negative_index_ = nullptr;
    builder_.set_location(routine->name.span.begin);
    slots_.set_insert_point(new_block("entry"));
    BasicBlock* body = new_block("body");
    start(body);
    for (Argument& argument : function_->get_args()) {
      const Variable& parameter = *routine->parameters[argument.get_arg_no()];
      if (parameter.type.is_array()) {
        argument.set_name(label_of(parameter));
        addresses_[&parameter] = &argument;
      } else {
        builder_.create_store(&argument, allocate(parameter));
      }
    }
    emit(*routine->body);
    if (is_reachable()) emit(Return{nullptr});
    slots_.create_br(body);
  }

  Value* allocate(const Variable& variable) {
    Value* slot = slots_.create_alloca(globals_.type_of(variable.type));
    slot->set_name(label_of(variable));
    return addresses_[&variable] = slot;
  }

  void initialise(const Variable& variable, Value* slot) {
    const Scalar scalar = variable.type.scalar;
    const bool clears = variable.elements.size() < variable.type.count();
    if (clears) clear(slot);
    Value* first =
        variable.type.is_array() ? reinterpret(slot, module_.get_pointer_type(globals_.type_of(scalar))) : slot;
    for (const Variable::Element& element : variable.elements) {
      if (clears && is_zero(variable, element)) continue;
      Value* value = number(*element.value, scalar);
      builder_.create_store(value, element.position ? element_at(first, {int64(element.position)}) : first);
    }
  }

  void clear(Value* slot) {
    const std::vector<Value*> arguments = {
        reinterpret(slot, globals_.type_of(Scalar::string)), Constant::zero(module_.get_int8_type()),
        int64(slot->get_type()->get_pointer_element_type()->size()), ConstantInt::get(false, &module_)};
    std::vector<Type*> types;
    for (const Value* argument : arguments) types.push_back(argument->get_type());
    auto* type = FunctionType::get(module_.get_void_type(), types);
    builder_.create_call(globals_.library_function("llvm.memset.p0i8.i64", type), arguments);
  }

  // Blocks.

  BasicBlock* new_block(const std::string& name) { return BasicBlock::create(&module_, name, function_); }
  bool is_reachable() const { return !builder_.get_insert_block()->is_terminated(); }

  /// Blocks stand in the order in which they are started.
  void start(BasicBlock* block) {
    function_->add_basic_block(block);
    builder_.set_insert_point(block);
  }

  void jump(BasicBlock* target) {
    if (is_reachable()) builder_.create_br(target);
  }

  // Statements.

  void emit(const Statement& statement) {
    builder_.set_location(statement.span.begin);
    std::visit([&](const auto& node) { emit(node); }, statement.node);
  }

  void emit(const Expression* expression) { value_of(*expression); }

  void emit(const Declaration& declaration) {
    for (const Variable* variable : declaration.variables) {
      if (variable->is_const) {
        define_static(*variable);
        continue;
      }
      Value* slot = allocate(*variable);
      if (variable->initialiser) initialise(*variable, slot);
    }
  }

  void emit(const Block& block) {
    for (const Statement* statement : block.statements) {
      if (is_reachable()) emit(*statement);
    }
  }

  void emit(const If& choice) {
    BasicBlock* join = new_block("join");
    for (const If::Arm& arm : choice.reversed_arms | std::views::reverse) {
      const bool is_last = &arm == &choice.reversed_arms.front() && !choice.otherwise;
      BasicBlock* then = new_block("then");
      BasicBlock* next = is_last ? join : new_block("else");
      branch(*arm.condition, then, next);
      start(then);
      emit(*arm.body);
      jump(join);
      start(next);
    }
    if (!choice.otherwise) return;
    emit(*choice.otherwise);
    jump(join);
    start(join);
  }

  void emit(const While& loop) {
    const Loop blocks = {new_block("while"), new_block("done")};
    BasicBlock* body = new_block("do");
    jump(blocks.test);
    start(blocks.test);
    branch(*loop.condition, body, blocks.exit);
    start(body);
    loops_.push_back(blocks);
    emit(*loop.body);
    loops_.pop_back();
    jump(blocks.test);
    start(blocks.exit);
  }

  /// Without a value, a function that needs one gives 0.
  void emit(const Return& exit) {
    Type* type = function_->get_return_type();
    if (type->is_void_type()) {
      builder_.create_void_ret();
    } else {
      builder_.create_ret(exit.value ? number(*exit.value, scalar_of(type)) : Constant::zero(type));
    }
  }

  void emit(Jump kind) { jump(kind == Jump::break_ ? loops_.back().exit : loops_.back().test); }

  // Conditions.

  void branch(const Expression& condition, BasicBlock* if_true, BasicBlock* if_false) {
    const auto* unary = std::get_if<Unary>(&condition.node);
    if (condition.constant) {
      jump(is_true(*condition.constant) ? if_true : if_false);
    } else if (const auto* logical = std::get_if<Logical>(&condition.node)) {
      branch(*logical, if_true, if_false);
    } else if (unary && unary->operation == Operator::not_) {
      branch(*unary->operand, if_false, if_true);
    } else {
      builder_.create_cond_br(truth(value_of(condition)), if_true, if_false);
    }
  }

  void branch(const Logical& logical, BasicBlock* if_true, BasicBlock* if_false) {
    const bool is_and = logical.operation == Operator::and_;
    for (size_t i = 0; i + 1 < logical.operands.size(); ++i) {
      BasicBlock* next = new_block(is_and ? "and" : "or");
      branch(*logical.operands[i], is_and ? next : if_true, is_and ? if_false : next);
      start(next);
    }
    branch(*logical.operands.back(), if_true, if_false);
  }

  Value* truth(Value* value) {
    return value->get_type()->is_int1_type() ? value
                                             : compare(Operator::not_equal, value, Constant::zero(value->get_type()));
  }

  Value* compare(Operator operation, Value* left, Value* right) {
    const Comparison& row = comparisons[static_cast<size_t>(operation) - static_cast<size_t>(Operator::less)];
    if (left->get_type()->is_integer_type()) return builder_.create_icmp(row.integer, left, right);
    return builder_.create_fcmp(language_ == Language::sysy ? row.sysy : row.cminusf, left, right);
  }

  // Expressions. A truth value stays an i1 until it is needed as a number, and an array is its first element's address.

  Value* value_of(const Expression& expression) {
    if (expression.constant) return globals_.constant(*expression.constant);
    builder_.set_location(expression.span.begin);
    return std::visit([&](const auto& node) { return lower(node); }, expression.node);
  }

  Value* number(const Expression& expression, Scalar scalar) {
    if (expression.constant) return globals_.constant(convert(*expression.constant, scalar));
    return converted(value_of(expression), scalar);
  }

  Value* converted(Value* value, Scalar scalar) {
    if (value->get_type()->is_int1_type()) value = builder_.create_zext(value, module_.get_int32_type());
    Type* type = globals_.type_of(scalar);
    if (value->get_type() == type) return value;
    return builder_.create_cast(scalar == Scalar::float_ ? Op::sitofp : Op::fptosi, value, type);
  }

  static Scalar scalar_of(const Type* type) { return type->is_float_type() ? Scalar::float_ : Scalar::int_; }
  Value* int64(uint64_t value) { return ConstantInt::get(module_.get_int64_type(), value); }
  Value* reinterpret(Value* pointer, Type* type) {
    return pointer->get_type() == type ? pointer : builder_.create_bitcast(pointer, type);
  }

  Value* element_at(Value* pointer, const std::vector<Value*>& indices) {
    Instruction* address = builder_.create_gep(pointer, indices);
    address->add_flags(Instruction::in_bounds);
    return address;
  }

  void refuse_negative(Value* index) {
    if (index->is<ConstantInt>() && index->as<ConstantInt>()->get_value() >= 0) return;
    if (!negative_index_) {
      Function* handler = globals_.library_function("neg_idx_except", FunctionType::get(module_.get_void_type(), {}));
      handler->attributes |= Attributes::no_return | Attributes::cold;
      IRBuilder failure(negative_index_ = new_block("negative"), &module_);
      failure.create_call(handler, {});
      failure.create_unreachable();
    }
    BasicBlock* valid = new_block("valid");
    builder_.create_cond_br(builder_.create_icmp_lt(index, ConstantInt::get(0, &module_)), negative_index_, valid);
    start(valid);
  }

  Value* address_of(const Access& access) {
    const std::vector<uint64_t>& dimensions = access.variable->type.dimensions;
    Value* base = addresses_.at(access.variable);
    if (dimensions.empty()) return base;
    Value* zero = ConstantInt::get(0, &module_);
    std::vector<Value*> indices(dimensions[0] != 0, zero);  // A parameter points to its first element already.
    for (const Expression* index : access.indices) {
      indices.push_back(number(*index, Scalar::int_));
      if (language_ == Language::cminusf) refuse_negative(indices.back());
    }
    if (access.indices.size() < dimensions.size()) indices.push_back(zero);
    return indices.size() == 1 && indices[0] == zero ? base : element_at(base, indices);
  }

  Value* lower(Number literal) { return globals_.constant(literal); }
  Value* lower(const std::string& text) { return builder_.create_string(text); }
  static Value* lower(const Braces&) { internal_error("braces outside an initialiser"); }

  Value* lower(const Access& access) {
    Value* address = address_of(access);
    return access.indices.size() < access.variable->type.dimensions.size() ? address : builder_.create_load(address);
  }

  Value* lower(const Call& call) {
    std::vector<Value*> arguments;
    for (const Expression* argument : call.arguments) {
      if (arguments.size() < call.routine->parameters.size()) {
        const SourceType& type = call.routine->parameters[arguments.size()]->type;
        arguments.push_back(type.is_number() ? number(*argument, type.scalar)
                                             : reinterpret(value_of(*argument), globals_.type_of(type)));
      } else {
        Value* value = number(*argument, argument->type.scalar);
        arguments.push_back(value->get_type()->is_float_type() ? builder_.create_fpext(value, module_.get_double_type())
                                                               : value);
      }
    }
    return builder_.create_call(globals_.function_of(*call.routine), arguments);
  }

  Value* lower(const Unary& unary) {
    const Scalar scalar = unary.operand->type.scalar;
    Value* operand = number(*unary.operand, scalar);
    Value* zero = Constant::zero(operand->get_type());
    if (unary.operation == Operator::add) return operand;
    if (unary.operation == Operator::not_) return compare(Operator::equal, operand, zero);
    return scalar == Scalar::float_ ? builder_.create_fneg(operand) : builder_.create_isub(zero, operand);
  }

  Value* lower(const Chain& chain) {
    Value* value = number(*chain.first, chain.steps[0].common);
    for (const Chain::Step& step : chain.steps) {
      Value* left = converted(value, step.common);
      Value* right = number(*step.operand, step.common);
      if (is_comparison(step.operation)) {
        value = compare(step.operation, left, right);
      } else {
        const Lowering& row = arithmetic[static_cast<size_t>(step.operation)];
        value = builder_.create_binary(step.common == Scalar::float_ ? row.real : row.integer, left, right);
      }
    }
    return value;
  }

  Value* lower(const Logical& logical) {
    const std::array<BasicBlock*, 2> outcomes = {new_block("false"), new_block("true")};
    BasicBlock* join = new_block("join");
    branch(logical, outcomes[1], outcomes[0]);
    PhiInst* result = IRBuilder(join, &module_).create_phi(module_.get_int1_type());
    for (const bool outcome : {true, false}) {
      start(outcomes[outcome]);
      jump(join);
      result->add_phi_pair_operand(ConstantInt::get(outcome, &module_), outcomes[outcome]);
    }
    start(join);
    return result;
  }

  /// Cminusf finds the target first. SysY leaves the order open, and C compilers take the value first.
  Value* lower(const Assignment& assignment) {
    const auto& target = std::get<Access>(assignment.target->node);
    Value* address = language_ == Language::cminusf ? address_of(target) : nullptr;
    Value* value = number(*assignment.value, assignment.target->type.scalar);
    builder_.create_store(value, address ? address : address_of(target));
    return value;
  }

  Language language_;
  Module& module_;
  Globals globals_;
  IRBuilder builder_;
  IRBuilder slots_;  // In the entry block, which ends only once the function does.
  absl::flat_hash_map<const Variable*, Value*> addresses_;
  Function* function_ = nullptr;
  BasicBlock* negative_index_ = nullptr;
  std::vector<Loop> loops_;
};

}  // namespace

void generate(const Program& program, Module& module) { Generator(program.language, module).run(program); }

}  // namespace lightir::frontend
