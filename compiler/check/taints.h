// Carries taints (abi/checks.h) from values to those that are computed from them. A vector has one for each element.
//
//   z = x + y;   =>   taint(z) = max(taint(x), taint(y));
//
// Where written and unwritten bits are put together, the result counts as written.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

#include "compiler/check/check_builder.h"

namespace weft::compiler {

using Elements = llvm::SmallVector<llvm::Value*, 4>;

// Numbers, pointers and vectors of them.
bool can_be_tainted(const llvm::Type* type);
unsigned element_count(const llvm::Type* type);
llvm::Type* taint_type(const llvm::Type* type);
uint32_t taint_of_site(uint32_t site);

// A scalar is its own element.
Elements elements_of(CheckBuilder& ir, llvm::Value* value);
llvm::Value* from_elements(CheckBuilder& ir, llvm::Type* type, llvm::ArrayRef<llvm::Value*> elements);
// The taints of the same bytes in `count` elements. One is tainted only if all of its bytes are.
Elements regroup(CheckBuilder& ir, llvm::ArrayRef<llvm::Value*> taints, size_t count);

// A null taint is one that is sure to be 0.
class Taints {
 public:
  explicit Taints(CheckBuilder& ir) : ir_(ir) {}

  // The taint of a private variable has no site until something other than a move takes the value.
  void add_source(llvm::Instruction& value, llvm::Value* taint, bool may_lack_site);
  // After the last source. It moves the builder.
  void spread();

  llvm::Value* of(const llvm::Value* value) const { return taints_.lookup(value); }
  // With the site of `user` if it has none.
  llvm::Value* as_read_by(const llvm::Instruction& user, const llvm::Value* value);
  llvm::Value* either(llvm::Value* first, llvm::Value* second);

 private:
  llvm::Value* or_zero(const llvm::Value* value) const;
  llvm::Value* of_result(llvm::Instruction& instruction);
  llvm::Value* of_move(llvm::Instruction& instruction);
  llvm::Value* of_operands(llvm::Instruction& instruction);
  llvm::Value* unless_decided(llvm::Instruction& instruction, llvm::Constant* decisive);
  llvm::Value* spread_over(llvm::Value* taint, llvm::Type* type);

  CheckBuilder& ir_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> taints_;
  llvm::SmallVector<llvm::Instruction*> sources_;
  llvm::SmallVector<llvm::Instruction*> sources_without_site_;
  llvm::DenseSet<const llvm::Value*> may_lack_site_;
};

}  // namespace weft::compiler
