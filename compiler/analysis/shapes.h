// Finds how each value and each branch differs between the work-items of some scope.
//
//   n            uniform   one scalar serves all lanes
//   a + 4 * id   strided   lanes differ by a constant, so a load through it needs no gather
//   a[id]        varying
//
// A shape speaks only of the lanes that are active where the value is used.
//
// Needs: what ControlTree needs. For a row or a group, no load that the source does not make (forbid_invented_races).
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/analysis/control_tree.h"
#include "compiler/analysis/strides.h"

namespace weft::compiler {

// The work-items that are compared.
enum class Scope : uint8_t {
  // Lanes that run in step, so that one load serves them all, even an atomic one. That is true only of widened code:
  // anywhere else, such shapes may guide a choice but prove nothing.
  vector,
  // These run at different times. Each has its own private memory, and may find shared memory changed by the others.
  row,
  group,
};

struct ShapeQuestion {
  Scope scope;
  llvm::SmallVector<Stride> arguments;
  bool fits_32_bits = false;
  bool disjoint_buffers = false;
};

class Shapes {
 public:
  Shapes(llvm::Function& function, const ShapeQuestion& question);

  const ControlTree& tree() const { return tree_; }
  Scope scope() const { return scope_; }
  bool fits_32_bits() const { return fits_32_bits_; }
  bool disjoint_buffers() const { return disjoint_buffers_; }

  Stride stride(const llvm::Value* value) const;
  bool is_uniform(const llvm::Value* value) const { return stride(value) == 0; }
  bool is_strided(const llvm::Value* value) const { return stride(value).value_or(0) != 0; }

  bool branch_diverges(const llvm::BasicBlock* block) const;
  // Whether lanes can leave the loop with this header at different times.
  bool loop_diverges(const llvm::BasicBlock* header) const { return divergent_loops_.contains(header); }
  // Whether the node may run with only some of its parent's lanes.
  bool has_own_mask(const ControlNode& node) const { return mask_owners_.lookup(&node) == &node; }
  // Whether lanes can arrive at the block by different edges or at different times.
  bool is_join(const llvm::BasicBlock* block) const { return joins_.contains(block); }
  // Whether the block runs either with all lanes that entered the function or not at all.
  bool runs_with_all_lanes(const llvm::BasicBlock* block) const;

 private:
  void visit_entry(const ControlNode& node);
  void visit_exits(const llvm::BasicBlock* block);
  void visit(const llvm::Instruction& instruction);
  bool may_read_another_value(const llvm::Instruction& instruction) const;
  Stride stride_of_phi(const llvm::PHINode& phi) const;
  Stride stride_of_result(const llvm::Instruction& instruction) const;

  ControlTree tree_;
  Scope scope_;
  bool fits_32_bits_;
  bool disjoint_buffers_;
  bool changed_ = false;
  llvm::DenseMap<const llvm::Value*, Stride> strides_;
  // The nearest node, at or above each, that may have lost lanes. A loop's body counts as one.
  llvm::DenseMap<const ControlNode*, const ControlNode*> mask_owners_;
  llvm::DenseSet<const llvm::Instruction*> after_signals_;
  llvm::DenseSet<const llvm::Value*> written_objects_;
  llvm::DenseSet<const llvm::BasicBlock*> joins_;
  llvm::DenseSet<const llvm::BasicBlock*> divergent_loops_;
};

// Restates the stride, across a vector, of a value that went through memory. Returns the same value.
llvm::Value* create_stride_hint(llvm::IRBuilderBase& builder, llvm::Value* value, int64_t stride);
bool is_stride_hint(const llvm::Instruction& instruction);

}  // namespace weft::compiler
