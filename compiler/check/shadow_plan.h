// Decides which accesses could be part of a race, and so what shadow memory each object needs. Most need little: memory
// that the kernel only reads has none, and a read of local memory is not recorded unless a write can share its phase.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include "compiler/check/accesses.h"
#include "compiler/check/components.h"
#include "compiler/variant.h"

namespace weft::compiler {

// What one access has to do. It looks for conflicts in the planes of the kinds that it `meets`.
struct ShadowWork {
  llvm::SmallVector<Piece, 1> pieces;
  uint64_t granule = 1;
  bool meets_writes = false;
  bool meets_reads = false;
  bool meets_updates = false;
  std::optional<abi::Plane> record;
  bool needs_contents = false;  // It reads local memory, which somebody must have written,
  bool updates_count = false;   // perhaps atomically.
  bool may_be_local = false;
  bool may_be_global = false;
};

struct ShadowPlan {
  llvm::DenseMap<const Access*, ShadowWork> work;  // Only for accesses that have any.
  bool has_fence = false;
};

// Sets the planes and the granule of each object in the table.
ShadowPlan plan_shadows(CheckBuilder& ir, const KernelAccesses& accesses, const Facts& facts);

}  // namespace weft::compiler
