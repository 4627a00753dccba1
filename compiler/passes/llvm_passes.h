// Runs LLVM's own passes, named as for `opt -passes`.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>

namespace llvm {
class Function;
class TargetMachine;
class Triple;
}  // namespace llvm

namespace weft::compiler {

class LlvmPasses {
 public:
  explicit LlvmPasses(llvm::TargetMachine& target);
  // For portable code: the passes know nothing of the CPU.
  explicit LlvmPasses(const llvm::Triple& triple);
  ~LlvmPasses();
  LlvmPasses(const LlvmPasses&) = delete;
  LlvmPasses& operator=(const LlvmPasses&) = delete;

  void run(llvm::Function& function, llvm::StringRef pipeline);

  // Leaves what ControlTree needs.
  void make_structured(llvm::Function& function);

 private:
  LlvmPasses(llvm::TargetMachine* target, const llvm::Triple& triple);

  struct Managers;
  std::unique_ptr<Managers> managers_;
};

}  // namespace weft::compiler
