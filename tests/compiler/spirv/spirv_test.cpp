#include "tests/compiler/spirv/spirv_test.h"

#include <stdexcept>

#include "compiler/spirv/child_process.h"

namespace weft::test {
namespace {

std::string filter(llvm::ArrayRef<const char*> command, const std::string& input) {
  auto result = compiler::spirv::run_child(command, input);
  if (!result) throw std::runtime_error(llvm::toString(result.takeError()));
  if (!result->succeeded) throw std::runtime_error(result->messages);
  return result->output;
}

}  // namespace

std::string compile_to_spirv(const std::string& source, Producer producer, const char* language) {
  const char* kind = std::string(language).find("++") == std::string::npos ? "-xcl" : "-xclcpp";
  if (producer == Producer::clang_back_end)
    return filter({WEFT_CLANG, "--target=spirv64", "-c", "-O2", language, kind, "-", "-o", "-"}, source);
  const std::string bitcode =
      filter({WEFT_OLD_CLANG, "--target=spir64", "-Xclang", "-no-opaque-pointers", "-emit-llvm", "-c",
              producer == Producer::translator ? "-O2" : "-O0", language, kind, "-", "-o", "-"},
             source);
  return filter({WEFT_SPIRV_TRANSLATOR, "--spirv-ext=+all,-SPV_INTEL_function_pointers", "-", "-o", "-"}, bitcode);
}

std::string assemble(const std::string& text, const char* version) {
  return filter({WEFT_SPIRV_ASSEMBLER, "--target-env", version, "-", "-o", "-"}, text);
}

std::string Assembly::text() const {
  std::string constants;
  std::string addresses;
  for (const std::string n : {"0", "1", "2", "3", "4", "5", "6", "7", "8"}) {
    constants.append("%c" + n).append(" = OpConstant %uint " + n + "\n");
    addresses.append("%out" + n).append(" = OpInBoundsPtrAccessChain %global_uint %out %c" + n + "\n");
  }
  return "OpCapability Addresses OpCapability Kernel OpCapability Int64 OpCapability Int8 OpCapability Linkage\n" +
         capabilities + R"(
    %std = OpExtInstImport "OpenCL.std"
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k" %global_id
  )" + modes +
         "\nOpDecorate %global_id BuiltIn GlobalInvocationId\n" + decorations + R"(
    %void = OpTypeVoid  %bool = OpTypeBool  %uchar = OpTypeInt 8 0  %uint = OpTypeInt 32 0  %ulong = OpTypeInt 64 0
    %float = OpTypeFloat 32  %uint2 = OpTypeVector %uint 2  %ulong3 = OpTypeVector %ulong 3
    %global_uint = OpTypePointer CrossWorkgroup %uint  %private_uint = OpTypePointer Function %uint
    %input = OpTypePointer Input %ulong3  %global_id = OpVariable %input Input
    %kernel = OpTypeFunction %void %global_uint
  )" + constants +
         declarations +
         "\n%k = OpFunction %void None %kernel  %out = OpFunctionParameter %global_uint  %start = OpLabel\n" +
         variables + R"(
    %ids = OpLoad %ulong3 %global_id  %wide_i = OpCompositeExtract %ulong %ids 0  %i = OpUConvert %uint %wide_i
  )" + addresses +
         body + "\nOpReturn OpFunctionEnd\n";
}

Program SpirvTest::from_spirv(const std::string& module) const {
  cl_int code = CL_SUCCESS;
  Program made(clCreateProgramWithIL(context(), module.data(), module.size(), &code));
  if (code != CL_SUCCESS) throw std::runtime_error(last_message());
  return made;
}

void SpirvTest::build_or_throw(cl_program program, const std::string& options) {
  if (clBuildProgram(program, 0, nullptr, options.c_str(), nullptr, nullptr) != CL_SUCCESS)
    throw std::runtime_error(build_log(program));
}

Program SpirvTest::build_spirv(const std::string& module, const std::string& options) const {
  Program made = from_spirv(module);
  build_or_throw(made, options);
  return made;
}

std::vector<cl_uint> SpirvTest::output(cl_program program, size_t count, const Range& range) const {
  const Memory numbers = zeros<cl_uint>(count);
  run(kernel(program, "k"), range, numbers);
  return read<cl_uint>(numbers);
}

}  // namespace weft::test
