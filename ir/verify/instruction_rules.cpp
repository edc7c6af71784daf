#include "ir/verify/instruction_rules.hpp"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <array>

#include "ir/core/constant_fold.hpp"
#include "ir/support/format.hpp"
#include "ir/text/printer.hpp"
#include "ir/verify/limits.hpp"

namespace lightir {

namespace {

/// Each check says whether its rule holds, and leaves the problem behind where it does not.
class InstructionChecker {
 public:
  InstructionChecker(const Instruction& instruction, Form form, std::optional<Problem>& problem)
      : instruction_(instruction), module_(*instruction.get_module()), form_(form), problem_(problem) {}

  bool check() {
    switch (instruction_.opcode()) {
      case Op::load: return has_operands(1) && is_address(0) && is_in_memory(result()) && has_valid_ordering(result());
      case Op::store: return has_operands(2) && is_address(1) && is_in_memory(type(0)) && has_valid_ordering(type(0));
      case Op::alloca: return check_alloca();
      case Op::getelementptr: return check_getelementptr();
      case Op::call: return check_call();
      case Op::phi: return check_phi();
      case Op::ret: return check_return();
      case Op::br:
        return count() == 1 ? is_block(0)
                            : has_operands(3) && is(0, module_.get_int1_type()) && is_block(1) && is_block(2);
      case Op::switch_: return check_switch();
      case Op::indirectbr: return check_indirect_branch();
      case Op::unreachable: return has_operands(0);
      case Op::freeze: return has_operands(1) && is(0, result());
      case Op::extractvalue: return has_operands(1) && selects_member(result());
      case Op::insertvalue: return has_operands(2) && is(0, result()) && selects_member(type(1));
      case Op::extractelement: return has_operands(2) && is_vector(0) && is_integer(1) && gives(type(0)->element());
      case Op::insertelement:
        return has_operands(3) && is_vector(0) && is(1, type(0)->element()) && is_integer(2) && gives(type(0));
      case Op::shufflevector: return check_shuffle();
      case Op::atomicrmw: return check_read_modify_write();
      case Op::cmpxchg: return check_compare_exchange();
      case Op::fence:
        return instruction_.ordering() >= Ordering::acquire || fail("a fence is at least acquire or release");
      case Op::va_arg: return has_operands(1) && is_address(0);
      case Op::target: return form_ == Form::legalized || fail("a machine instruction cannot stand here");
      default: return check_arithmetic();
    }
  }

 private:
  unsigned count() const { return instruction_.get_num_operand(); }
  Value* operand(unsigned index) const { return instruction_.get_operand(index); }
  Type* type(unsigned index) const { return operand(index)->get_type(); }
  Type* result() const { return instruction_.get_type(); }
  std::string_view opcode() const { return spelling(instruction_.opcode()); }

  [[gnu::cold]] bool fail(std::string_view message, std::string_view help = {}) {
    problem_ = Problem{std::string(message), std::string(help)};
    return false;
  }
  [[gnu::cold]] bool fail_operand(unsigned index, std::string_view expected, Type* convert_to = nullptr) {
    const std::string name = name_in_message(*operand(index));
    return fail(formatted("'{}' is {}, but {} expects {}", name, type(index)->print(), opcode(), expected),
                convert_to && operand(index)->is_local() ? conversion_help(name, type(index), convert_to) : "");
  }
  [[gnu::cold]] bool fail_count() { return fail(formatted("{} cannot have {} operands", opcode(), count())); }

  bool has_operands(unsigned expected) { return count() == expected || fail_count(); }
  bool is(unsigned index, Type* expected) {
    return same_type(type(index), expected) || fail_operand(index, expected->print(), expected);
  }
  bool is_address(unsigned index) { return type(index)->is_pointer_type() || fail_operand(index, "a pointer"); }
  bool is_integer(unsigned index) { return type(index)->is_integer_type() || fail_operand(index, "an integer"); }
  bool is_vector(unsigned index) { return type(index)->is_vector_type() || fail_operand(index, "a vector"); }
  bool is_block(unsigned index) { return operand(index)->is<BasicBlock>() || fail_operand(index, "a label"); }
  bool gives(const Type* expected) {
    return same_type(result(), expected) ||
           fail(formatted("this {} gives {}, not {}", opcode(), expected->print(), result()->print()));
  }
  bool is_in_memory(const Type* object) {
    return object->is_sized() || fail(formatted("{} cannot work on {}, which has no size", opcode(), object->print()));
  }
  bool is_atomic_type(Type* object) {
    const bool fits = object->bits() >= 8 && is_power_of_two(object->bits());
    return fits || fail(formatted("{} cannot be atomic", object->print()), "its size must be 1, 2, 4, 8 or 16 bytes");
  }

