// A few seeds of each kind of random program. tools/generate/campaign.py runs as many as one likes.
#include <gtest/gtest.h>

#include "tests/harness/process.hpp"

namespace harness {
namespace {

void run_campaign(const std::string& mode, int seeds) {
  const std::string lli_path = llvm_tool("lli");
  const Result result =
      run({source_path("tools/generate/campaign.py"), mode, "1", std::to_string(seeds), "--build=" + build_path(""),
           "--keep=" + build_path("failures"), "--llvm=" + lli_path.substr(0, lli_path.rfind('/'))});
  EXPECT_EQ(result.status, 0) << result.output << result.errors;
}

TEST(RandomPrograms, Scalar) { run_campaign("scalar", 10); }
TEST(RandomPrograms, WideTypesAndIntrinsics) { run_campaign("wide", 10); }
TEST(RandomPrograms, SingleOperationsOnEdgeValues) { run_campaign("operations", 4); }
TEST(RandomPrograms, LoopNests) { run_campaign("nests", 8); }
TEST(RandomPrograms, LightLoopNests) { run_campaign("light-nests", 8); }
TEST(RandomPrograms, CallsToAndFromGcc) { run_campaign("abi", 4); }
TEST(RandomPrograms, Csmith) { run_campaign("csmith", 4); }

TEST(RandomPrograms, DependOnTheSeedAlone) {
  const std::string generate = source_path("tools/generate/generate.py");
  EXPECT_EQ(must_run({generate, "wide", "5"}), must_run({generate, "wide", "5"}));
  EXPECT_NE(must_run({generate, "wide", "5"}), must_run({generate, "wide", "6"}));
}

}  // namespace
}  // namespace harness
