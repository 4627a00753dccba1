// Functions in which work-items take part together: work-group and sub-group functions, and async copies.
#include <functional>
#include <numeric>
#include <optional>

#include "target/capabilities.h"
#include "tests/builtins/expressions.h"

namespace weft::test {
namespace {

// One work-item's view of its group or sub-group.
struct View {
  std::vector<double> x;
  std::vector<bool> active;
  size_t own;
};

// A reference gives nothing where the result is undefined.
struct Case {
  std::string expression;
  std::function<std::optional<double>(const View&)> reference;
};

struct Operation {
  std::string name;
  double identity;
  std::function<double(double, double)> combine;
};

double fold(const Operation& operation, const View& view, size_t first, size_t end) {
  double total = operation.identity;
  for (size_t i = first; i < std::min(end, view.x.size()); ++i) {
    if (view.active[i]) total = operation.combine(total, view.x[i]);
  }
  return total;
}

template <class T>
std::vector<Operation> basic_operations() {
  constexpr bool kInteger = std::is_integral_v<T>;
  return {{"add", 0, std::plus()},
          {"min", kInteger ? double(std::numeric_limits<T>::max()) : INFINITY,
           [](double a, double b) { return std::min(a, b); }},
          {"max", kInteger ? double(std::numeric_limits<T>::min()) : -INFINITY,
           [](double a, double b) { return std::max(a, b); }}};
}

void add_collectives(std::vector<Case>& cases, const std::string& prefix, const Operation& operation) {
  const std::string call = operation.name + "(x)";
  cases.push_back({prefix + "reduce_" + call, [=](const View& v) { return fold(operation, v, 0, v.x.size()); }});
  cases.push_back({prefix + "scan_inclusive_" + call, [=](const View& v) { return fold(operation, v, 0, v.own + 1); }});
  cases.push_back({prefix + "scan_exclusive_" + call, [=](const View& v) { return fold(operation, v, 0, v.own); }});
}

Case from_lane(const std::string& expression, const std::function<size_t(size_t own)>& lane) {
  return {expression, [=](const View& v) {
            const size_t source = lane(v.own);
            return source < v.x.size() && v.active[source] ? std::optional(v.x[source]) : std::nullopt;
          }};
}

uint64_t lanes_where(const View& view, const std::function<bool(double)>& holds) {
  uint64_t lanes = 0;
  for (size_t i = 0; i < view.x.size(); ++i) lanes |= uint64_t{view.active[i] && holds(view.x[i])} << i;
  return lanes;
}

uint64_t active_lanes(const View& view) {
  return lanes_where(view, [](double) { return true; });
}
uint64_t positive_lanes(const View& view) {
  return lanes_where(view, [](double x) { return x > 0; });
}

class GroupTest : public ExpressionTest {
 protected:
  // Two groups of 7 x 3 x 2, in runs of `run_size`. Under `diverge`, a third of the work-items skip the calls.
  template <class T>
  void expect_right(const std::vector<Case>& cases, size_t run_size, bool diverge = false) {
    Inputs<T> inputs;
    for (size_t i = 0; i < 2 * kGroupSize; ++i)
      inputs.add(T(int(random_() % 6) - 2), T(!diverge || random_() % 3 != 0));
    Evaluation job{.expressions = expressions_of(cases), .global = {7, 3, 4}, .local = {7, 3, 2}};
    if (diverge) job.statements = "if (y == 0) return;";
    if (run_size != kGroupSize)
      job.attributes = "__attribute__((intel_reqd_sub_group_size(" + std::to_string(run_size) + ")))";
    const auto results = evaluate<double>(job, inputs);

    for (size_t i = 0; i < inputs.size(); ++i) {
      View view{.x = {}, .active = {}, .own = i % kGroupSize % run_size};
      const size_t first = i - view.own;
      for (size_t member = first; member < std::min(first + run_size, (i / kGroupSize + 1) * kGroupSize); ++member) {
        view.x.push_back(static_cast<double>(inputs.x[member]));
        view.active.push_back(inputs.y[member] != 0);
      }
      for (size_t c = 0; c < cases.size() && view.active[view.own]; ++c) {
        ASSERT_EQ(results[c][i], cases[c].reference(view).value_or(results[c][i]))
            << type_name<T>() << " " << cases[c].expression << " in work-item " << i << " of runs of " << run_size;
      }
    }
  }

