// Builds the abi::KernelEntry around a kernel's regions.
//
//   for each group in [first_group, end_group)
//     for each region that the group comes to
//       run it for all work-items (item_loops.h)
//
// Needs: regions that do `width` work-items at a call.
// Leaves: the regions inlined, unless there are so many that one function would be slow to compile.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/compiler.h"
#include "compiler/passes/barrier_regions.h"
#include "compiler/passes/private_atomics.h"

namespace weft::compiler {

struct EntryPlan {
  const KernelInfo& kernel;
  const Variant& variant;
  unsigned width;
  const Regions& regions;
  MemoryArea local_memory;
  MemoryArea item_memory;
  llvm::ArrayRef<PrivateCounters> counters;

  // Whether item memory has to last from one region to the next.
  bool keeps_items() const { return regions.all.size() > 1; }
};

// Scratch memory holds the local arrays, then item memory: once for each row of a block, or with barriers once for each
// vector of work-items.
KernelLayout scratch_layout(const EntryPlan& plan);

llvm::Function* build_entry(const EntryPlan& plan, const llvm::Twine& name);

}  // namespace weft::compiler
