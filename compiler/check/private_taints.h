// Keeps the taints of the private variables that stay in memory, in private arrays beside them. These have a cell for
// every four bytes of the variable, or for every one or two if the kernel takes so few at a time.
//
//   a[i] = x;  y = a[j];   =>   cells[i] = taint(x);  taint(y) = cells[j];
#pragma once

#include <llvm/ADT/IntEqClasses.h>

#include <vector>

#include "compiler/check/accesses.h"

namespace weft::compiler {

// All but the constructor emit code at the builder's place, which does nothing if the access goes anywhere else.
class PrivateTaints {
 public:
  PrivateTaints(CheckBuilder& ir, const KernelAccesses& accesses);

  bool may_reach(const Access& access) const;
  llvm::Value* reaches(const Access& access);

  // Each is for a value of `type`, `within` bytes into the access. A null taint is 0.
  llvm::Value* load(const Access& access, llvm::Type* type);
  void store(const Access& access, llvm::Type* type, llvm::Value* taint, llvm::Value* within = nullptr);

  void fill(const Access& access, uint32_t taint);
  // `source` is null for Weft's own memory.
  void copy(const Access& target, const Access* source);

 private:
  // Variables that one instruction may touch share an array.
  struct Family {
    uint64_t granule = 4;
    uint64_t cells = 0;
    llvm::AllocaInst* array = nullptr;
  };

  llvm::SmallVector<uint32_t> variables_of(const Access& access) const;
  Family& family_of(const Access& access);
  llvm::Value* first_cell(const Access& access, llvm::Value* within = nullptr);
  llvm::Value* cell_count(const Access& access);

  CheckBuilder& ir_;
  const KernelAccesses& accesses_;
  llvm::IntEqClasses kinship_;
  std::vector<Family> families_;       // By the leaders of `kinship_`.
  std::vector<uint64_t> first_cells_;  // By object.
};

}  // namespace weft::compiler
