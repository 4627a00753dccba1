// Instructions that Khronos's translator lacks or gets wrong, and ones that no compiler here writes.
#include "tests/compiler/spirv/spirv_test.h"

namespace weft::test {
namespace {

using ::testing::ElementsAre;

class SpirvInstructions : public SpirvTest {
 protected:
  std::vector<cl_uint> results(const Assembly& assembly, size_t count, size_t items = 1) const {
    return output(build_spirv(assemble(assembly.text())), count, {.global = {items}});
  }
};

TEST_F(SpirvInstructions, CompositesAreBuiltCopiedAndTakenApartAtRunTime) {
  EXPECT_THAT(results({.decorations = "OpDecorate %packed CPacked",
                       .declarations = R"(%uint4 = OpTypeVector %uint 4  %byte = OpConstantNull %uchar
                         %record = OpTypeStruct %uchar %uint4  %packed = OpTypeStruct %uchar %uint4)",
                       .body = R"(
                         %x = OpIAdd %uint %i %c5  %two = OpCompositeConstruct %uint2 %x %c2
                         %some = OpCompositeConstruct %uint4 %c1 %two %c3
                         %four = OpVectorShuffle %uint4 %some %two 0xffffffff 4 2 3
                         %first = OpCompositeConstruct %record %byte %four
                         %second = OpCompositeInsert %record %c8 %first 1 3
                         %third = OpCopyLogical %packed %second
                         OpBranch %later  %later = OpLabel  %copy = OpCopyObject %packed %third
                         %a = OpCompositeExtract %uint %copy 1 1  %b = OpCompositeExtract %uint %copy 1 2
                         %c = OpCompositeExtract %uint %copy 1 3
                         OpStore %out0 %a  OpStore %out1 %b  OpStore %out2 %c)"},
                      3),
              ElementsAre(5, 2, 8));
}

TEST_F(SpirvInstructions, PointersAreComparedSubtractedCastAndCopiedThrough) {
  EXPECT_THAT(results({.body = R"(
                         %same = OpPtrEqual %bool %out %out0  %a = OpSelect %uint %same %c1 %c2  OpStore %out0 %a
                         %differ = OpPtrNotEqual %bool %out %out0  %b = OpSelect %uint %differ %c1 %c2  OpStore %out1 %b
                         %distance = OpPtrDiff %uint %out2 %out7  %c = OpSNegate %uint %distance  OpStore %out2 %c
                         %bits = OpBitcast %ulong %out3  %again = OpBitcast %global_uint %bits  OpStore %again %c8
                         OpCopyMemory %out4 %out3 Volatile Aligned 4
                         OpCopyMemorySized %out5 %out1 %c8 Aligned 4)"},
                      8),
              ElementsAre(1, 2, 5, 8, 8, 2, 5, 0));
}

TEST_F(SpirvInstructions, EachWorkItemHasItsOwnInitialisedVariable) {
  EXPECT_THAT(results({.variables = "%sum = OpVariable %private_uint Function %c3", .body = R"(
                         %old = OpLoad %uint %sum  %new = OpIAdd %uint %old %i  OpStore %sum %new
                         %own = OpInBoundsPtrAccessChain %global_uint %out %i  OpCopyMemory %own %sum)"},
                      4, 4),
              ElementsAre(3, 4, 5, 6));
}

TEST_F(SpirvInstructions, ABarriersOrderingMayBeWorkedOutAsItRuns) {
  const std::string text = Assembly{.declarations = "%order = OpConstant %uint 0x210", .body = R"(
    %scope = OpIAdd %uint %c1 %c1  %semantics = OpIAdd %uint %order %c0
    %own = OpInBoundsPtrAccessChain %global_uint %out %i  OpStore %own %i
    OpMemoryBarrier %scope %semantics  OpControlBarrier %c2 %scope %semantics
    %mirrored = OpISub %uint %c3 %i  %other = OpInBoundsPtrAccessChain %global_uint %out %mirrored
    %value = OpLoad %uint %other  OpControlBarrier %c2 %c2 %semantics  OpStore %own %value)"}
                               .text();
  EXPECT_THAT(output(build_spirv(assemble(text)), 4, {.global = {4}, .local = {4}}), ElementsAre(3, 2, 1, 0));
}

TEST_F(SpirvInstructions, ImageAccessesMayCarryHints) {
  const Program program = build_spirv(assemble(R"(
    OpCapability Addresses OpCapability Kernel OpCapability ImageBasic OpCapability LiteralSampler
    OpMemoryModel Physical64 OpenCL  OpEntryPoint Kernel %k "k"
    %void = OpTypeVoid  %uint = OpTypeInt 32 0  %float = OpTypeFloat 32  %place = OpTypeVector %uint 2
    %pixel = OpTypeVector %float 4  %sampler = OpTypeSampler  %origin = OpConstantNull %place  %zero = OpConstant %float 0
    %in = OpTypeImage %void 2D 0 0 0 0 Unknown ReadOnly  %out = OpTypeImage %void 2D 0 0 0 0 Unknown WriteOnly
    %sampled = OpTypeSampledImage %in  %nearest = OpConstantSampler %sampler None 0 Nearest
    %type = OpTypeFunction %void %in %out
    %k = OpFunction %void None %type  %from = OpFunctionParameter %in  %to = OpFunctionParameter %out  %start = OpLabel
    %pair = OpSampledImage %sampled %from %nearest  %a = OpImageSampleExplicitLod %pixel %pair %origin Lod|Nontemporal %zero
    %b = OpImageRead %pixel %from %origin Nontemporal  %sum = OpFAdd %pixel %a %b
    OpImageWrite %to %origin %sum Nontemporal  OpReturn OpFunctionEnd)",
                                               "spv1.6"));
  const cl_image_format format{CL_R, CL_FLOAT};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 1, 1, 0, 0, 0, 0, 0, 0, {nullptr}};
  float value = 3;
  const auto image = [&] {
    return create<Memory>(clCreateImage, context(), CL_MEM_COPY_HOST_PTR, &format, &shape, &value);
  };
  const Memory target = image();
  run(kernel(program, "k"), {.global = {1}}, image(), target);
  check(clEnqueueReadImage(queue(), target, CL_TRUE, std::array<size_t, 3>{}.data(),
                           std::array<size_t, 3>{1, 1, 1}.data(), 0, 0, &value, 0, nullptr, nullptr));
  EXPECT_EQ(value, 6);
}

