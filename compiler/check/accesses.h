// Lists a kernel's accesses to memory, and works out the object and the offset of each.
//
// Where a pointer's trail is lost, its address is compared with every object that it could lead to.
//
// Needs: a flat kernel.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/ValueHandle.h>

#include <vector>

#include "compiler/check/check_builder.h"
#include "compiler/check/origins.h"

namespace weft::compiler {

// What an instruction does through one of its operands.
struct Reach {
  llvm::Instruction* instruction;
  unsigned operand;
  Operation operation;
  llvm::Align alignment;

  llvm::Value* pointer() const { return instruction->getOperand(operand); }
  llvm::Value* bytes() const;
  bool writes() const { return operation == Operation::write || operation == Operation::atomic_update; }
};

// A copy has two: its target, and then its source.
llvm::SmallVector<Reach, 2> reaches_of(llvm::Instruction& instruction);

struct Access : Reach {
  Sources sources;
  uint32_t site = 0;
  // Guards replace the values that loads give, and so these follow.
  llvm::WeakTrackingVH object{};
  llvm::WeakTrackingVH offset{};
  llvm::WeakTrackingVH root{};  // With a lost trail, the address where it ends.
  llvm::WeakTrackingVH fits{};  // Whether the access is right, as far as the kernel can tell.
};

struct KernelAccesses {
  std::vector<Access> all;
  // Local memory may be written by code that has no checks.
  bool hides_local_writes = false;
  // So may these objects, or all private ones.
  llvm::DenseSet<uint32_t> written_unseen;
  bool hides_private_writes = false;
};

KernelAccesses find_accesses(CheckBuilder& ir, const KernelInfo& info);

}  // namespace weft::compiler
