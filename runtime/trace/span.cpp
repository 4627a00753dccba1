#include "runtime/trace/span.h"

#include <new>

#include "runtime/trace/events.h"

namespace weft::trace {

struct Span::Open {
  Slice slice;
};

// A trace that lacks an event is better than a call that fails for it.
// NOLINTBEGIN(bugprone-empty-catch)

Span::Open* Span::begin(const char* category, const char* name) noexcept {
  try {
    return new Open{{.category = category, .name = name, .start = here()}};
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void Span::note(const char* key, std::string_view text) const noexcept {
  try {
    if (open_ != nullptr) open_->slice.note(key, text);
  } catch (const std::bad_alloc&) {
  }
}

void Span::end(Open* open) noexcept {
  try {
    write_slice(open->slice);
  } catch (const std::bad_alloc&) {
  }
  delete open;
}

// NOLINTEND(bugprone-empty-catch)

}  // namespace weft::trace
