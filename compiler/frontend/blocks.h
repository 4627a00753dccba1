// Makes a kernel of each block that is enqueued or asked about. Clang calls every other block directly.
//
//   __enqueue_kernel_basic(q, flags, range, @wrapper, %literal)   =>   __enqueue_kernel_basic(q, flags, range, 2,
//   %literal)
//                                                                      define void @"cl.<wrapper>"(ptr byval %literal)
//
// The literal holds what the block has captured. It is the kernel's first argument, and its local pointers follow.
// A parent then no longer reaches its children's code, so a kernel may enqueue itself.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <vector>

#include "compiler/frontend/options.h"

namespace weft::compiler {

// Part of normalising: hides the wrappers from other modules, gives them the options, and takes function addresses out
// of literals. Without -g, every failure to enqueue becomes CLK_ENQUEUE_FAILURE, as specified.
void normalise_blocks(llvm::Module& module, const BuildOptions& options);

// For an executable: appends the blocks' kernels to `kernels`, and has calls name each by its place there.
llvm::Error add_block_kernels(llvm::Module& module, std::vector<llvm::Function*>& kernels);

}  // namespace weft::compiler