  template <class T>
  void expect_work_group_functions() {
    std::vector<Case> cases = {
        from_lane("work_group_broadcast(x, 5, 1, 1)", [](size_t) { return 33; }),
        {"work_group_all(x > 0) + 2 * work_group_all((int)y * 8)", [](const View&) { return 2; }},
        {"work_group_any(x > 0) + 2 * work_group_any(x > 9)", [](const View&) { return 1; }},
    };
    for (const Operation& operation : basic_operations<T>()) add_collectives(cases, "work_group_", operation);
    expect_right<T>(cases, kGroupSize);
  }

  template <class T>
  void expect_sub_group_functions(size_t size) {
    std::vector<Case> cases = {
        from_lane("sub_group_broadcast(x, 1)", [](size_t) { return 1; }),
        from_lane("sub_group_broadcast((T3)(y, y, x), 0).z", [](size_t) { return 0; }),
        from_lane("sub_group_shuffle(x, get_sub_group_local_id() / 2)", [](size_t own) { return own / 2; }),
        from_lane("sub_group_shuffle_xor(x, 3)", [](size_t own) { return own ^ 3; }),
        from_lane("sub_group_shuffle_up(x, 2)", [](size_t own) { return own - 2; }),
        from_lane("sub_group_shuffle_down(x, 1)", [](size_t own) { return own + 1; }),
        from_lane("sub_group_rotate(x, -1)", [=](size_t own) { return (own - 1) % size; }),
        from_lane("sub_group_clustered_rotate(x, 1, 4)", [](size_t own) { return (own / 4 * 4) + ((own + 1) % 4); }),
    };
    for (const Operation& operation : basic_operations<T>()) add_collectives(cases, "sub_group_", operation);
    expect_right<T>(cases, size);
  }

