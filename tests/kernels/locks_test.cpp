// Work-items that wait for one another.

#include "tests/kernels/kernel_test.h"

namespace weft::test {
namespace {

using Locks = KernelTest;

TEST_F(Locks, ASpinLockExcludesAndDoesNotDeadlock) {
  for (const char* acquire : {"while (atomic_cmpxchg(lock, 0, 1) != 0);", "while (atomic_xchg(lock, 1));"}) {
    const Kernel k = kernel(std::string("kernel void k(volatile global int* count, volatile global int* lock) {") +
                            acquire + "*count += 1; mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_xchg(lock, 0); }");
    const Memory count = zeros<int>(1);
    run(k, {.global = {370}, .local = {37}}, count, zeros<int>(1));
    EXPECT_EQ(read<int>(count), std::vector{370}) << acquire;
  }
}

TEST_F(Locks, ASpinLockInAFunctionDoesNotDeadlock) {
  expect_each(
      R"(
      local int lock, count;
      if (lid == 0) lock = count = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      acquire(&lock);
      *(volatile local int*)&count += 1;
      atomic_xchg(&lock, 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = count;)",
      [](Item w) { return w.size; },
      "__attribute__((noinline)) void acquire(volatile local int* lock) { while (atomic_cmpxchg(lock, 0, 1)); }");
}

TEST_F(Locks, AGroupMayWaitForTheOneBeforeIt) {
  const Kernel k = kernel(R"(
    kernel void k(global int* out, volatile global int* turn) {
      if (get_local_id(0) != 0) return;
      while (*turn != get_group_id(0));
      out[get_global_id(0)] = atomic_inc(turn) + 1;
    })");
  EXPECT_EQ(output_of<int>(k, {.global = {800}, .local = {8}}, zeros<int>(1)),
            table(800, [](int i) { return i % 8 == 0 ? i / 8 + 1 : 0; }));
}

struct Lock {
  const char* acquire;
  const char* release;
};

// All but the first few look like a loop that only retries.
constexpr auto kLocks = std::to_array<Lock>({
    {"while (atomic_xchg(lock, 1));", "atomic_xchg(lock, 0);"},
    {"int own = atomic_inc(lock); while (lock[1] != own);", "atomic_inc(lock + 1);"},
    {"int got[2] = {0}; while (!got[n]) got[n] = atomic_or(lock, 1) == 0;", "atomic_and(lock, 0);"},
    {"do old = *lock & ~1; while (atomic_cmpxchg(lock, old, old | 1) != old);", "atomic_and(lock, ~1);"},
    {"do old = *lock; while (old < 0 || atomic_cmpxchg(lock, old, old - 1) != old);", "atomic_inc(lock);"},
    {"do old = *lock; while (atomic_cmpxchg(lock, old, old | 1) != old || old);", "atomic_xchg(lock, 0);"},
    {"for (int seen; (seen = atomic_cmpxchg(lock, old, old + 1)) != old;) if (seen % 2 == 0) old = seen;",
     "atomic_inc(lock);"},
    {"do { do old = *lock; while (atomic_cmpxchg(lock, old, old | 1) != old); } while (old);", "atomic_xchg(lock, 0);"},
    {"for (bool got = false; !got;) { do { old = *lock; if (old) break; got = atomic_cmpxchg(lock, old, 1) == old; }"
     " while (!got); }",
     "atomic_xchg(lock, 0);"},
    {"do old = lock[1]; while (atomic_cmpxchg(lock, old, old + 1) != old);", "atomic_inc(lock + 1);"},
});

TEST_F(Locks, ATicketDrawnUnderAnyLockIsKeptAcrossABarrier) {
  for (const auto& [acquire, release] : kLocks) {
    const Kernel k = kernel(std::string(R"(
      kernel void k(global int* out, volatile global int* lock, global int* next, int n) {
        int old = 0;
        )") + acquire + "const int ticket = (*next)++;" +
                            release + R"(
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[get_global_id(0)] = ticket;
      })");
    std::vector<int> tickets = output_of<int>(k, {.global = {148}, .local = {37}}, zeros<int>(2), zeros<int>(1), 1);
    std::ranges::sort(tickets);
    EXPECT_EQ(tickets, table(148, [](int i) { return i; })) << acquire;
  }
}

TEST_F(Locks, AValueIsNotReadBeforeItsLockInALoop) {
  expect_each(R"(
      local int lock, next, drawn[64];
      if (lid == 0) lock = next = 0;
      drawn[lid] = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      int ticket = 0;
      for (int k = 0, n = min(size, 1) + out[0] / 2; k < n; ++k) {
        while (atomic_cmpxchg(&lock, 0, 1));
        ticket = next++;
        atomic_xchg(&lock, 0);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      drawn[ticket] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (i != 0) out[i] = drawn[lid];)",
              [](Item w) { return static_cast<int>(w.i != 0); });
}

TEST_F(Locks, ASignalMayTravelThroughABufferThatIsPassedTwice) {
  const Kernel k = kernel(R"(
    kernel void k(global int* done, global int* written, global int* read) {
      const int i = get_global_id(0);
      while (i != 0 && !read[i]) written[i] = atomic_or(done + i - 1, 0);
      atomic_xchg(done + i, 1);
    })");
  const Memory twice = zeros<int>(16);
  EXPECT_EQ(output_of<int>(k, {.global = {16}, .local = {16}}, twice, twice), std::vector(16, 1));
}

TEST_F(Locks, WorkItemsMayAllWaitForTheFirst) {
  for (const char* body :
       {"if (lid != 0) while (*turn == 0); else *turn = 7;", "if (lid == 0) *turn = 7; else while (*turn == 0);",
        "if (lid != 0) while (*turn == 0); out[i] = 1; if (lid < out[i]) atomic_xchg(turn, 7);"}) {
    expect_each(std::string(R"(
      volatile local int turn[1];
      if (lid == 0) *turn = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      )") + body + "out[i] = *turn;",
                [](Item) { return 7; });
  }
}

TEST_F(Locks, AWaitIsFoundHoweverItsSignalTravels) {
  for (const char* body : {"if (lid == 0) *box = (Box){7, 1, 2}; else while (box->turn == 0);",
                           "for (int t = 1 + out[i]; t >= 0; --t) if (t == lid || t == 1 + out[i] && lid > 1) { while "
                           "(box->turn < 7 * (t != 0));"
                           " box->turn = 7; }",
                           "int seen = lid == 0; int* place = &seen; while (!seen) note(&place, box->turn); "
                           "atomic_xchg(&box->turn, 7);"}) {
    expect_each(
        std::string(R"(
      volatile local Box box[1];
      if (lid == 0) box->turn = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      )") + body +
            "out[i] = box->turn;",
        [](Item) { return 7; },
        "typedef struct { int turn, a, b; } Box;"
        "__attribute__((noinline)) void note(int** place, int value) { **place = value; }");
  }
}

TEST_F(Locks, ARowMayWaitForOneThatStillHasALongWalkToMake) {
  const Kernel k = kernel(R"(
    kernel void k(global int* out, global const int* in, volatile global int* rows_done, int n) {
      const int x = get_local_id(0), y = get_local_id(1);
      while (*rows_done < 64 * y);
      int sum = 0;
      for (int i = x; i < n * n; i += n) sum += in[i];
      out[64 * y + x] = sum;
      atomic_inc(rows_done);
    })");
  EXPECT_EQ(
      output_of<int>(k, {.global = {64, 3}, .local = {64, 3}}, buffer(std::vector(600 * 600, 1)), zeros<int>(1), 600),
      std::vector(192, 600));
}

}  // namespace
}  // namespace weft::test
