#include "runtime/trace/timeline.h"

#include <array>
#include <utility>

#include "runtime/base/text.h"
#include "runtime/trace/commands.h"
#include "runtime/trace/events.h"
#include "runtime/trace/trace_file.h"
#include "runtime/watch/span.h"

namespace weft::trace {
namespace {

class Timeline final : public watch::Observer {
  void spent(const watch::Period& period) override {
    constexpr std::array kCategories = {"call", "build", "compile", "compile", "wait", "kernel", "worker"};
    const char* category = kCategories.at(static_cast<size_t>(period.activity));
    // Only a launch takes the kernel's name, so that a search for it finds launches.
    const bool is_about_kernel =
        period.activity >= watch::Activity::compile && period.activity <= watch::Activity::wait;
    Slice slice{.category = category,
                .name = is_about_kernel ? category : demangled(period.name),
                .start = {.thread = here().thread, .nanoseconds = period.start_nanoseconds}};
    if (is_about_kernel) slice.note("kernel", demangled(period.name));
    for (const auto& [key, text] : period.notes) slice.note(key, text);
    write_slice(slice);
  }

  std::shared_ptr<scheduler::Command> submit(const watch::NewCommand& command, std::unique_ptr<scheduler::Work> work,
                                             const watch::Submit& proceed) override {
    return record_command(command, std::move(work), proceed);
  }

  void host_opens(const std::shared_ptr<scheduler::Command>& gate) override { note_opening(gate); }
};

}  // namespace

watch::Observer* start_timeline() {
  TraceFile::start();
  return new Timeline;
}

}  // namespace weft::trace
