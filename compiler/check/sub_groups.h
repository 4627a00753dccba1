// Reports a sub-group function that only some lanes reach, unless it is one of those that allow that.
//
//   sub_group_reduce_add(x)   =>   if (popcount(sub_group_ballot(1)) != get_sub_group_size()) report(...);
//                                  sub_group_reduce_add(x)
#pragma once

#include "compiler/check/check_builder.h"

namespace weft::compiler {

// Needs: built-ins not yet linked.
void mark_sub_group_functions(llvm::Module& module);

// Needs: a flat kernel, in which a mark knows the calls that lead to it.
void check_sub_group_functions(CheckBuilder& ir);

}  // namespace weft::compiler
