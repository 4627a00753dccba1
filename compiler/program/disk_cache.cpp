#include "compiler/program/disk_cache.h"

#include <elf.h>
#include <fcntl.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <thread>
#include <vector>

#include "compiler/program/binary.h"
#include "process/elf_notes.h"

// The linker's name for the start of the file that this code is in.
extern "C" __attribute__((visibility("hidden"))) const Elf64_Ehdr kElfHeader asm("__ehdr_start");

namespace weft::compiler {
namespace {

namespace fs = llvm::sys::fs;

// Pruning touches only files with this prefix.
constexpr llvm::StringLiteral kFilePrefix = "llvmcache-";
constexpr uint64_t kPrunesPerFill = 16;
constexpr uint64_t kBlockBytes = 4096;
constexpr size_t kMaxFiles = 1000000;
constexpr std::chrono::seconds kPatience{3};
constexpr std::chrono::seconds kLongPatience{60};
constexpr std::chrono::milliseconds kPollInterval{2};

// Ties the value to its file, so that one under the wrong name counts as damaged.
std::string seal(llvm::StringRef name, llvm::StringRef value) { return name.str() + checksum(value); }

// LLVM's temporary files would install signal handlers.
void write_atomically(const std::string& path, llvm::StringRef head, llvm::StringRef body) {
  // Going past this limit would raise a signal.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && head.size() + body.size() > limit.rlim_cur) return;
  std::string temporary = path + "-XXXXXX";
  const int descriptor = mkostemp(temporary.data(), O_CLOEXEC);
  if (descriptor < 0) return;
  llvm::raw_fd_ostream file(descriptor, /*shouldClose=*/true);
  file << head << body;
  file.close();
  if (file.has_error() || fs::rename(temporary, path)) unlink(temporary.c_str());
  file.clear_error();
}

struct File {
  std::string path;
  uint64_t bytes;
  llvm::sys::TimePoint<> last_use;
};

// As many as can be read.
std::vector<File> list_files(const std::string& folder) {
  std::vector<File> files;
  std::error_code error;
  for (fs::directory_iterator file(folder, error), end; !error && file != end; file.increment(error)) {
    if (!llvm::sys::path::filename(file->path()).starts_with(kFilePrefix)) continue;
    if (const auto status = file->status())
      files.push_back({file->path(), status->getSize(), status->getLastAccessedTime()});
  }
  return files;
}

}  // namespace

DiskCache::DiskCache(CacheSettings settings)
    : settings_(std::move(settings)), build_id_(process::elf_notes(kElfHeader)) {}

std::optional<std::string> DiskCache::find(llvm::StringRef key) const {
  if (settings_.folder.empty()) return std::nullopt;
  const std::string name = name_of(key);
  const std::string path = path_of(name);
  // A pipe or a device may never end.
  if (!fs::is_regular_file(path)) return std::nullopt;
  // Read, not mapped: another process may truncate the file.
  const auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/true,
                                                /*IsVolatile=*/true);
  if (!file) return std::nullopt;
  const llvm::StringRef value = (*file)->getBuffer().substr(seal(name, "").size());
  if (!(*file)->getBuffer().starts_with(seal(name, value))) return std::nullopt;
  return value.str();
}

void DiskCache::store(llvm::StringRef key, llvm::StringRef value) const {
  if (settings_.folder.empty() || value.size() >= settings_.max_bytes) return;
  if (fs::create_directories(settings_.folder, /*IgnoreExisting=*/true, fs::owner_all)) return;
  const std::string name = name_of(key);
  const bool is_new = !fs::exists(path_of(name));
  write_atomically(path_of(name), seal(name, value), value);
  if (is_new) prune(name, value.size() + kBlockBytes);
}

DiskCache::Claim::~Claim() {
  if (descriptor_ < 0) return;
  unlink(path_.c_str());
  close(descriptor_);
}

DiskCache::Claim DiskCache::claim(llvm::StringRef key, bool has_time) const {
  return claim_within(key, has_time ? kLongPatience : kPatience);
}

// A lock of this kind works over NFS, and a forked child does not inherit it.
DiskCache::Claim DiskCache::claim_within(llvm::StringRef key, std::chrono::milliseconds patience) const {
  if (settings_.folder.empty() || fs::create_directories(settings_.folder, /*IgnoreExisting=*/true, fs::owner_all))
    return {};
  std::string path = path_of(name_of(key)) + ".lock";
  const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, 0600);
  if (descriptor < 0) return {};
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (lockf(descriptor, F_TLOCK, 0) != 0) {
    // On a file system without locks, every process goes ahead.
    if (errno != EAGAIN && errno != EACCES) break;
    if (std::chrono::steady_clock::now() >= deadline) {
      close(descriptor);
      return {};
    }
    std::this_thread::sleep_for(kPollInterval);
  }
  return {std::move(path), descriptor};
}

std::string DiskCache::name_of(llvm::StringRef key) const { return checksum(build_id_ + checksum(key)); }

std::string DiskCache::path_of(llvm::StringRef name) const {
  return (settings_.folder + "/" + kFilePrefix + llvm::toHex(name, /*LowerCase=*/true)).str();
}

// Pruning reads the whole folder, so it is done only as often as a part of the limit is written. The entry's name is
// the lot that decides, which needs no count shared between processes.
void DiskCache::prune(llvm::StringRef name, uint64_t added_bytes) const {
  const uint64_t part = std::max<uint64_t>(settings_.max_bytes / kPrunesPerFill, 1);
  if (llvm::support::endian::read64le(name.data()) % part >= added_bytes) return;

  const Claim claim = claim_within("pruning", {});
  if (!claim.is_held()) return;
  // llvm::pruneCache would do this, but takes a folder that has vanished or a full disk for a fatal error.
  std::vector<File> files = list_files(settings_.folder);
  uint64_t bytes = 0;
  for (const File& file : files) bytes += file.bytes;
  uint64_t room = settings_.max_bytes;
  if (const auto disk = fs::disk_space(settings_.folder)) room = std::min(room, bytes + disk->free);

  std::ranges::sort(files, std::greater(), &File::last_use);
  for (; bytes > room - room / 4 || files.size() > kMaxFiles; files.pop_back()) {
    unlink(files.back().path.c_str());
    bytes -= files.back().bytes;
  }
}

}  // namespace weft::compiler
