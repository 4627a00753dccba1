#include "tests/tools/tool_test.h"

namespace weft::test {
namespace {

constexpr const char* kMirror = R"(constant int bias[2] = {100, 200};
int twice(int value) {
  int result = 2 * value;
  return result + bias[0] - 100;
}
int fetch(local int* from) {
  int other = 3 - get_local_id(0);
  return from[other];
}
kernel void k(global int* out, int n, local int* scratch) {
  local int shared[4];
  int id = get_global_id(0);
  int pair[2] = {id, n};
  float2 half_way = (float2)(id, n) / 2;
  shared[get_local_id(0)] = twice(id);
  scratch[get_local_id(0)] = n + id;
  barrier(CLK_LOCAL_MEM_FENCE);
  int mirrored = fetch(shared);
  out[id] = mirrored + pair[1];
}
)";

class Gdb : public ToolTest {
 protected:
  std::string debug(const std::string& commands, const std::string& source = kMirror,
                    const std::string& options = "-g -cl-opt-disable") {
    write("k.cl", source);
    write("commands", "set breakpoint pending on\nset width 0\nset print thread-events off\n" + commands);
    return run("WEFT_THREADS=1 WEFT_BUILD_OPTIONS='" + options +
               "' gdb -nx -batch -x commands --args subject run k.cl");
  }
};

TEST_F(Gdb, ItStopsOneWorkItemAtALineAndPrintsItsVariablesOnBothSidesOfABarrier) {
  const std::string commands = R"(break source.cl:16 if work_item.global_id[0] == 5
    break source.cl:19 if work_item.global_id[0] == 5
    run
    list
    print work_item
    print n
    print half_way
    continue
    print id
    print pair
    print mirrored
    print shared
    print scratch[3]
    print out[4]
    print work_item.local_id[0]
    continue)";
  for (const char* cache : {"cold", "warm"}) {
    EXPECT_THAT(
        debug(commands),
        AllOf(HasSubstr("17\t  barrier(CLK_LOCAL_MEM_FENCE);"),
              HasSubstr(
                  "$1 = {global_id = {5, 0, 0}, local_id = {1, 0, 0}, group_id = {1, 0, 0}}\n$2 = 10\n$3 = {2.5, 5}\n"),
              HasSubstr("$4 = 5\n$5 = {5, 10}\n$6 = 12\n$7 = {8, 10, 12, 14}\n$8 = 17\n$9 = 24\n$10 = 1\n"),
              HasSubstr("16 14 12 10 24 22 20 18\n")))
        << cache;
    run("rm -r cache/sources");
  }
}

TEST_F(Gdb, ItStepsThroughLinesAndIntoFunctions) {
  const std::string printed = debug(R"(tbreak k if work_item.global_id[0] == 3
    run
    next
    next
    next
    step
    next
    print result
    print bias
    print work_item.global_id[0]
    backtrace 2
    tbreak 18 if work_item.global_id[0] == 2
    continue
    step
    next
    print from[other]
    print work_item.global_id[0]
    up
    print id
    tbreak 20
    continue
    print mirrored)");
  EXPECT_THAT(printed,
              ContainsRegex(
                  "n=10.*\n12\t[^\n]*\n13\t[^\n]*\n14\t[^\n]*\n15\t[^\n]*\ntwice \\(value=3\\)[^\n]*\n3\t[^\n]*\n4\t"));
  EXPECT_THAT(
      printed,
      ContainsRegex("\\$1 = 6\n\\$2 = \\{100, 200}\n\\$3 = 3\n#0  twice [^\n]*\n#1 [^\n]* k \\([^\n]*source.cl:15\n"));
  EXPECT_THAT(printed, ContainsRegex("fetch \\(from=[^\n]*\n7\t[^\n]*\n8\t[^\n]*\n\\$4 = 2\n\\$5 = 2\n.*\\$6 = 2\n"));
  EXPECT_THAT(printed, HasSubstr("20\t}\n$7 = 2\n"));
}

TEST_F(Gdb, ItSeesVariablesInAKernelWithManyBarriersAndProgramScopeVariables) {
  std::string source = "global int total = 7;\nkernel void k(global int* out, int n, local int* s) { int count = 0;\n";
  for (int round = 0; round < 30; ++round) source += "++count; barrier(CLK_LOCAL_MEM_FENCE); ";
  EXPECT_THAT(debug("break source.cl:4\nrun\nprint count\nprint total", source + "\nout[0] = count + total; }",
                    "-g -cl-opt-disable -cl-std=CL3.0"),
              HasSubstr("$1 = 30\n$2 = 7\n"));
}

TEST_F(Gdb, TheGroupsAreTheApplicationsEvenWhereTheKernelCannotTell) {
  const std::string source = "kernel void k(global int* out, int n) {\n  out[get_global_id(0)] = n;\n}";
  EXPECT_THAT(debug("break k if work_item.global_id[0] == 6\nrun\nprint work_item", source),
              HasSubstr("local_id = {2, 0, 0}, group_id = {1, 0, 0}"));
}

TEST_F(Gdb, AFaultInOptimisedCodeShowsItsLine) {
  EXPECT_THAT(debug("run",
                    "kernel void k(global int* out, int n, local int* s) {\n"
                    "  *(volatile global int*)(size_t)n = 1;\n}",
                    "-g"),
              ContainsRegex("SIGSEGV.*k \\([^\n]*source.cl:2\n2\t  \\*\\(volatile"));
}

}  // namespace
}  // namespace weft::test
