// The fixture for tests of WEFT_CHECK, which CMakeLists.txt sets.
//
// A source marks what differs between a bug and its correction as «bug|correction», and the line of the report with
// the comment `// error`; that of the other side, if any, with `// note`.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "tests/harness/device_test.h"

namespace weft::test {

using ::testing::HasSubstr;

class CheckTest : public DeviceTest {
 protected:
  static constexpr int kItems = 64;
  static constexpr int kGroupSize = 16;

  using SetArguments = std::function<void(cl_kernel)>;

  // The kernel is given `out`, of zeros, and `in`, which counts up, each of kItems ints; then `n`, which is kItems.
  static std::string in_kernel(const std::string& body, const std::string& functions = "") {
    return functions + "\nkernel void k(global int* out, global const int* in, int n) {\n" +
           "  const int i = get_global_id(0), l = get_local_id(0);\n" + body + "\n}\n";
  }

  static std::string form_of(std::string source, bool is_corrected) {
    constexpr std::string_view kOpen = "«";
    constexpr std::string_view kClose = "»";
    for (size_t open = 0; (open = source.find(kOpen)) != std::string::npos;) {
      const size_t bar = source.find('|', open);
      const size_t close = source.find(kClose, open);
      const size_t start = is_corrected ? bar + 1 : open + kOpen.size();
      source.replace(open, close + kClose.size() - open, source.substr(start, (is_corrected ? close : bar) - start));
    }
    return source;
  }

  // What a launch prints.
  std::string launch(cl_kernel compiled) {
    return printed_by([&] {
      cl_event event = nullptr;
      check(enqueue(queue(), compiled, range_, {}, &event));
      return Event(event);
    });
  }

  std::string printed_by(const std::function<Event()>& enqueue_commands) {
    ::testing::internal::CaptureStderr();
    const Event event = enqueue_commands();
    clFinish(info<cl_command_queue>(clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE));
    status_ = info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    return ::testing::internal::GetCapturedStderr();
  }

  std::string report_of(const std::string& source) {
    const Kernel compiled = kernel(source, options_);
    std::vector<int> counting(kItems);
    std::iota(counting.begin(), counting.end(), 0);
    out_ = zeros<int>(kItems);
    const Memory in = buffer(counting);
    if (set_arguments_) {
      set_arguments_(compiled);
    } else {
      set_arguments(compiled, out_, in, kItems);
    }
    const std::string report = launch(compiled);
    EXPECT_EQ(status_, report.empty() ? CL_COMPLETE : CL_OUT_OF_RESOURCES);
    return report;
  }

  void expect_clean(const std::string& source) { EXPECT_EQ(report_of(source), ""); }

  // The bug alone must be reported, at the marked lines and with these words, and its correction must not.
  void expect_bug(const std::string& source, const std::vector<std::string>& words) {
    const std::string buggy = form_of(source, false);
    const std::string report = report_of(buggy);
    const auto line_of = [&](const char* mark) {
      const auto end = buggy.begin() + static_cast<ptrdiff_t>(buggy.find(mark));
      return "<source>:" + std::to_string(1 + std::count(buggy.begin(), end, '\n')) + ":";
    };
    const std::string error = line_of("// error");
    if (buggy.find("// note") == std::string::npos) {
      EXPECT_THAT(report, ::testing::StartsWith("weft: " + error));
    } else {
      // Either side of a race may come second.
      EXPECT_THAT(report, ::testing::AllOf(HasSubstr(error), HasSubstr(line_of("// note"))));
    }
    for (const std::string& word : words) EXPECT_THAT(report, HasSubstr(word));
    EXPECT_EQ(report.find(": error: "), report.rfind(": error: ")) << report;
    expect_clean(form_of(source, true));
  }

  Range range_{.global = {kItems}, .local = {kGroupSize}};
  std::string options_;
  SetArguments set_arguments_;
  Memory out_;
  cl_int status_ = CL_COMPLETE;
};

}  // namespace weft::test
