#include "tests/compiler/compiler_test.h"

namespace weft::compiler {
namespace {

using ::testing::FieldsAre;

class Description : public CompilerTest {
 protected:
  KernelInfo describe(const std::string& source, const std::string& options = "") {
    return build(source, options)->kernels().back();
  }
};

TEST_F(Description, ArgumentsHaveTheirKindsNamesAndPlaces) {
  const KernelInfo kernel = describe(R"(
    typedef struct { char c; float4 f; } Pair;
    typedef unsigned int Count;
    kernel void k(char a, Pair b, float3 c, const global Count* restrict d, constant int2* e, volatile local int* f,
                  write_only image2d_t g, sampler_t h) {})");
  using enum ArgumentKind;
  constexpr ImageAccess kNone = ImageAccess::none;
  EXPECT_THAT(
      kernel.arguments,
      ElementsAre(FieldsAre("a", "char", "char", value, kNone, false, false, false, 0, 1),
                  FieldsAre("b", "Pair", "Pair", value, kNone, false, false, false, 16, 32),
                  FieldsAre("c", "float3", "float3", value, kNone, false, false, false, 48, 16),
                  FieldsAre("d", "Count*", "uint*", global_pointer, kNone, true, true, false, 64, 8),
                  FieldsAre("e", "int2*", "int2*", constant_pointer, kNone, true, false, false, 72, 8),
                  FieldsAre("f", "int*", "int*", local_pointer, kNone, false, false, true, 80, 8),
                  FieldsAre("g", "image2d_t", "image2d_t", image, ImageAccess::write_only, false, false, false, 88, 8),
                  FieldsAre("h", "sampler_t", "sampler_t", sampler, kNone, false, false, false, 96, 8)));
  EXPECT_EQ(kernel.argument_bytes, 104);
}

TEST_F(Description, AttributesAreReported) {
  const KernelInfo kernel =
      describe("__attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(uint4))) kernel void k() {}");
  EXPECT_EQ(kernel.attributes, "reqd_work_group_size(4,2,1) vec_type_hint(uint4)");
  EXPECT_THAT(kernel.required_local_size, ElementsAre(4, 2, 1));
}

TEST_F(Description, WhatCalledFunctionsDoCounts) {
  const KernelInfo kernel = describe(kernel_with("local int shared[10]; shared[0] = 1; f();",
                                                 R"(void f() { int a[100]; barrier(0); printf("%d", a[0]); })"));
  EXPECT_TRUE(kernel.uses_barriers && kernel.observes_group && kernel.uses_printf);
  EXPECT_EQ(kernel.local_bytes, 40);
  EXPECT_GE(kernel.private_bytes, 400);
}

TEST_F(Description, WhatOtherKernelsDoDoesNotCount) {
  const KernelInfo kernel = describe(
      kernel_with("v[get_global_id(0)] = 1;", R"(kernel void j() { local int a; barrier(0); printf("%d", a); })"));
  EXPECT_EQ(kernel.name, "k");
  EXPECT_FALSE(kernel.uses_barriers || kernel.observes_group || kernel.uses_printf);
  EXPECT_EQ(kernel.local_bytes + kernel.sub_group_size, 0);
}

TEST_F(Description, OptionsSetUniformGroupsAndDenormals) {
  const std::string source = kernel_with("");
  EXPECT_TRUE(describe(source).requires_uniform_groups);
  EXPECT_FALSE(describe(source, "-cl-std=CL3.0").requires_uniform_groups);
  EXPECT_TRUE(describe(source, "-cl-std=CL3.0 -cl-uniform-work-group-size").requires_uniform_groups);
  EXPECT_FALSE(describe(source).flushes_denormals);
  EXPECT_TRUE(describe(source, "-cl-denorms-are-zero").flushes_denormals);
}

}  // namespace
}  // namespace weft::compiler
