// Tells observers how a thread spends its time. Without them, a span costs one test.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/watch/observer.h"

namespace weft::watch {

enum class Activity : uint8_t { call, build, compile, load, wait, kernel, worker };

struct Period {
  Activity activity;
  std::string_view name;  // Of the entry point or the kernel.
  uint64_t start_nanoseconds = 0;
  uint64_t nanoseconds = 0;
  std::vector<std::pair<const char*, std::string>> notes{};
};

class Span {
 public:
  // `name` must outlive it.
  Span(Activity activity, const char* name) : open_(is_on() ? begin(activity, name) : nullptr) {}
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span() {
    if (open_ != nullptr) end(open_);
  }

  // Whether notes are worth putting together.
  explicit operator bool() const { return open_ != nullptr; }
  // For what turns out to be something else.
  void turn_into(Activity activity) {
    if (open_ != nullptr) open_->activity = activity;
  }
  void note(const char* key, std::string_view text) const noexcept;

 private:
  static Period* begin(Activity activity, const char* name) noexcept;
  static void end(Period* period) noexcept;

  Period* open_;
};

}  // namespace weft::watch
