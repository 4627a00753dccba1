// Which functions and variables a function or variable reaches.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace weft::compiler {

using GlobalSet = llvm::SetVector<llvm::GlobalValue*>;

// Reads each body once. In a lazily loaded module, it loads only the bodies that it comes to.
class References {
 public:
  // What the body or initialiser itself names. Valid until the next call.
  llvm::ArrayRef<llvm::GlobalValue*> direct(llvm::GlobalValue& user);
  // The roots and all that they reach.
  GlobalSet reached_from(llvm::ArrayRef<llvm::GlobalValue*> roots);

 private:
  llvm::DenseMap<llvm::GlobalValue*, std::vector<llvm::GlobalValue*>> direct_;
};

// Erases every other function and variable. `kept` must hold all that it reaches.
void keep_only(llvm::Module& module, const GlobalSet& kept);

// Whether the program names this and neither it nor Weft defines it.
bool is_undefined(const llvm::GlobalValue* value);

// Whether this is a program-scope variable that kernels can change.
bool is_writable_variable(const llvm::GlobalVariable& variable);

// A symbol's name as the source has it.
std::string source_name(const llvm::GlobalValue& value);

}  // namespace weft::compiler
