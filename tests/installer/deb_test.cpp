// Makes the .deb and looks inside, as far as that needs no root.

#include <gmock/gmock.h>

#include <string>

#include "tests/samples/shell_test.h"

namespace weft::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

using Deb = ShellTest;

TEST_F(Deb, IsSmallAndCleanRegistersWeftAndNeedsOnlyLibraries) {
  EXPECT_THAT(shell("cpack --config \"$BUILD\"/CPackConfig.cmake -B \"$PWD\" -D CPACK_DEBIAN_COMPRESSION_TYPE=gzip"),
              Not(HasSubstr("Warning")));
  EXPECT_LT(std::stoi(shell("dpkg-deb --field weft_*.deb Installed-Size")), 120'000'000 / 1024);
  EXPECT_THAT(shell("dpkg-deb --field weft_*.deb Depends"),
              AllOf(HasSubstr("libopencl1"), HasSubstr("libtbb12"), HasSubstr("libsleef3"), Not(HasSubstr("-dev")),
                    Not(HasSubstr("llvm")), Not(HasSubstr("mpi"))));
  EXPECT_EQ(
      shell("dpkg-deb --raw-extract weft_*.deb files; cat files/etc/OpenCL/vendors/weft.icd files/DEBIAN/conffiles"),
      "/usr/lib/weft/libweft.so\n/etc/OpenCL/vendors/weft.icd\n");
  EXPECT_EQ(shell("ls files/DEBIAN"), "conffiles\ncontrol\nmd5sums\n");
  EXPECT_THAT(shell("dpkg-deb --field weft-spirv_*.deb Depends"), HasSubstr("llvm-spirv-15"));
  shell("lintian --fail-on error,warning weft_*.deb weft-spirv_*.deb");
}

TEST_F(Deb, EveryPackageHasTheProjectsVersion) {
  const std::filesystem::path source = WEFT_SOURCE_FOLDER;
  EXPECT_THAT(text_of(source / "installer/debian/changelog"), ::testing::StartsWith("weft (" WEFT_VERSION ")"));
  EXPECT_THAT(text_of(source / "installer/conda/recipe.yaml"), HasSubstr("version: \"" WEFT_VERSION "\""));
  EXPECT_THAT(text_of(source / "pyproject.toml"), HasSubstr("\nversion = \"" WEFT_VERSION "\""));
}

}  // namespace
}  // namespace weft::test
