#include "compiler/jit/object_code.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/frontend/source_files.h"
#include "compiler/jit/diagnostics.h"
#include "compiler/pipeline/pipeline.h"
#include "compiler/target/machine.h"

namespace weft::compiler {
namespace {

// For the math routines and printf, and for aligning frames.
constexpr uint64_t kHostCallStackBytes = 32 << 10;

llvm::Expected<std::string> emit(llvm::Module& module, llvm::TargetMachine& target, llvm::CodeGenFileType type,
                                 const Diagnostics& diagnostics) {
  llvm::SmallString<0> bytes;
  {
    llvm::raw_svector_ostream stream(bytes);
    llvm::legacy::PassManager passes;
    // So that the code generator neither folds calls with the host's libm nor invents new ones.
    llvm::TargetLibraryInfoImpl library(module.getTargetTriple());
    library.disableAllFunctions();
    passes.add(new llvm::TargetLibraryInfoWrapperPass(library));
    target.addPassesToEmitFile(passes, stream, nullptr, type);
    passes.run(module);
  }
  if (!diagnostics.errors.empty()) return llvm::createStringError(diagnostics.errors);
  return std::string(bytes);
}

// Where the optimiser found undefined behaviour, execution would run on into whatever bytes come next.
void return_from_dead_ends(llvm::Function& function) {
  llvm::Type* type = function.getReturnType();
  for (llvm::BasicBlock& block : function) {
    if (!llvm::isa<llvm::UnreachableInst>(block.getTerminator())) continue;
    block.getTerminator()->eraseFromParent();
    llvm::IRBuilder<>(&block).CreateRet(type->isVoidTy() ? nullptr : llvm::Constant::getNullValue(type));
  }
}

llvm::Error write_file(const std::string& path, llvm::StringRef text) {
  std::error_code error = llvm::sys::fs::create_directories(llvm::sys::path::parent_path(path));
  if (error) return llvm::createFileError(path, error);
  llvm::raw_fd_ostream file(path, error);
  if (error) return llvm::createFileError(path, error);
  file << text;
  file.close();
  error = file.error();
  file.clear_error();
  return error ? llvm::createFileError(path, error) : llvm::Error::success();
}

llvm::Error verify(const llvm::Module& module, llvm::StringRef stage) {
  std::string faults;
  llvm::raw_string_ostream stream(faults);
  if (llvm::verifyModule(module, &stream)) return llvm::createStringError("the " + stage + " IR is invalid: " + faults);
  return llvm::Error::success();
}

llvm::Error dump(const llvm::Module& module, llvm::TargetMachine& target, const std::string& path,
                 const Diagnostics& diagnostics) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  if (auto error = write_file(path + ".ll", text)) return error;
  if (auto error = verify(module, "lowered")) return error;
  auto assembly = emit(*llvm::CloneModule(module), target, llvm::CodeGenFileType::AssemblyFile, diagnostics);
  return assembly ? write_file(path + ".s", *assembly) : assembly.takeError();
}

}  // namespace

llvm::Expected<ObjectCode> compile_variant(llvm::Module& module, const KernelInfo& kernel, const Variant& variant,
                                           const Effort& effort, const std::string& dump_path,
                                           const DebugSettings& debug) {
  const Diagnostics& diagnostics = collect_diagnostics(module.getContext());
  const auto target = make_target_machine(*variant.target);
  if (auto error = dump_path.empty() ? llvm::Error::success() : verify(module, "normalised")) return error;
  auto lowered = lower_kernel(module, kernel, variant, effort, *target);
  if (!lowered) return lowered.takeError();
  if (auto error = dump_path.empty() ? llvm::Error::success() : dump(module, *target, dump_path, diagnostics))
    return error;

  const bool is_profiled = !debug.profile_folder.empty();
  const bool has_debug_info = is_profiled || describes_variables(module);
  std::vector<SourceFile> sources;
  if (has_debug_info) {
    sources = place_source_files(module, is_profiled ? debug.profile_folder : debug.source_folder);
  } else {
    llvm::StripDebugInfo(module);
  }
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr(kReportFrameAttribute, "0");
    function.setDoesNotThrow();
    return_from_dead_ends(function);
  }
  auto bytes = emit(module, *target, llvm::CodeGenFileType::ObjectFile, diagnostics);
  if (!bytes) return bytes.takeError();

  // There is no recursion, so no frame is on the stack twice.
  lowered->layout.stack_bytes = std::max(lowered->layout.stack_bytes, diagnostics.frame_bytes) + kHostCallStackBytes;
  return ObjectCode{std::move(*bytes), std::move(*lowered), has_debug_info, std::move(sources)};
}

llvm::Expected<std::string> emit_assembly(llvm::Module& module, llvm::TargetMachine& target) {
  llvm::for_each(module, return_from_dead_ends);
  const std::vector<SourceFile> files = number_source_files(module);
  auto assembly = emit(module, target, llvm::CodeGenFileType::AssemblyFile, collect_diagnostics(module.getContext()));
  if (!assembly) return assembly.takeError();
  return with_source_lines(*assembly, files);
}

llvm::Error write_sources(const ObjectCode& object) {
  for (const auto& [path, text] : object.sources) {
    uint64_t size = 0;
    if (!llvm::sys::fs::file_size(path, size) && size == text.size()) continue;
    if (auto error = write_file(path, text)) return error;
  }
  return llvm::Error::success();
}

llvm::Expected<ObjectCode> compile_data(llvm::Module& module) {
  const Diagnostics& diagnostics = collect_diagnostics(module.getContext());
  llvm::StripDebugInfo(module);
  const auto target = make_target_machine(target::oldest());
  retarget(module, *target);
  auto bytes = emit(module, *target, llvm::CodeGenFileType::ObjectFile, diagnostics);
  if (!bytes) return bytes.takeError();
  return ObjectCode{std::move(*bytes)};
}

}  // namespace weft::compiler
