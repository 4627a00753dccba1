// Chooses how many work-items run side by side.
#pragma once

#include <llvm/IR/Function.h>

#include <string>

#include "compiler/kernel_info.h"
#include "compiler/variant.h"
#include "compiler/vectorizer/locks.h"

namespace weft::compiler {

class Remarks;

struct WidthChoice {
  unsigned width = 1;
  std::string reason;
  // Whether work-items may be grouped into vectors, and interleaved, in any other way.
  bool order_is_free = false;
  bool scalar_may_win = false;
};

// Needs: an item function, and its shapes across a vector.
WidthChoice choose_width(llvm::Function& item, const Shapes& shapes, const SpinWait& wait, const KernelInfo& kernel,
                         const Variant& variant, Remarks& remarks);

}  // namespace weft::compiler