TEST_F(SpirvInstructions, CarriesAndHighProductsAreKept) {
  std::string body = "%big = OpISub %uint %i %c2\n";
  int place = 0;
  for (const std::string op : {"IAddCarry", "ISubBorrow", "UMulExtended", "SMulExtended"}) {
    body.append("%" + op).append(" = Op" + op).append(" %pair %c5 %big\n");
    for (const std::string half : {"0", "1"}) {
      const std::string name = std::string("%").append(op).append(half);
      body.append(name).append(" = OpCompositeExtract %uint %" + op).append(" " + half);
      body.append(" OpStore %out" + std::to_string(place++)).append(" " + name + "\n");
    }
  }
  EXPECT_THAT(results({.declarations = "%pair = OpTypeStruct %uint %uint", .body = body}, 8),
              ElementsAre(3, 1, 7, 1, -10U, 4, -10U, -1U));
}

TEST_F(SpirvInstructions, BitFieldsAndShiftsTakeCountsOfAnyWidth) {
  EXPECT_THAT(results({.capabilities = R"(OpCapability BitInstructions OpExtension "SPV_KHR_bit_instructions")",
                       .declarations = R"(%word = OpConstant %uint 0x123456f8  %four = OpConstant %uchar 4
                         %all = OpConstant %ulong 32)",
                       .body = R"(
                         %a = OpBitFieldUExtract %uint %word %four %c8  OpStore %out0 %a
                         %b = OpBitFieldSExtract %uint %word %four %four  OpStore %out1 %b
                         %c = OpBitFieldInsert %uint %word %c1 %c8 %four  OpStore %out2 %c
                         %d = OpBitFieldSExtract %uint %word %c0 %all  OpStore %out3 %d
                         %e = OpBitFieldInsert %uint %word %c1 %all %c0  OpStore %out4 %e
                         %f = OpShiftRightLogical %uint %word %four  OpStore %out5 %f
                         %g = OpBitCount %uint %all  OpStore %out6 %g)"},
                      7),
              ElementsAre(0x6f, -1U, 0x123451f8, 0x123456f8, 0x123456f8, 0x0123456f, 1));
}

TEST_F(SpirvInstructions, DotProductsHeedSignsAndSaturate) {
  EXPECT_THAT(results({.capabilities = R"(OpCapability DotProduct OpCapability DotProductInput4x8Bit
                         OpCapability DotProductInput4x8BitPacked OpExtension "SPV_KHR_integer_dot_product")",
                       .declarations = R"(%uchar4 = OpTypeVector %uchar 4  %x = OpConstant %uint 0xff000002
                         %y = OpConstant %uint 0xfe000003  %most = OpConstant %uint 0x7ffffffe)",
                       .body = R"(
                         %a = OpUDot %uint %x %y PackedVectorFormat4x8Bit  OpStore %out0 %a
                         %xs = OpBitcast %uchar4 %x  %ys = OpBitcast %uchar4 %y
                         %b = OpSDot %uint %xs %ys  OpStore %out1 %b
                         %c = OpSUDot %uint %xs %ys  OpStore %out2 %c
                         %d = OpSDotAccSat %uint %x %y %most PackedVectorFormat4x8Bit  OpStore %out3 %d)"},
                      4),
              ElementsAre(255 * 254 + 6, 8, -248U, 0x7fffffff));
}

