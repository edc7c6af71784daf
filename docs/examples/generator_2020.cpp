// In the style of the course's 2020 edition, prints the IR of:
//   int table[4];
//   int store(int index, int value) { table[index] = value; return table[index] + table[0]; }
//   int main() { return store(2, 21); }
#include "IRBuilder.h"
#include "Module.h"

int main() {
  auto* module = new Module("example");
  auto* builder = new IRBuilder(nullptr, module);
  Type* int32 = Type::get_int32_type(module);
  auto* zero = ConstantInt::get(0, module);
  auto* table =
      GlobalVariable::create("table", module, ArrayType::get(int32, 4), false, ConstantZero::get(int32, module));

  auto* store = Function::create(FunctionType::get(int32, std::vector<Type*>(2, int32)), "store", module);
  const std::vector<Value*> arguments(store->arg_begin(), store->arg_end());
  builder->set_insert_point(BasicBlock::create(module, "entry", store));
  auto* element = builder->create_gep(table, {zero, arguments[0]});
  builder->create_store(arguments[1], element);
  auto* first = builder->create_load(builder->create_gep(table, {zero, zero}));
  builder->create_ret(builder->create_iadd(builder->create_load(element), first));

  builder->set_insert_point(
      BasicBlock::create(module, "entry", Function::create(FunctionType::get(int32, {}), "main", module)));
  builder->create_ret(builder->create_call(store, {ConstantInt::get(2, module), ConstantInt::get(21, module)}));

  std::cout << module->print();
  delete builder;
  delete module;
}
