// Barriers that only some work-items of a group reach, and the same for sub-groups.
#include "tests/check/check_test.h"

namespace weft::test {
namespace {

using Barriers = CheckTest;

TEST_F(Barriers, OneUnderADivergentConditionIsReported) {
  expect_bug(in_kernel("if («l|i - l» < 5)\nbarrier(CLK_LOCAL_MEM_FENCE);  // error\nout[i] = 1;"),
             {"only some work-items", "5 of 16 do", "local id 5 in group 0] ends without it", "seen in 4 groups"});
}

TEST_F(Barriers, OneThatOnlyTheLastWorkItemsReachIsReported) {
  expect_bug(in_kernel("if (in[«i|0»] > 62)\nbarrier(CLK_LOCAL_MEM_FENCE);  // error"),
             {"1 of 16 do", "seen in 1 group"});
}

TEST_F(Barriers, AReturnBeforeOneIsReported) {
  expect_bug(
      in_kernel(
          "«if (i >= n - 3) return;|»\nbarrier(CLK_LOCAL_MEM_FENCE);  // error\nif (i >= n - 3) return;\nout[i] = 1;"),
      {"13 of 16 do", "work-item 61 "});
}

TEST_F(Barriers, OneInEachArmOfABranchIsReported) {
  expect_bug(in_kernel(R"(if («l|get_group_id(0)» % 2) {
      out[i] = 1;
      barrier(CLK_GLOBAL_MEM_FENCE);  // error
    } else {
      barrier(CLK_GLOBAL_MEM_FENCE);  // note
      out[i] = 2;
    })"),
             {"8 of 16 do", "waits here instead"});
}

TEST_F(Barriers, OneInALoopOfUnevenLengthIsReported) {
  expect_bug(
      in_kernel("for (int j = «l|0»; j < 40; j += 16) {\nout[i] += j;\nbarrier(CLK_LOCAL_MEM_FENCE);  // error\n}"),
      {"8 of 16 do"});
}

TEST_F(Barriers, AWorkGroupFunctionIsOne) {
  options_ = "-cl-std=CL3.0";
  expect_bug(in_kernel("«if (l > 0)|»\nout[i] = work_group_reduce_add(in[i]);  // error"), {"15 of 16 do"});
}

TEST_F(Barriers, ASmallerLastGroupIsWhole) {
  options_ = "-cl-std=CL3.0";
  range_ = {.global = {7, 9}, .local = {4, 5}};
  expect_clean(in_kernel(R"(local int tile[20];
    const int own = get_local_linear_id(), size = get_local_size(0) * get_local_size(1);
    for (int turn = 0; turn < 3; ++turn) {
      tile[own] = turn;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[get_global_linear_id()] += tile[(own + 1) % size] + work_group_broadcast(turn, 0, 0);
      barrier(CLK_LOCAL_MEM_FENCE);
    })"));
  EXPECT_EQ(read<int>(out_)[62], 6);
}

class SubGroups : public CheckTest {
 protected:
  SubGroups() { options_ = "-cl-std=CL3.0"; }

  static std::string in_eights(const std::string& body, const std::string& functions = "") {
    return in_kernel(body, functions + "\n__attribute__((intel_reqd_sub_group_size(8)))");
  }
};

TEST_F(SubGroups, AFunctionThatOnlySomeLanesReachIsReported) {
  for (const std::string call :
       {"out[i] = sub_group_reduce_add(i)", "out[i] = sub_group_scan_inclusive_max(i)", "out[i] = sub_group_any(i)",
        "out[i] = sub_group_broadcast(i, 0)", "sub_group_barrier(CLK_LOCAL_MEM_FENCE)",
        "out[i] = intel_sub_group_block_read((const global uint*)in)"}) {
    expect_bug(in_eights("if (l < «11|8»)\n" + call + ";  // error"),
               {"only some work-items of a sub-group", "3 of 8 do", "but not work-item 11 ", "seen 4 times"});
  }
}

TEST_F(SubGroups, OneInALoopOfUnevenLengthIsReportedWithItsCaller) {
  expect_bug(in_eights("for (int j = «l|0»; j < 20; j += 16) out[i] += total(j);",
                       "int total(int x) {\nreturn sub_group_reduce_add(x);  // error\n}"),
             {"4 of 8 do", "called from <source>:7:"});
}

TEST_F(SubGroups, NonUniformFunctionsMayBeReachedByAnyLanes) {
  expect_clean(in_eights(R"(if (l % 8 < 3) {
      out[i] = sub_group_non_uniform_reduce_add(1) + sub_group_elect() + sub_group_ballot(1).x +
               sub_group_broadcast_first(l) + sub_group_shuffle(l, 1) + intel_sub_group_shuffle(l, 2) +
               sub_group_clustered_reduce_add(1, 2) + sub_group_non_uniform_all(1);
    })"));
  EXPECT_EQ(read<int>(out_)[0], 3 + 1 + 7 + 0 + 1 + 2 + 2 + 1);
}

TEST_F(SubGroups, LanesMeetAgainAndASmallerLastSubGroupIsWhole) {
  range_ = {.global = {kItems - 3}, .local = {12}};
  expect_clean(
      in_eights("int x = 0;\nfor (int j = 0; j < l; ++j) if (in[j] % 2) ++x;\nout[i] = sub_group_reduce_max(x);"));
  EXPECT_EQ(read<int>(out_)[8], 5);
}

}  // namespace
}  // namespace weft::test
