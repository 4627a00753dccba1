// Traces a pointer to the object that it was derived from: an argument, an array or a variable.
//
//   p = c ? a + i : b;   =>   object = c ? 1 : 2;  offset = c ? 4 * i : 0;
//
// The trail ends at a pointer that was loaded or made from an integer.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>

#include "compiler/check/check_builder.h"
#include "compiler/kernel_info.h"

namespace weft::compiler {

// Where a pointer may lead.
struct Sources {
  llvm::SmallSetVector<uint32_t, 2> objects;  // With a lost trail, every object that it could lead to.
  bool is_lost = false;
  bool may_leave_objects = false;
  bool is_trusted = false;
};

// Adds the objects that it meets to the table. It moves the builder.
class Origins {
 public:
  Origins(CheckBuilder& ir, const KernelInfo& info) : ir_(ir), info_(info) {}

  Sources sources_of(llvm::Value* pointer);
  // Needs: a trail that is not lost.
  llvm::Value* object_of(llvm::Value* pointer);
  // From the argument, array or variable, or from where the trail ends.
  llvm::Value* offset_of(llvm::Value* pointer);
  // The argument, array or variable itself.
  llvm::Value* root_of(uint32_t object) const { return roots_[object]; }

 private:
  using Traced = llvm::DenseMap<const llvm::Value*, llvm::Value*>;

  std::optional<uint32_t> object_at(llvm::Value* root);
  std::optional<CheckObject> describe(llvm::Value& root) const;
  void add_candidates(Sources& sources, unsigned space);
  llvm::Value* follow_choice(llvm::Value* pointer, Traced& traced, llvm::Value* (Origins::*of)(llvm::Value*));

  CheckBuilder& ir_;
  const KernelInfo& info_;
  llvm::SmallVector<llvm::Value*> roots_ = {nullptr};
  llvm::DenseMap<const llvm::Value*, uint32_t> objects_by_root_;
  llvm::DenseMap<const llvm::Value*, Sources> sources_;
  std::optional<llvm::SmallVector<llvm::Value*>> exposed_roots_;
  Traced objects_;
  Traced offsets_;
};

}  // namespace weft::compiler
