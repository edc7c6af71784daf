// Builds a module with a string and a variadic call, and links it into the program that its argument names.
#include "codegen/lightc.hpp"
#include "ir/core/ir_builder.hpp"

using namespace lightir;

int main(int count, char** arguments) {
  if (count != 2) return 2;
  Module module;
  Type* int32 = module.get_int32_type();
  Type* text = module.get_pointer_type(module.get_int8_type());
  auto* print = Function::create(FunctionType::get(int32, {text}, /*variadic=*/true), "printf", &module);
  auto* read = Function::create(FunctionType::get(int32, {}), "getint", &module);
  auto* function = Function::create(FunctionType::get(int32, {}), "main", &module);
  IRBuilder builder(BasicBlock::create(&module, "entry", function), &module);

  Value* wide = builder.create_sext(builder.create_call(read, {}), module.get_int64_type());
  Value* square = builder.create_imul(wide, wide);
  builder.create_call(print, {builder.create_string("%ld squared is %ld\n"), wide, square});
  builder.create_ret(ConstantInt::get(0, &module));

  Options options;
  options.level = 3;
  options.features = host_features();
  LinkInputs inputs;
  inputs.objects.push_back({"square.o", compile(module, Output::object, options).pieces});
  inputs.runtime = RUNTIME;
  write_file(arguments[1], {link_program(inputs).contents}, /*executable=*/true);
}
