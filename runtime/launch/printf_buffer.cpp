#include "runtime/launch/printf_buffer.h"

#include <cstdio>
#include <exception>
#include <string_view>

#include "runtime/base/limits.h"

namespace weft::launch {
namespace {

constexpr unsigned kPromptSends = 4096;
constexpr size_t kBatchBytes = 64 << 10;
// The timer thread's rounds, of about half a millisecond, that an unfinished line waits for its end.
constexpr unsigned kRoundsForUnfinishedLine = 200;

}  // namespace

bool PrintfBuffer::append(PrintfSink* sink, const char* text, size_t size) noexcept {
  auto& buffer = static_cast<PrintfBuffer&>(*sink);
  const std::scoped_lock lock(buffer.mutex_);
  if (size > kPrintfBufferBytes - buffer.total_bytes_) return false;
  try {
    buffer.text_.append(text, size);
    buffer.total_bytes_ += size;
    const bool ends_a_line = std::string_view(text, size).find('\n') != std::string_view::npos;
    if (ends_a_line && (buffer.sends_ < kPromptSends || buffer.text_.size() >= kBatchBytes)) buffer.send_whole_lines();
    if (!buffer.text_.empty() && !buffer.is_watched_) {
      scheduler::FlushTimer::instance().watch(buffer.shared_from_this());
      buffer.is_watched_ = true;
    }
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

bool PrintfBuffer::inspect() {
  // Its holder may be waiting for a reader of stdout.
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return true;
  send_whole_lines();
  if (++rounds_since_send_ > kRoundsForUnfinishedLine) send(text_.size());
  is_watched_ = !text_.empty();
  return is_watched_;
}

void PrintfBuffer::flush() {
  const std::scoped_lock lock(mutex_);
  send(text_.size());
}

void PrintfBuffer::send_whole_lines() { send(text_.rfind('\n') + 1); }

void PrintfBuffer::send(size_t size) {
  if (size == 0) return;
  std::fwrite(text_.data(), 1, size, stdout);
  std::fflush(stdout);
  text_.erase(0, size);
  ++sends_;
  rounds_since_send_ = 0;
}

}  // namespace weft::launch
