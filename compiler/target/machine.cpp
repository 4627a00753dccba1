// What the machines of all architectures share.
#include "compiler/target/machine.h"

#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

namespace weft::compiler {

std::unique_ptr<llvm::TargetMachine> make_target_machine(llvm::StringRef triple, llvm::StringRef cpu,
                                                         llvm::StringRef features) {
  static const llvm::Target* const kTarget = [&] {
    // Below this many blocks, CodeGenPrepare starts again after each change, which takes quadratic time.
    llvm::cl::getRegisteredOptions()["cgpp-huge-func"]->addOccurrence(0, "", "0");
    std::string error;
    return llvm::TargetRegistry::lookupTarget(llvm::Triple(triple), error);
  }();
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(kTarget->createTargetMachine(llvm::Triple(triple), cpu, features, options,
                                                                           llvm::Reloc::PIC_, llvm::CodeModel::Small,
                                                                           llvm::CodeGenOptLevel::Default));
}

void retarget(llvm::Module& module, const llvm::TargetMachine& machine) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
}

}  // namespace weft::compiler
