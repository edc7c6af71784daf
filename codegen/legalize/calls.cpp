// Arguments and results of illegal types travel as their parts, in the order and types that LLVM gives them. A result
// with more parts than there are return registers goes through memory that the caller provides.
#include <algorithm>

#include "codegen/legalize/legality.hpp"
#include "codegen/legalize/lowering.hpp"
#include "codegen/legalize/vector/vectors.hpp"

namespace lightir::x86 {
namespace {

constexpr uint64_t largest_argument = 65536;

/// Converts between values and the registers or stack slots that carry them.
class Convention {
 public:
  explicit Convention(Builder& ir) : ir_(ir) {}

  void add_parameter(Type* type, Passing passing, std::vector<Type*>& types, std::vector<Passing>& passings) {
    if (type->size() > largest_argument) ir_.refuse("an argument of more than 64 KiB", "pass it `byval`");
    const size_t first = types.size();
    list_types(type, types, &passings);
    if (types.size() == first + 1 && is_legal(type, ir_.features())) passings.back() = passing;
  }

  /// False if the result does not fit the return registers.
  bool list_result_types(Type* type, std::vector<Type*>& types) {
    if (type->is_void_type()) return true;
    if (is_kept_in_memory(type)) return false;
    list_types(type, types, nullptr);
    unsigned integers = 0;
    unsigned vectors = 0;
    unsigned x87 = 0;
    return std::all_of(types.begin(), types.end(), [&](Type* part) {
      if (part->get_type_id() == Type::X86Fp80TyID) return ++x87 <= 2;
      if (part->is_vector_type()) return ++vectors <= 4;
      return part->is_floating_point() ? ++vectors <= 2 : ++integers <= 3;
    });
  }

  void send(Value* value, Passing passing, Values& out) {
    Type* type = value->get_type();
    if (type->is_aggregate()) {
      Value* slot = is_kept_in_memory(type) ? ir_.parts(value)[0] : nullptr;
      const Values members = slot ? Values{} : ir_.parts(value);
      for (uint64_t i = 0; i < member_count(type); ++i) {
        send(slot ? ir_.load(type->element(i), ir_.offset(slot, type->element_offset(i)), 1) : members[i], {}, out);
      }
    } else if (Type* carrier = carrier_type(type); carrier != type) {
      const bool is_signed = is_mask(type) || passing.has(Passing::sign_extend);
      send(type->scalar()->is_integer_type() ? ir_.resize(value, carrier, is_signed) : ir_.bits_of(value), {}, out);
    } else if (is_legal(type, ir_.features())) {
      out.push_back(value);
    } else {
      const Values parts = ir_.parts(value);
      for (size_t i = 0; i < parts.size(); ++i) {
        if (Type* whole = joined_type(type)) {
          Value* low = parts[i];
          Value* high = parts[std::min(++i, parts.size() - 1)];
          out.push_back(join_halves(ir_, whole, low, high));
        } else {
          send(parts[i], {}, out);
        }
      }
    }
  }

  /// Takes from `next` what `send` gave.
  Value* receive(Type* type, Value* const*& next) {
    if (is_kept_in_memory(type)) {
      Value* slot = ir_.stack_slot(type);
      for (uint64_t i = 0; i < member_count(type); ++i) {
        ir_.store(receive(type->element(i), next), ir_.offset(slot, type->element_offset(i)), 1);
      }
      return ir_.bundle(type, {slot});
    }
    if (Type* carrier = carrier_type(type); carrier != type) {
      return ir_.cast(type->scalar()->is_integer_type() ? Op::trunc : Op::bitcast, receive(carrier, next), type);
    }
    if (is_legal(type, ir_.features())) return *next++;
    Values parts = ir_.parts(UndefValue::get(type));
    for (size_t i = 0; i < parts.size(); ++i) {
      parts[i] =
          joined_type(type) ? half_of(ir_, i % 2 ? next[-1] : *next++, i % 2) : receive(parts[i]->get_type(), next);
    }
    return parts.empty() ? UndefValue::get(type) : ir_.bundle(type, parts);
  }

