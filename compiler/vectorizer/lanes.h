// The state of a function while it is being widened: where code goes, which lanes are active, and what each scalar
// value has become.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/analysis/remarks.h"
#include "compiler/analysis/shapes.h"
#include "compiler/vectorizer/addresses.h"
#include "compiler/vectorizer/widen.h"

namespace weft::compiler {

// A value in all lanes: one vector for each scalar in it, so a float4 is four vectors of floats.
using Parts = llvm::SmallVector<llvm::Value*, 4>;

// The types of the scalars in a value of this type, in order.
llvm::SmallVector<llvm::Type*, 4> part_types(llvm::Type* type);

class Lanes {
 public:
  Lanes(llvm::Function& wide, const Shapes& shapes, const WidenOptions& options, Remarks& remarks);

  llvm::IRBuilder<> ir;
  const Shapes& shapes;
  const WidenOptions& options;
  Remarks& remarks;
  const unsigned width;
  // Null when all lanes are active. Code that touches memory runs only with at least one.
  llvm::Value* mask = nullptr;
  // Known to hold here; and whether some guess is known not to, which makes this code rare.
  Guesses confirmed;
  bool guessed_wrong = false;

  // A uniform value; or lane 0 of a strided one, which means something only while that lane is active.
  llvm::Value* scalar(llvm::Value* original) const { return scalars_.lookup_or(original, original); }
  Parts parts(llvm::Value* original);
  llvm::Value* vector(llvm::Value* original) { return parts(original).front(); }
  // One lane's value, of the original type.
  llvm::Value* in_lane(llvm::Value* original, llvm::Value* lane, unsigned depth = 0);
  void define_scalar(const llvm::Value* original, llvm::Value* value) { scalars_[original] = value; }
  void define(const llvm::Value* original, Parts parts) { parts_[original] = std::move(parts); }

  llvm::VectorType* vector_type(llvm::Type* element) const { return llvm::FixedVectorType::get(element, width); }
  llvm::Value* splat(llvm::Value* value) { return ir.CreateVectorSplat(width, value); }
  // first, first + stride, first + 2 * stride, ...
  llvm::Value* sequence(llvm::Value* first, int64_t stride);
  // Between a value of any type and its scalars.
  Parts take_apart(llvm::Value* value);
  llvm::Value* put_together(llvm::Type* type, llvm::ArrayRef<llvm::Value*> scalars);

  llvm::Value* mask_vector() { return mask ? mask : splat(ir.getTrue()); }
  // The active lanes in which `condition` holds. Inactive lanes of it may be poison.
  llvm::Value* active_where(llvm::Value* condition) { return mask ? ir.CreateLogicalAnd(mask, condition) : condition; }
  llvm::Value* where_active(llvm::Value* active, llvm::Value* inactive);
  llvm::Value* bits(llvm::Value* lanes) { return ir.CreateBitCast(lanes, ir.getIntNTy(width)); }
  llvm::Value* any(llvm::Value* lanes) { return ir.CreateIsNotNull(bits(lanes)); }
  llvm::Value* all(llvm::Value* lanes);
  llvm::Value* first_active();
  llvm::Value* last_active();

  // Emits a copy of an instruction with other operands.
  llvm::Instruction* copy(const llvm::Instruction& original, llvm::function_ref<llvm::Value*(llvm::Value*)> operand);
  llvm::BasicBlock* new_block(const llvm::Twine& name);
  llvm::AllocaInst* new_variable(llvm::Type* type);
  // Emits both arms, and merges what they return.
  Parts if_else(llvm::Value* condition, llvm::function_ref<Parts()> then, llvm::function_ref<Parts()> otherwise,
                llvm::MDNode* weights = nullptr);

 private:
  llvm::Function& wide_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> scalars_;
  llvm::DenseMap<const llvm::Value*, Parts> parts_;
};

}  // namespace weft::compiler
