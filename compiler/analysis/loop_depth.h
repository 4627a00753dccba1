// The limit on loops inside loops. LLVM's passes take cubic time in their depth.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <string>

namespace weft::compiler {

inline constexpr unsigned kMaxLoopDepth = 127;

inline bool nests_loops_too_deeply(llvm::Function& function) {
  if (function.size() <= kMaxLoopDepth) return false;
  const llvm::LoopInfo loops((llvm::DominatorTree(function)));
  return llvm::any_of(function,
                      [&](const llvm::BasicBlock& block) { return loops.getLoopDepth(&block) > kMaxLoopDepth; });
}

inline std::string loop_depth_message() {
  return "loops are nested more than " + std::to_string(kMaxLoopDepth) + " deep";
}

}  // namespace weft::compiler
