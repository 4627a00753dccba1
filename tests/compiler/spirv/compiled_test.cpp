// Kernels that a compiler has made into SPIR-V do what their source does.
#include <array>
#include <numeric>

#include "tests/compiler/spirv/spirv_test.h"

namespace weft::test {
namespace {

using ::testing::ElementsAre;

class CompiledSpirv : public SpirvTest, public ::testing::WithParamInterface<Producer> {
 protected:
  Program through_spirv(const std::string& source, const char* language = "-cl-std=CL2.0") const {
    return build_spirv(compile_to_spirv(source, GetParam(), language));
  }

  // `body` sees `i` and `lid`, and sets `out[i]`. `in` holds 1, 2, 3 and so on.
  void expect_as_from_source(const std::string& body, const std::string& functions = "") const {
    const std::string source = functions + R"(
      kernel void k(global uint* out, global uint* in) {
        const uint i = get_global_id(0), lid = get_local_id(0);)" +
                               body + "}";
    const auto result = [&](cl_program program) {
      std::vector<cl_uint> numbers(1024);
      std::iota(numbers.begin(), numbers.end(), 1);
      const Memory out = zeros<cl_uint>(64);
      run(kernel(program, "k"), {.global = {64}, .local = {32}}, out, buffer(numbers));
      return read<cl_uint>(out);
    };
    const std::vector<cl_uint> expected = result(build(source, "-cl-std=CL2.0"));
    EXPECT_NE(expected, std::vector<cl_uint>(64));
    EXPECT_EQ(result(through_spirv(source)), expected);
  }
};

std::string name_of(const ::testing::TestParamInfo<Producer>& run) {
  return std::array{"Translator", "Unoptimised", "BackEnd"}[run.index];
}

INSTANTIATE_TEST_SUITE_P(, CompiledSpirv,
                         ::testing::Values(Producer::translator, Producer::unoptimised_translator,
                                           Producer::clang_back_end),
                         name_of);

TEST_P(CompiledSpirv, WorkItemFunctionsAndArithmetic) {
  expect_as_from_source(R"(
    const float4 x = convert_float4(vload4(i, in));
    const int4 n = convert_int4_sat_rtp(sqrt(convert_float4(x)) + ldexp(sin(x), 2) + fmod(x, 3.0f)) / (int4)(i % 3 + 1);
    out[i] = n.x + n.w * get_group_id(0) + get_num_groups(0) * get_local_size(lid % 2) + get_work_dim() + clz(i) +
             get_global_linear_id() + any(isnan(x) | isgreater(x, (float4)99)) + mul_hi(in[i], 0xf0000000u) + weigh(i);)",
                        "constant int weights[] = {3, 1, 4, 1}; int weigh(uint n) { return weights[n % 4]; }");
}

TEST_P(CompiledSpirv, LoopsThatAnOptimiserHasReshaped) {
  expect_as_from_source(R"(
    for (int j = get_global_id(0); j < (int)in[700]; j += get_global_size(0))
      for (int m = 0; m < j % 5; ++m) out[i] += in[j + m];)");
}

TEST_P(CompiledSpirv, LocalMemoryBarriersAndAsyncCopies) {
  expect_as_from_source(R"(
    local uint tile[32];
    event_t copied = async_work_group_copy(tile, in + 32 * get_group_id(0), 32, 0);
    wait_group_events(1, &copied);
    for (uint step = 16; step > 0; step /= 2) {
      if (lid < step) tile[lid] += tile[lid + step];
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[i] = tile[lid / 2];)");
}

TEST_P(CompiledSpirv, AtomicsAndGroupFunctions) {
  expect_as_from_source(R"(
    local uint count;
    if (lid == 0) count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&count);
    atomic_max(in + i, 20u);
    atomic_cmpxchg(in + i, 20, 7);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = count + work_group_scan_inclusive_add(in[i]) + sub_group_reduce_max(i) + get_sub_group_local_id() +
             sub_group_broadcast(i, 1) + work_group_any(i == 3);)");
}

TEST_P(CompiledSpirv, ArgumentsOfEveryKindAreDescribedAndPassed) {
  const Kernel made = kernel(through_spirv(R"(
    typedef struct { char c; float3 v; } Record;
    kernel void k(global uint* out, Record record, short2 pair, constant int* table, local int* spare,
                  read_only image2d_t source, sampler_t sampler, write_only image2d_t target) {
      const sampler_t clamped = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
      *spare = table[1];
      out[0] = record.c + record.v.z + pair.y + *spare;
      out[1] = read_imageui(source, sampler, (float2)(0.75f, 0)).x;
      out[2] = read_imageui(source, clamped, (int2)(-5, 0)).x + get_image_width(source);
      write_imageui(target, (int2)(0, 0), (uint4)(200));
      write_imageui(target, (int2)(1, 0), (uint4)(0xf0000000));
    })"),
                             "k");
  const auto qualifier = [&](cl_uint index, cl_kernel_arg_info name) {
    return info<cl_uint>(clGetKernelArgInfo, made, index, name);
  };
  EXPECT_EQ(qualifier(4, CL_KERNEL_ARG_ADDRESS_QUALIFIER), CL_KERNEL_ARG_ADDRESS_LOCAL);
  EXPECT_EQ(qualifier(7, CL_KERNEL_ARG_ACCESS_QUALIFIER), CL_KERNEL_ARG_ACCESS_WRITE_ONLY);

  struct Record {
    cl_char c;
    cl_float3 v;
  };
  const auto image = [&](std::array<cl_uchar, 2> pixels) {
    const cl_image_format format{CL_R, CL_UNSIGNED_INT8};
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = pixels.size();
    shape.image_height = 1;
    return create<Memory>(clCreateImage, context(), CL_MEM_COPY_HOST_PTR, &format, &shape, pixels.data());
  };
  const std::array<cl_sampler_properties, 1> normalised = {0};
  const Memory out = zeros<cl_uint>(3);
  const Memory target = image({0, 0});
  run(made, {.global = {1}}, out, Record{1, {{0, 0, 20}}}, cl_short2{{0, 300}}, buffer<int>({0, 4000}), Local{4},
      image({130, 250}), create<Sampler>(clCreateSamplerWithProperties, context(), normalised.data()), target);
  EXPECT_THAT(read<cl_uint>(out), ElementsAre(4321, 250, 132));
  std::array<cl_uchar, 2> written{};
  check(clEnqueueReadImage(queue(), target, CL_TRUE, std::array<size_t, 3>{}.data(),
                           std::array<size_t, 3>{2, 1, 1}.data(), 0, 0, written.data(), 0, nullptr, nullptr));
  EXPECT_THAT(written, ElementsAre(200, 255));
}

TEST_P(CompiledSpirv, PrintfTakesAnyArguments) {
  const Program made = through_spirv(R"(
    kernel void k(global uint* out) {
      printf("%d %.1f\n", out[0] - 1, 2.5f);
      printf("%s %v2hlx\n", "pair", (uint2)(10, 11));
    })");
  ::testing::internal::CaptureStdout();
  output(made, 1);
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "-1 2.5\npair a,b\n");
}

TEST_F(SpirvTest, AnInitialiserRunsBeforeAnyKernelAndIsNotListed) {
  const Program made = build_spirv(compile_to_spirv(R"(
    struct Counter { int n; Counter(int start) : n(start) {} };
    Counter counter(41);
    kernel void k(global int* out) { out[0] = ++counter.n; })",
                                                    Producer::unoptimised_translator, "-cl-std=CLC++"));
  EXPECT_EQ(info<std::string>(clGetProgramInfo, made, CL_PROGRAM_KERNEL_NAMES), "k");
  EXPECT_THAT(output(made, 1), ElementsAre(42));
  EXPECT_THAT(output(made, 1), ElementsAre(43));
}

}  // namespace
}  // namespace weft::test
