// Which atomic operations can be merged before they are applied.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Intrinsics.h>

#include <optional>

namespace weft::compiler {

// Applying x and then y is the same as applying `operation`(x, y).
struct Combination {
  llvm::AtomicRMWInst::BinOp operation;
  llvm::Constant* identity;
  llvm::Intrinsic::ID reduction;  // The same operation over the elements of a vector.

  bool operator==(const Combination&) const = default;
};

std::optional<Combination> combination_of(const llvm::AtomicRMWInst& atomic);

}  // namespace weft::compiler
