// A loop that runs scalar code for each active lane, in ascending order. Slow, but little code.
#pragma once

#include <vector>

#include "compiler/vectorizer/lanes.h"

namespace weft::compiler {

// Holds a vector where a loop can index it. Masks take a byte for each lane.
class LaneArray {
 public:
  LaneArray(Lanes& lanes, llvm::Type* element);

  void write_all(llvm::Value* vector) { write(memory_, vector, lanes_.vector_type(stored_)); }
  void write(llvm::Value* lane, llvm::Value* value) { write(address(lane), value, stored_); }
  llvm::Value* read_all() { return read(memory_, lanes_.vector_type(stored_), lanes_.vector_type(element_)); }
  llvm::Value* read(llvm::Value* lane) { return read(address(lane), stored_, element_); }

 private:
  llvm::Value* address(llvm::Value* lane) { return lanes_.ir.CreateGEP(stored_, memory_, lane); }
  void write(llvm::Value* to, llvm::Value* value, llvm::Type* stored);
  llvm::Value* read(llvm::Value* from, llvm::Type* stored, llvm::Type* type);

  Lanes& lanes_;
  llvm::Type* element_;
  llvm::Type* stored_;
  llvm::Value* memory_;
};

class LaneLoop {
 public:
  // Leaves the builder inside the loop. Rare code works out again what it cheaply can, so that the usual path need not
  // keep vectors for it.
  LaneLoop(Lanes& lanes, bool is_rare);

  // The lane's value. The first call for each must be in the loop's first block.
  llvm::Value* input(llvm::Value* original, unsigned depth = 0);
  // Keeps the lane's value as one of the results.
  void output(llvm::Value* value);
  // Leaves the builder after the loop.
  llvm::SmallVector<Parts, 1> finish();

 private:
  bool recomputes(const llvm::Instruction& instruction) const;
  llvm::Value* read_from_vector(llvm::Value* original);

  Lanes& lanes_;
  bool is_rare_;
  llvm::Instruction* entry_ = nullptr;  // The branch into the loop.
  llvm::PHINode* waiting_ = nullptr;
  llvm::Value* lane_ = nullptr;
  llvm::SmallDenseMap<llvm::Value*, llvm::Value*> inputs_;
  std::vector<std::vector<LaneArray>> outputs_;
};

}  // namespace weft::compiler
