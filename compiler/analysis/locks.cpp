#include "compiler/analysis/locks.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/analysis/objects.h"
#include "compiler/analysis/retry_loops.h"
#include "compiler/analysis/signals.h"
#include "compiler/contracts.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// A choice or a load could keep a value standing, and a remainder could bring it round again.
bool keeps_moving(const Value* value, const Loop& loop) {
  const auto* step = dyn_cast<Instruction>(value);
  if (!step || !loop.contains(step)) return true;
  if (isa<PHINode>(step)) return step->getParent() == loop.getHeader();
  if (const auto* sum = dyn_cast<PossiblyDisjointInst>(step)) return sum->isDisjoint();
  if (isa<TruncInst>(step)) return step->getType()->isIntegerTy(32);
  return isa<SExtInst, ZExtInst, GetElementPtrInst>(step) ||
         is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Shl}, step->getOpcode());
}

// Whether the value follows a variable that the loop updates in each turn from its own earlier value.
bool is_stepped(const Value* value, const Loop& loop) {
  const auto sources_of = [&](ArrayRef<const Value*> starts) {
    SetVector<const Value*> sources(from_range, starts);
    for (size_t next = 0; next < sources.size(); ++next) {
      const auto* instruction = dyn_cast<Instruction>(sources[next]);
      if (instruction && loop.contains(instruction)) sources.insert_range(instruction->operand_values());
    }
    return sources;
  };
  const SetVector<const Value*> sources = sources_of(value);
  if (!all_of(sources, [&](const Value* source) { return keeps_moving(source, loop); })) return false;
  return any_of(loop.getHeader()->phis(), [&](const PHINode& phi) {
    return sources.contains(&phi) && sources_of(to_vector(phi.operand_values())).contains(&phi);
  });
}

bool gets_on_by_itself(const Instruction& signal, const Loop& loop) {
  const auto* load = dyn_cast<LoadInst>(&signal);
  if (!load || load->isAtomic() || load->getPointerAddressSpace() != kLocalSpace) return false;
  const auto is_stepped_bound = [&](const Use& use) {
    return isa<CmpInst>(use.getUser()) && is_stepped(use.getUser()->getOperand(1 - use.getOperandNo()), loop);
  };
  return is_stepped(load->getPointerOperand(), loop) || all_of(load->uses(), is_stepped_bound);
}

// Follows the signals that a loop receives through values, branches and memory.
class Influence {
 public:
  Influence(const Loop& loop, const PostDominatorTree& post_dominators, bool disjoint_buffers)
      : loop_(loop), post_dominators_(post_dominators), disjoint_buffers_(disjoint_buffers) {
    for (const BasicBlock* block : loop.blocks()) {
      for (const Instruction& instruction : *block) {
        if (receives_signal(instruction)) signals_.push_back(&instruction);
        if (!instruction.mayReadFromMemory()) continue;
        for (const Value* object : objects_of(instruction)) readers_[object].push_back(&instruction);
      }
    }
  }

  // One that decides whether the loop goes on, or null.
  const Instruction* find_steering_signal(function_ref<bool(const Instruction&)> is_exempt) {
    for (const Instruction* signal : signals_) {
      if (is_exempt(*signal)) continue;
      for (affected_.insert(signal); next_ < affected_.size(); ++next_) {
        if (!stays_inside(*affected_[next_])) return signal;
      }
    }
    return nullptr;
  }

 private:
  bool stays_inside(const Instruction& instruction) {
    if (instruction.isTerminator()) return sides_meet_inside(*instruction.getParent());
    for (const User* user : instruction.users()) {
      if (loop_.contains(cast<Instruction>(user))) affected_.insert(cast<Instruction>(user));
    }
    if (!instruction.mayWriteToMemory() || isa<LoadInst>(instruction)) return true;
    const SmallVector<const Value*, 2> written = objects_of(instruction);
    for (auto& [object, readers] : readers_) {
      const auto meets = [&](const Value* other) { return may_overlap(object, other, disjoint_buffers_); };
      if (any_of(written, meets)) affected_.insert_range(std::exchange(readers, {}));
    }
    return true;
  }

  // The branch decides what is written until then, and what each phi takes.
  bool sides_meet_inside(const BasicBlock& branching) {
    const BasicBlock* meeting = post_dominators_[&branching]->getIDom()->getBlock();
    SetVector<const BasicBlock*> blocks(from_range, successors(&branching));
    for (size_t next = 0; next < blocks.size(); ++next) {
      const BasicBlock* block = blocks[next];
      if (!loop_.contains(block) || (block == loop_.getHeader() && block != meeting)) return false;
      affected_.insert_range(make_pointer_range(block->phis()));
      if (block == meeting) continue;
      for (const Instruction& instruction : *block) {
        if (instruction.mayWriteToMemory()) affected_.insert(&instruction);
      }
      blocks.insert_range(successors(block));
    }
    return true;
  }

  const Loop& loop_;
  const PostDominatorTree& post_dominators_;
  bool disjoint_buffers_;
  SmallVector<const Instruction*> signals_;
  MapVector<const Value*, SmallVector<const Instruction*>> readers_;
  SetVector<const Instruction*> affected_;
  size_t next_ = 0;
};

bool lies_under(const ControlNode* node, const ControlNode* top) {
  while (node && node != top) node = node->parent;
  return node != nullptr;
}

// Whether lanes that go round the loop, and so stand still while it runs, may have a signal to send.
bool holds_up_a_sender(const Loop& loop, const Shapes& shapes) {
  const ControlNode* waiting = nullptr;  // The lanes that enter this all wait together.
  SmallVector<const Instruction*> partings;
  for (const ControlNode* node = &shapes.tree().target(loop.getHeader()); node->parent; node = node->parent) {
    if (!(node->parent->body == node ? shapes.loop_diverges(node->block) : shapes.has_own_mask(*node))) continue;
    if (!waiting) waiting = node;
    partings.push_back(node->parent->block->getTerminator());
  }
  if (!waiting) return false;
  // In a loop, other lanes may enter it on a later turn.
  const bool recurs = reached_before_barrier(partings.front()).contains(partings.front());
  return any_of(reached_before_barrier(partings), [&](const Instruction* instruction) {
    return sends_signal(*instruction) &&
           (recurs || !lies_under(&shapes.tree().node(instruction->getParent()), waiting));
  });
}

}  // namespace

SpinWait find_spin_wait(Function& function, const Shapes& shapes, bool in_warps) {
  ensure(shapes.scope() == Scope::vector, "spin waits are sought with the shapes of a vector");
  SpinWait wait;
  if (shapes.tree().loops().empty() || none_of(instructions(function), receives_signal)) return wait;
  const DominatorTree dominators(function);
  const PostDominatorTree post_dominators(function);
  for (const Loop* loop : shapes.tree().loops().getLoopsInPreorder()) {
    const auto is_exempt = [&](const Instruction& signal) { return in_warps && gets_on_by_itself(signal, *loop); };
    const Instruction* read =
        Influence(*loop, post_dominators, shapes.disjoint_buffers()).find_steering_signal(is_exempt);
    if (!read || only_retries(*loop, dominators)) continue;
    wait = {read, shapes.loop_diverges(loop->getHeader()) || holds_up_a_sender(*loop, shapes)};
    if (wait.blocks_lanes) break;
  }
  return wait;
}

}  // namespace weft::compiler
