#include "runtime/api/start.h"

#include <vector>

#include "runtime/base/settings.h"
#include "runtime/check/checker.h"
#include "runtime/trace/summary.h"
#include "runtime/trace/timeline.h"
#include "runtime/trace/variant_log.h"
#include "target/float_mode.h"

namespace weft::api {
namespace {

// The checker comes first, so that the timeline shows a command with its checks.
std::vector<watch::Observer*> wanted_observers() {
  std::vector<watch::Observer*> observers;
  if (settings().checks.any()) observers.push_back(check::start_checker());
  if (!settings().trace_file.empty()) observers.push_back(trace::start_timeline());
  if (settings().log_summary) observers.push_back(trace::start_summary());
  if (settings().log_vectorizer) observers.push_back(new trace::VariantLog);
  return observers;
}

}  // namespace

// Never destroyed, since commands may still run while the process exits.
core::Platform& the_platform() {
  static core::Platform* const kPlatform = [] {
    const target::FloatMode own_flags;
    watch::install(wanted_observers());
    return new core::Platform;
  }();
  return *kPlatform;
}

}  // namespace weft::api
