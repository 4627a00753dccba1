// Programs that are refused, and the limits.
#include "compiler/analysis/loop_depth.h"
#include "compiler/frontend/limits.h"
#include "tests/compiler/compiler_test.h"

namespace weft::compiler {
namespace {

using Checks = CompilerTest;
using Limits = CompilerTest;

TEST_F(Checks, RecursionIsNamed) {
  EXPECT_EQ(failure(kernel_with("*v = f(*v);", "int f(int n) {\nreturn n ? f(n - 1) / 2 : 9; }")),
            "<source>:2:12: error: recursion is not supported: 'f' calls itself\n");
  EXPECT_THAT(failure(kernel_with("a();", "void a(void); static void b() { a(); } void a() { b(); }")),
              HasSubstr("calls itself through"));
}

TEST_F(Checks, RecursionThatIsALoopOrEndsAtCompileTimeBuilds) {
  const std::string functions = R"(
    int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
    int divisor(int a, int b) { return b ? divisor(b, a % b) : a; }
    int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
    int bounce(int light, int depth) { return depth == 3 ? light : light - bounce(light + 8, depth + 1) / 2; })";
  EXPECT_THAT(run(kernel_with("int n = 7; v[0] = factorial(v[0]); v[1] = divisor(v[1], 18); v[2] = fibonacci(n);"
                              "v[3] = bounce(v[3], 0);",
                              functions),
                  {5, 12, 0, 16}),
              ElementsAre(120, 6, 13, 7));
  for (const char* argument : {"*v", "1000000"})
    EXPECT_THAT(failure(kernel_with(std::string("*v = fibonacci(") + argument + ");", functions)),
                HasSubstr("recursion"));
}

TEST_F(Checks, AnUndefinedNameMayStandInABranchThatIsNeverTaken) {
  const std::string functions =
      "int missing(void); extern constant int absent; int f(int on) { return on ? missing() : 4; }";
  EXPECT_THAT(run(kernel_with("int off = 0; *v = off ? absent : f(off);", functions)), ElementsAre(4));
  EXPECT_THAT(run(kernel_with("int off = 0; *v = off ? g(*v) : g(0);", functions + "int g(int on) { return f(on); }")),
              ElementsAre(4));
  EXPECT_THAT(failure(kernel_with("*v = f(0) + f(*v);", functions)), HasSubstr("undefined function 'missing'"));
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
  EXPECT_THAT(run(kernel_with(R"(int a = 1, c; float b = 2; __asm__("" : "+r"(a));
                                 __asm__("" : "+r"(b), "+m"(v[0]), "=r"(c) : "2"(3)); *v = a * 100 + b * 10 + c;)")),
              ElementsAre(123));
  EXPECT_THAT(run(kernel_with(R"(__asm__("" : "=g"(*v) : "0"(5));)")), ElementsAre(5));
  EXPECT_THAT(failure(kernel_with(R"(__asm__("" : "=r"(*v));)")), HasSubstr("inline assembly"));
}

TEST_F(Checks, IntrinsicsCannotBeNamed) {
  EXPECT_THAT(failure(kernel_with("*v = id();", "int id(void) __asm(\"llvm.amdgcn.workitem.id.x\");")),
              HasSubstr(":1:5: error: the name 'llvm.amdgcn.workitem.id.x' is reserved"));
}

TEST_F(Checks, BuiltinsThatReachTheStackAreRefused) {
  EXPECT_EQ(failure(kernel_with("__builtin_eh_return(0L, (void*)0);")),
            "<source>:2:52: error: '__builtin_eh_return' is not supported\n");
  for (const std::string call : {"__builtin_return_address(0)", "__builtin_frame_address(99)", "__builtin_dwarf_cfa()",
                                 "__builtin_stack_address()", "__builtin_unwind_init()"})
    EXPECT_THAT(failure(kernel_with(call + ";")), HasSubstr(call.substr(0, call.find('(')) + "' is not supported"));
}

TEST_F(Checks, BuiltinsWithoutCodeFailTheBuildAndNotTheLaunch) {
  for (const char* body : {"*v = __builtin_infer_alloc_token(4);", "float s, c; __builtin_sincospif(*v, &s, &c);",
                           "*v = __builtin_elementwise_maximum((long double)v[0], (long double)v[1]);"})
    EXPECT_THAT(failure(kernel_with(body)), HasSubstr("is not supported"));
}

TEST_F(Checks, BuiltinsThatOnlyComputeOrHintWork) {
  EXPECT_THAT(run(kernel_with(R"(
    int n __attribute__((annotate("n"))) = __builtin_annotation(*v, "v"), copy[2], exponent;
    float whole, sine, cosine;
    __builtin_assume(n > 0);
    __builtin_prefetch(copy);
    __builtin_readcyclecounter();
    __builtin_memset_inline(copy, 0, 8);
    __builtin_frexpf(n, &exponent);
    __builtin_modff(n, &whole);
    __builtin_sincosf(n - 8, &sine, &cosine);
    v[0] = __builtin_constant_p(n) + __builtin_dynamic_object_size(__builtin_align_down(&copy[0], 4), 2) * 0 + copy[1];
    v[1] = __builtin_add_overflow(n, n, &n) + __builtin_ctz(n) + __builtin_reduce_add((int4)n);
    v[2] = exponent + whole + cosine + __builtin_lroundf(__builtin_powif(whole, 2)) + __builtin_flt_rounds();)"),
                  {8, 0, 0}),
              ElementsAre(0, 68, 78));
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

TEST_F(Limits, DesignatorsMayNotFillInTooMuch) {
  for (const char* declaration :
       {"constant int t[] = {[1 << 28] = 1};", "enum { N = 1 << 28 }; constant int t[N] = {[0 ... N - 1] = 1};",
        "constant struct { int a[1 << 28]; } t = {.a[(1 << 28) - 1] = 1};", "constant int t[] = {[~0UL] = 1};",
        "constant int t[][1 << 14] = {[0 ... 1 << 14][16383] = 1};",
        "constant int t[][1 << 14] = {[0 ... 1 << 14] = {[16383] = 1}};",
        "constant int t[] = {[99] = 1}, u[] = {[1 << 24] = 1};", "void f(int n) { int t[] = {[1 << 22] = n}; }"})
    EXPECT_THAT(failure(kernel_with("", declaration)), HasSubstr("skip or repeat more than the limit")) << declaration;
  EXPECT_THAT(
      failure(kernel_with("f<1 << 28>();", "template <int N> void f() { int t[] = {[N] = 1}; }"), "-cl-std=CLC++"),
      HasSubstr("skip or repeat more than the limit"));
}

TEST_F(Limits, SparseAndLongDesignatedTablesWork) {
  EXPECT_THAT(run(kernel_with("*v = t[*v];", "constant char t[] = {[3] = 1, [1 << 20] = 5};"), {1 << 20}),
              ElementsAre(5));
  EXPECT_THAT(run(kernel_with("int t[] = {[0 ... 9] = 2, [99] = *v}; *v = t[*v] + t[99];"), {9}), ElementsAre(11));
  std::string table;
  for (int i = 0; i < 10000; ++i) table += "[1][" + std::to_string(i) + "] = " + std::to_string(i) + ",";
  EXPECT_THAT(run(kernel_with("*v = t[1][*v];", "constant int t[2][10000] = {" + table + "};"), {9999}),
              ElementsAre(9999));
}

TEST_F(Limits, StringsMayNotBePaddedTooMuch) {
  EXPECT_THAT(failure(kernel_with("*v = t[*v];", "constant char t[1L << 29] = \"a\";")), HasSubstr("are padded with"));
  EXPECT_THAT(failure(kernel_with("char t[1L << 29] = \"a\";")), HasSubstr("are padded with"));
  EXPECT_THAT(run(kernel_with("*v = t[*v];", "constant char t[1 << 20] = \"a\";")), ElementsAre('a'));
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
  EXPECT_THAT(build(kernel_with(nest(1) + "f(v);", inner))->compile_kernel(0, {}, {}).error,
              HasSubstr("deep after inlining"));
}

TEST_F(Limits, CallsThatDoubleAtEachLevelFailTheKernel) {
  std::string functions = "int f0(global int* v) { return v[get_global_id(0)]++; }";
  for (int level = 1; level <= 40; ++level) {
    const std::string call = "f" + std::to_string(level - 1) + "(v)";
    functions += "int f" + std::to_string(level) + "(global int* v) { return " + call + " + " + call + "; }";
  }
  EXPECT_THAT(build(kernel_with("f40(v);", functions))->compile_kernel(0, {}, {}).error,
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
