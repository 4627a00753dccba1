// Adds a barrier where the paths from many barriers meet. Each region has its own copy of all that it can reach, so a
// run of n conditional barriers would otherwise give code of size n squared.
//
// Needs: an item function with what Shapes needs, and no spin wait.
#pragma once

#include <llvm/IR/Function.h>

#include "compiler/variant.h"

namespace weft::compiler {

class Remarks;

void add_meeting_points(llvm::Function& item, const Facts& facts, Remarks& remarks);

}  // namespace weft::compiler
