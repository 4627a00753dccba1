#include "tests/compiler/compiler_test.h"

namespace weft::compiler {
namespace {

class Printf : public CompilerTest {
 protected:
  // What the call returns and prints.
  std::pair<int, std::string> print(const std::string& arguments) {
    printed_.clear();
    const int result = run(kernel_with("*v = printf(" + arguments + ");"))[0];
    EXPECT_EQ(printed_.size(), 1);
    return {result, printed_.at(0)};
  }
};

using ::testing::Pair;

TEST_F(Printf, FormatsScalars) {
  EXPECT_THAT(print(R"("%d %u %#x %5o|%-4d|%+d %c %% %s %.2s\n", -1, -1, 255, 8, 7, 7, 'a', "text", "text")"),
              Pair(0, "-1 4294967295 0xff    10|7   |+7 a % text te\n"));
  EXPECT_THAT(print(R"("%hhd %hu %ld %lx", 255, -1, -5000000000L, -1L)"),
              Pair(0, "-1 65535 -5000000000 ffffffffffffffff"));
  EXPECT_THAT(print(R"("%f %08.2f %e %g %a %f %*.*f", 1.5f, -2.25, 1e10f, 0.5f, 1.0f, INFINITY, 5, 1, 2.0f)"),
              Pair(0, "1.500000 -0002.25 1.000000e+10 0.5 0x1p+0 inf   2.0"));
}

TEST_F(Printf, FormatsVectors) {
  EXPECT_THAT(print(R"("%v2hhd %#v3hx %v4hld %v2lu %4.1v3hlf %v2lg", (char2)(-1, 2), (ushort3)(1, 2, 65535),
                       (int4)(1, -2, 3, 4), (ulong2)(1, -1), (float3)(1, 2, 3), (double2)(0.5, 2))"),
              Pair(0, "-1,2 0x1,0x2,0xffff 1,-2,3,4 1,18446744073709551615  1.0, 2.0, 3.0 0.5,2"));
}

TEST_F(Printf, PrintsAConversionThatDoesNotFitAsItIs) {
  EXPECT_THAT(print(R"("%s %v4hld %n %f %d %999999999d %d %", 1, (int2)0, v, 2, 3)"),
              Pair(-1, "%s %v4hld %n %f 3 %999999999d %d %"));
}

TEST_F(Printf, TakesAFormatChosenAtRunTime) { EXPECT_THAT(print(R"(*v ? "a%d" : "b%d", 1)"), Pair(0, "b1")); }

}  // namespace
}  // namespace weft::compiler
