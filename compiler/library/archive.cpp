#include "compiler/library/archive.h"

#include <algorithm>
#include <span>

asm(".pushsection .rodata\n"
    ".balign 4\n"
    "weft_builtins_archive: .incbin \"" WEFT_BUILTINS_ARCHIVE
    "\"\n"
    ".popsection");

namespace weft::compiler {

// The archive starts with the count of its entries.
[[gnu::visibility("hidden")]] extern const uint32_t kArchive[] asm("weft_builtins_archive");

namespace {

llvm::StringRef bytes(ArchiveRange range) {
  return {reinterpret_cast<const char*>(kArchive) + range.offset, range.size};
}

}  // namespace

std::optional<LibraryFunction> find_in_archive(llvm::StringRef key) {
  const std::span entries(reinterpret_cast<const ArchiveEntry*>(&kArchive[1]), kArchive[0]);
  const auto found =
      std::ranges::partition_point(entries, [&](const ArchiveEntry& entry) { return bytes(entry.key) < key; });
  if (found == entries.end() || bytes(found->key) != key) return std::nullopt;
  return LibraryFunction{.key = bytes(found->key), .shard = bytes(found->shard), .traits = found->traits};
}

}  // namespace weft::compiler
