// A function's control flow as a tree, which gives an order to run its blocks in when lanes take different paths.
//
// It is the dominator tree, except that a loop is one node, and owns the blocks that its exits lead to. Control enters
// a subtree only at its root, and values leave it only through phis, so a subtree can be skipped or emitted twice.
//
// Needs: reducible control flow with only `br` terminators, loop-simplify form, LCSSA.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Analysis/LoopInfo.h>

#include <deque>

namespace weft::compiler {

struct ControlNode {
  llvm::BasicBlock* block = nullptr;
  ControlNode* body = nullptr;  // Only for a loop: the node of its header.
  ControlNode* parent = nullptr;
  llvm::SmallVector<ControlNode*, 2> children;  // No edge leads from one to an earlier one.
  bool always_reached = false;                  // By every work-item that enters the parent.
  unsigned instruction_count = 0;               // Of the whole subtree.

  bool is_loop() const { return body != nullptr; }
};

class ControlTree {
 public:
  explicit ControlTree(llvm::Function& function);

  const ControlNode& root() const { return nodes_.front(); }
  // The node that an edge from outside leads to: for a header, that is its loop.
  const ControlNode& target(const llvm::BasicBlock* block) const { return *targets_.lookup(block); }
  const ControlNode& node(const llvm::BasicBlock* block) const;
  const llvm::LoopInfo& loops() const { return loops_; }
  // Parents before children, and a loop's body before what follows the loop.
  llvm::ArrayRef<const ControlNode*> in_order() const { return order_; }

 private:
  unsigned close_edges(ControlNode& node);

  llvm::LoopInfo loops_;
  std::deque<ControlNode> nodes_;
  llvm::DenseMap<const llvm::BasicBlock*, ControlNode*> targets_;
  llvm::SmallVector<const ControlNode*> order_;
};

}  // namespace weft::compiler
