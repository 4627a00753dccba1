// Chooses how many work-items run side by side, and which other widths are worth timing. Nothing else does.
#pragma once

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Function.h>

#include <string>
#include <vector>

#include "compiler/analysis/locks.h"
#include "compiler/kernel_info.h"
#include "compiler/variant.h"

namespace weft::compiler {

class Remarks;

// Each lane has its own copy of them, so beyond this the copies no longer fit in a cache.
inline constexpr uint64_t kMaxPrivateBytesInLanes = 64 << 10;

struct WidthChoice {
  unsigned width = 1;
  std::string reason;              // Empty if the variant gave the width.
  std::vector<uint32_t> others{};  // For Alternatives::widths.
  uint32_t widening_percent = 100;
  bool is_baseline = false;
};

// Needs: an item function, and its shapes across a vector.
WidthChoice choose_width(llvm::Function& item, const Shapes& shapes, const SpinWait& wait, bool in_warps,
                         const KernelInfo& kernel, const Variant& variant, const Effort& effort,
                         const llvm::TargetTransformInfo& costs, Remarks& remarks);

}  // namespace weft::compiler
