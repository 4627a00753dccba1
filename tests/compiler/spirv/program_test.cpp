// The API's calls on programs from SPIR-V, and their errors.
#include <CL/cl_ext.h>

#include <array>
#include <random>
#include <string_view>

#include "tests/compiler/spirv/spirv_test.h"
#include "tests/runtime/error_code.h"

namespace weft::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class SpirvProgram : public SpirvTest {
 protected:
  // Why clCreateProgramWithIL refuses the module.
  std::string refusal(const std::string& module) const {
    EXPECT_EQ(error_code(clCreateProgramWithIL, context(), module.data(), module.size()), CL_INVALID_VALUE);
    return last_message();
  }

  std::string failure_log(const std::string& module) const {
    const Program made = from_spirv(module);
    EXPECT_EQ(clBuildProgram(made, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
    return build_log(made);
  }

  static Program compiled(Program program) {
    check(clCompileProgram(program, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
    return program;
  }

  Program link(const std::vector<cl_program>& inputs) const {
    return create<Program>(clLinkProgram, context(), 0, nullptr, "", inputs.size(), inputs.data(), nullptr, nullptr);
  }

  const std::string text_ = Assembly{.body = "OpStore %out0 %c7"}.text();
};

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST_F(SpirvProgram, TheDeviceListsWhatItReads) {
  EXPECT_EQ(info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_IL_VERSION),
            "SPIR-V_1.0 SPIR-V_1.1 SPIR-V_1.2 SPIR-V_1.3 SPIR-V_1.4 SPIR-V_1.5 SPIR-V_1.6");
  EXPECT_EQ(info<std::vector<cl_name_version>>(clGetDeviceInfo, device(), CL_DEVICE_ILS_WITH_VERSION).back().version,
            CL_MAKE_VERSION(1, 6, 0));
  EXPECT_THAT(info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS), HasSubstr("cl_khr_spirv_queries"));
  const auto names = [](cl_device_info query) {
    return info<std::vector<const char*>>(clGetDeviceInfo, device(), query);
  };
  EXPECT_THAT(names(0x12B9), ElementsAre(std::string_view("OpenCL.std")));
  EXPECT_THAT(names(0x12BA), Contains(std::string_view("SPV_KHR_linkonce_odr")));
  const cl_uint kernel_capability = 6;
  const cl_uint uniform_decoration = 71;  // SPIR-V 1.6 requires it.
  EXPECT_THAT(info<std::vector<cl_uint>>(clGetDeviceInfo, device(), 0x12BB),
              ::testing::IsSupersetOf({kernel_capability, uniform_decoration}));
}

TEST_F(SpirvProgram, EveryListedVersionRuns) {
  for (const char* version : {"spv1.0", "spv1.1", "spv1.2", "spv1.3", "spv1.4", "spv1.5", "spv1.6"})
    EXPECT_THAT(output(build_spirv(assemble(text_, version)), 1), ElementsAre(7)) << version;
}

TEST_F(SpirvProgram, TheExtensionsFunctionMakesAProgramThatGivesItsModuleBack) {
  const auto function = reinterpret_cast<decltype(&clCreateProgramWithIL)>(
      clGetExtensionFunctionAddressForPlatform(platform(), "clCreateProgramWithILKHR"));
  const std::string module = assemble(text_);
  const auto made = create<Program>(function, context(), module.data(), module.size());
  EXPECT_EQ(info<std::vector<char>>(clGetProgramInfo, made, CL_PROGRAM_IL), std::vector(module.begin(), module.end()));
  EXPECT_EQ(info<std::string>(clGetProgramInfo, made, CL_PROGRAM_SOURCE), "");
  EXPECT_TRUE(info<std::vector<char>>(clGetProgramInfo, program("kernel void k() {}"), CL_PROGRAM_IL).empty());
}

TEST_F(SpirvProgram, TheHostReadsAndWritesAVariableByItsHostName) {
  using Access = cl_int(cl_command_queue, cl_program, const char*, cl_bool, size_t, size_t, void*, cl_uint,
                        const cl_event*, cl_event*);
  // The assembler does not know HostAccessINTEL.
  const Program program = build_spirv(assemble(
      Assembly{.decorations = R"(OpDecorate %v LinkageAttributes "inside" Export  !0x00060047 %v !6188 !3 "outside")",
               .declarations =
                   "%to_variable = OpTypePointer CrossWorkgroup %uint  %v = OpVariable %to_variable CrossWorkgroup %c3",
               .body = "%old = OpLoad %uint %v  OpStore %out0 %old  OpStore %v %c8"}
          .text()));
  cl_uint value = 5;
  const auto access = [&](const std::string& verb, const char* name, size_t offset = 0) {
    return reinterpret_cast<Access*>(
        clGetExtensionFunctionAddressForPlatform(platform(), ("clEnqueue" + verb + "GlobalVariableINTEL").c_str()))(
        queue(), program, name, CL_TRUE, sizeof value, offset, &value, 0, nullptr, nullptr);
  };
  check(access("Write", "outside"));
  EXPECT_THAT(output(program, 1), ElementsAre(5));
  check(access("Read", "inside"));
  EXPECT_EQ(value, 8);
  EXPECT_EQ(access("Read", "other"), CL_INVALID_ARG_VALUE);
  EXPECT_EQ(access("Write", "outside", 1), CL_INVALID_VALUE);
}

TEST_F(SpirvProgram, WhatIsNoModuleForTheDeviceIsRefusedWithTheReason) {
  const std::string module = assemble(text_);
  EXPECT_EQ(error_code(clCreateProgramWithIL, nullptr, module.data(), module.size()), CL_INVALID_CONTEXT);
  EXPECT_EQ(error_code(clCreateProgramWithIL, context(), nullptr, 4), CL_INVALID_VALUE);
  EXPECT_THAT(refusal(""), HasSubstr("empty"));
  EXPECT_THAT(refusal("ab"), HasSubstr("does not start as SPIR-V"));
  EXPECT_THAT(refusal(text_), HasSubstr("does not start as SPIR-V"));
  EXPECT_THAT(refusal(module.substr(0, 101)), HasSubstr("incomplete"));
  EXPECT_THAT(refusal(module.substr(0, module.size() - 4)), HasSubstr("OpFunctionEnd"));
  EXPECT_THAT(refusal(module + std::string(64 << 20, '\0')), HasSubstr("limit"));
  EXPECT_THAT(refusal(std::string(module).replace(5, 1, "\7")), HasSubstr("SPIR-V 1.7"));
  EXPECT_THAT(refusal(assemble(replaced(text_, "Physical64", "Physical32"))), HasSubstr("64 bits"));
  EXPECT_THAT(refusal(assemble(replaced(text_, "Physical64 OpenCL", "Logical GLSL450"))),
              HasSubstr("not made for OpenCL"));
  EXPECT_THAT(refusal(assemble(replaced(text_, "%out0 %c7", "%out0 %wide_i"))), HasSubstr("OpStore"));
}

TEST_F(SpirvProgram, AValidModuleThatCannotRunFailsItsBuild) {
  const auto calling = [](const std::string& name) {
    return assemble(
        Assembly{.decorations = "OpDecorate %f LinkageAttributes \"" + name + "\" Import",
                 .declarations = "%plain = OpTypeFunction %void  %f = OpFunction %void None %plain OpFunctionEnd",
                 .body = "%r = OpFunctionCall %void %f"}
            .text());
  };
  EXPECT_THAT(failure_log(calling("missing")), HasSubstr("undefined function 'missing'"));
  EXPECT_THAT(failure_log(calling("__weft_barrier")), HasSubstr("undefined function"));
  EXPECT_THAT(failure_log(calling("_Z13get_global_idj")), HasSubstr("wrong type"));
  EXPECT_THAT(failure_log(calling("llvm.x86.int")), HasSubstr("error"));
  EXPECT_THAT(failure_log(assemble(replaced(text_, "\"k\"", "\"<constructors>\""))), HasSubstr("reserved"));
  EXPECT_THAT(failure_log(assemble(replaced(text_, "Pointer CrossWorkgroup", "Pointer Function"))),
              HasSubstr("private"));
  // The translator aborts on this one.
  EXPECT_THAT(failure_log(assemble(
                  Assembly{.capabilities = "OpCapability NamedBarrier", .declarations = "%barrier = OpTypeNamedBarrier"}
                      .text())),
              HasSubstr("translator"));
  EXPECT_EQ(clBuildProgram(from_spirv(assemble(text_)), 0, nullptr, "-no-such-option", nullptr, nullptr),
            CL_INVALID_BUILD_OPTIONS);
}

TEST_F(SpirvProgram, DamagedModulesBuildOrGetAnError) {
  const std::string whole = compile_to_spirv(R"(
    kernel void k(global float* v, local int* n) {
      for (int j = 0; j < *n; ++j) v[get_global_id(0)] += sqrt(v[j]) + atomic_inc(n);
    })");
  std::mt19937 random(1);
  int refused = 0;
  for (int turn = 0; turn < 60; ++turn) {
    std::string module = whole;
    module[random() % module.size() & ~size_t{1}] ^= static_cast<char>(1 << random() % 6);
    cl_int code = CL_SUCCESS;
    const Program made(clCreateProgramWithIL(context(), module.data(), module.size(), &code));
    if (code == CL_SUCCESS) code = clBuildProgram(made, 0, nullptr, "", nullptr, nullptr);
    EXPECT_THAT(code, ::testing::AnyOf(CL_SUCCESS, CL_INVALID_VALUE, CL_BUILD_PROGRAM_FAILURE));
    refused += int{code != CL_SUCCESS};
  }
  EXPECT_GT(refused, 20);
}

TEST_F(SpirvProgram, SpecialisationConstantsTakeTheLatestValueAtEachBuild) {
  const Program made = from_spirv(assemble(
      Assembly{.modes = "OpExecutionModeId %k LocalSizeId %count %c1 %c1",
               .decorations = R"(OpDecorate %count SpecId 1  OpDecorate %flag SpecId 2  OpDecorate %wide SpecId 3
        OpDecorate %group SpecId 4  %group = OpDecorationGroup  OpGroupDecorate %group %real)",
               .declarations = R"(
        %count = OpSpecConstant %uint 1  %flag = OpSpecConstantFalse %bool  %wide = OpSpecConstant %ulong 5
        %real = OpSpecConstant %float 2.5  %length = OpSpecConstantOp %uint IMul %count %c3
        %array = OpTypeArray %uint %length  %array_pointer = OpTypePointer Function %array
        %pair = OpSpecConstantComposite %uint2 %c0 %length)",
               .variables = "%values = OpVariable %array_pointer Function",
               .body = R"(
        %size = OpSizeOf %uint %values  OpStore %out0 %size
        %chosen = OpSelect %uint %flag %c1 %c2  OpStore %out1 %chosen
        %halves = OpBitcast %uint2 %wide  %high = OpCompositeExtract %uint %halves 1  OpStore %out2 %high
        %whole = OpConvertFToU %uint %real  OpStore %out3 %whole
        %second = OpCompositeExtract %uint %pair 1  OpStore %out4 %second)"}
          .text()));
  build_or_throw(made);
  EXPECT_THAT(output(made, 5, {.global = {1}, .local = {1}}), ElementsAre(12, 2, 0, 2, 3));

