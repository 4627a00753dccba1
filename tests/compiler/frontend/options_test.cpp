#include "compiler/frontend/options.h"

#include "tests/compiler/compiler_test.h"

namespace weft::compiler {
namespace {

using Options = CompilerTest;

std::vector<std::string> words(const char* text) { return llvm::cantFail(split_options(text)); }

TEST_F(Options, QuotesGroupWords) {
  EXPECT_THAT(words(" -I \"a b\"\t-I\"/c d\"\n-I 'e f' -Ig\\ h "),
              ElementsAre("-I", "a b", "-I/c d", "-I", "e f", "-Ig h"));
  EXPECT_THAT(words(R"(-DA="1 + 2" "-DB=3 + 4" -DC='5 + 6')"), ElementsAre("-DA=1 + 2", "-DB=3 + 4", "-DC=5 + 6"));
}

TEST_F(Options, LiteralsAndApostrophesKeepTheirQuotes) {
  EXPECT_THAT(words(R"(-DA='x' -DB=' ' -DC='\'' -DD='"')"),
              ElementsAre("-DA='x'", "-DB=' '", R"(-DC='\'')", R"(-DD='"')"));
  EXPECT_THAT(words(R"(-DS=\"a b\" -DT="\"c\"")"), ElementsAre(R"(-DS="a b")", R"(-DT="c")"));
  EXPECT_THAT(words("-I/o'neill/a -I/o'neill/b"), ElementsAre("-I/o'neill/a", "-I/o'neill/b"));
}

TEST_F(Options, MacrosReachTheSource) {
  EXPECT_THAT(run(kernel_with("v[0] = A; v[1] = B; v[2] = sizeof(S(abc)); v[3] = 0 X;", "#define f(n) + n"),
                  Integers(4), "-DA -D B=\"2 + 3\" -D S(x)=#x -D X=f(1)f(2)"),
              ElementsAre(1, 5, 4, 3));
}

TEST_F(Options, StandardAndVendorOptionsBuildWithAnEmptyLog) {
  for (const char* option : {"-cl-single-precision-constant",
                             "-cl-denorms-are-zero",
                             "-cl-fp32-correctly-rounded-divide-sqrt",
                             "-cl-opt-disable",
                             "-cl-strict-aliasing",
                             "-cl-uniform-work-group-size",
                             "-cl-no-subgroup-ifp",
                             "-cl-mad-enable",
                             "-cl-no-signed-zeros",
                             "-cl-unsafe-math-optimizations",
                             "-cl-finite-math-only",
                             "-cl-fast-relaxed-math",
                             "-w",
                             "-Werror",
                             "-cl-std=CL1.0",
                             "-cl-std=CL1.1",
                             "-cl-std=CL1.2",
                             "-cl-std=CL2.0",
                             "-cl-std=CL3.0",
                             "-cl-kernel-arg-info",
                             "-g",
                             "-g -cl-opt-disable -s k.cl",
                             "-cl-nv-verbose -O3 -fno-bin-source",
                             "-Wno-such-warning -I missing -U X",
                             "-ffp-contract=off -fwrapv -pedantic"}) {
    const BuildResult result = compiler_.build(kernel_with("v[0] = 7;") + "\n", option);
    EXPECT_EQ(result.log, "") << option;
    EXPECT_THAT(run(program_of(result)), ElementsAre(7)) << option;
  }
}

TEST_F(Options, InvalidOnesAreNamed) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"-frobnicate", "'-frobnicate'"}, {"stray", "'stray'"},          {"-D", "-D needs a value"},
      {"-D 1=2", "macro's name"},       {"-I \"open", "never closed"}, {"-cl-std=CL9.9", "CL3.0"},
      {"-create-library", "unknown"},   {"-load x.so", "'-load'"}};
  for (const auto& [option, cause] : cases) {
    const BuildResult result = compiler_.build("", option);
    EXPECT_EQ(result.status, BuildStatus::invalid_options) << option;
    EXPECT_THAT(result.log, HasSubstr(cause));
  }
}

TEST_F(Options, WarningsCanBeSilencedOrMadeErrors) {
  const std::string source = kernel_with("global float* f = v; *f = 0;");
  EXPECT_THAT(compiler_.build(source, "").log, HasSubstr("warning: incompatible pointer types"));
  EXPECT_EQ(compiler_.build(source, "-w").log, "");
  EXPECT_THAT(failure(kernel_with("v[0] == 1;"), "-Werror"), HasSubstr("error: equality comparison"));
}

}  // namespace
}  // namespace weft::compiler
