#include "runtime/trace/events.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/trace/trace_file.h"
#include "scheduler/clock.h"

namespace weft::trace {
namespace {

// A build log can be of any length.
constexpr size_t kMaxTextBytes = 2048;

std::string short_string(std::string_view text) { return json_string(text.substr(0, kMaxTextBytes)); }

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
    thread = static_cast<pid_t>(syscall(SYS_gettid));
    std::array<char, 16> name{};
    pthread_getname_np(pthread_self(), name.data(), name.size());
    file.add(join(R"({"ph":"M","name":"thread_name",)", place({.thread = thread}), R"(,"args":{"name":)",
                  short_string(name.data()), "}}"));
  }
  return {.thread = thread, .nanoseconds = scheduler::now_nanoseconds()};
}

void Slice::note(const char* key, std::string_view text) {
  notes += join(notes.empty() ? "" : ",", short_string(key), ":", short_string(text));
}

void write_slice(const Slice& slice) {
  const uint64_t duration = scheduler::now_nanoseconds() - slice.start.nanoseconds;
  TraceFile::instance().add(join(R"({"ph":"X","cat":")", slice.category, R"(","name":)", short_string(slice.name), ",",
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
