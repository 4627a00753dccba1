#include "runtime/base/settings.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <string_view>

#include "compiler/variant.h"
#include "runtime/base/error.h"
#include "runtime/base/report.h"
#include "target/float_mode.h"

namespace weft {
namespace {

std::string_view variable(const char* name) {
  const char* value = secure_getenv(name);
  return value == nullptr ? "" : value;
}

// 0 unless the whole text is a number.
uint32_t positive_number(std::string_view text) {
  uint32_t number = 0;
  const char* end = std::to_address(text.end());
  return std::from_chars(std::to_address(text.begin()), end, number).ptr == end ? number : 0;
}

// Each of these returns false for a value that it does not understand.

bool set_isa(Settings& settings, std::string_view value) {
  settings.last_target = target::find(value);
  return settings.last_target != nullptr;
}

bool set_threads(Settings& settings, std::string_view value) {
  const uint32_t threads = positive_number(value);
  if (threads != 0) settings.max_threads = threads;
  return threads != 0;
}

bool set_width(Settings& settings, std::string_view value) {
  const uint32_t width = positive_number(value);
  if (!std::has_single_bit(width) || width > compiler::kMaxWidth) return false;
  settings.width = width;
  return true;
}

bool set_vectorize(Settings& settings, std::string_view value) {
  settings.scalar_only = value == "0";
  if (settings.scalar_only) settings.width = 1;
  return value == "0" || value == "1";
}

bool set_specialize(Settings& settings, std::string_view value) {
  if (constexpr std::string_view kSeeded = "random:"; value.starts_with(kSeeded)) {
    settings.seed = positive_number(value.substr(kSeeded.size()));
    if (settings.seed != 0 || value == "random:0") value = "random";
  }
  if (value == "random") settings.specialize = Specialize::random;
  if (value == "never") settings.specialize = Specialize::never;
  if (value == "always") settings.specialize = Specialize::always;
  return value == "never" || value == "hot" || value == "always" || value == "random";
}

bool for_each_word(std::string_view list, const auto& take) {
  bool understood = true;
  while (!list.empty()) {
    const std::string_view word = list.substr(0, list.find(','));
    list.remove_prefix(std::min(word.size() + 1, list.size()));
    understood &= take(word);
  }
  return understood;
}

bool set_log(Settings& settings, std::string_view value) {
  return for_each_word(value, [&](std::string_view topic) {
    settings.log_errors |= topic == "errors";
    settings.log_vectorizer |= topic == "vectorizer";
    settings.log_summary |= topic == "summary";
    return topic == "errors" || topic == "vectorizer" || topic == "summary";
  });
}

bool set_check(Settings& settings, std::string_view value) {
  compiler::Checks& checks = settings.checks;
  const bool understood = for_each_word(value, [&](std::string_view kind) {
    checks.bounds |= kind == "bounds" || kind == "all";
    checks.races |= kind == "races" || kind == "all";
    checks.barriers |= kind == "barriers" || kind == "all";
    checks.uninitialized |= kind == "uninitialized";
    return kind == "bounds" || kind == "races" || kind == "barriers" || kind == "all" || kind == "uninitialized";
  });
  // Reports show the text of their lines.
  if (checks.any()) settings.build_options += " -gembed-source";
  return understood;
}

bool set_check_mode(Settings& settings, std::string_view value) {
  settings.checks_only_report = value == "report";
  return value == "report" || value == "fail";
}

bool set_device_type(Settings& settings, std::string_view value) {
  settings.pose_as_gpu = value == "gpu";
  return value == "gpu" || value == "cpu";
}

// The process may change its working folder later.
bool set_path(std::string& path, std::string_view value) {
  std::error_code error;
  path = std::filesystem::absolute(value, error);
  return !error;
}

bool set_cache_folder(Settings& settings, std::string_view value) {
  const bool understood = set_path(settings.cache_folder, value);
  settings.source_folder = settings.cache_folder;
  return understood;
}

bool set_check_file(Settings& settings, std::string_view value) { return set_path(settings.check_file, value); }

bool set_trace(Settings& settings, std::string_view value) { return set_path(settings.trace_file, value); }

bool set_profile_folder(Settings& settings, std::string_view value) {
  settings.build_options += " -gembed-source";
  return set_path(settings.profile_folder, value);
}

bool set_build_options(Settings& settings, std::string_view value) {
  settings.build_options += join(" ", value);
  return true;
}

bool set_cache_size(Settings& settings, std::string_view value) {
  const uint64_t mebibytes = positive_number(value);
  if (mebibytes != 0) settings.cache_bytes = mebibytes << 20;
  return mebibytes != 0;
}

bool set_cache(Settings& settings, std::string_view value) {
  if (value == "0") settings.cache_folder.clear();
  return value == "0" || value == "1";
}

struct Setting {
  const char* name;
  std::string expected;
  bool (*apply)(Settings& settings, std::string_view value);
};

// Where two set the same thing, the later wins.
auto all_settings() {
  return std::to_array<Setting>({
      {"WEFT_ISA", target::names(), set_isa},
      {"WEFT_THREADS", "a positive number", set_threads},
      {"WEFT_WIDTH", "a power of two from 1 to 64", set_width},
      {"WEFT_VECTORIZE", "0 or 1", set_vectorize},
      {"WEFT_SPECIALIZE", "never, hot, always, random or random:SEED", set_specialize},
      {"WEFT_LOG", "a comma-separated list of errors, vectorizer and summary", set_log},
      {"WEFT_CHECK", "a comma-separated list of all, bounds, races, barriers and uninitialized", set_check},
      {"WEFT_CHECK_MODE", "fail or report", set_check_mode},
      {"WEFT_CHECK_FILE", "a file", set_check_file},
      {"WEFT_TRACE", "a file", set_trace},
      {"WEFT_PROFILE_DIR", "a folder", set_profile_folder},
      {"WEFT_BUILD_OPTIONS", "build options", set_build_options},
      {"WEFT_DEVICE_TYPE", "cpu or gpu", set_device_type},
      {"WEFT_CACHE_DIR", "a folder", set_cache_folder},
      {"WEFT_CACHE_SIZE", "a positive number of MiB", set_cache_size},
      {"WEFT_CACHE", "0 or 1", set_cache},
  });
}

// The XDG specification has relative paths ignored.
std::string default_cache_folder() {
  if (const std::string_view cache = variable("XDG_CACHE_HOME"); cache.starts_with('/')) return join(cache, "/weft");
  if (const std::string_view home = variable("HOME"); home.starts_with('/')) return join(home, "/.cache/weft");
  return {};
}

Settings read_settings() {
  const target::FloatMode own_flags;  // std::filesystem::path computes in floats.
  Settings settings;
  settings.source_folder = settings.cache_folder = default_cache_folder();
  for (const Setting& setting : all_settings()) {
    const std::string_view value = variable(setting.name);
    if (!value.empty() && !setting.apply(settings, value)) {
      log_line(join(setting.name, " should be ", setting.expected));
    }
  }
  return settings;
}

}  // namespace

const Settings& settings() {
  static const auto* const kRead = new Settings(read_settings());
  return *kRead;
}

}  // namespace weft
