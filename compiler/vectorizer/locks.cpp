#include "compiler/vectorizer/locks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>

#include "compiler/ir_contract.h"
#include "compiler/passes/calls.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// Whether the value decides a branch of the loop. Any branch may lead to an exit, perhaps through a flag.
bool steers(const Instruction& read, const Loop& loop) {
  SetVector<const Instruction*> affected;
  affected.insert(&read);
  for (size_t next = 0; next < affected.size(); ++next) {
    if (affected[next]->isTerminator()) return true;
    for (const User* user : affected[next]->users()) {
      if (loop.contains(cast<Instruction>(user))) affected.insert(cast<Instruction>(user));
    }
  }
  return false;
}

// Such a loop makes progress whenever any work-item's exchange succeeds.
bool retries_on(const Value* address, const Loop& loop) {
  return any_of(address->users(), [&](const User* user) {
    const auto* exchange = dyn_cast<AtomicCmpXchgInst>(user);
    return exchange && loop.contains(exchange) && !loop.isLoopInvariant(exchange->getCompareOperand());
  });
}

bool waits_on(const Instruction& read, const Loop& loop) {
  if (calls_prefix(read, primitive::kPipePrefix)) return read.mayWriteToMemory() && steers(read, loop);
  if (!isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(read) || !(read.isAtomic() || read.isVolatile())) return false;
  return !retries_on(read.getOperand(0), loop) && steers(read, loop);
}

}  // namespace

const Instruction* find_spin_wait(const Shapes& shapes) {
  for (const Loop* loop : shapes.tree().loops().getLoopsInPreorder()) {
    if (!shapes.loop_diverges(loop->getHeader())) continue;
    for (const BasicBlock* block : loop->blocks()) {
      for (const Instruction& instruction : *block) {
        if (waits_on(instruction, *loop)) return &instruction;
      }
    }
  }
  return nullptr;
}

}  // namespace weft::compiler
