// A fixture for tests that run programs as a user does: from a shell, in an empty folder.
#pragma once

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace weft::test {

inline std::string text_of(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  return text.str();
}

class ShellTest : public ::testing::Test {
 protected:
  ShellTest() {
    std::filesystem::create_directory(folder_);
    std::filesystem::current_path(folder_);
  }
  ~ShellTest() override {
    std::filesystem::current_path(folder_.parent_path());
    std::filesystem::remove_all(folder_);
  }

  // Runs commands with sh, up to the first that fails, and returns what they printed. $BUILD is the build folder.
  static std::string shell(const std::string& commands, int expected_status = 0) {
    setenv("BUILD", WEFT_BUILD_FOLDER, 1);
    const std::string script = "exec > printed 2>&1; set -e\n" + commands;
    const int status = std::system(script.c_str());  // NOLINT(bugprone-command-processor)
    std::string printed = text_of("printed");
    EXPECT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) == expected_status) << commands << '\n' << printed;
    return printed;
  }

  const std::filesystem::path folder_ =
      std::filesystem::temp_directory_path() / ("weft-shell-" + std::to_string(getpid()));
};

}  // namespace weft::test
