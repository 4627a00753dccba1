// Lets a debugger find the variables of a kernel that was built with -g -cl-opt-disable.
//
// Private variables move to the work-item's memory, which lasts across barriers. One stack slot always points to the
// memory of the work-item that is running, and each variable is described by its offset from there:
//
//   #dbg_declare(%x)   =>   #dbg_declare(%slot, DW_OP_deref, DW_OP_plus_uconst offset)
//
// Every function also gains the variable `work_item`, with its ids, and sees local and program-scope variables.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>

#include <vector>

#include "compiler/kernel_info.h"
#include "compiler/passes/barrier_regions.h"

namespace weft::compiler {

// The steps are to be taken in this order. They do nothing for any other kernel.
class DebugVariables {
 public:
  DebugVariables(const llvm::Function& kernel, const KernelInfo& info);

  bool are_shown() const { return are_shown_; }
  // Gives each call an instruction of its own, which stays when it is inlined. A breakpoint then stops before the call.
  void keep_call_sites(llvm::Module& module) const;
  // Needs: inlining done, and the kernel not yet an item function.
  void add_surroundings(llvm::Function& kernel) const;
  // Needs: private variables placed.
  void collect(llvm::Function& item);
  void mark(const Regions& regions) const;
  // Needs: the marked regions in their loops.
  void declare(llvm::Module& module) const;

 private:
  struct Variable {
    llvm::DILocalVariable* variable;
    llvm::DIExpression* expression;
    const llvm::DILocation* location;
  };

  bool are_shown_;
  std::vector<Variable> variables_;
};

// Removes what no debugger for this CPU could use: address spaces in expressions, and variables with no fixed address.
void remove_device_descriptions(llvm::Module& module);

// Describes each function that holds a kernel's code, but is not the kernel, as one into which the kernel was inlined.
void describe_outer_functions(llvm::Module& module);

}  // namespace weft::compiler
