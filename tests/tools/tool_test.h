// Runs shell commands in a folder of the test's own, with this build's programs and LLVM's on the path.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>

namespace weft::test {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

// For `subject`, which then prints kResults.
inline constexpr const char* kSource = R"(kernel void k(global int* out, int n, local int* scratch) {
  out[get_global_id(0)] = n * get_global_id(0);
})";
inline constexpr const char* kResults = "0 10 20 30 40 50 60 70\n";

class ToolTest : public ::testing::Test {
 protected:
  ToolTest();
  ~ToolTest() override;

  // Returns all that the command printed.
  std::string run(const std::string& command, int expected_status = 0) const;
  void write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const;

 private:
  const std::filesystem::path folder_;
};

}  // namespace weft::test
