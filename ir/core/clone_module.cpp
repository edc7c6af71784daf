#include "ir/core/clone_module.hpp"

#include <absl/container/flat_hash_map.h>

#include "ir/core/phi_completion.hpp"
#include "ir/support/format.hpp"

namespace lightir {

namespace {

class ModuleCloner {
 public:
  ModuleCloner(Module& original, Module& copy) : original_(original), copy_(copy) {}

  void run() {
    for (GlobalVariable& variable : original_.get_global_variable()) {
      copy_.add_global_variable(declare(variable, new GlobalVariable(map(variable.value_type()), name_for(variable))));
    }
    for (Function& function : original_.get_functions()) copy_.add_function(declare_function(function));
    for (GlobalAlias& alias : original_.get_aliases()) {
      copy_.get_aliases().push_back(declare(alias, new GlobalAlias(map(alias.value_type()), name_for(alias))));
    }

    for (GlobalVariable& variable : original_.get_global_variable()) {
      auto* copy = map(&variable)->as<GlobalVariable>();
      copy->set_const(variable.is_const());
      if (variable.get_init()) copy->set_init(map(variable.get_init()));
    }
    for (GlobalAlias& alias : original_.get_aliases()) {
      auto* copy = map(&alias)->as<GlobalAlias>();
      copy->aliasee = map(alias.aliasee);
      copy->is_ifunc = alias.is_ifunc;
    }
    for (Function& function : original_.get_functions()) copy_body(function, *map(&function)->as<Function>());
  }

 private:
  struct Twin {
    const Value* original = nullptr;
    Value* copy = nullptr;
  };

  std::string name_for(const GlobalValue& global) const {
    std::string name = global.get_name();
    while (copy_.find_global(name)) name += formatted(".{}", global.id());
    return name;
  }

  template <typename Global>
  Global* declare(const Global& original, Global* copy) {
    copy->linkage = original.linkage;
    copy->visibility = original.visibility;
    copy->thread_local_mode = original.thread_local_mode;
    copy->dso_local = original.dso_local;
    copy->unnamed_address = original.unnamed_address;
    copy->retained = original.retained;
    copy->alignment = original.alignment;
    copy->location = original.location;
    if (!original.section.empty()) copy->section = copy_.keep_text(original.section);
    if (!original.comdat.empty()) copy->comdat = copy_.keep_text(original.comdat);
    constants_[&original] = copy;
    return copy;
  }

  Function* declare_function(const Function& original) {
    Function* copy = declare(original, new Function(map(original.signature()), name_for(original)));
    copy->attributes = original.attributes;
    copy->features = original.features;
    copy->debug_position = original.debug_position;
    return copy;
  }

  Type* map(Type* type) {
    if (const auto found = types_.find(type); found != types_.end()) return found->second;
    Type* copy = copy_type(type);
    return types_[type] = copy;
  }

  std::vector<Type*> map_all(ArrayView<Type*> types) {
    std::vector<Type*> copies;
    for (Type* type : types) copies.push_back(map(type));
    return copies;
  }

  Type* copy_type(Type* type) {
    switch (type->get_type_id()) {
      case Type::VoidTyID: return copy_.get_void_type();
      case Type::LabelTyID: return copy_.get_label_type();
      case Type::MetadataTyID: return copy_.get_metadata_type();
      case Type::IntegerTyID: return copy_.get_int_type(type->bits());
      case Type::PointerTyID: return copy_.get_ptr_type();
      case Type::ArrayTyID: return ArrayType::get(map(type->element()), type->element_count());
      case Type::VectorTyID: return VectorType::get(map(type->element()), type->element_count());
      case Type::StructTyID: return copy_struct(*static_cast<StructType*>(type));
      case Type::FunctionTyID: {
        const auto* function = static_cast<FunctionType*>(type);
        return FunctionType::get(map(function->get_return_type()), map_all(function->parameters()),
                                 function->is_variadic());
      }
      default: return copy_.get_floating_point_type(type->get_type_id());
    }
  }

  Type* copy_struct(const StructType& type) {
    if (type.is_literal()) return StructType::get(&copy_, map_all(type.members()), type.is_packed());
    StructType* copy = StructType::create(&copy_, type.name());
    if (type.has_body()) copy->set_body(map_all(type.members()), type.is_packed());
    return copy;
  }

  const Signature* map(const Signature* signature) {
    const auto copy_passing = [&](Passing passing) {
      if (passing.pointee) passing.pointee = map(passing.pointee);
      return passing;
    };
    std::vector<Passing> arguments;
    for (const Passing& passing : signature->arguments) arguments.push_back(copy_passing(passing));
    return Signature::get(static_cast<FunctionType*>(map(signature->type)), copy_passing(signature->result), arguments);
  }

  Constant* map(Constant* constant) {
    if (const auto found = constants_.find(constant); found != constants_.end()) return found->second;
    Constant* copy = copy_constant(constant);
    return constants_[constant] = copy;
  }