  static constexpr size_t kGroupSize = 42;
};

TEST_F(GroupTest, WorkGroupFunctionsMayFollowEachOther) {
  expect_work_group_functions<int32_t>();
  expect_work_group_functions<Half>();
  expect_work_group_functions<double>();
}

TEST_F(GroupTest, SubGroupFunctionsWorkAtEverySizeWithAShortLastSubGroup) {
  expect_sub_group_functions<double>(4);
  expect_sub_group_functions<int64_t>(8);
  expect_sub_group_functions<Half>(8);
  expect_sub_group_functions<float>(16);
  expect_sub_group_functions<int8_t>(16);
  expect_sub_group_functions<int32_t>(32);
  expect_sub_group_functions<float>(64);
}

TEST_F(GroupTest, NonUniformFunctionsSeeOnlyTheWorkItemsThatCallThem) {
  std::vector<Operation> operations = basic_operations<int>();
  operations.insert(operations.end(), {{"mul", 1, std::multiplies()},
                                       {"and", -1, std::bit_and<int>()},
                                       {"or", 0, std::bit_or<int>()},
                                       {"xor", 0, std::bit_xor<int>()},
                                       {"logical_and", 1, std::logical_and()},
                                       {"logical_or", 0, std::logical_or()},
                                       {"logical_xor", 0, std::not_equal_to<bool>()}});
  const auto first = [](const View& v) { return size_t(std::countr_zero(active_lanes(v))); };
  const auto below = [](const View& v, size_t end) { return std::popcount(positive_lanes(v) & ((1UL << end) - 1)); };
  std::vector<Case> cases = {
      {"sub_group_elect()", [=](const View& v) { return v.own == first(v); }},
      {"sub_group_broadcast_first(x)", [=](const View& v) { return v.x[first(v)]; }},
      from_lane("sub_group_non_uniform_broadcast(x, 2)", [](size_t) { return 2; }),
      {"sub_group_non_uniform_all(x > 0)", [](const View& v) { return positive_lanes(v) == active_lanes(v); }},
      {"sub_group_non_uniform_any(x > 0)", [](const View& v) { return positive_lanes(v) != 0; }},
      {"sub_group_non_uniform_all_equal(x > 0)",
       [](const View& v) { return positive_lanes(v) == 0 || positive_lanes(v) == active_lanes(v); }},
      {"as_ulong(sub_group_ballot(x > 0).xy)", positive_lanes},
      {"sub_group_inverse_ballot(sub_group_ballot(x > 0))", [](const View& v) { return v.x[v.own] > 0; }},
      {"sub_group_ballot_bit_extract(sub_group_ballot(x > 0), 1)",
       [](const View& v) { return positive_lanes(v) >> 1 & 1; }},
      {"sub_group_ballot_bit_count((uint4)(-1)) == get_max_sub_group_size()", [](const View&) { return 1; }},
      {"get_max_sub_group_size() - sub_group_ballot_find_msb((uint4)(-1))", [](const View&) { return 1; }},
      {"get_max_sub_group_size() - sub_group_ballot_find_lsb(as_uint4((ulong2)(1UL << (get_max_sub_group_size() - 1), "
       "0)))",
       [](const View&) { return 1; }},
      {"sub_group_ballot_inclusive_scan(sub_group_ballot(x > 0))", [=](const View& v) { return below(v, v.own + 1); }},
      {"sub_group_ballot_exclusive_scan(sub_group_ballot(x > 0))", [=](const View& v) { return below(v, v.own); }},
      {"sub_group_ballot_find_lsb(sub_group_ballot(1))", first},
      {"sub_group_ballot_find_msb(sub_group_ballot(1))",
       [](const View& v) { return std::bit_width(active_lanes(v)) - 1; }},
  };
  for (const Operation& operation : operations) {
    add_collectives(cases, "sub_group_non_uniform_", operation);
    cases.push_back({"sub_group_clustered_reduce_" + operation.name + "(x, 4)",
                     [=](const View& v) { return fold(operation, v, v.own / 4 * 4, (v.own / 4 * 4) + 4); }});
  }
  for (const size_t size : target::kSubGroupSizes) expect_right<int>(cases, size, true);
}

TEST_F(GroupTest, MasksOfTheLargestSubGroupFillTwoWords) {
  const auto below = [](size_t end) { return (1UL << end) - 1; };
  expect_right<int>(
      {{"as_ulong(get_sub_group_eq_mask().xy)", [](const View& v) { return 1UL << v.own; }},
       {"as_ulong(get_sub_group_le_mask().xy)", [=](const View& v) { return below(v.own + 1); }},
       {"as_ulong(get_sub_group_ge_mask().xy)", [=](const View& v) { return below(v.x.size()) - below(v.own); }}},
      64);
}

TEST_F(GroupTest, IntelsFunctionsAreNoMacros) {
  for (const char* language : {"-cl-std=CL1.2", "-cl-std=CL3.0", "-cl-std=CLC++"}) {
    const Memory values = buffer<int>({0, 1, 2, 3, 4, 5, 6, 7});
    run(kernel(R"(
      #define intel_sub_group_shuffle intel_sub_group_shuffle
      float2 __attribute__((overloadable)) intel_sub_group_shuffle_xor(float2, uint);
      #ifdef __cplusplus
      using ::intel_sub_group_broadcast;
      #endif
      kernel void k(global int* v) {
        const int x = intel_sub_group_block_read((global uint*)v);
        v[x] = (intel_sub_group_shuffle)(x, 4) + intel_sub_group_broadcast((short2)x, 1).y + intel_sub_group_shuffle_xor(10 * x, 1);
      })",
               language),
        {.global = {8}, .local = {8}}, values);
    EXPECT_EQ(read<int>(values), (std::vector{15, 5, 35, 25, 55, 45, 75, 65})) << language;
  }
}

TEST_F(GroupTest, MovingAHalfKeepsASignallingNan) {
  constexpr uint16_t kSignallingNan = 0x7c01;
  Inputs<Half> inputs;
  for (int i = 0; i < 8; ++i) inputs.add(from_bits<Half>(kSignallingNan));
  Evaluation job{.attributes = "__attribute__((intel_reqd_sub_group_size(8)))", .local = {8}};
  for (const char* move :
       {"work_group_broadcast(x, 1)", "sub_group_broadcast((T2)(y, x), 1).y", "sub_group_non_uniform_broadcast(x, 1)",
        "sub_group_broadcast_first(x)", "sub_group_shuffle(x, i ^ 1)", "sub_group_shuffle_xor(x, 1)",
        "sub_group_rotate(x, 1)", "intel_sub_group_shuffle_down(x, x, 1)"})
    job.expressions.push_back("as_ushort(" + std::string(move) + ")");
  const auto results = evaluate<uint16_t>(job, inputs);
  for (size_t e = 0; e < results.size(); ++e)
    EXPECT_EQ(results[e], std::vector(inputs.size(), kSignallingNan)) << job.expressions[e];
}

TEST_F(GroupTest, SubGroupQueriesDescribeRunsOfLinearIds) {
  const auto constant = [](double value) { return [=](const View&) { return value; }; };
  const auto from = [](const View& v, size_t first) { return (1U << v.x.size()) - (1U << first); };
  expect_right<int>(
      {
          {"get_sub_group_local_id()", [](const View& v) { return v.own; }},
          {"get_sub_group_size()", [](const View& v) { return v.x.size(); }},
          {"get_max_sub_group_size()", constant(16)},
          {"get_num_sub_groups()", constant(3)},
          {"get_enqueued_num_sub_groups()", constant(3)},
          {"get_sub_group_id() == get_local_linear_id() / 16", constant(1)},
          {"get_sub_group_eq_mask().x", [](const View& v) { return 1U << v.own; }},
          {"get_sub_group_lt_mask().x", [](const View& v) { return (1U << v.own) - 1; }},
          {"get_sub_group_le_mask().x", [](const View& v) { return (2U << v.own) - 1; }},
          {"get_sub_group_ge_mask().x", [=](const View& v) { return from(v, v.own); }},
          {"get_sub_group_gt_mask().x", [=](const View& v) { return from(v, v.own + 1); }},
          {"sub_group_all(y) + 2 * sub_group_any(x > 9)", constant(1)},
      },
      16);
}

TEST_F(GroupTest, IntelShufflesAndBlocksAndTheSubGroupBarrierMoveDataBetweenLanes) {
  const std::string source = R"(
      __attribute__((intel_reqd_sub_group_size(4))) kernel void k(global uint* out, global const uint* in) {
        local uint shared[4];
        uint lane = get_sub_group_local_id();
        uint2 x = intel_sub_group_block_read2(in);
        shared[lane] = x.x;
        sub_group_barrier(CLK_LOCAL_MEM_FENCE);
        intel_sub_group_block_write4(out, (uint4)(intel_sub_group_shuffle_down(x.x, x.y, 3), intel_sub_group_shuffle_up(x.x, x.y, 1),
                                                  intel_sub_group_shuffle(x, 3 - lane).y, intel_sub_group_shuffle_xor(x.x, 1)));
        intel_sub_group_block_write(out + 16, shared[lane ^ 2]);
      })";
  const Memory out = zeros<int>(20);
  run(kernel(source), {.global = {4}, .local = {4}}, out, buffer<int>({0, 1, 2, 3, 4, 5, 6, 7}));
  EXPECT_EQ(read<int>(out), (std::vector{3, 4, 5, 6, 3, 4, 5, 6, 7, 6, 5, 4, 1, 0, 3, 2, 2, 3, 0, 1}));
}

