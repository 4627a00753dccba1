#include "runtime/trace/trace_file.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <tuple>

#include "runtime/base/error.h"
#include "runtime/base/report.h"
#include "runtime/base/settings.h"
#include "scheduler/clock.h"

namespace weft::trace {
namespace {

constexpr size_t kMaxPendingBytes = 256 << 10;
// About as much as a crash loses.
constexpr uint64_t kFlushNanoseconds = 10'000'000;
constexpr std::string_view kEnd = "\n]\n";

std::string last_error() { return std::generic_category().message(errno); }

// trace.json => trace.<label>.json
std::string labelled(const std::filesystem::path& path, std::string_view label) {
  return path.parent_path() / join(path.stem().string(), ".", label, path.extension().string());
}

// An MPI launcher gives all ranks the same environment, and they need not overlap in time or share their locks.
std::string own_path() {
  for (const char* variable : {"PMIX_RANK", "PMI_RANK"}) {
    if (const char* rank = secure_getenv(variable))
      return labelled(settings().trace_file, join("rank", std::strtoul(rank, nullptr, 10)));
  }
  return settings().trace_file;
}

bool write_at(int descriptor, std::string_view bytes, off_t offset) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor, bytes.data(), bytes.size(), offset);
    if (written < 0) return false;
    bytes.remove_prefix(written);
    offset += written;
  }
  return true;
}

// Without O_NONBLOCK, a pipe would wait for a reader.
int open_to_write(const std::string& path) {
  return ::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NONBLOCK, 0666);
}

}  // namespace

void TraceFile::start() {
  TraceFile::current() = new TraceFile;
  pthread_atfork(nullptr, nullptr, [] { TraceFile::current() = new TraceFile; });
  std::atexit([] { TraceFile::instance().finish(); });
}

TraceFile::TraceFile() : process_(getpid()), path_(own_path()) {}

TraceFile*& TraceFile::current() {
  static TraceFile* file = nullptr;
  return file;
}

void TraceFile::add(std::string_view event) {
  const std::scoped_lock lock(mutex_);
  if (descriptor_ < 0 && !has_failed_) open();
  // At exit, any other thread may be stopped in the middle of a write.
  const bool may_write = !exiting_thread_ || exiting_thread_ == std::this_thread::get_id();
  if (has_failed_ || (!may_write && pending_.size() >= kMaxPendingBytes)) return;
  pending_ += join(written_bytes_ == 0 && pending_.empty() ? "[\n" : ",\n", event);
  const bool is_due = exiting_thread_ || pending_.size() >= kMaxPendingBytes ||
                      scheduler::now_nanoseconds() >= flushed_nanoseconds_ + kFlushNanoseconds;
  if (may_write && is_due) flush();
}

void TraceFile::open() {
  descriptor_ = open_to_write(path_);
  if (descriptor_ >= 0 && flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(descriptor_);
    const std::string other = labelled(path_, std::to_string(process_));
    log_line(join("WEFT_TRACE: another process is writing ", path_, ", so this one writes ", other));
    path_ = other;
    descriptor_ = open_to_write(path_);
  }
  struct stat status{};
  if (descriptor_ < 0 || fstat(descriptor_, &status) != 0) return give_up(last_error());
  if (!S_ISREG(status.st_mode)) return give_up("it is not a regular file");
  if (ftruncate(descriptor_, 0) != 0) give_up(last_error());
}

void TraceFile::flush() {
  flushed_nanoseconds_ = scheduler::now_nanoseconds();
  if (pending_.empty()) return;
  if (write_at(descriptor_, join(pending_, kEnd), written_bytes_)) {
    written_bytes_ += std::ssize(pending_);
  } else {
    give_up(last_error());
    if (written_bytes_ != 0 && write_at(descriptor_, kEnd, written_bytes_))
      std::ignore = ftruncate(descriptor_, written_bytes_ + std::ssize(kEnd));
  }
  pending_.clear();
}

void TraceFile::give_up(std::string_view reason) {
  has_failed_ = true;
  log_line(join("WEFT_TRACE: cannot write ", path_, ": ", reason));
}

// Destructors of static objects may still make calls after this.
void TraceFile::finish() {
  const std::scoped_lock lock(mutex_);
  exiting_thread_ = std::this_thread::get_id();
  flush();
}

}  // namespace weft::trace
