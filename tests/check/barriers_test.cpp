// Barriers that only some work-items of a group reach.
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

}  // namespace
}  // namespace weft::test
