#include "tests/tools/tool_test.h"

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace weft::test {

namespace fs = std::filesystem;

// Not under /tmp, where a system may forbid code to be mapped.
ToolTest::ToolTest() : folder_(fs::absolute("tool-test-" + std::to_string(getpid()))) { fs::create_directory(folder_); }

ToolTest::~ToolTest() { fs::remove_all(folder_); }

std::string ToolTest::run(const std::string& command, int expected_status) const {
  write(".command",
        "PATH=\"" PROGRAM_FOLDERS ":$PATH\"\nexport HOME=$PWD WEFT_CACHE_DIR=$PWD/cache DEBUGINFOD_URLS=\n" + command);
  const std::string shell = "cd \"" + folder_.string() + "\" && timeout 120 sh .command < /dev/null > .printed 2>&1";
  const int status = std::system(shell.c_str());  // NOLINT(bugprone-command-processor)
  const std::string printed = read(".printed");
  EXPECT_EQ(WEXITSTATUS(status), expected_status) << command << '\n' << printed;
  return printed;
}

void ToolTest::write(const std::string& name, const std::string& text) const {
  fs::create_directories((folder_ / name).parent_path());
  std::ofstream(folder_ / name) << text;
}

std::string ToolTest::read(const std::string& name) const {
  std::ostringstream text;
  text << std::ifstream(folder_ / name).rdbuf();
  return text.str();
}

}  // namespace weft::test
