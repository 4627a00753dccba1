// The user's disk as a build sees it. Every path that the build asks about is recorded, those that are missing too,
// so that a cached result is used only while the same answers would be given.
#pragma once

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <cstdint>
#include <map>
#include <string>

namespace llvm::vfs {
class FileSystem;
}  // namespace llvm::vfs

namespace weft::compiler {

// From a path, as it was asked for, to a hash of what was there.
using IncludedFiles = std::map<std::string, uint64_t>;

// `files` must outlive the result. Only folders and regular files within the size limit can be seen.
llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> make_recording_disk(IncludedFiles& files);

bool are_unchanged(const IncludedFiles& files);

}  // namespace weft::compiler
