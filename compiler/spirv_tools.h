// Where Khronos's SPIR-V programs are. The runtime asks too, to know whether to offer SPIR-V, so there is no LLVM here.
#pragma once

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <string>
#include <string_view>

namespace weft::compiler::spirv {

inline constexpr std::string_view kToolsAdvice =
    "SPIR-V needs the programs llvm-spirv-15 (or a later one) and spirv-val on PATH";

struct Tools {
  std::string validator;
  std::string translator;

  bool are_present() const { return !validator.empty() && !translator.empty(); }
};

// PATH, and then the bin/ of the prefix that has Weft in lib/weft/, as a conda environment that is not active does.
inline const std::string& search_path() {
  static const auto* const kPath = [] {
    const char* variable = secure_getenv("PATH");
    auto* path = new std::string(variable != nullptr ? variable : "/usr/bin");
    Dl_info self{};
    dladdr(kToolsAdvice.data(), &self);
    const std::string_view library = self.dli_fname;
    if (const size_t prefix_end = library.rfind("/lib/weft/"); prefix_end != std::string_view::npos)
      path->append(":").append(library.substr(0, prefix_end)).append("/bin");
    return path;
  }();
  return *kPath;
}

// Empty if there is none. Relative folders are passed over, since the host's working folder may be anyone's.
inline std::string find_program(std::string_view name) {
  for (std::string_view rest = search_path(); !rest.empty();) {
    const std::string_view folder = rest.substr(0, rest.find(':'));
    rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
    std::string path = std::string(folder).append("/").append(name);
    if (folder.starts_with('/') && access(path.c_str(), X_OK) == 0) return path;
  }
  return {};
}

// A translator writes the bitcode of its own release of LLVM, which must not be newer than Weft's.
inline constexpr int kOldestTranslator = 15;
inline constexpr int kNewestTranslator = 22;

inline std::string find_translator(int release) { return find_program("llvm-spirv-" + std::to_string(release)); }

inline std::string find_newest_translator() {
  std::string path;
  for (int release = kNewestTranslator; release >= kOldestTranslator && path.empty(); --release)
    path = find_translator(release);
  return path;
}

// Every application asks this, through the platform's version, so it stops at the first answer.
inline bool has_tools() {
  static const bool kFound = [] {
    if (find_program("spirv-val").empty()) return false;
    int release = kOldestTranslator;
    while (release <= kNewestTranslator && find_translator(release).empty()) ++release;
    return release <= kNewestTranslator;
  }();
  return kFound;
}

// Looked for once.
inline const Tools& tools() {
  static const auto* const kFound =
      new Tools{.validator = find_program("spirv-val"), .translator = find_newest_translator()};
  return *kFound;
}

}  // namespace weft::compiler::spirv
