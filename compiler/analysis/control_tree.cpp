#include "compiler/analysis/control_tree.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>

#include "compiler/contracts.h"

namespace weft::compiler {

using namespace llvm;

namespace {

void verify_structure(Function& function, const DominatorTree& dominators, const LoopInfo& loops) {
  verify_none(
      function,
      [](const Instruction& last) {
        return last.isTerminator() && !isa<BranchInst, ReturnInst, UnreachableInst>(last);
      },
      "blocks end in plain branches");
  ReversePostOrderTraversal<Function*> order(&function);
  ensure(range_size(order) == function.size(), "every block can be reached");
  ensure(!containsIrreducibleCFG<const BasicBlock*>(order, loops), "control flow is reducible");
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    ensure(loop->isLoopSimplifyForm() && loop->isLCSSAForm(dominators), "loops are in simple form, and LCSSA");
  }
}

}  // namespace

ControlTree::ControlTree(Function& function) {
  const DominatorTree dominators(function);
  loops_.analyze(dominators);
  if (is_verifying()) verify_structure(function, dominators, loops_);

  for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
    ControlNode& node = nodes_.emplace_back();
    node.block = block;
    targets_[block] = &node;
    if (loops_.isLoopHeader(block)) {
      node.body = &nodes_.emplace_back();
      node.body->block = block;
      node.body->parent = &node;
    }
    if (block->isEntryBlock()) continue;

    const BasicBlock* dominator = dominators[block]->getIDom()->getBlock();
    ControlNode* parent = targets_[dominator];
    if (parent->is_loop()) parent = parent->body;
    for (const Loop* left = loops_[dominator]; left && !left->contains(block); left = left->getParentLoop()) {
      parent = targets_[left->getHeader()];
    }
    node.parent = parent;
    parent->children.push_back(&node);
  }
  close_edges(nodes_.front());
}

const ControlNode& ControlTree::node(const BasicBlock* block) const {
  const ControlNode& found = target(block);
  return found.is_loop() ? *found.body : found;
}

// Returns how many edges leave the subtree, counting a return as one. A child is always reached if, when its turn
// comes, all open edges lead to it.
unsigned ControlTree::close_edges(ControlNode& node) {
  order_.push_back(&node);
  unsigned open = 0;
  if (node.is_loop()) {
    open = close_edges(*node.body) - 1;
    node.instruction_count = node.body->instruction_count;
  } else {
    open = std::max(succ_size(node.block), 1U);
    node.instruction_count = node.block->size();
  }
  for (ControlNode* child : node.children) {
    const unsigned entering = child->is_loop() ? 1 : pred_size(child->block);
    child->always_reached = open == entering;
    open = open - entering + close_edges(*child);
    node.instruction_count += child->instruction_count;
  }
  return open;
}

}  // namespace weft::compiler
