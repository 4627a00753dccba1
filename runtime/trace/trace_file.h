// The file that WEFT_TRACE names: a JSON array of events. Each write closes the array, and the next one opens it again,
// so the file is valid however the process ends. No two processes write to the same file.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>

namespace weft::trace {

class TraceFile {
 public:
  static void start();
  // A forked child has another.
  static TraceFile& instance() { return *current(); }

  pid_t process() const { return process_; }
  // Once the file cannot be written, says why and drops all events.
  void add(std::string_view event);

 private:
  TraceFile();
  static TraceFile*& current();
  void open();
  void flush();
  void give_up(std::string_view reason);
  void finish();

  const pid_t process_;
  std::mutex mutex_;
  std::string path_;
  int descriptor_ = -1;
  bool has_failed_ = false;
  std::string pending_;
  off_t written_bytes_ = 0;  // Without the array's end.
  uint64_t flushed_nanoseconds_ = 0;
  std::optional<std::thread::id> exiting_thread_;
};

}  // namespace weft::trace
