// The WEFT_* environment variables, read once. docs/settings.md lists them.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "compiler/variant.h"
#include "target/target.h"

namespace weft {

enum class Specialize : uint8_t { never, when_hot, always, random };

struct Settings {
  const target::Target* last_target = nullptr;  // The newest that may be used. Null for any.
  uint32_t max_threads = std::numeric_limits<uint32_t>::max();
  uint32_t width = 0;  // 0 leaves the choice to Weft.
  bool scalar_only = false;
  Specialize specialize = Specialize::when_hot;
  uint32_t seed = 0;  // For Specialize::random.
  compiler::Checks checks;
  bool checks_only_report = false;  // A finding does not fail its command.
  std::string check_file;           // Empty unless findings go to a file too.
  bool log_errors = false;
  bool log_vectorizer = false;
  bool log_summary = false;
  bool pose_as_gpu = false;
  std::string cache_folder;  // Empty for no cache.
  uint64_t cache_bytes = uint64_t{1} << 30;
  std::string source_folder;   // Where debuggers find the text of programs built with -g.
  std::string profile_folder;  // Empty unless a profiler is to see kernels.
  std::string trace_file;      // Empty for no timeline.
  std::string build_options;   // Follow the application's own.
};

const Settings& settings();

}  // namespace weft