  Constant* copy_constant(Constant* constant) {
    Type* type = map(constant->get_type());
    std::vector<Constant*> parts;
    for (Value* part : constant->get_operands()) parts.push_back(map(part->as<Constant>()));
    using enum Value::Kind;
    switch (constant->kind()) {
      case constant_int: return ConstantInt::get(type, constant->as<ConstantInt>()->bits());
      case constant_fp: return ConstantFP::from_bits(type, constant->as<ConstantFP>()->bits());
      case constant_zero: return Constant::zero(type);
      case undefined: return UndefValue::get(type);
      case constant_data: return Constant::from_bytes(type, constant->as<ConstantData>()->bytes());
      case constant_aggregate: return copy_aggregate(type, parts);
      case constant_address:
        return ConstantAddress::get(parts[0]->as<GlobalValue>(), constant->as<ConstantAddress>()->offset());
      case constant_expression: {
        const auto* expression = constant->as<ConstantExpr>();
        return ConstantExpr::get(expression->opcode(), type, parts, expression->predicate());
      }
      case block_address: return BlockAddress::get(parts[0]->as<Function>(), constant->as<BlockAddress>()->label());
      case inline_assembly: {
        const auto* code = constant->as<InlineAssembly>();
        return InlineAssembly::create(&copy_, code->text, code->constraints, code->side_effects, code->intel_syntax);
      }
      default: return copy_unlisted(*constant->as<GlobalValue>());
    }
  }

  static Constant* copy_aggregate(Type* type, ArrayView<Constant*> parts) {
    for (size_t i = 0; i < parts.size(); ++i) {
      if (parts[i]->get_type() == type->element(i)) continue;
      throw Error(formatted("element {} of a constant {} is {}", i, type->print(), parts[i]->get_type()->print()));
    }
    return Constant::aggregate(type, parts);
  }

  /// Intrinsics and library functions that a pass has asked for stand in no list.
  Constant* copy_unlisted(const GlobalValue& global) {
    const auto* function = global.try_as<Function>();
    if (function && function->is_declaration() && function->get_module() == &original_) {
      return copy_.get_library_function(function->name(), map(function->signature())->type);
    }
    throw Error(formatted("'@{}' is used, but is not in the module", global.name()));
  }

  void pair(const Value& original, Value* copy, Function& function) {
    if (!original.name().empty()) copy->adopt_name(function.arena().copy_text(original.name()));
    twins_[original.is<BasicBlock>()][original.id()] = {&original, copy};
  }

  /// Null for a value from outside the function.
  Value* map_operand(Value* value) {
    if (!value) return nullptr;
    if (!value->is_local()) return map(value->as<Constant>());
    const std::vector<Twin>& twins = twins_[value->is<BasicBlock>()];
    return value->id() < twins.size() && twins[value->id()].original == value ? twins[value->id()].copy : nullptr;
  }

  Instruction* copy_without_operands(const Instruction& original, Function& function) {
    Instruction* copy = original.clone(function);
    copy->remove_all_operands();
    copy->set_type(map(original.get_type()));
    if (auto* slot = copy->try_as<AllocaInst>()) slot->set_alloca_type(map(slot->get_alloca_type()));
    if (auto* address = copy->try_as<GetElementPtrInst>()) address->set_source_type(map(address->source_type()));
    if (auto* call = copy->try_as<CallInst>()) call->set_signature(map(call->signature()));
    return copy;
  }

  void copy_operands(const Instruction& original, const BasicBlock& block) {
    auto* copy = twins_[0][original.id()].copy->as<Instruction>();
    for (Value* operand : original.get_operands()) {
      Value* mapped = map_operand(operand);
      if (!mapped) {
        throw Error(
            formatted("in function '@{}', block '%{}': operand {} of '{}' is not in this function",
                      block.get_parent()->name(), block.name(), copy->get_num_operand(), spelling(original.opcode())),
            original.location(), "it belongs to another function, or was removed or never inserted");
      }
      copy->add_operand(mapped);
    }
  }

  void copy_body(Function& original, Function& copy) {
    complete_phis(original);
    original.renumber();
    twins_[0].assign(original.value_count(), {});
    twins_[1].assign(original.block_count(), {});
    for (const Argument& argument : original.get_args()) {
      Argument* twin = copy.argument(argument.get_arg_no());
      twin->set_flags(argument.flags());
      twin->set_name(argument.get_name());
      twins_[0][argument.id()] = {&argument, twin};
    }
    for (const BasicBlock& block : original.get_basic_blocks()) {
      BasicBlock* twin = BasicBlock::create(copy);
      twin->set_address_label(block.address_label());
      pair(block, twin, copy);
      for (const Instruction& instruction : block.get_instructions()) {
        twin->get_instructions().push_back(copy_without_operands(instruction, copy));
        pair(instruction, twin->get_terminator(), copy);
      }
    }
    for (const BasicBlock& block : original.get_basic_blocks()) {
      for (const Instruction& instruction : block.get_instructions()) copy_operands(instruction, block);
    }
  }

  Module& original_;
  Module& copy_;
  absl::flat_hash_map<const Type*, Type*> types_;
  absl::flat_hash_map<const Constant*, Constant*> constants_;
  std::array<std::vector<Twin>, 2> twins_;  // Of values, and of blocks, by id.
};

}  // namespace

std::unique_ptr<Module> clone_module(Module& original) {
  auto copy = std::make_unique<Module>(original.name(), Module::Pointers::opaque, original.layout());
  copy->source_filename = original.source_filename;
  copy->assembly = original.assembly;
  copy->source = original.source;
  copy->alias_tags = original.alias_tags;
  copy->alias_types = original.alias_types;
  copy->debug_info = original.debug_info;
  ModuleCloner(original, *copy).run();
  return copy;
}

}  // namespace lightir