  bool has_valid_ordering(Type* object) {
    const Ordering ordering = instruction_.ordering();
    if (ordering == Ordering::not_atomic) return true;
    if (ordering == Ordering::acq_rel || ordering == (instruction_.is_load() ? Ordering::release : Ordering::acquire)) {
      return fail(formatted("a {} cannot have this ordering", opcode()));
    }
    return is_atomic_type(object);
  }

  bool check_arithmetic() {
    std::array<Type*, 3> types{};
    if (count() > types.size()) return fail_count();
    for (unsigned i = 0; i < count(); ++i) types[i] = type(i);
    if (form_ == Form::legalized && instruction_.opcode() == Op::bitcast && count() == 1) {
      const auto in_vector_register = [](const Type* side) {
        return side->is_vector_type() || side->is_floating_point();
      };
      if (in_vector_register(types[0]) && in_vector_register(result())) return true;
    }
    problem_ = check_operation(instruction_.opcode(), result(), {types.data(), count()});
    if (problem_) return false;
    if (!instruction_.is_cmp() && !instruction_.is_fcmp()) return true;
    return instruction_.is_cmp() == (instruction_.predicate() >= Predicate::eq) ||
           fail("the predicate is of the wrong kind");
  }

  bool check_alloca() {
    const auto& slot = *instruction_.as<AllocaInst>();
    if (count() > 1) return fail_count();
    if (!is_in_memory(slot.get_alloca_type()) || (count() == 1 && !is_integer(0))) return false;
    return !slot.has_fixed_size() || slot.fixed_size() <= limits::object_bytes ||
           fail(formatted("this alloca is larger than the limit of {} GiB", limits::object_bytes >> 30));
  }

  bool check_getelementptr() {
    if (count() == 0) return fail_count();
    absl::InlinedVector<Value*, 4> operands(count());
    for (unsigned i = 0; i < count(); ++i) operands[i] = operand(i);
    problem_ = check_address(instruction_.as<GetElementPtrInst>()->source_type(), operands);
    return !problem_ && gives(address_type(operands));
  }

  bool check_call() {
    const auto& call = *instruction_.as<CallInst>();
    if (count() == 0 || !call.signature()) return fail("this call has no callee or no signature");
    const FunctionType& function = *call.get_function_type();
    const unsigned fixed = function.get_num_of_args();
    if (call.argument_count() < fixed || (call.argument_count() > fixed && !function.is_variadic())) {
      return fail(formatted("'{}' takes {}{} argument{}, but this call gives {}", name_in_message(*call.callee()),
                            function.is_variadic() ? "at least " : "", fixed, fixed == 1 ? "" : "s",
                            call.argument_count()));
    }
    if (!is_address(0) || !gives(function.get_return_type())) return false;
    for (unsigned i = 0; i < call.argument_count(); ++i) {
      if (i < fixed ? !is(i + 1, function.parameters()[i]) : !is_in_memory(type(i + 1))) return false;
      if (call.signature()->argument(i).has(Passing::by_value) && !is_address(i + 1)) return false;
    }
    return call.intrinsic() == Intrinsic::none || check_intrinsic(call);
  }

  bool check_intrinsic(const CallInst& call) {
    const Intrinsic intrinsic = call.intrinsic();
    const std::string_view name = call.callee()->name();
    if (!call.called_function()) return fail(formatted("this call does not have the type of '@{}'", name));
    if (!fits_shape(intrinsic, call.get_function_type())) return fail(formatted("'@{}' cannot have this type", name));
    // The flags and small numbers of a shape choose the operation.
    const std::string_view parameters = describe(intrinsic).shape.substr(2);
    for (unsigned i = 0; i < parameters.size() && intrinsic != Intrinsic::assume; ++i) {
      if ((parameters[i] == 'b' || parameters[i] == 'w') && !call.argument(i)->is<ConstantInt>()) {
        return fail(formatted("argument {} of '@{}' must be a constant", i + 1, name));
      }
    }
    const Function* caller = call.get_function();
    switch (intrinsic) {
      case Intrinsic::memset:
      case Intrinsic::memset_inline: return is(2, module_.get_int8_type());
      case Intrinsic::va_copy: return is_address(2);
      case Intrinsic::lifetime_start:
      case Intrinsic::lifetime_end: return is_address(count() - 1);
      case Intrinsic::load_relative:
      case Intrinsic::ptrmask:
      case Intrinsic::threadlocal_address: return is_address(1) && gives(type(1));
      case Intrinsic::masked_load:
      case Intrinsic::masked_gather:
        return (count() == 4 || has_operands(5)) && is_vector(count() - 1) && is(count() - 1, result()) &&
               is(count() - 2, condition_type(result()));
      case Intrinsic::masked_store:
      case Intrinsic::masked_scatter:
        return (count() == 4 || has_operands(5)) && is_vector(1) && is(count() - 1, condition_type(type(1)));
      case Intrinsic::va_start:
        return !caller || caller->get_function_type()->is_variadic() || fail("va_start needs a function with '...'");
      default: return true;
    }
  }

