// What source means: macros, includes, and what Weft defines where C does not.
#include <climits>

#include "target/capabilities.h"
#include "tests/compiler/compiler_test.h"

namespace weft::compiler {
namespace {

using Source = CompilerTest;
using namespace std::string_literals;

TEST_F(Source, AnEmptyOneHasNoKernels) { EXPECT_TRUE(build("")->kernels().empty()); }

TEST_F(Source, AnErrorGivesItsLineAndColumn) {
  EXPECT_THAT(failure("\n\nkernel void k() { x = 1; }"), ::testing::StartsWith("<source>:3:19: error: "));
}

TEST_F(Source, WorksAsEditorsSaveIt) {
  const BuildResult result = compiler_.build(
      "\xEF\xBB\xBF// caf\xE9\r\n#define A 1 + \\\r\n 2\r\nkernel void k(global int* v) { *v = A + __LINE__; }\0"s, "");
  EXPECT_EQ(result.log, "");
  EXPECT_THAT(run(program_of(result)), ElementsAre(7));
}

TEST_F(Source, SeesAndCanEnableExactlyTheDevicesExtensions) {
  std::string source =
      "#if defined cl_amd_media_ops || !defined cl_khr_fp64 || __OPENCL_VERSION__ < 300\n#error\n#endif\n";
  for (const target::Capability& extension : target::kExtensions) {
    const std::string name(extension.name);
    source += "#ifndef " + name + "\n#error\n#endif\n";
    source += "#pragma OPENCL EXTENSION " + name + " : enable\n";
  }
  for (const char* version : {"", "-cl-std=CL1.1", "-cl-std=CL2.0", "-cl-std=CL3.0"})
    EXPECT_EQ(compiler_.build(source, version).log, "") << version;
  EXPECT_THAT(compiler_.build(source + "#pragma OPENCL EXTENSION cl_none : enable\n", "").log, HasSubstr("cl_none"));
}

TEST_F(Source, HasTheExtensionsFunctionsInEveryVersion) {
  const std::string source = kernel_with(R"(
    v[0] = bitfield_extract_unsigned(v[0], 4, 4);
    v[1] = dot((uchar4)v[1], (uchar4)2) + dot_4x8packed_uu_uint(v[1], 1);
    v[2] = sub_group_shuffle(v[2], 0) + sub_group_ballot(1).x;)");
  for (const char* version : {"", "-cl-std=CL1.1", "-cl-std=CL2.0", "-cl-std=CL3.0"})
    EXPECT_THAT(run(source, {0x5a, 3, 7}, version), ElementsAre(5, 27, 8)) << version;
}

TEST_F(Source, MayDefineAFunctionThatAnExtensionAlsoHas) {
  EXPECT_THAT(run(kernel_with("*v = bit_reverse((uint)*v);", "uint bit_reverse(uint x) { return x + 1; }"), {1}),
              ElementsAre(2));
}

TEST_F(Source, KnowsTheLargestVariableFromVersion2) {
  EXPECT_THAT(run(kernel_with("*v = CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE;"), {0}, "-cl-std=CL3.0"),
              ElementsAre(target::kMaxGlobalVariableBytes));
}

TEST_F(Source, IncludesComeFromEmbeddedHeadersThenFoldersThenTheWorkingFolder) {
  for (const char* name : {"a.h", "b.h", "c.h"}) write_file(folder_ / name, "3");
  for (const char* name : {"a.h", "b.h"}) write_file(folder_ / "my headers" / name, "2");
  const std::vector<EmbeddedHeader> headers = {{"a.h", "#include \"sub/one.h\""}, {"sub/one.h", "1"}, {"a.h", "9"}};
  const auto previous = std::filesystem::current_path();
  std::filesystem::current_path(folder_);
  const BuildResult object = compiler_.compile(
      kernel_with("v[0] =\n#include \"a.h\"\n; v[1] =\n#include \"b.h\"\n; v[2] =\n#include <c.h>\n;"),
      "-I \"my headers\"", headers);
  std::filesystem::current_path(previous);
  EXPECT_THAT(run(program_of(compiler_.rebuild(program_of(object), "")), Integers(3)), ElementsAre(1, 2, 3));
}

TEST_F(Source, BuildsInAWorkingFolderThatWasDeleted) {
  const auto previous = std::filesystem::current_path();
  std::filesystem::create_directory(folder_ / "gone");
  std::filesystem::current_path(folder_ / "gone");
  std::filesystem::remove(folder_ / "gone");
  const BuildResult result = compiler_.build(kernel_with("*v = 4;"), "-g");
  std::filesystem::current_path(previous);
  EXPECT_THAT(run(program_of(result)), ElementsAre(4));
}

TEST_F(Source, PlainInlineFunctionsLink) {
  EXPECT_THAT(run("inline int a() { return 1; } inline __attribute__((noinline)) int b() { return 2; }"
                  "inline kernel void k(global int* v) { *v = a() + b(); }"),
              ElementsAre(3));
}

TEST_F(Source, FunctionsMayBeDeclaredBeforeAndAfterTheirUse) {
  const BuildResult result = compiler_.build(R"(
    #define OVERLOAD __attribute__((overloadable))
    int early(void) { return 100; }
    extern int late(void); int OVERLOAD f(int); int OVERLOAD f(float);
    inline int both(void) { return early() + late(); }
    kernel void k(global int* v) { *v = both() + f(1) + f(1.0f); }
    int late(void) { return 1000; } int OVERLOAD f(int x) { return 1; } int OVERLOAD f(float x) { return 10; }
    int late(void);)",
                                             "-pedantic");
  EXPECT_EQ(result.log, "");
  EXPECT_THAT(run(program_of(result)), ElementsAre(1111));
}

TEST_F(Source, AKernelCanCallAnother) {
  EXPECT_THAT(run(kernel_with("add(v); add(v);", "kernel void add(global int* v) { *v += 4; }")), ElementsAre(8));
}

TEST_F(Source, HostNamesMeanWhatTheProgramSays) {
  const std::string functions = "typedef struct { int v[300]; } S; int memset(int x) { return x + 1; }";
  EXPECT_THAT(
      run(kernel_with("S s = {{0}}; s.v[v[0]] = memset(4); v[0] = s.v[v[1]] + s.v[v[1] + 1];", functions), {9, 9}),
      ElementsAre(5, 9));
}

TEST_F(Source, DivisionNeverTrapsOrLosesTheCodeAroundIt) {
  const std::string body = R"(
    int zero = 0;
    volatile int ignored = v[0] / v[1] + v[0] % v[1] + (uint)v[0] / (uint)v[1] + v[0] / zero + v[0] / v[2] +
                           v[0] % v[2] + v[0] / -1 + ((int2)v[0] / (int2)(v[1], 2)).x;
    if (1 / 0 + (int)1e30f + (int)(1e30f + zero) == v[0]) ignored = 1;
    v[0] = v[3] / v[2]; v[1] = v[3] % v[2]; v[2] = v[3] / v[4]; v[3] = v[3] % v[4]; v[4] = v[4] / -1;)";
  EXPECT_THAT(run(kernel_with(body), {INT_MIN, 0, -1, 17, -5}), ElementsAre(-17, 0, -3, 2, 5));
}

TEST_F(Source, AMissingReturnOrATrapLeavesTheHostRunning) {
  EXPECT_THAT(run(kernel_with("if (f(v[0])) v[0] = 5; v[1] = 2;", "int f(int x) { if (x) return 1; }"), {0, 0}),
              ElementsAre(0, 2));
  EXPECT_THAT(run(kernel_with("v[0] = 1; __builtin_trap();")), ::testing::SizeIs(1));
}

TEST_F(Source, PointersOfDifferentTypesMayAlias) {
  EXPECT_THAT(run(kernel_with("v[0] = 1; ((global float*)v)[v[1]] = 0; v[1] = v[0] + 5;"), {0, 0}), ElementsAre(0, 5));
}

TEST_F(Source, EventsCanBeKeptInArrays) {
  const std::string body = R"(
    local int copy[2];
    event_t events[2] = {async_work_group_copy(copy, v, 1, 0), async_work_group_copy(copy + 1, v + 1, 1, 0)};
    wait_group_events(2, events);
    v[0] = copy[0] * copy[1];)";
  EXPECT_THAT(run(kernel_with(body), {6, 7}), ElementsAre(42, 7));
}

}  // namespace
}  // namespace weft::compiler
