#include "runtime/trace/summary.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <iomanip>
#include <locale>
#include <map>
#include <mutex>
#include <sstream>
#include <utility>
#include <vector>

#include "runtime/base/report.h"
#include "runtime/base/text.h"
#include "runtime/watch/span.h"

namespace weft::trace {
namespace {

struct Tally {
  uint64_t count = 0;
  uint64_t nanoseconds = 0;
  uint64_t least = UINT64_MAX;
  uint64_t most = 0;

  void add(uint64_t time) {
    ++count;
    nanoseconds += time;
    least = std::min(least, time);
    most = std::max(most, time);
  }
};

struct KernelTimes {
  Tally launches;
  Tally compiles;
  Tally loads;
  Tally waits;
};

struct Summary {
  std::mutex mutex;
  Tally builds;
  std::map<std::string, KernelTimes> kernels;
};

// A forked child starts afresh.
Summary* current = nullptr;

double milliseconds(uint64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e6; }

void print() {
  const std::scoped_lock lock(current->mutex);
  if (current->builds.count == 0 && current->kernels.empty()) return;
  std::vector<std::pair<std::string, KernelTimes>> rows(current->kernels.begin(), current->kernels.end());
  std::ranges::sort(rows, std::greater(), [](const auto& row) { return row.second.launches.nanoseconds; });
  uint64_t total = 0;
  uint64_t compiling = 0;
  uint64_t waiting = 0;
  for (const auto& [name, times] : rows) {
    total += times.launches.nanoseconds;
    compiling += times.compiles.nanoseconds;
    waiting += times.waits.nanoseconds;
  }

  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << std::fixed << std::setprecision(3) << "process " << getpid() << " spent " << milliseconds(total)
       << " ms in kernels, and " << milliseconds(current->builds.nanoseconds) << " ms in " << current->builds.count
       << (current->builds.count == 1 ? " build\n" : " builds\n");
  if (!rows.empty())
    text << "compiling kernels took " << milliseconds(compiling) << " ms, and launches waited " << milliseconds(waiting)
         << " ms for their code\n";
  const auto line = [&](const std::string& name, const auto&... cells) {
    ((text << ' ' << std::setw(10) << cells), ...);
    text << "  " << name << '\n';
  };
  if (!rows.empty())
    line("kernel", "share", "total ms", "launches", "mean ms", "least ms", "most ms", "variants", "compile ms",
         "compiled", "waited ms");
  for (const auto& [name, times] : rows) {
    const auto& [launches, compiles, loads, waits] = times;
    line(demangled(name), std::to_string((200 * launches.nanoseconds / std::max<uint64_t>(total, 1) + 1) / 2) + "%",
         milliseconds(launches.nanoseconds), launches.count,
         milliseconds(launches.nanoseconds / std::max<uint64_t>(launches.count, 1)),
         milliseconds(std::min(launches.least, launches.most)), milliseconds(launches.most),
         compiles.count + loads.count, milliseconds(compiles.nanoseconds + loads.nanoseconds), compiles.count,
         milliseconds(waits.nanoseconds));
  }
  log_line(text.str());
}

class Summariser final : public watch::Observer {
  void spent(const watch::Period& period) override {
    using enum watch::Activity;
    if (period.activity == call || period.activity == worker) return;
    const std::scoped_lock lock(current->mutex);
    if (period.activity == build) return current->builds.add(period.nanoseconds);
    KernelTimes& times = current->kernels[std::string(period.name)];
    if (period.activity == compile) times.compiles.add(period.nanoseconds);
    if (period.activity == load) times.loads.add(period.nanoseconds);
    if (period.activity == wait) times.waits.add(period.nanoseconds);
    if (period.activity == kernel) times.launches.add(period.nanoseconds);
  }
};

}  // namespace

watch::Observer* start_summary() {
  current = new Summary;
  pthread_atfork(nullptr, nullptr, [] { current = new Summary; });
  std::atexit(print);
  return new Summariser;
}

}  // namespace weft::trace
