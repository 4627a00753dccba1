// The packages for other systems than Debian 12, as installer/make-packages has left them in build/packages/.

#include <gmock/gmock.h>

#include <fstream>
#include <string>

#include "tests/samples/shell_test.h"

namespace weft::test {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class PackageTest : public ShellTest {
 protected:
  // In a shell that has nothing of this build in its environment. $from is the packages' folder.
  static std::string as_user(const std::string& commands, int expected_status = 0) {
    std::ofstream("commands") << "set -eu\nfrom='" WEFT_BUILD_FOLDER "/packages' version=" WEFT_VERSION
                                 "\nexample='" WEFT_SOURCE_FOLDER "/tests/installer/guide-example'\n"
                              << commands << '\n';
    return shell("env -i PATH=/usr/bin:/bin HOME=\"$PWD/home\" sh commands", expected_status);
  }

  // What the programs and libraries in a folder need from the system must all be in RHEL 8.
  static void expect_only_old_needs(const std::string& folder) {
    const std::string headers = "find " + folder + " -type f -exec objdump -p {} + 2> /dev/null |";
    EXPECT_EQ(
        shell(headers + "grep -oE 'GLIBC_2\\.(2[89]|[3-9][0-9])|GLIBCXX_3\\.4\\.(2[5-9]|3[0-9])|GCC_([89]|1[0-9])' |"
                        "grep -v 2.28 || true"),
        "");
    EXPECT_EQ(shell(headers +
                    "sed -n 's/ *NEEDED *//p' |"
                    "grep -vE '^(ld-linux|lib(weft-|OpenCL|(c|m|mvec|dl|rt|pthread|z|gcc_s|stdc..)[.]so))' || true"),
              "");
    EXPECT_EQ(shell("grep -rlF '" WEFT_SOURCE_FOLDER "' " + folder + " || true"), "");
  }
};

class Wheel : public PackageTest {
 protected:
  // It has Debian's PyOpenCL, which uses the system's loader.
  static void install() {
    as_user(R"(python3 -m venv --system-site-packages --without-pip 'my env'
      (cd 'my env'/lib/python*/site-packages && touch other.py)
      find 'my env' | sort > before
      'my env/bin/python' -m pip install --quiet --no-index "$from"/weft_opencl-$version-*.whl)");
  }

