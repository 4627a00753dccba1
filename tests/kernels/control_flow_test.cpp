// Work-items that take different paths.

#include "tests/kernels/kernel_test.h"

namespace weft::test {
namespace {

using ControlFlow = KernelTest;

TEST_F(ControlFlow, EachWorkItemTakesItsOwnBranch) {
  expect_each("if (i % 3 == 0) out[i] = 10 * i; else if (i % 3 == 1) { if (i & 4) out[i] = -i; } else out[i] = 7;",
              [](Item w) { return std::array{10 * w.i, (w.i & 4) != 0 ? -w.i : 0, 7}[w.i % 3]; });
}

TEST_F(ControlFlow, ALoopEndsAtADifferentCountForEachWorkItem) {
  expect_each("int steps = 0; for (int n = i + 1; n != 1; ++steps) n = n & 1 ? 3 * n + 1 : n / 2; out[i] = steps;",
              [](Item w) {
                int steps = 0;
                for (int n = w.i + 1; n != 1; ++steps) n = n % 2 == 1 ? 3 * n + 1 : n / 2;
                return steps;
              });
}

TEST_F(ControlFlow, AUniformCounterKeepsTheValueAtWhichEachWorkItemLeft) {
  expect_each("int n = 0; for (; n < 1000; ++n) { if (n & 1) continue; if (n * n >= i) break; } out[i] = n;",
              [](Item w) {
                int n = 0;
                while (n * n < w.i) n += 2;
                return n;
              });
}

TEST_F(ControlFlow, AGotoLeavesTwoLoopsAtOnce) {
  expect_each(R"(
      int a, b;
      for (a = 2; a < 20; ++a)
        for (b = a; b < 100; ++b)
          if (a * b == i) goto found;
      a = b = 0;
    found:
      out[i] = 1000 * a + b;)",
              [](Item w) {
                for (int a = 2; a * a <= w.i; ++a) {
                  if (w.i % a == 0) return 1000 * a + w.i / a;
                }
                return 0;
              });
}

TEST_F(ControlFlow, AGotoEntersALoopInTheMiddle) {
  expect_each(R"(
      int sum = 0, n = i % 5;
      if (i & 1) goto middle;
      while (n > 0) {
        sum += 100;
      middle:
        sum += 1;
        --n;
      }
      out[i] = sum;)",
              [](Item w) { return w.i % 2 == 0 ? 101 * (w.i % 5) : 1 + 101 * std::max(w.i % 5 - 1, 0); });
}

TEST_F(ControlFlow, SwitchCasesFallThrough) {
  expect_each(R"(
      switch (i % 6) {
        case 0: out[i] += 1;
        case 1: out[i] += 10; break;
        default: out[i] += 100;
        case 4: out[i] += 1000; return;
        case 5: break;
      }
      out[i] += 10000;)",
              [](Item w) { return std::array{10011, 10010, 1100, 1100, 1000, 10000}[w.i % 6]; });
}

TEST_F(ControlFlow, ASwitchMayHaveADefaultThatNoValueReaches) {
  expect_each(R"(
      switch ((i & 3) * 37) {
        default: if (out[i] > 0) out[i + 1] = 7;
        case 0: out[i] += 1; break;
        case 37: if (i < 37) out[i] += 2; break;
        case 74: if (i < 74) out[i] += 3; break;
        case 111: if (i < 111) out[i] += 4;
      })",
              [](Item w) { return w.i % 4 == 0 || w.i < w.i % 4 * 37 ? w.i % 4 + 1 : 0; });
}

TEST_F(ControlFlow, AWorkItemThatReturnsWritesNothingMore) {
  expect_each("for (int n = 0; n < 4; ++n) { if (n == i % 7) return; out[i] += 1; } out[i] = -1;",
              [](Item w) { return w.i % 7 < 4 ? w.i % 7 : -1; });
}

TEST_F(ControlFlow, AFunctionCalledByOnlySomeWorkItemsActsOnlyForThem) {
  expect_each(
      "if (i % 3 == 1) mark(out, 5); if (i % 2 == 0) mark(out, i);",
      [](Item w) { return (w.i % 3 == 1 ? 5 : 0) + (w.i % 2 == 0 && w.i < 50 ? w.i : 0); }, R"(
      __attribute__((noinline)) void mark(global int* out, int amount) {
        if (amount < 50) out[get_global_id(0)] += amount;
      })");
}

TEST_F(ControlFlow, AWorkItemThatSkipsALoadDoesNotFault) {
  expect_each("global int* p = i % 3 == 0 ? out + i : 0; if (p) *p += 9;", [](Item w) { return w.i % 3 == 0 ? 9 : 0; });
}

TEST_F(ControlFlow, AUniformLoadInABranchThatNobodyTakesDoesNotFault) {
  const Kernel k = kernel(R"(
    kernel void k(global int* out, global const int* absent, int from) {
      const int i = get_global_id(0);
      out[i] = i >= from ? absent[0] : 3;
    })");
  EXPECT_EQ(output_of<int>(k, {.global = {40}}, cl_mem{}, 40), std::vector(40, 3));
}

// Cases that only compute are merged, and the function's other switches then become tables too.
TEST_F(ControlFlow, ALargeSwitchMayChooseBetweenLocalArrays) {
  std::string arrays;
  std::string factors;
  for (int n = 0; n < 14; ++n) {
    const std::string label = "case " + std::to_string(n) + ": ";
    arrays += label + (n % 3 == 0 ? "from = up; break;" : "from = down; break;");
    factors += label + "r *= " + std::to_string(n + 2) + "; break;";
  }
  const std::string choose = "local int* from = up; switch (i) {" + arrays + "} int r = from[size - 1 - lid];";
  expect_each("local int up[64], down[64]; up[lid] = lid, down[lid] = -lid; barrier(CLK_LOCAL_MEM_FENCE);" + choose +
                  "switch (i) {" + factors + "} out[i] = r;",
              [](Item w) { return (w.i >= 14 ? 1 : (w.i % 3 == 0 ? 1 : -1) * (w.i + 2)) * (w.size - 1 - w.lid); });
}

TEST_F(ControlFlow, UnoptimisedCodeDivergesToo) {
  expect_each(
      "int sum = 0; for (int n = 0; n < i % 9; ++n) if (n != 2) sum += twice(n); out[i] = sum;",
      [](Item w) {
        const int n = w.i % 9;
        return n * (n - 1) - (n > 2 ? 4 : 0);
      },
      "int twice(int n) { return 2 * n; }", "-cl-opt-disable");
}

}  // namespace
}  // namespace weft::test
