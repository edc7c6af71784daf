#include <gmock/gmock.h>

#include "tests/library/built_module.hpp"

namespace {

using Builder = BuiltModule;
using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST_F(Builder, ArrayAssignment) {
  auto* array = builder.create_alloca(ArrayType::get(int32, 10));
  auto* first = builder.create_gep(array, {number(0), number(0)});
  auto* second = builder.create_gep(array, {number(0), number(1)});
  builder.create_store(number(10), first);
  builder.create_store(builder.create_imul(builder.create_load(first), number(2)), second);
  builder.create_ret(builder.create_load(second));
  expect_runs(20);
}

TEST_F(Builder, Call) {
  Function* twice = start_function("twice", int32, {int32});
  builder.create_ret(builder.create_imul(number(2), &twice->get_args().front()));
  builder.set_insert_point(main->get_entry_block());
  builder.create_ret(builder.create_call(twice, {number(110)}));
  expect_runs(220);
}

TEST_F(Builder, FloatIf) {
  auto* variable = builder.create_alloca(module.get_float_type());
  builder.create_store(ConstantFP::get(5.555, &module), variable);
  auto *then = block("then"), *otherwise = block("");
  builder.create_cond_br(builder.create_fcmp_gt(builder.create_load(variable), ConstantFP::get(1, &module)), then,
                         otherwise);
  ReturnInst::create_ret(number(233), then);
  ReturnInst::create_ret(number(0), otherwise);
  expect_runs(233);
}

TEST_F(Builder, WhileLoop) {
  auto *sum = builder.create_alloca(int32), *counter = builder.create_alloca(int32);
  builder.create_store(number(10), sum);
  builder.create_store(number(0), counter);
  auto *test = block("loop"), *body = block("loop"), *done = block("a name with spaces");
  builder.create_br(test);
  builder.set_insert_point(test);
  builder.create_cond_br(builder.create_icmp_lt(builder.create_load(counter), number(10)), body, done);
  builder.set_insert_point(body);
  auto* next = builder.create_iadd(builder.create_load(counter), number(1));
  builder.create_store(next, counter);
  builder.create_store(builder.create_iadd(builder.create_load(sum), next), sum);
  builder.create_br(test);
  builder.set_insert_point(done);
  builder.create_ret(builder.create_load(sum));
  expect_runs(65);
}

TEST_F(Builder, GcdThroughArrays) {
  Function* gcd = start_function("gcd", int32, {module.get_int32_ptr_type(), module.get_int32_ptr_type()});
  auto *u = builder.create_load(gcd->argument(0)), *v = builder.create_load(gcd->argument(1));
  auto *done = block("done"), *recurse = block("recurse");
  builder.create_cond_br(builder.create_icmp_eq(v, number(0)), done, recurse);
  ReturnInst::create_ret(u, done);
  builder.set_insert_point(recurse);
  builder.create_store(builder.create_isub(u, builder.create_imul(builder.create_isdiv(u, v), v)), gcd->argument(0));
  builder.create_ret(builder.create_call(gcd, {gcd->argument(1), gcd->argument(0)}));

  builder.set_insert_point(main->get_entry_block());
  const auto array_of = [&](int value) {
    auto* type = ArrayType::get(int32, 2);
    auto* array = GlobalVariable::create("same_name", &module, type, false, ConstantArray::get(type, {number(value)}));
    return builder.create_gep(array, {number(0), number(0)});
  };
  builder.create_ret(builder.create_call(gcd, {array_of(90), array_of(126)}));
  expect_runs(18);
}

TEST_F(Builder, PutsAndPrintfOnAGlobalString) {
  Value* text = builder.create_string("say \"hi\"");
  builder.create_call(declare("puts", int32, {text->get_type()}), {text});
  builder.create_call(
      declare("printf", int32, {text->get_type()}, true),
      {builder.create_string("%s %d %.1f\n"), text, number(-3), ConstantFP::get(module.get_double_type(), -0.0)});
  builder.create_ret(number(0));
  expect_runs(0, "say \"hi\"\nsay \"hi\" -3 -0.0\n");
}

TEST_F(Builder, SearchForACharacter) {
  Value* text = builder.create_string("linear scan");
  auto *look = block("look"), *advance = block("advance"), *found = block("found"), *missing = block("missing");
  builder.create_br(look);
  builder.set_insert_point(look);
  PhiInst* index = builder.create_phi(int32);
  SwitchInst* choice = builder.create_switch(builder.create_load(builder.create_gep(text, {index})), advance);
  choice->add_case(ConstantInt::get(int8, 's'), found);
  choice->add_case(ConstantInt::get(int8, 0), missing);
  index->add_phi_pair_operand(number(0), main->get_entry_block());
  index->add_phi_pair_operand(IBinaryInst::create_add(index, number(1), advance), advance);
  BranchInst::create_br(look, advance);
  ReturnInst::create_ret(index, found);
  ReturnInst::create_ret(number(-1), missing);
  expect_runs(7);
}

TEST_F(Builder, StructsAndWiderTypes) {
  Type *int64 = module.get_int64_type(), *real = module.get_double_type();
  StructType* record = StructType::create(&module, "record");
  record->set_body({int8, real, module.get_pointer_type(record)});
  auto* slot = builder.create_alloca(record);
  builder.create_store(builder.create_insert_value(Constant::zero(record), ConstantFP::get(real, 1e10), 1), slot);
  builder.create_store(slot, builder.create_gep(slot, {number(0), number(2)}));
  auto* self = builder.create_extract_value(builder.create_load(slot), 2);
  auto* value = builder.create_fneg(builder.create_load(builder.create_gep(self, {number(0), number(1)})));
  auto* rest = builder.create_isrem(builder.create_fptosi(value, int64), ConstantInt::get(int64, 7));
  auto* narrow = builder.create_trunc(rest, int32);
  builder.create_ret(
      builder.create_select(builder.create_icmp_lt(narrow, number(0)), builder.create_xor(narrow, number(-1)), narrow));
  expect_runs(3);
}

TEST_F(Builder, ReportsMistakesWithTheirPlaceAndAddsNothing) {
  auto* slot = builder.create_alloca(int32);
  Value* real = ConstantFP::get(1, &module);
  Module other;
  const auto refusal = [](const std::string& words) {
    return ThrowsMessage<Error>(AllOf(HasSubstr("@main"), HasSubstr("label_entry"), HasSubstr(words)));
  };
  EXPECT_THAT([&] { builder.create_iadd(number(1), real); }, refusal("add"));
  EXPECT_THAT([&] { builder.create_store(real, slot); }, refusal("points to i32, not to float"));
  EXPECT_THAT([&] { builder.create_load(number(1)); }, refusal("needs a pointer"));
  EXPECT_THAT([&] { builder.create_gep(slot, {number(0), number(0)}); }, refusal("no members"));
  EXPECT_THAT([&] { builder.create_call(main, {real}); }, refusal("call"));
  EXPECT_THAT([&] { builder.create_cond_br(number(1), block(""), block("")); }, refusal("i1"));
  EXPECT_THAT([&] { builder.create_void_ret(); }, refusal("ret"));
  EXPECT_THAT([&] { builder.create_ret(nullptr); }, refusal("null"));
  EXPECT_THAT([&] { builder.create_ret(ConstantInt::get(1, &other)); }, refusal("another module"));
  builder.create_ret(number(0));
  EXPECT_THAT([&] { builder.create_load(slot); }, refusal("terminator"));
  EXPECT_EQ(main->get_entry_block()->get_num_of_instr(), 2);
  EXPECT_TRUE(slot->get_use_list().empty());
}

TEST_F(Builder, RefusesAValueOfAnotherFunction) {
  Value* foreign = builder.create_iadd(number(1), number(2));
  builder.create_ret(foreign);
  start_function("other", int32);
  builder.create_ret(foreign);
  EXPECT_THAT([&] { CodeGen(&module).run(); }, ThrowsMessage<Error>(HasSubstr("@other")));
}

}  // namespace
