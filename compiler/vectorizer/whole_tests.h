// Decides a condition on ids for a whole vector at once, in scalar code. Most vectors lie wholly on one side of a test
// such as `i < n`, and then need no mask.
//
//   if (i < n) ...   =>   if (first lane's i < n - 7) all lanes;  else if (first lane's i < n) those that pass
#pragma once

#include <optional>

#include "compiler/vectorizer/lanes.h"

namespace weft::compiler {

// Both may be false, even where the lanes agree.
struct WholeTest {
  WholeTest inverse() const { return {never, always}; }

  llvm::Value* always;
  llvm::Value* never;
};

// Needs: all lanes active. Nothing unless the condition only compares strided integers with uniform ones.
std::optional<WholeTest> test_whole_vector(Lanes& lanes, llvm::Value* condition);

}  // namespace weft::compiler
