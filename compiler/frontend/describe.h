// Fills in a kernel's KernelInfo from Clang's metadata and from what the kernel reaches.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/Error.h>

#include "compiler/frontend/references.h"
#include "compiler/kernel_info.h"

namespace weft::compiler {

// Needs: a normalised module that has passed check_program.
class KernelDescriber {
 public:
  explicit KernelDescriber(References& references) : references_(references) {}

  // Fails for arguments or an attribute that the device does not support.
  llvm::Expected<KernelInfo> describe(llvm::Function& kernel);

 private:
  uint64_t private_bytes(llvm::Function& function);

  References& references_;
  llvm::DenseMap<llvm::Function*, uint64_t> private_bytes_;
};

}  // namespace weft::compiler
