// Turns a kernel into a function of one work-item that asks nothing of its surroundings.
//
//   kernel(a) { a[get_global_id(0)] = 0; }   =>   item(..., along, ..., origin.x, ..., a) { a[origin.x + along] = 0; }
//
// The work-item functions become arithmetic on added parameters, and what the variant knows becomes constants.
//
// Needs: every primitive in the kernel itself.  Leaves: of the primitives, only barriers and those on lanes.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/analysis/item_parameters.h"
#include "compiler/kernel_info.h"
#include "compiler/variant.h"

namespace weft::compiler {

// Replaces scalar arguments and samplers whose value is known.
void bind_known_arguments(llvm::Function& kernel, const KernelInfo& info, const Facts& facts);

// Erases the kernel. `merged_size` is as in KernelLayout, and the variant's facts are those of the real groups.
llvm::Function* make_item_function(llvm::Function& kernel, const KernelInfo& info, const Variant& variant,
                                   uint32_t merged_size);

}  // namespace weft::compiler
