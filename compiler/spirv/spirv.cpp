#include "compiler/spirv/spirv.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>

#include "compiler/frontend/checks.h"
#include "compiler/frontend/normalise.h"
#include "compiler/spirv/child_process.h"
#include "compiler/spirv/constants.h"
#include "compiler/spirv/conventions.h"
#include "compiler/spirv/hints.h"
#include "compiler/spirv/host_names.h"
#include "compiler/spirv/layout.h"
#include "compiler/spirv/names.h"
#include "compiler/spirv/quirks.h"
#include "compiler/spirv/shims.h"
#include "compiler/spirv_tools.h"

namespace weft::compiler::spirv {
namespace {

constexpr Word kNewestVersion = 0x010600;
// What later versions add for kernels is either a shim, or was an extension before.
constexpr Word kNewestTranslatedVersion = 0x010400;
constexpr size_t kMaxMessageBytes = 1000;

// A message up to its stack trace, if any. It may quote any bytes of the module.
std::string printable(llvm::StringRef message) {
  std::string text = message.split("PLEASE submit").first.trim().take_front(kMaxMessageBytes).str();
  std::ranges::replace_if(text, [](char c) { return !llvm::isPrint(c) && c != '\n'; }, '?');
  return text;
}

// What OpenCL asks of a module beyond its being valid.
llvm::Error check_environment(const Module& module) {
  if (module.version > kNewestVersion) {
    return llvm::createStringError(llvm::formatv("the module is SPIR-V {0}.{1}, and the newest that Weft reads is 1.6",
                                                 module.version >> 16, module.version >> 8 & 0xff));
  }
  for (const Instruction& instruction : module.instructions) {
    if (instruction.op != spv::OpMemoryModel) continue;
    if (instruction[1] != spv::MemoryModelOpenCL) return llvm::createStringError("the module is not made for OpenCL");
    if (instruction[0] != spv::AddressingModelPhysical64)
      return llvm::createStringError("the module's addresses are not 64 bits wide");
  }
  return llvm::Error::success();
}

llvm::Expected<Module> read_and_tidy(llvm::StringRef bytes, bool keeps_debug_info) {
  auto module = read_module(bytes);
  if (!module) return module;
  if (auto error = check_environment(*module)) return error;
  remove_hints(*module, keeps_debug_info);
  repair_quirks(*module);
  return module;
}

llvm::Error verify(llvm::Module& module) {
  const std::string faults = find_invalid_code(module);
  return faults.empty() ? llvm::Error::success()
                        : llvm::createStringError("the module is invalid: " + printable(faults));
}

llvm::Expected<std::unique_ptr<llvm::Module>> run_translator(llvm::LLVMContext& context, const Module& module) {
  auto run = run_child({tools().translator.c_str(), "-r", "--spirv-target-env=CL2.0", "--spirv-gen-kernel-arg-name-md",
                        "/proc/self/fd/0", "-o", "-"},
                       write_module(module));
  if (!run) return run.takeError();
  if (!run->succeeded)
    return llvm::createStringError("the SPIR-V translator cannot read the module: " + printable(run->messages));
  return llvm::parseBitcodeFile({run->output, "<SPIR-V>"}, context);
}

}  // namespace

SpirvInspection inspect(llvm::StringRef bytes, bool is_known_valid) {
  if (!tools().are_present()) return {BuildStatus::failure, std::string(kToolsAdvice), {}};
  auto module = read_and_tidy(bytes, /*keeps_debug_info=*/false);
  if (!module) return {BuildStatus::invalid_binary, llvm::toString(module.takeError()), {}};
  if (!is_known_valid) {
    take_host_names(*module);
    hide_quirks(*module);
    sort_blocks(*module);
    complete_interfaces(*module);
    auto run = run_child({tools().validator.c_str(), "-"}, write_module(*module));
    if (!run) return {BuildStatus::failure, llvm::toString(run.takeError()), {}};
    if (!run->succeeded) return {BuildStatus::invalid_binary, "the validator says: " + printable(run->messages), {}};
  }
  return {BuildStatus::success, "", constant_sizes(*module)};
}

llvm::Expected<std::unique_ptr<llvm::Module>> translate(llvm::LLVMContext& context, llvm::StringRef bytes,
                                                        const ConstantValues& constants, const BuildOptions& options) {
  auto words = read_and_tidy(bytes, options.debug_info);
  if (!words) return words.takeError();
  specialise(*words, constants);
  if (auto error = make_names_safe(*words)) return error;
  make_shims(*words);
  words->version = std::min(words->version, kNewestTranslatedVersion);
  const HostNames host_names = take_host_names(*words);

  auto module = run_translator(context, *words);
  if (!module) return module;
  if (auto error = verify(**module)) return error;
  if (auto error = complete_shims(**module)) return error;
  if (auto error = verify(**module)) return error;
  apply_host_names(**module, host_names);
  if (auto error = adopt_clang_conventions(**module, options)) return error;
  normalise(**module, options);
  if (auto error = verify(**module)) return error;
  return module;
}

}  // namespace weft::compiler::spirv
