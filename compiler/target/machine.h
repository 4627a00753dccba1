// LLVM's side of a target: its code generator, and the few operations that LLVM has no portable name for.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/IR/IRBuilder.h>

#include <memory>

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

// Orders the stores that have bypassed the caches before all later ones.
void create_store_fence(llvm::IRBuilderBase& ir);

// Estimates 1 / sqrt(x) for a vector of floats, of as many elements as suit `lanes`.
llvm::Function* declare_rsqrt_estimate(llvm::Module& module, const target::Target& target, unsigned lanes);
// The same for floats or doubles, where the target has fine estimates.
llvm::Function* declare_fine_rsqrt_estimate(llvm::Module& module, const llvm::Type& element, unsigned lanes);

// Relaxed math lets the code generator divide by refining an estimate. Without FMA, that misses OpenCL's 2.5 ulp.
void forbid_unfused_estimates(llvm::Module& module, const target::Target& target);

// So that its callers need not spill any register around a call.
void preserve_all_registers(llvm::Function& function);

// The size of the field that a relocation of this type fills in debug information.
unsigned debug_relocation_bytes(uint32_t type);

}  // namespace weft::compiler
