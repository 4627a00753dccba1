// C++ for OpenCL.
#include <CL/cl_ext.h>
#include <gmock/gmock.h>

#include "tests/kernels/kernel_test.h"

namespace weft::test {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Cxx : public KernelTest {
 protected:
  static constexpr const char* kOptions = "-cl-std=CLC++2021";
  // Says when it is constructed and destroyed.
  const std::string noisy_ = R"(
    struct Noisy {
      Noisy(int number) : n(number) { printf("+%d", n); }
      ~Noisy() { printf("-%d", n); }
      int n;
    };
  )";

  std::vector<int> run_k(cl_program program, size_t items = 1) const {
    return output_of<int>(kernel(program, "k"), {.global = {items}});
  }

  static bool has(cl_program program, cl_program_info name) { return info<cl_bool>(clGetProgramInfo, program, name); }
};

TEST_F(Cxx, EachVersionIsChosenByItsOption) {
  EXPECT_EQ(info<cl_version>(clGetDeviceInfo, device(), CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT),
            CL_MAKE_VERSION(1, 0, 0));
  const std::string source = "kernel void k(global int* out) { out[0] = __OPENCL_CPP_VERSION__; }";
  EXPECT_THAT(run_k(build(source, "-cl-std=CLC++")), ElementsAre(100));
  EXPECT_THAT(run_k(build(source, "-cl-std=clc++1.0")), ElementsAre(100));
  EXPECT_THAT(run_k(build(source, "-cl-std=CLC++2021")), ElementsAre(202100));
  EXPECT_EQ(clBuildProgram(program(source), 0, nullptr, "-cl-std=CLC++17", nullptr, nullptr), CL_INVALID_BUILD_OPTIONS);
}

TEST_F(Cxx, TemplatesClassesAndLambdasWorkAcrossBarriers) {
  for (const char* options : {"-cl-std=CLC++", kOptions}) {
    expect_each(
        R"(local int tile[64];
           { maths::Publisher<int> own(tile[lid]); own.value = [=](int by) { return i * by; }(maths::kFactor<3>); }
           barrier(CLK_LOCAL_MEM_FENCE);
           out[i] = tile[(lid + 1) % size] + maths::own_lane(i);)",
        [](Item item) { return 6 * item.peer(item.lid + 1) + item.i; }, R"(
          namespace maths {
          template <int N> constexpr constant int kFactor = 2 * N;
          struct Base { int value; };
          template <class T> struct Publisher : Base { T& place; Publisher(T& to); ~Publisher() { place = value; } };
          template <class T> Publisher<T>::Publisher(T& to) : place(to) {}
          int own_lane(int x) { return intel_sub_group_shuffle_xor(x, 0); }
          })",
        options);
  }
}

TEST_F(Cxx, VariablesAreConstructedOnceBeforeAnyKernelAndDestroyedInReverse) {
  Program built = build(noisy_ + R"(
    Noisy first(1), pair[] = {2, 3};
    int late(int n) { static Noisy made(n); return made.n; }
    kernel void k(global int* out) { out[0] = ++first.n + (out[0] ? late(8) : pair[1].n); })",
                        kOptions);
  EXPECT_TRUE(has(built, CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT));
  EXPECT_TRUE(has(built, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT));
  EXPECT_EQ(info<std::string>(clGetProgramInfo, built, CL_PROGRAM_KERNEL_NAMES), "k");
  ::testing::internal::CaptureStdout();
  EXPECT_THAT(run_k(built), ElementsAre(5));
  EXPECT_THAT(run_k(built), ElementsAre(6));
  built.reset();
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "+1+2+3-3-2-3");
}

TEST_F(Cxx, AStaticVariableIsConstructedByOneWorkItem) {
  Program built = build(
      noisy_ + "kernel void k(global int* out) { static Noisy once(7); out[get_global_id(0)] = once.n; }", kOptions);
  ::testing::internal::CaptureStdout();
  EXPECT_THAT(run_k(built, 10000), Each(7));
  built.reset();
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "+7-7");
}

TEST_F(Cxx, ConstructorsOfAllLinkedObjectsRunAgainForALoadedBinary) {
  const std::string shared = "struct Adder { Adder(global int& sum, int n) { sum += n; } };";
  const Program first =
      program(shared + "global int sum; Adder a(sum, 1); kernel void k(global int* out) { *out = sum++; }");
  const Program second = program(shared + "extern global int sum; Adder b(sum, 20);");
  const std::array<cl_program, 2> objects = {first, second};
  for (cl_program object : objects)
    check(clCompileProgram(object, 0, nullptr, kOptions, 0, nullptr, nullptr, nullptr, nullptr));
  const auto linked = create<Program>(clLinkProgram, context(), 0, nullptr, "", 2, objects.data(), nullptr, nullptr);
  EXPECT_FALSE(has(linked, CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT));
  EXPECT_THAT(run_k(linked), ElementsAre(21));

  const auto size = info<size_t>(clGetProgramInfo, linked, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(size);
  const unsigned char* bytes = binary.data();
  check(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr));
  cl_device_id target = device();
  const auto loaded = create<Program>(clCreateProgramWithBinary, context(), 1, &target, &size, &bytes, nullptr);
  check(clBuildProgram(loaded, 0, nullptr, "", nullptr, nullptr));
  EXPECT_THAT(run_k(loaded), ElementsAre(21));
}

TEST_F(Cxx, WhatTheLanguageLacksFailsTheBuild) {
  for (const auto& [source, word] : {std::pair{"struct S { virtual void f(); };", "virtual"},
                                     {"void f() { throw 1; }", "exceptions"},
                                     {"kernel void k(global int* v) { static int n = *v; *v = sub_group_any(n); }",
                                      "with sub-groups cannot construct"},
                                     {"int f(); int x = f(); kernel void k() {}", "undefined function 'f()'"}}) {
    const Program wrong = program(source);
    EXPECT_EQ(clBuildProgram(wrong, 0, nullptr, kOptions, nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_THAT(build_log(wrong), HasSubstr(word));
  }
}

}  // namespace
}  // namespace weft::test
