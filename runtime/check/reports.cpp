#include "runtime/check/reports.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "process/forks.h"
#include "runtime/base/error.h"
#include "runtime/base/report.h"
#include "runtime/base/settings.h"
#include "runtime/base/text.h"
#include "runtime/check/findings_file.h"

namespace weft::check {
namespace {

bool is_new(const std::shared_ptr<const void>& owner, const std::string& identity) {
  struct Reported {
    std::mutex mutex;
    std::map<std::weak_ptr<const void>, std::set<std::string>, std::owner_less<>> by_owner;
  };
  Reported& reported = process::own<Reported>();
  const std::scoped_lock lock(reported.mutex);
  if (!reported.by_owner.contains(owner)) {
    std::erase_if(reported.by_owner, [](const auto& entry) { return entry.first.expired(); });
  }
  return reported.by_owner[owner].insert(identity).second;
}

}  // namespace

std::string printable(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == '\x7f'; }, ' ');
  return text;
}

std::string in_quotes(const std::string& name) { return join("'", printable(demangled(name)), "'"); }

void say_once(const std::shared_ptr<const void>& owner, const std::string& line) {
  if (is_new(owner, line)) log_line(line);
}

void publish(const std::shared_ptr<const void>& owner, std::span<const Report> reports) {
  if (reports.empty()) return;
  std::string text;
  for (const Report& report : reports) {
    if (!is_new(owner, report.identity)) continue;
    log_line(report.text);
    add_to_findings_file(report);
    text += report.text;
  }
  if (settings().checks_only_report) return;
  if (text.empty()) fail(CL_OUT_OF_RESOURCES, "WEFT_CHECK found what it has already reported");
  text.pop_back();
  fail(CL_OUT_OF_RESOURCES, "WEFT_CHECK found:\n", text);
}

}  // namespace weft::check
