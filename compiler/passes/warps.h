// Much code from GPUs leaves out the barriers among 32 work-items with consecutive linear ids, a warp, since those run
// in step there. Such a kernel gets a warp for each vector, in every variant, and its local accesses keep their order.
//
//   if (l < 16) a[l] += a[l + 16];        every lane has stored here
//   if (l < 8) a[l] += a[l + 8];          before any lane loads here
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/kernel_info.h"
#include "compiler/variant.h"

namespace weft::compiler {

// Such code shows itself by volatile local accesses or by local fences.
//
// Needs: normalised IR of one kernel, of which nothing has been folded away for a variant's facts.
bool runs_as_warps(const llvm::Module& module, const KernelInfo& kernel, Warps setting);

// `x` if each row is known to be whole warps, or the only row of its group.
LaneAxis lane_axis_for_warps(const Facts& facts);

// A function that stays a call might run for one lane at a time.
void have_local_accesses_inlined(llvm::Function& function);

// Puts a mark::kWarpStep and fences around each local access that a local write may precede or follow with no barrier
// in between. LLVM, which sees one work-item, then neither moves, merges nor copies it. The vectorizer drops the marks.
//
// Needs: inlined code whose generic pointers are resolved, and none of whose accesses or paths have been moved or
// copied.
void add_warp_steps(llvm::Function& function);
void remove_warp_steps(llvm::Function& function);

}  // namespace weft::compiler
