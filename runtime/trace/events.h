// Events in the JSON trace format that Perfetto and Chrome open.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace weft::trace {

// A place on the timeline.
struct Point {
  pid_t thread = 0;  // 0 for nowhere.
  uint64_t nanoseconds = 0;
};

// This thread, now. The first call on a thread also records its name.
Point here();

struct Slice {
  const char* category = "";
  std::string name{};
  Point start{};
  std::string notes{};  // Members of a JSON object.

  void note(const char* key, std::string_view text);
};

// The slice ends now.
void write_slice(const Slice& slice);
// Joins the slices that start at or enclose the two points.
void write_arrow(const char* name, Point from, Point to);

}  // namespace weft::trace
