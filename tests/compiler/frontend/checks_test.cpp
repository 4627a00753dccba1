// Programs that are refused, and the limits.
#include "compiler/frontend/limits.h"
#include "compiler/passes/loop_depth.h"
#include "tests/compiler/compiler_test.h"

namespace weft::compiler {
namespace {

using Checks = CompilerTest;
using Limits = CompilerTest;

TEST_F(Checks, RecursionIsNamed) {
  EXPECT_EQ(failure(kernel_with("*v = f(*v);", "int f(int n) {\nreturn n ? f(n - 1) : 0; }")),
            "<source>:2:12: error: recursion is not supported: 'f' calls itself\n");
  EXPECT_THAT(failure(kernel_with("a();", "void a(void); static void b() { a(); } void a() { b(); }")),
              HasSubstr("calls itself through"));
}

TEST_F(Checks, UndefinedNamesAreNamed) {
  EXPECT_EQ(failure(kernel_with("missing();", "void missing(void);")),
            "<source>:2:32: error: undefined function 'missing'\n");
  EXPECT_THAT(failure(kernel_with("*v = table[1];", "extern constant int table[2];")),
              HasSubstr(":2:37: error: undefined variable 'table'"));
}

TEST_F(Checks, TheHostsAndWeftsOwnFunctionsAreUndefined) {
  for (const std::string name : {"abort", "__weft_barrier", "__weft_printf"})
    EXPECT_THAT(failure(kernel_with(name + "();", "void " + name + "(void);")), HasSubstr("undefined function"));
}

TEST_F(Checks, FunctionsThatNoKernelReachesAreNotChecked) {
  EXPECT_THAT(run(kernel_with("*v = 1;", "void missing(void); void f() { missing(); f(); __asm__(\"x\"); }")),
              ElementsAre(1));
}

TEST_F(Checks, AssemblyIsRefusedUnlessEmpty) {
  EXPECT_THAT(failure(kernel_with("__asm__ volatile(\"nop\");")), HasSubstr(":2:32: error: inline assembly"));
  EXPECT_THAT(failure(kernel_with("", "__asm__(\"nop\");")), HasSubstr("inline assembly"));
  EXPECT_THAT(run(kernel_with("__asm__ volatile(\"\" ::: \"memory\"); *v = 1;")), ElementsAre(1));
}

TEST_F(Checks, IntrinsicsCannotBeNamed) {
  EXPECT_THAT(failure(kernel_with("*v = id();", "int id(void) __asm(\"llvm.amdgcn.workitem.id.x\");")),
              HasSubstr(":1:5: error: the name 'llvm.amdgcn.workitem.id.x' is reserved"));
}

TEST_F(Checks, WhatWouldCrashClangIsRefusedOrIgnored) {
  EXPECT_THAT(failure(kernel_with("event_t events[2] = {0, 0};")), HasSubstr("initialiser is not supported"));
  EXPECT_THAT(failure(kernel_with("*v += __builtin_readcyclecounter();")), HasSubstr("made invalid code"));
  EXPECT_THAT(run(kernel_with("*v = 1;", "#pragma clang __debug crash")), ElementsAre(1));
}

TEST_F(Checks, AnUnsupportedSubGroupSizeIsRefused) {
  EXPECT_THAT(failure("__attribute__((intel_reqd_sub_group_size(3))) kernel void k() {}"),
              HasSubstr("size 3 is not one of 4, 8, 16"));
}

TEST_F(Limits, DeepNestingIsRefused) {
  constexpr size_t kDepth = 20000;
  EXPECT_THAT(failure(kernel_with("*v = " + repeat("(", kDepth) + "1;")), HasSubstr("bracket nesting"));
  for (const std::string& source :
       {kernel_with("*v = " + repeat("~", kDepth) + "1;"), kernel_with("*v = " + repeat("(int)", kDepth) + "1;"),
        "#if " + repeat("!", 10 * kDepth) + "1\n#endif\n"})
    EXPECT_THAT(failure(source), HasSubstr("nested too deeply"));
}

TEST_F(Limits, NestingWithinThemWorks) {
  EXPECT_THAT(run(kernel_with("*v = " + repeat("(", 1000) + repeat("~", 1000) + "*v" + repeat(")", 1000) + ";"), {3}),
              ElementsAre(3));
}

TEST_F(Limits, AChainOfOperatorsBuildsUpToTheLimit) {
  const auto chain = [](size_t length) { return kernel_with("int x = *v; *v = x" + repeat("^x", length) + ";"); };
  EXPECT_EQ(compiler_.build(chain(kMaxChainedOperators - 2), "").log, "");
  EXPECT_THAT(failure(chain(kMaxChainedOperators)), HasSubstr("chains more than"));
}

TEST_F(Limits, ALongTableIsNotAChain) {
  EXPECT_THAT(run(kernel_with("*v = table[*v];", "constant int table[] = {" + repeat("-1,", 40000) + "8};"), {40000}),
              ElementsAre(8));
}

TEST_F(Limits, EndlessInputIsRefused) {
  std::string macros = "#define M0\n";
  for (int i = 0; i < 60; ++i)
    macros += "#define M" + std::to_string(i + 1) + repeat(" M" + std::to_string(i), 2) + "\n";
  EXPECT_THAT(failure(macros + "M60"), HasSubstr("tokens once macros are expanded"));
  EXPECT_THAT(failure("#include \"/dev/zero\""), HasSubstr("/dev/zero"));
  EXPECT_THAT(failure(std::string(kMaxSourceBytes + 1, ' ')), HasSubstr("longer than the limit"));
}

TEST_F(Limits, LoopsNestUpToTheLimit) {
  const auto nest = [](size_t depth) { return repeat("for (int i = 0; i < *v; ++i)", depth); };
  EXPECT_EQ(compiler_.build(kernel_with(nest(kMaxLoopDepth) + "++v[1];"), "").log, "");
  EXPECT_THAT(failure(kernel_with(nest(kMaxLoopDepth + 1) + "++v[1];")), HasSubstr("loops are nested more than"));

  const std::string inner = "void f(global int* v) {" + nest(kMaxLoopDepth) + "++v[1]; }";
  EXPECT_THAT(build(kernel_with(nest(1) + "f(v);", inner))->compile_kernel(0, {}).error,
              HasSubstr("deep after inlining"));
}

TEST_F(Limits, CallsThatDoubleAtEachLevelFailTheKernel) {
  std::string functions = "int f0(global int* v) { return v[get_global_id(0)]++; }";
  for (int level = 1; level <= 40; ++level) {
    const std::string call = "f" + std::to_string(level - 1) + "(v)";
    functions += "int f" + std::to_string(level) + "(global int* v) { return " + call + " + " + call + "; }";
  }
  EXPECT_THAT(build(kernel_with("f40(v);", functions))->compile_kernel(0, {}).error,
              HasSubstr("instructions after inlining"));
}

TEST_F(Limits, AKernelHasArgumentsUpToTheLimit) {
  const auto with_arguments = [](size_t count) {
    std::string source = "kernel void k(char a0";
    for (size_t index = 1; index < count; ++index) source += ", char a" + std::to_string(index);
    return source + ") {}";
  };
  EXPECT_EQ(build(with_arguments(kMaxArguments))->kernels().front().arguments.size(), kMaxArguments);
  EXPECT_THAT(failure(with_arguments(kMaxArguments + 1)), HasSubstr("more than 4096 arguments"));
}

TEST_F(Limits, ClangsVectorsWorkUpToTheLimit) {
  const auto with_elements = [](size_t count) {
    return kernel_with("Long x = *v; *v = (x * x)[50];",
                       "typedef int Long __attribute__((ext_vector_type(" + std::to_string(count) + ")));");
  };
  EXPECT_THAT(run(with_elements(kMaxVectorElements), {3}), ElementsAre(9));
  EXPECT_THAT(failure(with_elements(2 * kMaxVectorElements)), HasSubstr("a vector has more than"));
}

TEST_F(Limits, HugeVariablesAreRefused) {
  EXPECT_THAT(failure("global char huge[1L << 40];", "-cl-std=CL2.0"), HasSubstr("program-scope variables take"));
}

}  // namespace
}  // namespace weft::compiler
