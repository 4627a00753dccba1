// LLVM's side of a target: its code generator, and the few operations that LLVM has no portable name for.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/IRBuilder.h>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "target/target.h"

namespace llvm {
class TargetMachine;
}  // namespace llvm

namespace weft::compiler {

// The CPU that code is tuned for: this machine's.
llvm::StringRef tuning_cpu();

// It has exactly the features of `target`, whatever the CPU has, so functions need no target attributes. It fuses a
// multiplication and an addition only where the IR allows that. One thread at a time may use it.
std::unique_ptr<llvm::TargetMachine> make_target_machine(const target::Target& target,
                                                         llvm::StringRef cpu = tuning_cpu());

// Portable IR has the triple and data layout of x86-64. Every type has the same size and layout on all architectures.
void retarget(llvm::Module& module, const llvm::TargetMachine& machine);

// Orders the stores that have bypassed the caches before all later ones.
void create_store_fence(llvm::IRBuilderBase& ir);

// The CPU's own way to do what a routine of builtins/host_routines.h does, on vectors of a fixed number of lanes.
struct LanewiseInstruction {
  unsigned lanes;
  std::function<llvm::Value*(llvm::IRBuilderBase&, llvm::ArrayRef<llvm::Value*>)> emit;
};

// For values of this type, scalar or vector. Nothing if the routine is a library's.
std::optional<LanewiseInstruction> find_instruction(llvm::StringRef routine, const llvm::Type& type,
                                                    const target::Target& target);

// Keeps the code generator from choosing instructions that would be wrong. The last step before it.
void guide_code_generator(llvm::Module& module, const target::Target& target);

// What only this architecture's code generator calls in libgcc, by name.
std::map<std::string, const void*> machine_routines();

// So that its callers need not spill any register around a call.
void preserve_all_registers(llvm::Function& function);

// For each architecture's make_target_machine. Its part of LLVM must have been initialised.
std::unique_ptr<llvm::TargetMachine> make_target_machine(llvm::StringRef triple, llvm::StringRef cpu,
                                                         llvm::StringRef features);

// The size of the field that a relocation of this type fills in debug information.
unsigned debug_relocation_bytes(uint32_t type);

}  // namespace weft::compiler
