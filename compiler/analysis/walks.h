// Finds the accesses that walk through memory as a loop goes round.
//
//   for (j = 0; j < n; ++j) sum += a[row * n + j];
//
// It takes no index to wrap, so its answers may guide a choice but prove nothing.
#pragma once

#include <optional>

#include "compiler/analysis/evolution.h"

namespace weft::compiler {

class Walks {
 public:
  explicit Walks(llvm::Function& function) : evolution_(function) {}

  Evolution& evolution() { return evolution_; }

  // Whether the access is to the next element in each iteration of the innermost loop around it.
  bool takes_next_element(const llvm::Instruction& access);
  // Whether the block is in a loop whose iterations could share a vector, as LLVM's loop vectorizer would have them.
  bool has_vector_iterations(const llvm::BasicBlock& block);

 private:
  std::optional<int64_t> step_of(const llvm::SCEV* expression, const llvm::Loop& loop);
  std::optional<int64_t> step_of(const llvm::Instruction& access);
  bool suits_vectors(const llvm::Instruction& instruction, const llvm::Loop& loop);

  Evolution evolution_;
  llvm::DenseMap<const llvm::Loop*, bool> has_vector_iterations_;
};

}  // namespace weft::compiler
