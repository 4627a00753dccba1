// For a CPU that reorders accesses: makes signals between work-groups release and acquire, as they do on x86, and drops
// the fences that no other thread could notice.
//
// OpenCL 1.x has only relaxed atomics and volatile variables, and kernels count on them to publish what came before a
// barrier or no fence at all. A group runs on one thread, so a release where it signals covers all its work-items.
//
//   atomicrmw xchg monotonic    =>   atomicrmw xchg seq_cst
//   store volatile              =>   fence release;  store volatile
//   load volatile               =>   load volatile;  fence acquire
//
// Counts that a kernel only adds to stay relaxed, unless it has barriers or some other signal.
//
// Needs: the kernel's final IR, since earlier passes combine only relaxed atomics.
#pragma once

#include <llvm/IR/Module.h>

#include "compiler/kernel_info.h"

namespace weft::compiler {

void order_memory(llvm::Module& module, const KernelInfo& kernel);

}  // namespace weft::compiler
