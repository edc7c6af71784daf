#pragma once

#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ir/core/function.hpp"
#include "ir/core/instructions.hpp"
#include "ir/core/metadata.hpp"

namespace lightir {

class Interner;

/// The alignments in which x86-64 data layouts differ. The defaults are those of LLVM 18 and later.
struct DataLayout {
  uint32_t i64_alignment = 8;
  uint32_t i128_alignment = 16;
  uint32_t double_alignment = 8;
  uint32_t fp80_alignment = 16;
};

/// One compilation unit, which owns all its types and values. Getting a type, a constant, an intrinsic or a library
/// function is safe from any thread; the lists of globals belong to one.
class Module {
 public:
  enum class Pointers : uint8_t { typed, opaque };

  /// For the builder, with typed pointers.
  explicit Module(std::string name = "");
  /// Passes and the code generator work on modules with opaque pointers, which the parser and `clone_module` make.
  Module(std::string name, Pointers pointers, DataLayout layout = {});
  Module(const Module&) = delete;
  ~Module();

  const std::string& name() const { return name_; }
  bool has_typed_pointers() const { return pointers_ == Pointers::typed; }
  const DataLayout& layout() const { return layout_; }

  Type* get_void_type() const { return void_; }
  Type* get_label_type() const { return label_; }
  Type* get_metadata_type() const { return metadata_; }
  IntegerType* get_int1_type() const { return int1_; }
  IntegerType* get_int8_type() const { return integers_[0]; }
  IntegerType* get_int16_type() const { return integers_[1]; }
  IntegerType* get_int32_type() const { return integers_[2]; }
  IntegerType* get_int64_type() const { return integers_[3]; }
  IntegerType* get_int_type(unsigned bits);
  FloatType* get_float_type() const { return floats_[0]; }
  FloatType* get_double_type() const { return floats_[1]; }
  FloatType* get_floating_point_type(Type::TypeID id) const { return floats_[id - Type::FloatTyID]; }
  /// `ptr`.
  PointerType* get_ptr_type() const { return ptr_; }
  /// Also `ptr` where pointers are opaque.
  PointerType* get_pointer_type(Type* pointee);
  PointerType* get_int32_ptr_type() { return get_pointer_type(get_int32_type()); }
  PointerType* get_float_ptr_type() { return get_pointer_type(get_float_type()); }
  ArrayType* get_array_type(Type* element, uint64_t count) { return ArrayType::get(element, count); }
  FunctionType* get_function_type(Type* result, ArrayView<Type*> parameters) {
    return FunctionType::get(result, parameters);
  }

  List<Function, Module>& get_functions() { return functions_; }
  const List<Function, Module>& get_functions() const { return functions_; }
  List<GlobalVariable, Module>& get_global_variable() { return variables_; }
  const List<GlobalVariable, Module>& get_global_variable() const { return variables_; }
  List<GlobalAlias, Module>& get_aliases() { return aliases_; }
  const List<GlobalAlias, Module>& get_aliases() const { return aliases_; }
  /// These append what is not in the list yet.
  void add_function(Function* function);
  void add_global_variable(GlobalVariable* variable);
  /// A bound on the ids of globals. Those made by several threads get theirs in no fixed order.
  uint32_t global_count() const;

  /// The first global that was made with this name, unless it has left its list since.
  GlobalValue* find_global(std::string_view name) const;
  /// The declaration of an intrinsic at this type. It stands in no list.
  Function* get_intrinsic(Intrinsic intrinsic, FunctionType* type);
  /// A function of the C library, which stands in no list; or the module's own global of that name, if it is not
  /// local. Call it with your own signature.
  GlobalValue* get_library_function(std::string_view name, FunctionType* type);
  /// Whether the module itself gives this name a non-local definition, which then is not the library's.
  bool defines(std::string_view name) const;

  /// A private constant for a pass that works on `owner`, such as a lookup table. Its name depends on the owner alone.
  GlobalVariable* add_private_constant(Function& owner, Constant* contents);
  /// Moves those constants to the list of variables, in a fixed order, once no other thread works on the module.
  void adopt_private_constants();

  /// A copy that lives as long as the module and ends in a zero byte.
  std::string_view keep_text(std::string_view text);
  void* allocate(size_t size);
  /// Holds instructions and blocks that are made with no parent.
  Function& orphanage();
  Interner& interner() const { return *interner_; }

  void set_print_name();
  std::string print();

  std::string source_filename;
  std::string assembly;  // From `module asm`.
  /// The text that Locations point into. Empty for a module that was built.
  std::string_view source;
  std::shared_ptr<const void> source_owner;  // Keeps that text alive.
  std::vector<AliasTag> alias_tags{AliasTag{}};
  std::vector<AliasType> alias_types{AliasType{}};
  DebugInfo debug_info;
  /// What `get_use_list`, `get_pre_basic_blocks` and `get_succ_basic_blocks` have handed out.
  std::shared_ptr<struct CourseViews> course_views;

 private:
  friend class GlobalValue;
  struct Globals;
  void adopt(GlobalValue* global, std::string_view name);
  void disown(GlobalValue* global);

  std::string name_;
  Pointers pointers_;
  DataLayout layout_;
  std::unique_ptr<Interner> interner_;
  std::unique_ptr<Globals> globals_;
  Type* void_;
  Type* label_;
  Type* metadata_;
  PointerType* ptr_;
  IntegerType* int1_;
  std::array<IntegerType*, 4> integers_{};
  std::array<FloatType*, 5> floats_{};
  List<Function, Module> functions_{this};
  List<GlobalVariable, Module> variables_{this};
  List<GlobalAlias, Module> aliases_{this};
};

}  // namespace lightir
