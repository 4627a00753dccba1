// The embedded form of the built-in library: a count, that many ArchiveEntry sorted by key, then keys and bitcode.
//
// The overloads of one name share a small module, a shard, so a kernel reads only what it calls. A function's symbol
// is its key, such as "fract(float, float*)" or "dot(float vector[4], float vector[4])".
#pragma once

#include <llvm/ADT/StringRef.h>

#include <array>
#include <cstdint>
#include <optional>

#include "compiler/library/library.h"

namespace weft::compiler {

// A range of bytes, from the start of the archive.
struct ArchiveRange {
  uint32_t offset = 0;
  uint32_t size = 0;
};

struct ArchiveEntry {
  ArchiveRange key;
  ArchiveRange shard;
  BuiltinTraits traits;
  uint8_t padding = 0;
};

struct LibraryFunction {
  llvm::StringRef key;
  llvm::StringRef shard;
  BuiltinTraits traits;
};

std::optional<LibraryFunction> find_in_archive(llvm::StringRef key);

// The functions that the pipeline implements itself.
struct WorkItemFunction {
  llvm::StringLiteral name;
  bool observes_group;
};

inline constexpr auto kWorkItemFunctions = std::to_array<WorkItemFunction>({
    {.name = "_Z12get_work_dimv", .observes_group = false},
    {.name = "_Z15get_global_sizej", .observes_group = false},
    {.name = "_Z13get_global_idj", .observes_group = false},
    {.name = "_Z17get_global_offsetj", .observes_group = false},
    {.name = "_Z20get_global_linear_idv", .observes_group = false},
    {.name = "_Z14get_local_sizej", .observes_group = true},
    {.name = "_Z23get_enqueued_local_sizej", .observes_group = true},
    {.name = "_Z12get_local_idj", .observes_group = true},
    {.name = "_Z19get_local_linear_idv", .observes_group = true},
    {.name = "_Z14get_num_groupsj", .observes_group = true},
    {.name = "_Z12get_group_idj", .observes_group = true},
});

inline std::optional<BuiltinTraits> find_work_item_function(llvm::StringRef name) {
  for (const WorkItemFunction& function : kWorkItemFunctions) {
    if (function.name == name) return BuiltinTraits{.observes_group = function.observes_group};
  }
  return std::nullopt;
}

}  // namespace weft::compiler
