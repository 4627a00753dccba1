// Finds the file, line and text behind a debug location.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include <vector>

#include "compiler/check_table.h"

namespace weft::compiler {

class SourcePlaces {
 public:
  // The location, which may be null, and then the calls through which it was inlined.
  std::vector<SourcePlace> leading_to(const llvm::DILocation* location);

 private:
  llvm::StringRef text_of(const llvm::DILocation& location);

  llvm::DenseMap<const llvm::DIFile*, llvm::SmallVector<llvm::StringRef, 0>> lines_;
};

}  // namespace weft::compiler
