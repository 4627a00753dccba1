// Collects what one launch prints, a whole call at a time, up to the device's printf buffer size.
#pragma once

#include <cstddef>
#include <mutex>
#include <string>

#include "abi/launch.h"

namespace weft::launch {

class PrintfBuffer : public abi::PrintfSink {
 public:
  PrintfBuffer() : PrintfSink{append} {}

  // To stdout, once the launch has ended.
  void flush() const;

 private:
  static bool append(PrintfSink* sink, const char* text, size_t size) noexcept;

  std::mutex mutex_;
  std::string text_;
};

}  // namespace weft::launch
