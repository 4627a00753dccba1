// Keeps the layers of docs/architecture.md: a folder includes only those below it.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace {

namespace fs = std::filesystem;

struct Layer {
  std::string_view folder;
  int level;
};

// Each library's folders, from the bottom up. Two at one level do not know each other.
constexpr auto kShared = std::to_array<Layer>({{"abi", 0}, {"target", 0}, {"process", 0}, {"compiler", 1}});
constexpr auto kCompiler = std::to_array<Layer>({{"builtins", 2},
                                                 {"compiler/target", 2},
                                                 {"compiler/analysis", 2},
                                                 {"compiler/library", 3},
                                                 {"compiler/host_calls", 4},
                                                 {"compiler/passes", 4},
                                                 {"compiler/vectorizer", 4},
                                                 {"compiler/check", 5},
                                                 {"compiler/frontend", 5},
                                                 {"compiler/pipeline", 6},
                                                 {"compiler/spirv", 6},
                                                 {"compiler/jit", 7},
                                                 {"compiler/program", 8}});
constexpr auto kRuntime = std::to_array<Layer>({{"scheduler", 1},
                                                {"runtime/base", 2},
                                                {"runtime/watch", 3},
                                                {"runtime/launch", 4},
                                                {"runtime/trace", 4},
                                                {"runtime/core", 5},
                                                {"runtime/check", 6},
                                                {"runtime/api", 7}});

// -1 for a folder that is not there.
int level_in(const auto& layers, const fs::path& folder) {
  const auto found = std::ranges::find(layers, folder.string(), &Layer::folder);
  return found == layers.end() ? -1 : found->level;
}

bool may_include(const fs::path& from, const fs::path& to) {
  const auto is_below = [&](const auto& library) {
    const auto level = [&](const fs::path& folder) {
      return std::max(level_in(kShared, folder), level_in(library, folder));
    };
    return level(to) >= 0 && (from == to || level(to) < level(from));
  };
  return is_below(kCompiler) || is_below(kRuntime);
}

std::vector<std::string> wrong_includes(const fs::path& file, std::istream& text) {
  constexpr std::string_view kStart = "#include \"";
  std::vector<std::string> wrong;
  for (std::string line; std::getline(text, line);) {
    if (!line.starts_with(kStart)) continue;
    const fs::path header = line.substr(kStart.size(), line.find('"', kStart.size()) - kStart.size());
    if (header.has_parent_path() && !may_include(file.parent_path(), header.parent_path())) wrong.push_back(header);
  }
  return wrong;
}

TEST(Layers, NoIncludePointsUp) {
  const fs::path root = WEFT_SOURCE_DIR;
  for (const char* part : {"abi", "target", "process", "builtins", "compiler", "scheduler", "runtime"}) {
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root / part)) {
      const fs::path file = entry.path().lexically_relative(root);
      if (file.extension() != ".h" && file.extension() != ".cpp") continue;
      std::ifstream text(entry.path());
      EXPECT_EQ(wrong_includes(file, text), std::vector<std::string>()) << file;
    }
  }
}

TEST(Layers, IncludesThatPointUpSidewaysOrIntoTheOtherLibraryAreFound) {
  std::istringstream text(
      "#include \"runtime/base/error.h\"\n#include \"runtime/core/queue.h\"\n#include \"runtime/trace/events.h\"\n"
      "#include \"compiler/variant.h\"\n#include \"compiler/target/machine.h\"\n#include \"runtime/new/part.h\"\n");
  EXPECT_EQ(wrong_includes("runtime/launch/plan.cpp", text),
            (std::vector<std::string>{"runtime/core/queue.h", "runtime/trace/events.h", "compiler/target/machine.h",
                                      "runtime/new/part.h"}));
}

}  // namespace
