#include "compiler/passes/long_blocks.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr size_t kPieceInstructions = 500;

}  // namespace

void cut_long_blocks(Function& function) {
  SmallVector<Instruction*> cuts;
  for (BasicBlock& block : function) {
    size_t left = block.size();
    size_t length = 0;
    for (Instruction& instruction : make_range(block.getFirstNonPHIIt(), block.end())) {
      length = isa<AllocaInst>(instruction) ? 0 : length + 1;
      if (--left < kPieceInstructions || length < kPieceInstructions) continue;
      cuts.push_back(&instruction);
      length = 0;
    }
  }
  // The code generator too joins a block to its only predecessor, unless its address has been taken.
  for (Instruction* cut : reverse(cuts)) BlockAddress::get(cut->getParent()->splitBasicBlock(cut));
}

}  // namespace weft::compiler
