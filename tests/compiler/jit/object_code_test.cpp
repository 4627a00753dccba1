#include "tests/compiler/compiler_test.h"

namespace weft::compiler {
namespace {

using ::testing::Not;

class MachineCode : public CompilerTest {
 protected:
  std::string assembly(const std::string& source, const target::Target& isa) {
    const std::filesystem::path dumps = folder_ / isa.name;
    ProgramBuilder dumping({}, dumps);
    Variant variant;
    variant.target = &isa;
    variant.choices.width = 16;
    EXPECT_EQ(program_of(dumping.build(source, ""))->compile_kernel(0, variant, {}).error, "");
    for (const auto& file : std::filesystem::directory_iterator(dumps))
      if (file.path().extension() == ".s") return read_file(file.path());
    return "";
  }
};

constexpr const char* kMultiplyAdd =
    "kernel void k(global float* v, float a) { size_t i = get_global_id(0); float p = v[i] * a; v[i] = p + a; }";

TEST_F(MachineCode, EachInstructionSetUsesItsOwnRegistersAndFusesNothingUnasked) {
  using ::testing::AllOf;
#ifdef __aarch64__
  for (const target::Target& isa : target::all())
    EXPECT_THAT(assembly(kMultiplyAdd, isa), AllOf(HasSubstr(".4s"), Not(HasSubstr("fmla"))));
#else
  EXPECT_THAT(assembly(kMultiplyAdd, target::oldest()), AllOf(HasSubstr("\tmulps"), Not(HasSubstr("ymm"))));
  EXPECT_THAT(assembly(kMultiplyAdd, *target::find("avx")), AllOf(HasSubstr("ymm"), Not(HasSubstr("vpbroadcast"))));
  EXPECT_THAT(assembly(kMultiplyAdd, *target::find("avx2")),
              AllOf(HasSubstr("ymm"), Not(HasSubstr("zmm")), Not(HasSubstr("vfmadd"))));
  EXPECT_THAT(assembly(kMultiplyAdd, *target::find("avx512")), AllOf(HasSubstr("zmm"), Not(HasSubstr("vfmadd"))));
#endif
}

TEST_F(MachineCode, TheLayoutCoversPrivateArrays) {
  const ProgramPointer program = build(kernel_with("volatile int a[100000]; a[v[0]] = 1; v[0] = a[v[1]];"));
  const KernelLayout layout = program->compile_kernel(0, {}, {}).code->layout;
  EXPECT_GE(layout.stack_bytes + layout.scratch_bytes({1, 1, 1}), 400000);
}

}  // namespace
}  // namespace weft::compiler
