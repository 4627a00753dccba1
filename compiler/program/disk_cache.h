// Results kept between processes, a file for each. Any failure is a miss: a damaged, full or unwritable cache costs
// only time.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <chrono>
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

  // While one lives, other processes that claim the same key wait, and then find the entry. It ends with its process.
  class Claim {
   public:
    Claim() = default;
    Claim(std::string path, int descriptor) : path_(std::move(path)), descriptor_(descriptor) {}
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    ~Claim();

    bool is_held() const { return descriptor_ >= 0; }

   private:
    std::string path_;
    int descriptor_ = -1;
  };

  // Gives up after a while, since the other process may have been stopped. A caller that `has_time` waits longer.
  Claim claim(llvm::StringRef key, bool has_time = false) const;

 private:
  Claim claim_within(llvm::StringRef key, std::chrono::milliseconds patience) const;
  std::string name_of(llvm::StringRef key) const;
  std::string path_of(llvm::StringRef name) const;
  void prune(llvm::StringRef name, uint64_t added_bytes) const;

  CacheSettings settings_;
  std::string build_id_;
};

}  // namespace weft::compiler
