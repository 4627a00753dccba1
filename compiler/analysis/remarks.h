// What the vectorizer tells a programmer who asks: by source line, where the code is slower than it could be, and why.
#pragma once

#include <llvm/IR/Instructions.h>

#include <set>
#include <string>
#include <tuple>

#include "compiler/analysis/strides.h"
#include "compiler/transformations.h"

namespace weft::compiler {

class Shapes;

class Remarks {
 public:
  void add(const llvm::Instruction& instruction, std::string text);

  // A load or store that is done lane by lane. `stride` is in bytes, where it is certain.
  void add_scattered(const llvm::Instruction& access, const Shapes& shapes, Stride stride);
  void add_divergent(const llvm::BranchInst& branch, const Shapes& shapes);
  // Any other instruction that runs once for each lane.
  void add_by_lane(const llvm::Instruction& instruction);

  void note(Transformation made) { transformations_.add(made); }

  std::string lines() const;
  Transformations transformations() const { return transformations_; }

 private:
  std::set<std::tuple<std::string, unsigned, unsigned, std::string>> remarks_;  // File, line, column and text.
  Transformations transformations_;
};

// Marks the source locations of calls to built-in functions. Their code inherits the mark when it is inlined, which
// tells it from what the programmer wrote.
void mark_builtin_calls(llvm::Module& module);

}  // namespace weft::compiler