TEST_F(GroupTest, AsyncCopiesGatherAndScatterMoreElementsThanThereAreWorkItems) {
  const std::string source = R"(
      kernel void k(global short3* out, global const short3* in) {
        local short3 tile[22];
        size_t start = 33 * get_group_id(0);
        prefetch(in + start, 33);
        event_t copies = async_work_group_copy(tile, in + start, 11, 0);
        async_work_group_strided_copy(tile + 11, in + start, 11, 3, copies);
        wait_group_events(1, &copies);
        event_t back[2] = {async_work_group_strided_copy(out + start, tile, 11, 2, 0),
                           async_work_group_copy(out + start + 22, tile + 11, 11, 0)};
        wait_group_events(2, back);
      })";
  // A short3 has the size of a long.
  std::vector<int64_t> in(66);
  std::iota(in.begin(), in.end(), 0x100020003);
  std::vector<int64_t> expected(in.size());
  for (const size_t start : {0, 33}) {
    for (size_t i = 0; i < 11; ++i) {
      expected[start + (2 * i)] = in[start + i];
      expected[start + 22 + i] = in[start + (3 * i)];
    }
  }
  const Memory out = zeros<int64_t>(in.size());
  run(kernel(source), {.global = {6, 2}, .local = {3, 2}}, out, buffer(in));
  std::vector<int64_t> got = read<int64_t>(out);
  for (int64_t& element : got) element &= 0xffffffffffff;
  EXPECT_EQ(got, expected);
}

}  // namespace
}  // namespace weft::test