  static std::string platforms(const std::string& settings = "") {
    return as_user(settings +
                   " 'my env/bin/python' -c 'import pyopencl; print([p.name for p in pyopencl.get_platforms()])'");
  }
};

TEST_F(Wheel, IsSmallTrulyTaggedAndHasWhatItNeedsWithTheLicences) {
  as_user(
      "cp \"$from\"/weft_opencl-$version-py3-none-manylinux_2_28_$(uname -m).whl weft.zip; python3 -m zipfile -e "
      "weft.zip files");
  EXPECT_LT(std::filesystem::file_size("weft.zip"), 100'000'000);
  EXPECT_EQ(shell("cd files/weft_opencl; echo bin/* lib/weft/*"),
            "bin/weftc lib/weft/gather-vendors lib/weft/libweft-compiler.so lib/weft/libweft-sleef.so.3 "
            "lib/weft/libweft-tbb.so.12 lib/weft/libweft.so\n");
  shell(
      "cd files; test -s *.dist-info/licenses/LICENSE; cd weft_opencl/share/doc/weft/licences;"
      "for name in llvm-and-clang onetbb hwloc sleef zstd gcc-libraries; do test -s $name; done");
  expect_only_old_needs("files");
}

TEST_F(Wheel, PyOpenClListsWeftBesideOtherVendorsAndRunsTheGuidesExample) {
  install();
  EXPECT_THAT(platforms(), AllOf(HasSubstr("'Weft'"), HasSubstr("Portable Computing Language")));
  EXPECT_THAT(
      as_user(R"(. 'my env/bin/activate'; "$example" python; weftc scale.cl; test -s scale.bin; weftc --diagnose)"),
      AllOf(HasSubstr("example is right"), ContainsRegex("Platforms: .*Weft"), Not(HasSubstr("another Weft"))));
  EXPECT_THAT(as_user("OCL_ICD_VENDORS=$('my env/bin/python' -m weft_opencl) clinfo --list"), HasSubstr("Weft"));
}

TEST_F(Wheel, LeavesAloneAChoiceOfVendorsAndProgramsWithoutPyOpenCl) {
  install();
  EXPECT_EQ(as_user("'my env/bin/python' -c 'import os; print(os.getenv(\"OCL_ICD_VENDORS\"))'; test ! -e home/.local"),
            "None\n");
  EXPECT_EQ(platforms("OCL_ICD_VENDORS=pocl.icd"), "['Portable Computing Language']\n");
  EXPECT_EQ(platforms("OPENCL_VENDOR_PATH=absent HOME=/dev/null TMPDIR=$PWD PATH="), "['Weft']\n");
}

TEST_F(Wheel, UninstallsCleanly) {
  install();
  EXPECT_THAT(platforms(), HasSubstr("Weft"));
  EXPECT_EQ(
      as_user("'my env/bin/python' -m pip uninstall --quiet --yes weft-opencl; find 'my env' | sort | diff before -"),
      "");
  EXPECT_THAT(platforms("OPENCL_VENDOR_PATH=/etc/OpenCL/vendors"), Not(HasSubstr("Weft")));
}

using Rpm = PackageTest;

TEST_F(Rpm, NeitherNeedsNorOffersWhatItBundles) {
  const std::string query = "rpm --dbpath \"$PWD\" -qp \"$from\"/weft-$version-*.rpm ";
  EXPECT_THAT(as_user(query + "--requires --provides"),
              AllOf(HasSubstr("libOpenCL.so.1"), Not(HasSubstr("libweft")), Not(HasSubstr("tbb")),
                    Not(ContainsRegex("GLIBC_2\\.(29|3[0-9])"))));
  EXPECT_THAT(as_user(query + "--list"),
              AllOf(HasSubstr("/etc/OpenCL/vendors/weft.icd"), HasSubstr("/usr/lib/weft/libweft-tbb.so.12")));
}

using Tarball = PackageTest;

TEST_F(Tarball, RunsAndBuildsSamplesWithWhatItHas) {
  const std::string enter = "export OCL_ICD_VENDORS=none; . ./moved\\ here/env.sh\n";
  as_user("tar xf \"$from\"/weft-$version-*.tar.gz; mv weft-*/ 'moved here'");
  expect_only_old_needs("'moved here'");
  EXPECT_THAT(as_user(enter + "ldd \"$WEFT_ROOT\"/lib/weft/libweft*.so \"$WEFT_ROOT\"/lib/weft/samples/GodRays |"
                              "grep -E 'tbb|sleef|OpenCL' | grep -c 'moved here'"),
              "3\n");
  EXPECT_THAT(as_user(enter + "unset OCL_ICD_VENDORS; weftc --diagnose", 1),
              AllOf(HasSubstr("Vendors: /etc/OpenCL/vendors,"), ContainsRegex("Remedy: .*moved here/env.sh")));
  EXPECT_THAT(as_user(enter + R"(
    cmake -S "$WEFT_ROOT/share/weft/samples" -B samples -G Ninja -D CMAKE_BUILD_TYPE=None \
      -D CMAKE_CXX_COMPILER=clang++-22 -D CMAKE_DISABLE_FIND_PACKAGE_MPI=ON
    cmake --build samples
    samples/ShallowWater --width 128 --height 128 --steps 20 --frames 1)"),
              HasSubstr("The results agree"));
  EXPECT_EQ(
      shell("grep -cE '^(OpenCL_LIBRARY|OpenCL_INCLUDE_DIR|STB_INCLUDE_DIR):.*moved here' samples/CMakeCache.txt"),
      "3\n");
}

using Conda = PackageTest;

TEST_F(Conda, PyOpenClFindsWeftWithSpirvEvenWhenTheEnvironmentIsNotActive) {
  shell(R"(mkdir -p channel/noarch channel/linux-64
    cp "$BUILD"/packages/weft-)" WEFT_VERSION R"(-*.conda channel/linux-64
    "$BUILD"/package-tools/bin/python -m conda_index channel
    micromamba create --quiet --yes --prefix "$PWD/env" --override-channels -c "$PWD/channel" -c conda-forge weft pyopencl)");
  EXPECT_THAT(as_user(R"("$example" env/bin/python; PATH= env/bin/weftc --diagnose)"),
              AllOf(HasSubstr("example is right"), ContainsRegex("ok +SPIR-V"), Not(HasSubstr("FAILED"))));
}

}  // namespace
}  // namespace weft::test