 private:
  static uint64_t member_count(Type* aggregate) { return aggregate->size() ? aggregate->element_count() : 0; }

  /// The type as which a value travels, where its parts are not what the other side may expect.
  Type* carrier_type(Type* type) const {
    if (is_mask(type)) return ir_.with_integer(type, default_mask_bits(type));
    if (type->is_vector_type() && type->element()->get_type_id() == Type::HalfTyID) return ir_.with_integer(type, 16);
    if (!type->is_integer_type() || type->is_plain_scalar()) return type;
    return ir_.integer_type(type->bits() < 32 ? 32 : align_up(type->bits(), 64));
  }

  /// With AVX alone, a vector's 128-bit parts travel in pairs, as this type. Else null.
  Type* joined_type(Type* type) const {
    if (!type->is_vector_type() || type->bits() <= 128 || !ir_.has(Features::avx) || ir_.has(Features::avx2)) {
      return nullptr;
    }
    const Layout layout(ir_, type);
    return layout.is_scalar() ? nullptr : VectorType::get(layout.part->element(), 2 * layout.lanes);
  }

  void list_types(Type* type, std::vector<Type*>& types, std::vector<Passing>* passings) {
    const size_t first = types.size();
    if (type->is_vector_type() && type->bits() > 256 && ir_.has(Features::avx512)) {
      ir_.refuse("passing a vector of more than 256 bits with AVX-512", "pass its address, or use -march=x86-64-v3");
    }
    if (type->is_aggregate()) {
      for (uint64_t i = 0; i < member_count(type); ++i) list_types(type->element(i), types, passings);
    } else if (Type* carrier = carrier_type(type); carrier != type) {
      list_types(carrier, types, passings);
    } else if (is_legal(type, ir_.features())) {
      types.push_back(type);
    } else if (Type* whole = joined_type(type)) {
      types.insert(types.end(), (Layout(ir_, type).count + 1) / 2, whole);
    } else {
      for (Value* part : ir_.parts(UndefValue::get(type))) list_types(part->get_type(), types, passings);
    }
    if (!passings) return;
    passings->resize(types.size());
    // Not an i100, although it travels as an i128.
    if (type->is_integer_type()) (*passings)[first].flags = type->bits() == 128 ? Passing::pair : 0;
  }

