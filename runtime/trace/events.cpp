#include "runtime/trace/events.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "runtime/base/error.h"
#include "runtime/trace/trace_file.h"
#include "scheduler/clock.h"

namespace weft::trace {
namespace {

// A build log can be of any length.
constexpr size_t kMaxTextBytes = 2048;

// The length of the UTF-8 character that `text` starts with, or 0 if there is none.
size_t character_bytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  uint32_t code = lead & (0xffU >> length);
  for (const unsigned char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  constexpr std::array<uint32_t, 5> kLeast = {0, 0, 0x80, 0x800, 0x10000};
  return code >= kLeast[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

std::string json_string(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string quoted = "\"";
  for (text = text.substr(0, kMaxTextBytes); !text.empty();) {
    const auto byte = static_cast<unsigned char>(text.front());
    const size_t length = character_bytes(text);
    // A byte that is not UTF-8 is taken for Latin-1.
    if (length == 0 || byte < ' ' || byte == '"' || byte == '\\') {
      quoted.append("\\u00").append({kDigits[byte / 16], kDigits[byte % 16]});
    } else {
      quoted += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return quoted + '"';
}

std::string microseconds(uint64_t nanoseconds) {
  return join(nanoseconds / 1000, ".", std::to_string(1000 + nanoseconds % 1000).substr(1));
}

std::string place(Point point) {
  return join(R"("pid":)", TraceFile::instance().process(), R"(,"tid":)", point.thread, R"(,"ts":)",
              microseconds(point.nanoseconds));
}

}  // namespace

Point here() {
  static thread_local pid_t thread = 0;
  static thread_local pid_t named_in = 0;
  TraceFile& file = TraceFile::instance();
  if (named_in != file.process()) {
    named_in = file.process();
    thread = gettid();
    std::array<char, 16> name{};
    pthread_getname_np(pthread_self(), name.data(), name.size());
    file.add(join(R"({"ph":"M","name":"thread_name",)", place({.thread = thread}), R"(,"args":{"name":)",
                  json_string(name.data()), "}}"));
  }
  return {.thread = thread, .nanoseconds = scheduler::now_nanoseconds()};
}

void Slice::note(const char* key, std::string_view text) {
  notes += join(notes.empty() ? "" : ",", json_string(key), ":", json_string(text));
}

void write_slice(const Slice& slice) {
  const uint64_t duration = scheduler::now_nanoseconds() - slice.start.nanoseconds;
  TraceFile::instance().add(join(R"({"ph":"X","cat":")", slice.category, R"(","name":)", json_string(slice.name), ",",
                                 place(slice.start), R"(,"dur":)", microseconds(duration), R"(,"args":{)", slice.notes,
                                 "}}"));
}

void write_arrow(const char* name, Point from, Point to) {
  static std::atomic<uint64_t> count = 0;
  const std::string identity = join(R"("cat":"flow","name":")", name, R"(","id":)", ++count, ",");
  // Just inside, since viewers differ over a slice's edge.
  ++from.nanoseconds;
  ++to.nanoseconds;
  TraceFile::instance().add(
      join(R"({"ph":"s",)", identity, place(from), "},\n", R"({"ph":"f","bp":"e",)", identity, place(to), "}"));
}

}  // namespace weft::trace
