// Sends what one launch prints to stdout, up to the device's printf buffer size.
//
// People print when a kernel hangs or crashes, so each line is written before printf returns. In a flood that would
// cost more than the printing, so lines are then gathered, and the timer thread writes what the launch leaves lying.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <string>

#include "abi/launch.h"
#include "scheduler/flush_timer.h"

namespace weft::launch {

// Always owned by a std::shared_ptr.
class PrintfBuffer final : public abi::PrintfSink,
                           public scheduler::FlushTimer::Client,
                           public std::enable_shared_from_this<PrintfBuffer> {
 public:
  PrintfBuffer() : PrintfSink{append} {}

  // Once the launch has ended.
  void flush();

 private:
  static bool append(PrintfSink* sink, const char* text, size_t size) noexcept;
  bool inspect() override;
  void send(size_t size);
  void send_whole_lines();

  std::mutex mutex_;
  std::string text_;
  size_t total_bytes_ = 0;
  unsigned sends_ = 0;
  unsigned rounds_since_send_ = 0;
  bool is_watched_ = false;
};

}  // namespace weft::launch