  bool check_phi() {
    if (count() % 2 != 0) return fail_count();
    for (unsigned i = 0; i < count(); i += 2) {
      if (!is(i, result()) || !is_block(i + 1)) return false;
    }
    return true;
  }

  bool check_return() {
    const Function* function = instruction_.get_function();
    if (!function) return count() <= 1 || fail_count();
    Type* expected = function->get_return_type();
    if (form_ == Form::legalized && !expected->is_plain_scalar()) return true;
    if (count() > 1) return fail_count();
    Type* given = count() == 0 ? module_.get_void_type() : type(0);
    if (same_type(given, expected)) return true;
    std::string help;
    if (expected->is_void_type()) help = "write 'ret void', or change the function's result type";
    if (count() == 1 && operand(0)->is_local() && help.empty())
      help = conversion_help(name_in_message(*operand(0)), given, expected);
    return fail(formatted("'{}' returns {}, but this ret gives {}", name_in_message(*function), expected->print(),
                          given->print()),
                help);
  }

  bool check_switch() {
    if (count() == 0 || count() % 2 != 0) return fail_count();
    if (!is_integer(0) || !is_block(1)) return false;
    absl::InlinedVector<Value*, 16> cases;
    for (unsigned i = 2; i < count(); i += 2) {
      if (!is(i, type(0)) || !is_block(i + 1)) return false;
      const Value* value = cases.emplace_back(operand(i));
      if (!value->is<ConstantInt>() && !value->is<ConstantData>() && !value->is<ConstantZero>()) {
        return fail("each case of a switch must be a number");
      }
    }
    std::ranges::sort(cases);
    for (unsigned i = 2; i < count(); i += 2) {
      if (std::ranges::equal_range(cases, operand(i)).size() > 1) {
        return fail(formatted("this switch has the case {} twice", name_in_message(*operand(i))));
      }
    }
    return true;
  }

  bool check_indirect_branch() {
    if (count() == 0) return fail_count();
    for (unsigned i = 1; i < count(); ++i) {
      if (!is_block(i)) return false;
    }
    return is_address(0);
  }

  bool selects_member(const Type* expected) {
    const Type* member = member_type(type(0), instruction_.numbers());
    if (!member) return fail(formatted("these indices select no member of {}", type(0)->print()));
    return same_type(member, expected) ||
           fail(formatted("this member is {}, not {}", member->print(), expected->print()));
  }

  bool check_shuffle() {
    if (!has_operands(2) || !is_vector(0) || !is(1, type(0))) return false;
    const ArrayView<int32_t> mask = instruction_.numbers();
    const auto lanes = static_cast<int32_t>(2 * type(0)->element_count());
    if (mask.empty() || std::ranges::any_of(mask, [&](int32_t lane) { return lane < -1 || lane >= lanes; })) {
      return fail(formatted("the mask must choose among lanes 0 to {}", lanes - 1));
    }
    return gives(VectorType::get(type(0)->element(), mask.size()));
  }

  bool is_ordered() {
    return instruction_.ordering() >= Ordering::monotonic || fail("the ordering must be at least monotonic");
  }

  bool check_read_modify_write() {
    if (!has_operands(2) || !is_address(0) || !is_atomic_type(type(1)) || !gives(type(1)) || !is_ordered())
      return false;
    const AtomicOperation operation = instruction_.as<AtomicRmwInst>()->operation();
    if (operation < AtomicOperation::fadd) return operation == AtomicOperation::xchg || is_integer(1);
    return type(1)->scalar()->is_floating_point() || fail_operand(1, "a floating-point number");
  }

  bool check_compare_exchange() {
    return has_operands(3) && is_address(0) && (type(1)->is_pointer_type() || is_integer(1)) && is(2, type(1)) &&
           is_atomic_type(type(1)) && is_ordered();
  }

  const Instruction& instruction_;
  Module& module_;
  Form form_;
  std::optional<Problem>& problem_;
};

}  // namespace

std::optional<Problem> find_problem(const Instruction& instruction, Form form) {
  std::optional<Problem> problem;
  InstructionChecker(instruction, form, problem).check();
  return problem;
}

std::string name_in_message(const Value& value) {
  // The reader names numbered values by their digits when it has faults to report.
  const std::string_view name = value.name();
  const bool is_numbered = !name.empty() && name.find_first_not_of("0123456789") == std::string_view::npos;
  return is_numbered && value.is_local() ? "%" + std::string(name) : print_operand(value);
}

}  // namespace lightir
