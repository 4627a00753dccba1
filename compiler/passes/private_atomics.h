// Gives each thread its own copy of a small buffer that the kernel only counts into, and adds that to the real one when
// the thread has done its share of the launch.
//
//   atomic_inc(&bins[x]);   =>   ++own_bins[x];   ...   for each bin: if (own_bins[i]) atomic_add(&bins[i],
//   own_bins[i]);
//
// Nothing can tell, as long as no result is used, nothing else reaches the buffer, and the kernel has no fence or other
// atomic through which it could publish the counts early.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/analysis/atomics.h"
#include "compiler/passes/memory_area.h"
#include "compiler/variant.h"

namespace weft::compiler {

class Remarks;

struct PrivateCounters {
  unsigned parameter;  // The buffer, among the item function's parameters.
  uint64_t offset;     // The copy, in local memory.
  uint64_t count;
  llvm::AtomicRMWInst::BinOp operation;  // That adds the copy to the buffer.
  llvm::Constant* identity;
};

// Needs: an item function.  Leaves: local atomics in place of the global ones.
llvm::SmallVector<PrivateCounters, 1> privatise_counters(llvm::Function& item, const Facts& facts,
                                                         MemoryArea& local_memory, Remarks& remarks);

// Each leaves the builder after the loop that it emits.
void clear_counters(llvm::IRBuilderBase& builder, const PrivateCounters& counters, llvm::Value* local_memory);
void flush_counters(llvm::IRBuilderBase& builder, const PrivateCounters& counters, llvm::Value* local_memory,
                    llvm::Value* buffer);

}  // namespace weft::compiler
