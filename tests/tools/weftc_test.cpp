#include "target/target.h"
#include "tests/tools/tool_test.h"

namespace weft::test {
namespace {

class Weftc : public ToolTest {
 protected:
  Weftc() { write("k.cl", kSource); }

  // The remarks on a kernel whose line 3 is `statement`.
  std::string explain(const std::string& statement) {
    write("e.cl",
          "__attribute__((noinline)) int apart(int x) { int a[99] = {1}; a[x] = 2; return a[x * x]; }\n"
          "kernel void e(global float* y, global float* x, global int* c, int n) { int i = get_global_id(0);\n" +
              statement + "\n}");
    return run("weftc --explain --width=8 e.cl");
  }
};

constexpr const char* kTwoKernels = R"(kernel void first(global float* v) {
  v[get_global_id(0)] *= 3.0f;
}
kernel void second(global float* v) { v[get_global_id(0)] += 1.0f; })";

TEST_F(Weftc, ItsBinaryRunsInAnApplication) {
  EXPECT_EQ(run("weftc k.cl && subject binary k.bin"), kResults);
  EXPECT_EQ(run("weftc - -o - < k.cl > piped && subject binary piped"), kResults);
}

TEST_F(Weftc, TakesSpirvUnderAnyName) {
  EXPECT_EQ(run("clang --target=spirv64 -c k.cl -o module && weftc module && subject binary module.bin"), kResults);
  EXPECT_THAT(run("head -c 99 module > cut.spv; weftc cut.spv", 1), HasSubstr("cut.spv: error: the module is damaged"));
}

TEST_F(Weftc, SourcesObjectsAndLibrariesLinkTogether) {
  write("main.cl",
        "int scale(int); int add(int);\n"
        "kernel void k(global int* o, int n, local int* s) { o[get_global_id(0)] = add(scale(get_global_id(0))); }");
  write("scale.cl", "int scale(int x) { return 2 * x; }");
  write("add.cl", "int add(int x) { return x + 1; }");
  EXPECT_EQ(run("weftc -c scale.cl && weftc -create-library add.cl && weftc main.cl scale.o add.a && subject binary "
                "main.bin"),
            "1 3 5 7 9 11 13 15\n");
  EXPECT_THAT(run("weftc main.cl scale.o", 1), HasSubstr("main.cl:2:75: error: undefined function 'add'"));
  EXPECT_THAT(run("head -c 100 scale.o > cut.o; weftc main.cl cut.o", 1),
              HasSubstr("cut.o: error: the binary is damaged"));
}

TEST_F(Weftc, HeadersAreFoundBesideTheFileAndMacrosArriveAsTheShellLeftThem) {
  write("it's \"odd\"/step.h", "#define STEP 2\n");
  write("step.h", "#error the wrong header\n");
  write("other/base.h", "#define BASE 100\n");
  write("it's \"odd\"/k.cl",
        "\xef\xbb\xbf#include \"step.h\"\r\n#include <base.h> // caf\xe9\r\n"
        "kernel void k(global int* o, int n, local int* s) {\r\n"
        "  o[get_global_id(0)] = BASE + STEP * get_global_id(0) + sizeof(TEXT) * (SUM); }");
  EXPECT_EQ(run(R"(weftc it*/k.cl -I other -D 'TEXT="a \\b"' -DSUM='400 + 600' && subject binary k.bin)"),
            "5100 5102 5104 5106 5108 5110 5112 5114\n");
}

TEST_F(Weftc, DiagnosticsNameEachFileAndSetTheExitStatus) {
  write("in/bad.cl", "kernel void k() {\n  nothing = 1;\n}");
  write("unused.cl", "kernel void k() { int idle; }");
  EXPECT_THAT(
      run("weftc -fsyntax-only in/bad.cl - < in/bad.cl", 1),
      AllOf(HasSubstr("in/bad.cl:2:3: error: use of undeclared identifier 'nothing'"), HasSubstr("<stdin>:2:3")));
  EXPECT_THAT(run("weftc -fsyntax-only -Wall unused.cl"), HasSubstr("unused.cl:1:23: warning: unused variable"));
  run("weftc -fsyntax-only -Wall -Werror unused.cl", 1);
  EXPECT_EQ(run("weftc -fsyntax-only k.cl && ls"), "in\nk.cl\nunused.cl\n");
}

TEST_F(Weftc, AFailedRunLeavesTheOldOutputAndNothingElse) {
  write("bad.cl", "?");
  write("out", "old");
  run("weftc bad.cl -o out", 1);
  run("weftc -c k.cl bad.cl", 1);
  run("weftc -S --kernel=none k.cl -o out", 1);
  EXPECT_THAT(run("ulimit -f 1; weftc k.cl -o out", 1), HasSubstr("cannot write 'out': File too large"));
  EXPECT_THAT(run("weftc k.cl -o ./k.cl", 2), HasSubstr("would replace the input"));
  EXPECT_EQ(read("out"), "old");
  EXPECT_EQ(read("k.cl"), kSource);
  EXPECT_EQ(run("ls -A"), ".command\n.printed\nbad.cl\nk.cl\nout\n");
}

