// A guard is a branch that nearly always goes one way, and whose sides soon meet again, such as a bounds check around
// an access. One test serves the whole vector, and where that fails, the lanes go through both sides one at a time.
//
//   if (i < n) x = a[i]; else ...   =>   if (first lane's i < n - 7) x = a[i..]; else for each lane: the original
#pragma once

#include <llvm/IR/Instructions.h>

#include <optional>

#include "compiler/vectorizer/lanes.h"

namespace weft::compiler {

struct Guard {
  llvm::BranchInst* branch;
  const ControlNode* usual;
  const ControlNode* rare;
  llvm::SmallVector<llvm::BasicBlock*> blocks{};  // Of both sides.
  llvm::BasicBlock* end = nullptr;                // Where they meet.
};

// Only if the node ends in a guard that diverges.
std::optional<Guard> guard_of(const Shapes& shapes, const ControlNode& node);

// True at least when an active lane goes the rare way.
llvm::Value* may_fail(Lanes& lanes, const Guard& guard);

// Runs the branch and its sides for each active lane. Gives the values of the phis at their end.
llvm::SmallVector<Parts, 1> run_by_lane(Lanes& lanes, const Guard& guard);

}  // namespace weft::compiler
