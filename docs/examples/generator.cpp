// Builds `int main() { int x = 72; return x / 2; }`, and prints its assembly.
#include "CodeGen.hpp"
#include "IRBuilder.hpp"
#include "Module.hpp"

int main() {
  auto module = std::make_unique<Module>();
  Type* int32 = module->get_int32_type();
  auto* function = Function::create(FunctionType::get(int32, {}), "main", module.get());
  IRBuilder builder(BasicBlock::create(module.get(), "entry", function), module.get());

  auto* x = builder.create_alloca(int32);
  builder.create_store(ConstantInt::get(72, module.get()), x);
  builder.create_ret(builder.create_isdiv(builder.create_load(x), ConstantInt::get(2, module.get())));

  CodeGen codegen(module.get());
  codegen.run();
  std::cout << codegen.print();
}