TEST_F(Weftc, EachMistakeIsNamed) {
  EXPECT_THAT(run("weftc", 2), HasSubstr("no input files"));
  EXPECT_THAT(run("weftc k.cl -o", 2), HasSubstr("-o needs a value"));
  EXPECT_THAT(run("weftc k.cl --fast", 2), HasSubstr("unknown option '--fast'"));
  EXPECT_THAT(run("weftc k.cl -cl-fast", 2), HasSubstr("weftc: error: unknown build option '-cl-fast'\n"));
  EXPECT_THAT(run("weftc k.cl -S --isa neon", 2), HasSubstr("must be " + target::names()));
  EXPECT_THAT(run("weftc k.cl --isa=" + std::string(target::oldest().name), 2), HasSubstr("--isa needs -S"));
  EXPECT_THAT(run("weftc k.cl -S --local-size=8,", 2), HasSubstr("--local-size is '8,'"));
  EXPECT_THAT(run("weftc k.cl -S --kernel=j", 1), HasSubstr("no kernel 'j'; the program has k"));
  EXPECT_THAT(run("weftc absent.cl", 1), HasSubstr("cannot read 'absent.cl': No such file"));
  EXPECT_THAT(run("weftc k.cl -o absent/k.bin", 1), HasSubstr("cannot write 'absent/k.bin': No such file"));
  EXPECT_THAT(run("weftc --help && weftc --version"),
              AllOf(HasSubstr("Usage: weftc"), ContainsRegex("weftc [0-9]+\\.")));
}

TEST_F(Weftc, TheManualPageHasEveryOptionOfTheHelp) {
  EXPECT_EQ(run(R"(for option in $(weftc --help | grep -oE '^  -[-a-zA-Z]+'); do
                     tr -d '\\' < ')" MANUAL_PAGE R"(' | grep -qe "^\.B[IR]* $option\b" || echo "$option is missing"
                     checked=$option
                   done; echo "$checked")"),
            "--help\n");
}

TEST_F(Weftc, AssemblyForEachInstructionSetHasSourceLinesAndAssembles) {
  write("two.cl", kTwoKernels);
  const bool is_arm = target::find("avx") == nullptr;
  const std::map<unsigned, std::string> x86_products = {{16, "mulps.*%xmm"}, {32, "mulps.*%ymm"}, {64, "mulps.*%zmm"}};
  for (const target::Target& isa : target::all()) {
    const std::string product = is_arm ? "fmul.*[.]4s" : x86_products.at(isa.register_bytes);
    const std::string assemble = is_arm ? "llvm-mc -triple=aarch64" : "llvm-mc";
    EXPECT_THAT(run("weftc -S two.cl --isa=" + std::string(isa.name) + " && " + assemble +
                    " -filetype=obj two.s -o two.o && cat two.s"),
                AllOf(ContainsRegex("# two.cl:2: v\\[get_global_id\\(0\\)] \\*= 3.0f;\n([^#]|#[^ ])*" + product),
                      HasSubstr("weft.second:"), Not(HasSubstr(".debug"))));
  }
  EXPECT_THAT(run("weftc -S two.cl --kernel second -o -"),
              AllOf(ContainsRegex("addps|fadd"), Not(ContainsRegex("mulps|fmul"))));
}

TEST_F(Weftc, LlvmReadsItsIrAndBitcode) {
  write("two.cl", kTwoKernels);
  const auto has_both = AllOf(HasSubstr("fmul <4 x float>"), HasSubstr("@weft.second("), Not(HasSubstr("warning")));
  EXPECT_THAT(run("weftc -S -emit-llvm --width=4 two.cl && opt -S two.ll"), has_both);
  EXPECT_THAT(run("weftc -c -emit-llvm --width=4 two.cl && opt -S two.bc"), has_both);
}

TEST_F(Weftc, ExplainGivesTheReasonForEachGatherAndScatter) {
  EXPECT_EQ(explain("y[i] = exp(x[i]);"), "e: width 8 (as requested)\n");
  EXPECT_THAT(explain("y[i] = x[c[i]];"), HasSubstr("e.cl:3:8: gather: the index depends on data loaded at line 3"));
  EXPECT_THAT(explain("y[i * n] = 0;"),
              HasSubstr("e.cl:3:10: scatter: the id is multiplied by a step that is known only"));
  EXPECT_THAT(explain("y[i] = x[25 * i];"), HasSubstr("e.cl:3:8: gather: neighbouring work-items are 100 bytes apart"));
  EXPECT_THAT(explain("y[i] = x[i * i];"),
              HasSubstr("e.cl:3:8: gather: the index is not the work-item's id times a constant"));
}

TEST_F(Weftc, ExplainGivesTheReasonForEachDivergenceAndPerLaneCall) {
  EXPECT_THAT(explain("if (i < n) y[i] = 0;"),
              ContainsRegex("e.cl:3:[0-9]+: divergent branch: it tests the work-item's id"));
  EXPECT_THAT(explain("for (int j = 0; j < c[i]; ++j) y[i] += j;"),
              HasSubstr("divergent loop: its end depends on data loaded"));
  EXPECT_THAT(explain("c[i] = apart(i);"), HasSubstr("e.cl:3:8: per-lane call: apart has variables in memory"));
  EXPECT_THAT(explain("printf(\"%d\", i);"), HasSubstr("e.cl:3:1: per-lane call: printf"));
  EXPECT_THAT(explain("y[i] = tgamma(x[i]);"), HasSubstr("e.cl:3:8: per-lane call: tgamma has no vector form"));
  EXPECT_THAT(explain("atomic_inc(&c[i]);"), HasSubstr("e.cl:3:1: per-lane atomic"));
}

TEST_F(Weftc, ExplainNamesAHeaderAndSaysWhyAKernelStaysScalar) {
  write("chase.h", "\nint chase(global int* next, int at) { return next[next[next[at]]]; }");
  write("e.cl",
        "#include \"chase.h\"\nkernel void e(global int* v, global int* next, int n) { int at = get_global_id(0);\n"
        "while (at > n) at = chase(next, at); v[at] = 0; }");
  EXPECT_THAT(run("weftc --explain e.cl && ls"),
              AllOf(HasSubstr("e: width 1 (too much"), HasSubstr("chase.h:2:46: gather"), Not(HasSubstr(".bin"))));
}

}  // namespace
}  // namespace weft::test
