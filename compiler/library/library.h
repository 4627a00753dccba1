// The OpenCL C built-in library, as the rest of the compiler sees it. printf is the front end's.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <optional>
#include <span>

#include "target/target.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace weft::compiler {

// What calling a built-in function means for a kernel.
struct BuiltinTraits {
  bool reaches_barrier = false;
  bool uses_sub_groups = false;
  // Its effect depends on how work-items are grouped. Each of the two above implies this.
  bool observes_group = false;
  bool uses_device_enqueue = false;
};

// Looks up a mangled name without loading any bitcode. Knows the pipeline's work-item functions too. Gives nothing if
// there is no such function.
std::optional<BuiltinTraits> find_builtin(llvm::StringRef name);

// Gives a body to each built-in function that `module` declares and uses, but for the work-item functions. Calls from
// functions with kRelaxedMathAttribute get the fast forms. Other declarations are left alone.
// Needs: normalised IR, not yet inlined.
// Leaves: internal, `alwaysinline` definitions with no target attributes, which call only each other, intrinsics,
// work-item functions and the primitives of ir_contract.h.
llvm::Error link_builtins(llvm::Module& module, const target::Target& target);

// Turns each call of a primitive::kLanewisePrefix function, scalar or ".v<lanes>", into calls of host routines. A lane
// has the same bits at every width. Vector arguments follow the ABI of the target, so callers need its target features.
void lower_lanewise_calls(llvm::Module& module, const target::Target& target);
// Whether the host routine for such a function has to be called once for each lane.
bool takes_only_scalars(const llvm::Function& lanewise, const target::Target& target);

struct HostSymbol {
  llvm::StringRef name;
  const void* address;
};

// The host routines that generated code may call: those of lower_lanewise_calls, and those that the code generator
// itself calls.
std::span<const HostSymbol> host_symbols();

}  // namespace weft::compiler
