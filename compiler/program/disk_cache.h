// Results kept between processes, a file for each. Any failure is a miss: a damaged, full or unwritable cache costs
// only time.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

#include "compiler/compiler.h"

namespace weft::compiler {

class DiskCache {
 public:
  explicit DiskCache(CacheSettings settings);

  // Entries made by another build of this library are never found.
  std::optional<std::string> find(llvm::StringRef key) const;
  void store(llvm::StringRef key, llvm::StringRef value) const;

 private:
  std::string name_of(llvm::StringRef key) const;
  std::string path_of(llvm::StringRef name) const;
  void prune(llvm::StringRef name, uint64_t added_bytes) const;

  CacheSettings settings_;
  std::string build_id_;
};

}  // namespace weft::compiler
