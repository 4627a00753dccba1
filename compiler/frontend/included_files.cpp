#include "compiler/frontend/included_files.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>

#include "compiler/frontend/limits.h"

namespace weft::compiler {
namespace {

namespace vfs = llvm::vfs;

// What is at a path, read once, so that the hash is of the very bytes that are compiled.
struct Snapshot {
  std::error_code error;
  vfs::Status status;
  std::unique_ptr<llvm::MemoryBuffer> contents;  // Null for a folder.

  uint64_t hash() const { return contents ? llvm::xxh3_64bits(contents->getBuffer()) : error.value(); }
};

Snapshot take_snapshot(const std::string& path) {
  const auto failure = [](std::error_code error) { return Snapshot{error, {}, nullptr}; };
  auto status = vfs::getRealFileSystem()->status(path);
  if (!status) return failure(status.getError());
  if (status->isDirectory()) return {{}, *status, nullptr};
  // A pipe or a device may never end.
  if (!status->isRegularFile()) return failure(std::make_error_code(std::errc::not_supported));
  if (status->getSize() > kMaxSourceBytes) return failure(std::make_error_code(std::errc::file_too_large));
  auto contents = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/true,
                                              /*IsVolatile=*/true);
  if (!contents) return failure(contents.getError());
  return {{}, vfs::Status::copyWithNewSize(*status, (*contents)->getBufferSize()), std::move(*contents)};
}

class SnapshotFile final : public vfs::File {
 public:
  explicit SnapshotFile(const Snapshot& snapshot) : snapshot_(snapshot) {}

  llvm::ErrorOr<vfs::Status> status() override { return snapshot_.status; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine&, int64_t, bool, bool) override {
    return llvm::MemoryBuffer::getMemBuffer(snapshot_.contents->getMemBufferRef());
  }
  std::error_code close() override { return {}; }

 private:
  const Snapshot& snapshot_;
};

class RecordingDisk final : public vfs::ProxyFileSystem {
 public:
  explicit RecordingDisk(IncludedFiles& files) : ProxyFileSystem(vfs::getRealFileSystem()), files_(files) {}

  llvm::ErrorOr<vfs::Status> status(const llvm::Twine& path) override {
    const Snapshot& snapshot = look_at(path.str());
    if (snapshot.error) return snapshot.error;
    return snapshot.status;
  }

  llvm::ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const llvm::Twine& path) override {
    const Snapshot& snapshot = look_at(path.str());
    if (snapshot.error) return snapshot.error;
    if (!snapshot.contents) return std::make_error_code(std::errc::is_a_directory);
    return std::make_unique<SnapshotFile>(snapshot);
  }

  bool exists(const llvm::Twine& path) override { return !look_at(path.str()).error; }

  // The folder may have been deleted, and LLVM's overlay does not check for that.
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override {
    const auto folder = ProxyFileSystem::getCurrentWorkingDirectory();
    return folder ? *folder : ".";
  }

 private:
  const Snapshot& look_at(const std::string& path) {
    auto [place, is_new] = snapshots_.try_emplace(path);
    if (is_new) {
      place->second = take_snapshot(path);
      files_[path] = place->second.hash();
    }
    return place->second;
  }

  IncludedFiles& files_;
  std::map<std::string, Snapshot> snapshots_;
};

}  // namespace

llvm::IntrusiveRefCntPtr<vfs::FileSystem> make_recording_disk(IncludedFiles& files) {
  return llvm::makeIntrusiveRefCnt<RecordingDisk>(files);
}

bool are_unchanged(const IncludedFiles& files) {
  return std::ranges::all_of(files, [](const auto& file) { return take_snapshot(file.first).hash() == file.second; });
}

}  // namespace weft::compiler
