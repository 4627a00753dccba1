// Cuts a work-item's function at its barriers. A region is all that can run from the start, or from one barrier, up
// to the next barriers; it ends by naming the region that follows. Running each region for all work-items before the
// next gives barriers their meaning, whatever control flow surrounds them.
//
// A value that crosses a barrier is recomputed if it follows from ids and arguments, kept once if the whole group
// shares it, and otherwise kept for each work-item.
//
// Needs: an item function with no alloca, and what Shapes needs.
// Leaves: functions with no barrier; the item function is emptied.
#pragma once

#include <llvm/IR/Function.h>

#include <vector>

#include "compiler/passes/memory_area.h"
#include "compiler/variant.h"

namespace weft::compiler {

// A region takes the item function's parameters, then the address of the group's memory, then its shared values.
struct Region {
  struct SharedValue {
    llvm::Type* type;
    uint64_t offset;  // In the group's memory.
  };

  llvm::Function* function = nullptr;
  // To be read before any work-item runs, since the region may write them for its own next turn.
  llvm::SmallVector<SharedValue> shared_values;
  llvm::SmallVector<unsigned, 2> successors;
  bool may_return = false;
  bool may_idle = false;                // See idle_rows.h.
  llvm::Function* row_block = nullptr;  // See row_blocks.h.

  llvm::Argument* group_memory() const { return function->arg_end() - shared_values.size() - 1; }
};

struct Regions {
  // The group's memory starts with this byte, and then one for each region, which a work-item sets when it stops before
  // that region.
  static constexpr uint64_t kRestIsIdle = 0;
  static uint64_t flag_offset(unsigned region) { return 1 + region; }

  std::vector<Region> all;  // The kernel starts with the first.
  MemoryArea group_memory;
  // If not, work-items may wait before different regions, or have returned. Each region then skips those that are not
  // waiting for it, and of the flagged regions the lowest is to run first.
  bool items_stay_together = true;
};

// Adds to `item_memory` what each vector of work-items keeps. Unless rows are known to be whole vectors, regions skip
// the work-items whose place lies past the end.
Regions split_at_barriers(llvm::Function& item, const Variant& variant, unsigned width, MemoryArea& item_memory);

}  // namespace weft::compiler
