// Chooses how many work-items run side by side.
#pragma once

#include <llvm/IR/Function.h>

#include <string>

#include "compiler/kernel_info.h"
#include "compiler/variant.h"

namespace weft::compiler {

struct WidthChoice {
  unsigned width;
  std::string reason;
};

// Needs: an item function, with what Shapes needs.
WidthChoice choose_width(llvm::Function& item, const KernelInfo& kernel, const Variant& variant);

}  // namespace weft::compiler
