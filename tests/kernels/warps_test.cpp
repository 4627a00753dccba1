// Kernels that count on 32 work-items running in step. A width setting would take precedence, so none is made here.
#include "tests/kernels/kernel_test.h"

namespace weft::test {
namespace {

class Warps : public KernelTest {
 protected:
  static bool poses_as_gpu() {
    return info<cl_device_type>(clGetDeviceInfo, device(), CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU;
  }

  // `body` sees `a`, which holds each work-item's linear local id `l`, and leaves its result in `x`.
  void expect_each(const std::string& body, const std::function<int(int)>& expected, const std::string& functions = "",
                   const std::string& qualifier = poses_as_gpu() ? "" : "volatile") const {
    const Kernel compiled = kernel(functions + R"(
      kernel void k(global int* out) {
        QUALIFIER local int a[96];
        const int l = get_local_linear_id();
        int x = 0;
        a[l] = l;
        barrier(CLK_LOCAL_MEM_FENCE);)" +
                                       body + "out[l] = x; }",
                                   "-cl-std=CL2.0 -DQUALIFIER=" + qualifier);
    for (const std::vector<size_t>& size : {std::vector<size_t>{96}, {8, 12}, {1, 96}, {48, 2}, {32, 3}, {4, 4, 6}})
      EXPECT_EQ(output_of<int>(compiled, {.global = size, .local = size}), table(96, expected)) << size[0];
  }

  static int sum_of_warp(int l) { return l / 32 * 32 * 32 + 496; }
  static int one_before(int l) { return l / 32 * 32 + (l + 31) % 32; }
};

TEST_F(Warps, AReductionNeedsNoBarrier) {
  expect_each("for (int s = 16; s; s /= 2) if (l % 32 < s) a[l] += a[l + s]; x = a[l & ~31];", sum_of_warp);
}

TEST_F(Warps, AllLoadBeforeAnyStores) {
  expect_each("for (int s = 1; s < 32; s *= 2) a[l] += a[l ^ s]; x = a[l];", sum_of_warp);
  expect_each("for (int s = 1; s < 32; s *= 2) if (l % 32 >= s) a[l] += a[l - s]; x = a[l];",
              [](int l) { return (l / 32 * 32 + l) * (l % 32 + 1) / 2; });
}

TEST_F(Warps, ALocalFenceAsksForThemToo) {
  for (const char* fence :
       {"mem_fence(CLK_LOCAL_MEM_FENCE)",
        "atomic_work_item_fence(CLK_LOCAL_MEM_FENCE, memory_order_acq_rel, memory_scope_work_group)"})
    expect_each(std::string("for (int s = 1; s < 32; s *= 2) { a[l] += a[l ^ s]; ") + fence + "; } x = a[l];",
                sum_of_warp, "", "");
}

TEST_F(Warps, ALaneSeesWhatAnotherWroteInABranchThatItSkipped) {
  expect_each("x = a[l | 1]; if (l & 1) a[l] = 1000; x += a[l | 1];", [](int l) { return (l | 1) + 1000; });
  expect_each("a[l] = 5; a[(l & ~31) + (l + 1) % 32] = l; x = a[l];", one_before);
}

TEST_F(Warps, LanesMeetAgainBetweenTwoBranchesOnOneCondition) {
  expect_each(
      "const bool odd = l & 1; if (odd) a[l] = 1; x = a[l ^ 1]; a[l] = 7; if (odd) a[l] += a[l ^ 1]; x += 100 * a[l | "
      "1];",
      [](int l) { return 1400 + (l & 1 ? l ^ 1 : 1); });
}

TEST_F(Warps, BranchesThatExcludeEachOtherStillRunInTurn) {
  expect_each("const int w = l % 32; if (w == 0) a[l] = 100; if (w != 0) x = a[l - w];",
              [](int l) { return l % 32 ? 100 : 0; });
  expect_each(R"(const int w = l % 32; a[l] = w;
                 if (w == 1) a[l] += a[l - 1]; if (w == 2) a[l] += a[l - 1]; if (w == 3) a[l] += a[l - 1];
                 x = a[l - w + 3];)",
              [](int) { return 6; });
}

TEST_F(Warps, AllReadAStructBeforeAnyOverwritesIt) {
  expect_each("QUALIFIER local Three t[96]; t[l].r = l; t[l] = t[(l & ~31) + (l + 31) % 32]; x = t[l].r;", one_before,
              "typedef struct { int p, q, r; } Three;");
}

TEST_F(Warps, ALoopThatGetsOnByItselfIsNoSpinLock) {
  for (const std::string loop : {"while (x < 31 && a[(l & ~31) + x] < l) ++x;", "while (x < a[l]) ++x;"})
    expect_each(loop + "for (int s = 1; s < 32; s *= 2) a[l] += a[l ^ s]; x = x / 1000 + a[l];", sum_of_warp);
}

TEST_F(Warps, AWorkItemMayStillWaitForItsTurn) {
  for (const std::string wait : {"while (a[0] != l) {}", "for (int tries = 0; tries < 99 && a[0] != l; ++tries) {}",
                                 "while (a[0] != l) a[l] = 0;"})
    expect_each(wait + "x = a[0]; a[0] = x + 1;", std::identity(), "", "volatile");
}

TEST_F(Warps, ALoopThatStepsOnlyWhenItHasWaitedOrGoesRoundIsStillASpinLock) {
  for (const std::string wait : {"for (int i = 0; i < l;) if (a[i] < 0) ++i;", "for (int i = 0; i < l;) i += a[i] < 0;",
                                 "for (uint i = 0; l > 0 && a[i % l] != -l; ++i) {}"})
    expect_each(wait + "x = l > 0 ? -a[l - 1] : 0; a[l] = -x - 1;", std::identity(), "", "volatile");
}

TEST_F(Warps, AFunctionThatAsksNotToBeInlinedRunsInStep) {
  expect_each("x = turn(a, l);", one_before, R"(
    __attribute__((noinline)) int turn(QUALIFIER int* a, int l) {
      int own[3] = {0, 0, 0};
      own[l % 3] = a[(l & ~31) + (l + 31) % 32];
      a[l] = own[l % 3];
      return a[l] + own[(l + 1) % 3];
    })");
}

TEST_F(Warps, ASpinLockTakesPrecedence) {
  expect_each(R"(
    local int lock, count;
    if (l == 0) lock = count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_xchg(&lock, 1)) {}
    count += a[l];
    atomic_xchg(&lock, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    x = count;)",
              [](int) { return 95 * 48; });
}

}  // namespace
}  // namespace weft::test
