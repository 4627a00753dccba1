// The form of a report, and where it goes.
#include "tests/check/check_test.h"

namespace weft::test {
namespace {

using Reports = CheckTest;

constexpr const char* kShift = R"(kernel void shift(global int* out, global const int* in, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  out[y * 8 + x] = in[y * 8 + x + 3];
})";

TEST_F(Reports, ReadLikeACompilersError) {
  range_ = {.global = {8, 8}};
  EXPECT_EQ(report_of(kShift),
            "weft: <source>:3:20: error: read past the end of 'in'\n"
            "    3 |   out[y * 8 + x] = in[y * 8 + x + 3];\n"
            "      |                    ^\n"
            "  in kernel 'shift': work-item (5, 7) reads index 64 of 'in', which has 64 elements of 4 bytes\n"
            "  seen 3 times in this launch\n");
  EXPECT_THAT(last_message(), HasSubstr("<source>:3:20: error: read past the end of 'in'\n"));
}

TEST_F(Reports, APlaceIsPrintedOnceButFailsEveryLaunch) {
  range_ = {.global = {8, 8}};
  const Kernel shift = kernel(kShift);
  const Memory out = zeros<int>(kItems);
  const Memory in = zeros<int>(kItems);
  set_arguments(shift, out, in, 0);
  EXPECT_NE(launch(shift), "");
  EXPECT_EQ(launch(shift), "");
  EXPECT_EQ(status_, CL_OUT_OF_RESOURCES);
}

TEST_F(Reports, EachPlaceHasItsOwn) {
  const std::string report = report_of(in_kernel("int x = in[i + 1];\nout[i - 1] = x;"));
  EXPECT_LT(report.find(":4:9: error: read past"), report.find(":5:12: error: write before"));
  EXPECT_THAT(report, HasSubstr(":5:12: error: write before"));
}

TEST_F(Reports, TextIsShownWithoutControlCharacters) {
  const std::string report =
      report_of("\xEF\xBB\xBFkernel void k(global int* a, global int* b, int n) {\t/*\x1b*/a[n] = 0;\r\n}");
  EXPECT_THAT(report, HasSubstr("    1 | kernel void k(global int* a, global int* b, int n) { /* */a[n] = 0;\n" +
                                std::string(6, ' ') + "| " + std::string(63, ' ') + "^\n"));
}

TEST_F(Reports, AMangledKernelNameIsSpeltOut) {
  EXPECT_THAT(report_of("kernel void _ZTSN3app6SmoothIiEE(global int* a, global int* b, int n) {\na[n] = 0;\n}"),
              HasSubstr("in kernel 'app::Smooth<int>': "));
}

TEST_F(Reports, AllLeavesOutUnwrittenGlobalAndPrivateMemory) {
  const auto unwritten = create<Memory>(clCreateBuffer, context(), CL_MEM_READ_WRITE, kItems * sizeof(int), nullptr);
  set_arguments_ = [&](cl_kernel k) { set_arguments(k, out_, unwritten, 0); };
  expect_clean(in_kernel("int a[4];\nout[i] = in[i] + a[i % 4];"));
}

}  // namespace
}  // namespace weft::test
