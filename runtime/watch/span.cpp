#include "runtime/watch/span.h"

#include <new>

#include "scheduler/clock.h"

namespace weft::watch {

Period* Span::begin(Activity activity, const char* name) noexcept {
  return new (std::nothrow)
      Period{.activity = activity, .name = name, .start_nanoseconds = scheduler::now_nanoseconds()};
}

// A record that lacks something is better than a call that fails for it.
// NOLINTBEGIN(bugprone-empty-catch)

void Span::note(const char* key, std::string_view text) const noexcept {
  try {
    if (open_ != nullptr) open_->notes.emplace_back(key, text);
  } catch (const std::bad_alloc&) {
  }
}

void Span::end(Period* period) noexcept {
  period->nanoseconds = scheduler::now_nanoseconds() - period->start_nanoseconds;
  try {
    for (Observer* observer : observers()) observer->spent(*period);
  } catch (const std::bad_alloc&) {
  }
  delete period;
}

// NOLINTEND(bugprone-empty-catch)

}  // namespace weft::watch
