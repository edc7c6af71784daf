// Passes written as the course's are: with dynamic_cast, use lists, and edges patched by hand.
#include <gmock/gmock.h>

#include "ir/core/clone_module.hpp"
#include "tests/library/built_module.hpp"

namespace {

using CoursePass = BuiltModule;
using testing::ElementsAre;

/// Promotes one alloca to SSA form, with a phi in every block but the entry. Edges that bring no value get no entry.
void promote(AllocaInst* variable) {
  Function* function = variable->get_function();
  std::map<BasicBlock*, Value*> last;
  std::vector<PhiInst*> phis;
  for (auto& block : function->get_basic_blocks()) {
    if (!block.get_pre_basic_blocks().empty()) {
      phis.push_back(PhiInst::create_phi(variable->get_alloca_type(), &block));
      block.add_instr_begin(phis.back());
      last[&block] = phis.back();
    }
    for (auto& instruction : block.get_instructions()) {
      if (auto* store = dynamic_cast<StoreInst*>(&instruction); store && store->get_lval() == variable) {
        last[&block] = store->get_rval();
      } else if (auto* load = dynamic_cast<LoadInst*>(&instruction); load && load->get_lval() == variable) {
        load->replace_all_use_with(last.at(&block));
      }
    }
  }
  for (PhiInst* phi : phis) {
    for (BasicBlock* source : phi->get_parent()->get_pre_basic_blocks()) {
      if (last.count(source) && !phi->value_for(source)) phi->add_phi_pair_operand(last[source], source);
    }
  }
  while (!variable->get_use_list().empty()) {
    auto* user = dynamic_cast<Instruction*>(variable->get_use_list().front().val_);
    user->remove_all_operands();
    user->get_parent()->get_instructions().erase(user);
  }
  variable->get_parent()->erase_instr(variable);
}

TEST_F(CoursePass, LeavesPhisThatTheLibraryCompletes) {
  auto* variable = builder.create_alloca(int32);
  auto* always = builder.create_icmp_eq(builder.create_call(declare("input", int32, {}), {}), number(0));
  auto *assign = block("assign"), *dead = block("dead"), *join = block("join");
  builder.create_cond_br(always, assign, join);
  StoreInst::create_store(number(42), variable, assign);
  BranchInst::create_cond_br(always, join, join, assign);
  StoreInst::create_store(number(1), variable, dead);
  BranchInst::create_br(join, dead);
  ReturnInst::create_ret(LoadInst::create_load(variable, join), join);

  promote(variable);
  dead->erase_from_parent();
  EXPECT_THAT(join->get_pre_basic_blocks(), ElementsAre(main->get_entry_block(), assign, assign));
  delete dead;
  EXPECT_THAT(module.print(), testing::Not(testing::HasSubstr("alloca")));
  expect_runs(42);
}

TEST_F(CoursePass, MayHoistAndPatchEdgesByHand) {
  auto *entry = main->get_entry_block(), *body = block("body");
  auto* branch = builder.create_br(body);
  auto* sum = IBinaryInst::create_add(number(3), number(4), body);
  ReturnInst::create_ret(sum, body);

  auto* preheader = BasicBlock::create(&module, "", main);
  branch->set_operand(0, preheader);
  entry->remove_succ_basic_block(body);
  entry->add_succ_basic_block(preheader);
  body->get_pre_basic_blocks().remove(entry);
  body->remove_instr(sum);
  preheader->add_instruction(sum);
  BranchInst::create_br(body, preheader);
  body->add_pre_basic_block(preheader);

  EXPECT_THAT(entry->get_succ_basic_blocks(), ElementsAre(preheader));
  EXPECT_THAT(body->get_pre_basic_blocks(), ElementsAre(preheader));
  EXPECT_EQ(sum->get_parent(), preheader);
  expect_runs(7);
}

TEST_F(CoursePass, ReadsAndEditsUsesOfAnyValue) {
  Function* input = declare("input", int32, {});
  auto *first = builder.create_call(input, {}), *second = builder.create_call(input, {});
  auto* sum = builder.create_iadd(first, first);
  auto* loose = IBinaryInst::create_add(sum, number(5), nullptr);
  main->get_entry_block()->add_instruction(loose);
  builder.create_ret(loose);

  EXPECT_THAT(input->get_use_list(), ElementsAre(Use(first, 0), Use(second, 0)));
  EXPECT_THAT(first->get_use_list(), ElementsAre(Use(sum, 0), Use(sum, 1)));
  const Use* kept = &first->get_use_list().front();
  first->replace_use_with_if(second, [](Use* use) { return use->arg_no_ == 1; });
  EXPECT_EQ(&first->get_use_list().back(), kept);
  EXPECT_THAT(second->get_use_list(), ElementsAre(Use(sum, 1)));
  EXPECT_EQ(print_as_op(number(5), true), "i32 5");
  expect_runs(5);
}

TEST(CloneModule, PrintsAsTheOriginalDoes) {
  for (const char* seed : {"1", "2", "3"}) {
    const auto module = parse(harness::must_run({harness::source_path("tools/generate/generate.py"), "wide", seed}));
    EXPECT_EQ(print_module(*clone_module(*module)), print_module(*module));
  }
}

}  // namespace