  Builder& ir_;
};

struct LegalSignature {
  const Signature* signature;
  bool returns_in_memory;
};

/// `argument_types` has those of the variadic arguments too.
LegalSignature legal_signature(Builder& ir, const Signature& old, ArrayView<Type*> argument_types, bool is_assembly) {
  Convention convention(ir);
  Type* old_result = old.type->get_return_type();
  std::vector<Type*> results;
  std::vector<Type*> types;
  std::vector<Passing> passings;
  const bool in_memory = !convention.list_result_types(old_result, results) && !is_assembly;
  if (in_memory) {
    results.clear();
    types.push_back(ir.module().get_ptr_type());
    passings.push_back({Passing::struct_return, 0, old_result});
  }
  size_t fixed = types.size();
  for (size_t i = 0; i < argument_types.size(); ++i) {
    convention.add_parameter(argument_types[i], old.argument(i), types, passings);
    if (i < old.type->get_num_of_args()) fixed = types.size();
  }
  Type* result = results.empty()       ? ir.module().get_void_type()
                 : results.size() == 1 ? results[0]
                                       : StructType::get(&ir.module(), results);
  FunctionType* type = FunctionType::get(result, ArrayView<Type*>(types).take_front(fixed), old.type->is_variadic());
  return {Signature::get(type, result == old_result ? old.result : Passing{}, passings), in_memory};
}

/// The values in the return registers.
Values result_parts(Builder& ir, CallInst* call) {
  Type* type = call->get_type();
  if (!type->is_struct_type()) return {call};
  Values parts;
  for (int32_t i = 0; i < static_cast<int32_t>(type->element_count()); ++i) {
    parts.push_back(ir.raw().extract_value(call, {i}));
  }
  return parts;
}

/// Constraints go by position, so each operand of inline assembly must stay one value.
void check_assembly_operands(Builder& ir, CallInst& call, const Signature& legal, size_t legal_count) {
  const auto count = [](Type* type) { return type->is_struct_type() ? type->element_count() : 1; };
  if (legal_count != call.argument_count() || count(legal.type->get_return_type()) != count(call.get_type())) {
    ir.refuse("an operand of inline assembly that fits no single register");
  }
}

}  // namespace

bool is_legal(const Signature& signature, Features features) {
  const auto fits = [&](Type* type) {
    return type->is_plain_scalar() || type->is_void_type() || is_legal(type, features);
  };
  const ArrayView<Type*> parameters = signature.type->parameters();
  return fits(signature.type->get_return_type()) && std::all_of(parameters.begin(), parameters.end(), fits);
}

LegalEntry lower_arguments(Builder& ir) {
  Function& function = ir.function();
  const Signature& old = *function.signature();
  const LegalSignature legal = legal_signature(ir, old, old.type->parameters(), false);
  LegalEntry entry{legal.signature, {}};
  for (Type* type : legal.signature->type->parameters()) {
    auto* argument = new (function.arena().allocate(sizeof(Argument))) Argument(type, entry.arguments.size());
    argument->set_parent(&function);
    function.assign_id(*argument);
    entry.arguments.push_back(argument);
  }
  const Values incoming(entry.arguments.begin(), entry.arguments.end());
  Value* const* next = incoming.data();
  if (legal.returns_in_memory) ir.result_address = *next++;
  for (Argument& argument : function.get_args()) {
    argument.replace_all_use_with(Convention(ir).receive(argument.get_type(), next));
  }
  return entry;
}

Value* lower_call(Builder& ir, CallInst& call) {
  const Signature& old = *call.signature();
  Type* type = call.get_type();
  const bool is_assembly = call.callee()->is<InlineAssembly>();
  std::vector<Type*> argument_types;
  for (Value* argument : call.arguments()) argument_types.push_back(argument->get_type());
  const LegalSignature legal = legal_signature(ir, old, argument_types, is_assembly);

  Convention convention(ir);
  Values arguments;
  // After a `musttail` call comes only the return of its result, which the callee can write for us.
  const bool forwards = legal.returns_in_memory && call.has(Instruction::must_tail);
  if (legal.returns_in_memory) arguments.push_back(forwards ? ir.result_address : ir.stack_slot(type));
  for (unsigned i = 0; i < call.argument_count(); ++i) convention.send(call.argument(i), old.argument(i), arguments);
  if (is_assembly) check_assembly_operands(ir, call, *legal.signature, arguments.size());

  CallInst* lowered = ir.raw().call(legal.signature, call.callee(), arguments);
  lowered->set_flags(call.flags());
  lowered->set_own_attributes(call.own_attributes());
  if (call.is_void()) return nullptr;
  if (forwards) return UndefValue::get(type);
  if (legal.returns_in_memory) {
    lowered->drop_flags(Instruction::tail);
    return is_kept_in_memory(type) ? ir.bundle(type, {arguments[0]}) : ir.load(type, arguments[0], type->alignment());
  }
  const Values parts = result_parts(ir, lowered);
  Value* const* next = parts.data();
  return convention.receive(type, next);
}

Value* lower_return(Builder& ir, Instruction& instruction) {
  Values parts;
  if (ir.result_address) {
    ir.store(instruction.get_operand(0), ir.result_address, 1);
  } else {
    Convention(ir).send(instruction.get_operand(0), ir.function().signature()->result, parts);
  }
  ir.raw().create(Op::ret, instruction.get_type(), parts);
  return nullptr;
}

}  // namespace lightir::x86