TEST_F(SpirvInstructions, RemaindersOfFloatsTakeTheSignOfEitherOperand) {
  EXPECT_THAT(results({.declarations = "%three = OpConstant %float 3", .body = R"(
                         %n = OpISub %uint %i %c7  %x = OpConvertSToF %float %n
                         %r = OpFRem %float %x %three  %a = OpConvertFToS %uint %r  OpStore %out0 %a
                         %m = OpFMod %float %x %three  %b = OpConvertFToS %uint %m  OpStore %out1 %b)"},
                      2),
              ElementsAre(-1U, 2));
}

TEST_F(SpirvInstructions, ContractionOffKeepsAProductsRounding) {
  // The square of 1 + 2^-12 is 1 + 2^-11 + 2^-24, of which a float loses the last term.
  EXPECT_THAT(results({.modes = "OpExecutionMode %k ContractionOff",
                       .declarations = "%near = OpConstant %float 0x1.001p0  %rounded = OpConstant %float 0x1.002p0",
                       .body = R"(
                         %zero = OpConvertUToF %float %i  %x = OpFAdd %float %near %zero  %square = OpFMul %float %x %x
                         %rest = OpFSub %float %square %rounded  %a = OpBitcast %uint %rest  OpStore %out0 %a)"},
                      1),
              ElementsAre(0));
}

TEST_F(SpirvInstructions, ExpectationsAndAssumptionsChangeNoResult) {
  EXPECT_THAT(
      results({.capabilities = R"(OpCapability ExpectAssumeKHR OpExtension "SPV_KHR_expect_assume")", .body = R"(
                         %low = OpULessThan %bool %i %c2  OpBranchConditional %low %then %end
                         %then = OpLabel  OpAssumeTrueKHR %low  OpBranch %end  %end = OpLabel
                         %x = OpExpectKHR %uint %i %c1
                         %own = OpInBoundsPtrAccessChain %global_uint %out %i  OpStore %own %x)"},
              4, 4),
      ElementsAre(0, 1, 2, 3));
}

TEST_F(SpirvInstructions, TheClockGoesForward) {
  EXPECT_THAT(results({.capabilities = R"(OpCapability ShaderClockKHR OpExtension "SPV_KHR_shader_clock")", .body = R"(
                         %early = OpReadClockKHR %ulong %c1  %halves = OpReadClockKHR %uint2 %c3
                         %late = OpBitcast %ulong %halves  %forward = OpULessThan %bool %early %late
                         %a = OpSelect %uint %forward %c1 %c0  OpStore %out0 %a)"},
                      1),
              ElementsAre(1));
}

TEST_F(SpirvInstructions, BlocksMayComeInAnyOrderAndVariablesNeedNoListing) {
  EXPECT_THAT(results({.declarations = "%base = OpVariable %global_uint CrossWorkgroup %c4",
                       .body = R"(OpSwitch %wide_i %first 9 %end
                         %second = OpLabel  OpStore %out0 %loaded  OpBranch %end
                         %first = OpLabel  %loaded = OpLoad %uint %base  OpBranch %second
                         %end = OpLabel)"},
                      1),
              ElementsAre(4));
}

TEST_F(SpirvInstructions, HintsThatTheToolsDoNotKnowAreIgnored) {
  EXPECT_THAT(results({.capabilities = R"(OpCapability !6441 OpCapability MemoryAccessAliasingINTEL
                         OpExtension "SPV_INTEL_cache_controls"
                         OpExtension "SPV_KHR_non_semantic_info"  %notes = OpExtInstImport "NonSemantic.Notes")",
                       .modes = R"(%file = OpString "k.cl"  OpSource OpenCL_C 300000 %file "kernel void k")",
                       .decorations = R"(OpDecorate %out0 !6442 0 1  OpDecorateString %out UserSemantic "out")",
                       .declarations = R"(%domain = OpAliasDomainDeclINTEL  %scope = OpAliasScopeDeclINTEL %domain
                         %scopes = OpAliasScopeListDeclINTEL %scope)",
                       .body = R"(OpLine %file 1 1  %note = OpExtInst %void %notes 1 %c1  OpNop
                         OpStore %out0 %c7 Aligned|NoAliasINTELMask 4 %scopes)"},
                      1),
              ElementsAre(7));
}

TEST_F(SpirvInstructions, NamesForDebuggersMeanNothing) {
  const auto function = [](const std::string& name, const std::string& result) {
    return name + " = OpFunction %uint None %getter " + name + "_start = OpLabel OpReturnValue " + result +
           " OpFunctionEnd\n";
  };
  EXPECT_THAT(
      results({.modes = R"(OpName %k "other"  OpName %f "twin"  OpName %g "twin"  OpName %h "llvm.trap")",
               .declarations = "%getter = OpTypeFunction %uint\n" + function("%f", "%c1") + function("%g", "%c2") +
                               function("%h", "%c3"),
               .body = R"(%a = OpFunctionCall %uint %f  %b = OpFunctionCall %uint %g  %c = OpFunctionCall %uint %h
                         OpStore %out0 %a  OpStore %out1 %b  OpStore %out2 %c)"},
              3),
      ElementsAre(1, 2, 3));
}

}  // namespace
}  // namespace weft::test
