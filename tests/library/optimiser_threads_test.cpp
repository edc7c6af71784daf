// Inlining reads other functions while threads work on them, and discovers callees that no schedule foresaw.
#include <gmock/gmock.h>

#include <random>

#include "codegen/lightc.hpp"
#include "ir/support/format.hpp"

namespace lightir {
namespace {

/// Functions that call each other at random: directly, through a helper that takes the callee, and through a table.
std::string tangled_module(unsigned count) {
  std::mt19937 random(1);
  std::string text = R"(
    define internal i32 @apply(ptr %callee, i32 %x) {
      %r = call i32 %callee(i32 %x)
      ret i32 %r
    })";
  for (unsigned i = 0; i < count; ++i) {
    text +=
        formatted(R"(
      @entry{0} = internal constant ptr @f{1}
      define {2} i32 @f{0}(i32 %x) {{
        %small = icmp slt i32 %x, {0}
        br i1 %small, label %leaf, label %deeper
      leaf:
        ret i32 {0}
      deeper:
        %a = call i32 @f{3}(i32 {4})
        %b = call i32 @apply(ptr @f{5}, i32 %a)
        %callee = load ptr, ptr @entry{0}
        %c = call i32 %callee(i32 %b)
        ret i32 %c
      }})",
                  i, random() % count, i % 8 ? "internal" : "", random() % count, random() % count, random() % count);
  }
  return text;
}

TEST(Optimiser, GivesTheSameOnAnyNumberOfThreads) {
  const std::string text = tangled_module(400);
  const auto optimise = [&](unsigned threads) {
    Options options;
    options.level = 3;
    options.threads = threads;
    return optimized(parse(text), options)->print();
  };
  const std::string alone = optimise(1);
  EXPECT_THAT(alone, testing::Not(testing::HasSubstr("@apply")));
  for (const unsigned threads : {2, 3, 8}) EXPECT_TRUE(optimise(threads) == alone) << threads << " threads";
}

}  // namespace
}  // namespace lightir
