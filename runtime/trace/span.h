// A stretch of one thread's time, for the timeline that WEFT_TRACE asks for. Without that, a span costs one test.
#pragma once

#include <atomic>
#include <string_view>

namespace weft::trace {

inline std::atomic<bool> switched_on = false;
inline bool is_on() { return switched_on.load(std::memory_order_relaxed); }

class Span {
 public:
  Span(const char* category, const char* name) : open_(is_on() ? begin(category, name) : nullptr) {}
  Span(const Span&) = delete;
  Span& operator=(const Span&) = delete;
  ~Span() {
    if (open_ != nullptr) end(open_);
  }

  // Whether notes are worth putting together.
  explicit operator bool() const { return open_ != nullptr; }
  // The viewer shows these for the selected span.
  void note(const char* key, std::string_view text) const noexcept;

 private:
  struct Open;

  static Open* begin(const char* category, const char* name) noexcept;
  static void end(Open* open) noexcept;

  Open* open_;
};

}  // namespace weft::trace
