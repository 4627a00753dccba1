#include "runtime/launch/printf_buffer.h"

#include <cstdio>
#include <new>

#include "runtime/base/limits.h"

namespace weft::launch {

bool PrintfBuffer::append(PrintfSink* sink, const char* text, size_t size) noexcept {
  auto& buffer = static_cast<PrintfBuffer&>(*sink);
  const std::scoped_lock lock(buffer.mutex_);
  if (size > kPrintfBufferBytes - buffer.text_.size()) return false;
  try {
    buffer.text_.append(text, size);
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

void PrintfBuffer::flush() const {
  if (text_.empty()) return;
  std::fwrite(text_.data(), 1, text_.size(), stdout);
  std::fflush(stdout);
}

}  // namespace weft::launch