  const auto set = [&](cl_uint id, auto value) {
    return clSetProgramSpecializationConstant(made, id, sizeof value, &value);
  };
  for (const cl_int code : {set(1, 9), set(1, 4), set(2, cl_uchar{2}), set(3, cl_ulong{6} << 32), set(4, 8.0F)})
    check(code);
  EXPECT_EQ(set(5, 0), CL_INVALID_SPEC_ID);
  EXPECT_EQ(set(2, 0), CL_INVALID_VALUE);
  EXPECT_EQ(clSetProgramSpecializationConstant(made, 1, 4, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(clSetProgramSpecializationConstant(program("kernel void k() {}"), 1, 4, "abc"), CL_INVALID_PROGRAM);
  build_or_throw(made);
  EXPECT_THAT(output(made, 5, {.global = {4}, .local = {4}}), ElementsAre(48, 1, 6, 8, 12));
  EXPECT_THAT(info<std::vector<size_t>>(clGetKernelWorkGroupInfo, kernel(made, "k"), device(),
                                        CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
              ElementsAre(4, 1, 1));
}

TEST_F(SpirvProgram, ModulesLinkWithEachOtherAndWithSource) {
  const std::string shared = "template <class T> __attribute__((noinline)) T twice(T x) { return 2 * x; }\n";
  const auto object = [&](const std::string& source) {
    return compiled(from_spirv(compile_to_spirv(shared + source, Producer::unoptimised_translator, "-cl-std=CLC++")));
  };
  const Program main = object(R"(
    extern "C" { int other(int); int from_source(int); extern global int base; }
    kernel void k(global int* out) { out[0] = twice(1); out[1] = other(2); out[2] = from_source(3); out[3] = base; })");
  const Program other = object(R"(extern "C" { global int base = 9; int other(int x) { return twice(x); } })");
  const Program source = compiled(program("int other(int); int from_source(int x) { return other(x) + 1; }"));
  EXPECT_THAT(output(link({main, other, source}), 4), ElementsAre(2, 4, 7, 9));
  EXPECT_THROW(link({main, other}), std::runtime_error);
  EXPECT_THAT(last_message(), HasSubstr("undefined function 'from_source'"));
}

TEST_F(SpirvProgram, ItsBinaryLoadsAgain) {
  const Program built = build_spirv(assemble(text_));
  const auto size = info<size_t>(clGetProgramInfo, built, CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(size);
  const unsigned char* bytes = binary.data();
  check(clGetProgramInfo(built, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr));
  cl_device_id target = device();
  const auto loaded = create<Program>(clCreateProgramWithBinary, context(), 1, &target, &size, &bytes, nullptr);
  build_or_throw(loaded);
  EXPECT_THAT(output(loaded, 1), ElementsAre(7));
}

TEST_F(SpirvProgram, GroupsMayDifferInSizeUnlessTheOptionsSayOtherwise) {
  const std::string module =
      compile_to_spirv("kernel void k(global uint* out) { out[get_global_id(0)] = get_local_size(0); }");
  const Range uneven{.global = {3}, .local = {2}};
  EXPECT_THAT(output(build_spirv(module), 3, uneven), ElementsAre(2, 2, 1));
  const Kernel uniform = kernel(build_spirv(module, "-cl-uniform-work-group-size"), "k");
  const Memory numbers = zeros<int>(3);
  set_arguments(uniform, numbers);
  EXPECT_EQ(enqueue(queue(), uniform, uneven), CL_INVALID_WORK_GROUP_SIZE);
}

}  // namespace
}  // namespace weft::test
