// Makes each package and looks inside, as far as that needs no root.

#include <gmock/gmock.h>

#include <string>

#include "tests/samples/shell_test.h"

namespace weft::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Package : public ShellTest {
 protected:
  static void make(const std::string& generator) {
    shell("cpack --config \"$BUILD\"/CPackConfig.cmake -B \"$PWD\" -G " + generator);
  }
};

TEST_F(Package, TheDebIsSmallRegistersWeftAndNeedsOnlyLibraries) {
  make("DEB");
  EXPECT_LT(std::stoi(shell("dpkg-deb --field weft_*.deb Installed-Size")), 120'000'000 / 1024);
  EXPECT_THAT(shell("dpkg-deb --field weft_*.deb Depends"),
              AllOf(HasSubstr("libopencl1"), HasSubstr("libtbb12"), HasSubstr("libsleef3"), Not(HasSubstr("-dev")),
                    Not(HasSubstr("llvm")), Not(HasSubstr("mpi"))));
  EXPECT_EQ(shell("dpkg-deb --raw-extract weft_*.deb files; cat files/etc/OpenCL/vendors/weft.icd"),
            "/usr/lib/weft/libweft.so\n");
  // Scripts or configuration files would outlast a removal.
  EXPECT_EQ(shell("ls files/DEBIAN"), "control\nmd5sums\n");
  EXPECT_THAT(shell("dpkg-deb --field weft-spirv_*.deb Depends"), HasSubstr("llvm-spirv-15"));
}

TEST_F(Package, TheRpmNeitherNeedsNorOffersWhatItBundles) {
  make("RPM");
  EXPECT_THAT(shell("rpm --dbpath \"$PWD\" -qp --requires --provides weft-*.rpm"),
              AllOf(HasSubstr("libOpenCL.so.1"), Not(HasSubstr("libweft")), Not(HasSubstr("tbb"))));
  EXPECT_THAT(shell("rpm --dbpath \"$PWD\" -qp --list weft-*.rpm"),
              AllOf(HasSubstr("/etc/OpenCL/vendors/weft.icd"), HasSubstr("/usr/lib/weft/libweft-tbb.so.12")));
}

TEST_F(Package, TheTarballRunsAndBuildsSamplesWithWhatItHasAndGlibc234) {
  make("TGZ");
  const std::string enter = "export HOME=\"$PWD\" OCL_ICD_VENDORS=none; . ./moved\\ here/env.sh\n";
  shell("tar xf weft-*.tar.gz; mv weft-*/ 'moved here'");
  EXPECT_EQ(shell("find moved\\ here -type f -exec objdump -p {} + 2> /dev/null |"
                  "grep -E 'GLIBC_2\\.(3[5-9]|[4-9][0-9])|GLIBCXX_3\\.4\\.[3-9][0-9]|GCC_1[2-9]' || true"),
            "");
  EXPECT_THAT(shell(enter + "ldd \"$WEFT_ROOT\"/lib/weft/libweft*.so \"$WEFT_ROOT\"/lib/weft/samples/GodRays |"
                            "grep -E 'tbb|hwloc|sleef|OpenCL' | grep -c 'moved here'"),
              "4\n");
  EXPECT_THAT(shell(enter + R"(
    cmake -S "$WEFT_ROOT/share/weft/samples" -B samples -G Ninja -D CMAKE_BUILD_TYPE=None \
      -D CMAKE_CXX_COMPILER=clang++-22 -D CMAKE_DISABLE_FIND_PACKAGE_MPI=ON
    cmake --build samples
    samples/ShallowWater --width 128 --height 128 --steps 20 --frames 1)"),
              HasSubstr("The results agree"));
  EXPECT_EQ(
      shell("grep -cE '^(OpenCL_LIBRARY|OpenCL_INCLUDE_DIR|STB_INCLUDE_DIR):.*moved here' samples/CMakeCache.txt"),
      "3\n");
}

}  // namespace
}  // namespace weft::test
