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

#include "compiler/jit/diagnostics.h"
#include "compiler/jit/target.h"
#include "compiler/pipeline.h"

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
                                           const std::string& dump_path) {
  const Diagnostics& diagnostics = collect_diagnostics(module.getContext());
  const auto target = make_target_machine(variant.isa);
  if (auto error = dump_path.empty() ? llvm::Error::success() : verify(module, "normalised")) return error;
  auto lowered = lower_kernel(module, kernel, variant, *target);
  if (!lowered) return lowered.takeError();
  if (auto error = dump_path.empty() ? llvm::Error::success() : dump(module, *target, dump_path, diagnostics))
    return error;

  // Nothing reads the object's line tables.
  llvm::StripDebugInfo(module);
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr(kReportFrameAttribute, "0");
    return_from_dead_ends(function);
  }
  auto bytes = emit(module, *target, llvm::CodeGenFileType::ObjectFile, diagnostics);
  if (!bytes) return bytes.takeError();

  // There is no recursion, so no frame is on the stack twice.
  lowered->layout.stack_bytes = std::max(lowered->layout.stack_bytes, diagnostics.frame_bytes) + kHostCallStackBytes;
  return ObjectCode{std::move(*bytes), lowered->layout, lowered->freedoms, std::move(lowered->remarks)};
}

llvm::Expected<std::string> emit_assembly(llvm::Module& module, llvm::TargetMachine& target) {
  llvm::for_each(module, return_from_dead_ends);
  return emit(module, target, llvm::CodeGenFileType::AssemblyFile, collect_diagnostics(module.getContext()));
}

llvm::Expected<ObjectCode> compile_data(llvm::Module& module) {
  const Diagnostics& diagnostics = collect_diagnostics(module.getContext());
  llvm::StripDebugInfo(module);
  auto bytes = emit(module, *make_target_machine(abi::Isa::sse41), llvm::CodeGenFileType::ObjectFile, diagnostics);
  if (!bytes) return bytes.takeError();
  return ObjectCode{std::move(*bytes), {}, {}, {}};
}

}  // namespace weft::compiler
