// Atomic functions under contention, and the functions on generic pointers.
#include <gmock/gmock.h>

#include <numeric>

#include "tests/builtins/expressions.h"

namespace weft::test {
namespace {

using ::testing::ElementsAre;

constexpr int kItems = 4000;
constexpr int kGroup = 50;

class AtomicTest : public DeviceTest {
 protected:
  // Runs `body` in each work-item `i`, on cells that start as `cells`. What it puts in `ticket` must be 0 to kItems
  // - 1.
  template <class T>
  std::vector<T> contend(const std::string& body, const std::vector<T>& cells) {
    const std::string source =
        "kernel void k(global T* cell, global int* tickets) { int i = get_global_id(0), ticket;" + body +
        "tickets[i] = ticket; }";
    const Memory memory = buffer(cells);
    const Memory tickets = zeros<int>(kItems);
    run(kernel(source, "-cl-std=CL3.0 -DT=" + type_name<T>()), {.global = {kItems}, .local = {kGroup}}, memory,
        tickets);
    std::vector<int> expected(kItems);
    std::iota(expected.begin(), expected.end(), 0);
    std::vector<int> got = read<int>(tickets);
    std::ranges::sort(got);
    EXPECT_EQ(got, expected) << type_name<T>();
    return read<T>(memory);
  }

  template <class T>
  void expect_old_atomics(const std::string& prefix) {
    const std::string body = "\n#define DO(name) " + prefix + R"(##name
        ticket = DO(inc)(cell);
        DO(dec)(cell + 1);
        DO(add)(cell + 2, (T)i);
        DO(sub)(cell + 3, (T)2);
        DO(min)(cell + 4, (T)(i - 5));
        DO(max)(cell + 5, (T)(i - 5));
        DO(and)(cell + 6, ~((T)1 << i % 4));
        DO(or)(cell + 7, (T)1 << i % 4);
        DO(xor)(cell + 8, (T)(i + 1));
        DO(add)(cell + 9, DO(xchg)(cell + 10, (T)1));
        for (T seen = 0, found; (found = DO(cmpxchg)(cell + 11, seen, seen + 3)) != seen;) seen = found;)";
    EXPECT_THAT(
        contend<T>(body, {0, 0, 0, 0, 9, 9, 255, 16, 0, 0, 0, 0}),
        ElementsAre(kItems, T(-kItems), kItems * (kItems - 1) / 2, T(-2 * kItems), std::is_signed_v<T> ? T(-5) : 0,
                    std::is_signed_v<T> ? kItems - 6 : T(-1), 240, 31, kItems, kItems - 1, 1, 3 * kItems));
  }

  template <class T>
  void expect_c11_atomics() {
    const std::string body = "global atomic_" + type_name<T>() + R"(* a = (global void*)cell;
        ticket = atomic_fetch_add(a, (T)1);
        atomic_fetch_sub_explicit(a + 1, (T)2, memory_order_relaxed);
        atomic_fetch_min_explicit(a + 2, (T)(i - 5), memory_order_acquire, memory_scope_device);
        atomic_fetch_max(a + 3, (T)(i - 5));
        atomic_fetch_and(a + 4, ~((T)1 << i % 4));
        atomic_fetch_or_explicit(a + 5, (T)1 << i % 4, memory_order_acq_rel, memory_scope_all_devices);
        atomic_fetch_xor(a + 6, (T)(i + 1));
        atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device);
        atomic_store_explicit(a + 7, (T)7, memory_order_release);)";
    EXPECT_THAT(contend<T>(body, {0, 0, 9, 9, 255, 16, 0, 0}),
                ElementsAre(kItems, T(-2 * kItems), std::is_signed_v<T> ? T(-5) : 0,
                            std::is_signed_v<T> ? kItems - 6 : T(-1), 240, 31, kItems, 7));
  }

  template <class T>
  void expect_compare_exchange() {
    const std::string body = "global atomic_" + type_name<T>() + R"(* a = (global void*)cell;
        T seen = atomic_load(a);
        while (!atomic_compare_exchange_weak(a, &seen, seen + 1)) {}
        ticket = seen;
        T taken = atomic_exchange(a + 1, (T)1);
        seen = -1;
        while (!atomic_compare_exchange_strong_explicit(a + 2, &seen, seen + taken, memory_order_relaxed, memory_order_relaxed)) {})";
    EXPECT_THAT(contend<T>(body, {0, 0, 0}), ElementsAre(kItems, 1, kItems - 1));
  }
};

TEST_F(AtomicTest, OldAtomicsLoseNoUpdate) {
  expect_old_atomics<int32_t>("atomic_");
  expect_old_atomics<uint32_t>("atom_");
  expect_old_atomics<int64_t>("atom_");
  expect_old_atomics<uint64_t>("atom_");
}

TEST_F(AtomicTest, C11AtomicsLoseNoUpdate) {
  expect_c11_atomics<int32_t>();
  expect_c11_atomics<uint64_t>();
}

TEST_F(AtomicTest, AFailedExchangeReportsWhatItFound) {
  expect_compare_exchange<int32_t>();
  expect_compare_exchange<float>();
  expect_compare_exchange<double>();
}

TEST_F(AtomicTest, LocalAtomicsAndFlagsCountWithinTheGroup) {
  const std::string body = R"(
      local atomic_int count;
      local atomic_flag flag;
      if (get_local_id(0) == 0) {
        atomic_init(&count, i);
        atomic_flag_clear(&flag);
      }
      barrier(CLK_LOCAL_MEM_FENCE);
      ticket = atomic_fetch_add_explicit(&count, 1, memory_order_relaxed, memory_scope_work_group);
      if (!atomic_flag_test_and_set(&flag)) atomic_inc(cell);)";
  EXPECT_THAT(contend<int>(body, {0}), ElementsAre(kItems / kGroup));
}

using GenericPointerTest = DeviceTest;

TEST_F(GenericPointerTest, APointerKnowsItsAddressSpace) {
  const std::string source = R"(
      kernel void k(global int* out) {
        local int shared;
        int own, i = get_global_id(0);
        int* p = i == 0 ? (int*)out : i == 1 ? (int*)&shared : (int*)&own;
        out[i] = (to_global(p) == p) + 2 * (to_local(p) == p) + 4 * (to_private(p) == p) +
                 8 * (get_fence(p) == CLK_LOCAL_MEM_FENCE);
      })";
  const Memory out = zeros<int>(3);
  run(kernel(source, "-cl-std=CL3.0"), {.global = {3}, .local = {3}}, out);
  EXPECT_THAT(read<int>(out), ElementsAre(1, 10, 4));
}

}  // namespace
}  // namespace weft::test
