// Makes a function that does the work of several work-items at once, one in each SIMD lane.
//
//   if (x[i] > 0) y[i] = 1;   =>   m = x[i..] > 0;
//                                  if (all(m)) y[i..] = 1; else if (any(m)) masked_store(y[i..], 1, m);
//
// The new function has the same parameters. For a strided one, it takes the value of lane 0.
//
// Needs: a void function with no barrier, alloca or varying parameter; what Shapes needs.
// Leaves: only uniform branches.
#pragma once

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Function.h>

#include "target/target.h"

namespace weft::compiler {

class Remarks;
struct ShapeQuestion;

struct WidenOptions {
  unsigned width;
  const target::Target& target;
  const llvm::TargetTransformInfo& costs;
  // Memory reached through this parameter is like local memory: no other thread touches it, and it has margins.
  const llvm::Argument* item_memory = nullptr;
  // Other work-items may run between any two instructions, so a store cannot write back what it has just read.
  bool is_interleaved = false;
};

llvm::Function* widen(llvm::Function& function, const ShapeQuestion& question, const WidenOptions& options,
                      Remarks& remarks);

}  // namespace weft::compiler
