#include "tests/tools/tool_test.h"

namespace weft::test {
namespace {

using Perf = ToolTest;

// A software clock, since virtual machines often have no counters.
constexpr const char* kRecord = "perf record -q -e cpu-clock:u -o perf.data ";

TEST_F(Perf, ReportAndAnnotateShowAKernelFromAStringAlsoFromTheCache) {
  const std::string refusal = run(std::string(kRecord) + "true 2>&1 | grep -i 'paranoid\\|permi' || true");
  if (!refusal.empty()) GTEST_SKIP() << "this system does not let perf sample: " << refusal;
  write("k.cl", R"(kernel void k(global int* out, int n, local int* scratch) {
    float x = get_global_id(0);
    for (int i = 0; i < n; ++i)
      x = sqrt(x + 2.0f);
    out[get_global_id(0)] = x;
  })");
  const std::string profile =
      std::string("WEFT_SPECIALIZE=never WEFT_PROFILE_DIR=code ") + kRecord + "subject hot k.cl";
  const auto expect_kernel = [&] {
    EXPECT_THAT(run("perf report --stdio --sort sym"), HasSubstr("[.] weft.k"));
    EXPECT_THAT(run("perf annotate --stdio -s weft.k"), ContainsRegex("x = sqrt\\(x \\+ 2.0f\\);\n[^;]*sqrtps"));
  };
  run(profile);
  expect_kernel();

  // A compile would replace its entry with a new file.
  const std::string entries = run("rm -r code perf.data; ls -i cache");
  run(profile);
  expect_kernel();
  EXPECT_EQ(run("ls -i cache"), entries);
}

TEST_F(Perf, AFolderThatCannotBeWrittenIsNamedAndTheKernelStillRuns) {
  write("k.cl", kSource);
  EXPECT_THAT(run("WEFT_PROFILE_DIR=k.cl/code subject run k.cl"),
              AllOf(ContainsRegex("WEFT_PROFILE_DIR: cannot write.*k.cl/code"), HasSubstr(kResults)));
}

TEST_F(Perf, ABinaryHoldsItsSourceOnlyOnRequest) {
  write("k.cl", std::string(kSource) + "// a secret");
  EXPECT_THAT(run("weftc k.cl && cat k.bin"), Not(HasSubstr("a secret")));
  EXPECT_THAT(run("weftc -gembed-source k.cl && WEFT_PROFILE_DIR=code subject binary k.bin && cat code/sources/*/k.cl"),
              HasSubstr("a secret"));
}

}  // namespace
}  // namespace weft::test
