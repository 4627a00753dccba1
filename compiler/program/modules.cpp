#include "compiler/program/modules.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/MemoryBufferRef.h>

#include "compiler/frontend/references.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {
namespace {

using llvm::GlobalValue;

ModuleResult read_lazily(llvm::LLVMContext& context, llvm::StringRef bitcode) {
  return llvm::getLazyBitcodeModule({bitcode, "program"}, context);
}

bool is_shared(const llvm::GlobalVariable& variable) { return variable.getAddressSpace() != kLocalSpace; }

void refer_to_shared_variable(llvm::GlobalVariable& variable) {
  if (!variable.isConstant()) variable.setInitializer(nullptr);
  variable.setLinkage(variable.isConstant() ? GlobalValue::AvailableExternallyLinkage : GlobalValue::ExternalLinkage);
  // It may be loaded any distance from the code.
  variable.setDSOLocal(false);
}

}  // namespace

std::string write_bitcode(const llvm::Module& module) {
  llvm::SmallVector<char, 0> bytes;
  llvm::BitcodeWriter writer(bytes);
  writer.writeModule(module);
  writer.writeStrtab();
  return {bytes.begin(), bytes.end()};
}

ModuleResult read_whole_module(llvm::LLVMContext& context, llvm::StringRef bitcode) {
  return llvm::parseBitcodeFile({bitcode, "program"}, context);
}

ModuleResult read_kernel_module(llvm::LLVMContext& context, llvm::StringRef bitcode, llvm::StringRef kernel,
                                bool shares_variables) {
  auto module = read_lazily(context, bitcode);
  if (!module) return module;
  llvm::Function* root = (*module)->getFunction((kProgramPrefix + kernel).str());
  if (!root) return llvm::createStringError("the binary has no code for the kernel");

  for (llvm::GlobalVariable& variable : (*module)->globals()) {
    if (shares_variables && is_shared(variable))
      refer_to_shared_variable(variable);
    else
      variable.setLinkage(GlobalValue::InternalLinkage);
  }
  keep_only(**module, References().reached_from({root}));
  return module;
}

ModuleResult read_variables_module(llvm::LLVMContext& context, llvm::StringRef bitcode) {
  auto module = read_lazily(context, bitcode);
  if (!module) return module;

  GlobalSet variables;
  for (llvm::GlobalVariable& variable : (*module)->globals()) {
    if (!is_shared(variable)) continue;
    variable.setLinkage(GlobalValue::ExternalLinkage);
    variables.insert(&variable);
  }
  keep_only(**module, variables);

  llvm::Constant* zero = llvm::ConstantInt::get(llvm::Type::getInt8Ty(context), 0);
  llvm::cast<llvm::GlobalVariable>((*module)->getOrInsertGlobal(kVariablesSymbol, zero->getType()))
      ->setInitializer(zero);
  return module;
}

}  // namespace weft::compiler
