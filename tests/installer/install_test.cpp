// `cmake --install`, and the env.sh that it installs.

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <string>

#include "tests/samples/shell_test.h"

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Install : public ShellTest {
 protected:
  // Installs in "a prefix", and returns its whole path.
  std::string install() const {
    shell("cmake --install \"$BUILD\" --prefix 'a prefix'");
    return fs::canonical(folder_ / "a prefix");
  }

  // Runs commands in a shell that has nothing of this build in its environment.
  static std::string as_user(const std::string& program, const std::string& commands, int expected_status = 0) {
    std::ofstream("commands") << "set -eu\n" << commands << '\n';
    return shell("env -i PATH=/usr/bin:/bin HOME=\"$PWD/home\" " + program + " commands", expected_status);
  }
};

TEST_F(Install, ASystemPrefixRegistersInEtcUnderDestdir) {
  shell("umask 077; DESTDIR=$PWD/stage cmake --install \"$BUILD\" --prefix /usr/local");
  EXPECT_EQ(text_of("stage/etc/OpenCL/vendors/weft.icd"), "/usr/local/lib/weft/libweft.so\n");
  EXPECT_EQ(shell("find stage -type f ! -perm -444; ls stage/usr/local"), "bin\nlib\nshare\n");
  // The manifest names every file.
  EXPECT_EQ(shell("sed 's|^|stage|' \"$BUILD\"/install_manifest.txt | xargs -d '\\n' rm; find stage ! -type d"), "");
}

TEST_F(Install, AnotherPrefixKeepsToItselfAndNeedsNoBuildFolder) {
  const std::string prefix = install();
  EXPECT_EQ(text_of("a prefix/etc/OpenCL/vendors/weft.icd"), prefix + "/lib/weft/libweft.so\n");
  EXPECT_THAT(shell("readelf -d a\\ prefix/bin/* a\\ prefix/lib/weft/*.so a\\ prefix/lib/weft/samples/*"),
              AllOf(Not(HasSubstr(WEFT_BUILD_FOLDER)), Not(HasSubstr("libmpi"))));
  EXPECT_THAT(as_user("sh", R"(
    OCL_ICD_VENDORS='a prefix/etc/OpenCL/vendors' a\ prefix/lib/weft/samples/FirstProgram
    echo 'kernel void k() {}' > k.cl
    a\ prefix/bin/weftc k.cl)"),
              AllOf(HasSubstr("Weft, OpenCL"), HasSubstr("The results agree")));
  EXPECT_THAT(shell("PMI_RANK=0 a\\ prefix/lib/weft/samples/ShallowWater", 1), HasSubstr("built without MPI"));
}

TEST_F(Install, EnvShFindsItsFolderFromEachShellAndOnlyAddsOnce) {
  const std::string prefix = install();
  fs::create_symlink("a prefix/env.sh", "link");
  for (const char* program : {"dash", "bash", "zsh"}) {
    const std::string line = prefix + " " + prefix + "/bin:/usr/bin:/bin\n";
    EXPECT_EQ(as_user(program, R"(
      show() { echo "$WEFT_ROOT $PATH"; }
      (. ./link && show)
      (cd a\ prefix/lib && . ../env.sh && show)
      . "$PWD/a prefix/env.sh"
      first=$OCL_ICD_VENDORS
      . ./a\ prefix/env.sh
      cd /
      show
      test "$first" = "$OCL_ICD_VENDORS"
      if set | grep -a '^weft_'; then exit 1; fi)"),
              line + line + line)
        << program;
  }
}

TEST_F(Install, EnvShKeepsOtherVendorsAndReplacesAnotherWeft) {
  const std::string weft = install() + "/lib/weft/libweft.so\n";
  fs::create_directory("my vendors");
  std::ofstream("my vendors/a.icd") << "liba.so";
  std::ofstream("my vendors/b.icd") << "/opt/b b/libb.so.1\n";
  std::ofstream("my vendors/weft.icd") << "/usr/lib/weft/libweft.so\n";
  const auto seen = [](const std::string& setting) {
    return as_user("sh", "export " + setting + "; . ./a\\ prefix/env.sh; cat \"$OCL_ICD_VENDORS\"/*.icd");
  };
  EXPECT_EQ(seen("OCL_ICD_VENDORS='my vendors'"), weft + "/opt/b b/libb.so.1\nliba.so\n");
  EXPECT_EQ(seen("OCL_ICD_VENDORS='my vendors/a.icd'"), weft + "liba.so\n");
  EXPECT_EQ(seen("OCL_ICD_VENDORS=libc.so.1"), weft + "libc.so.1\n");
  EXPECT_EQ(seen("OPENCL_VENDOR_PATH=absent"), weft);
  EXPECT_EQ(seen("OPENCL_VENDOR_PATH=absent HOME=/dev/null TMPDIR=\"$PWD\""), weft);
  EXPECT_THAT(as_user("sh", ". ./a\\ prefix/env.sh; clinfo --list"),
              AllOf(HasSubstr("Weft"), HasSubstr("Portable Computing Language")));
}

TEST_F(Install, EnvShOutlastsTheCacheAndMendsItsOwnFolder) {
  install();
  for (const std::string damage : {"rm -rf home/.cache", "rm \"$OCL_ICD_VENDORS\"/*; . ./a\\ prefix/env.sh"}) {
    EXPECT_THAT(as_user("sh", ". ./a\\ prefix/env.sh; " + damage + "; clinfo --list"),
                AllOf(HasSubstr("Weft"), HasSubstr("Portable Computing Language")));
  }
}

TEST_F(Install, EnvShKeepsACondaEnvironmentsVendorsUnlessOthersWereChosen) {
  const std::string weft = install() + "/lib/weft/libweft.so\n";
  fs::create_directories("my env/etc/OpenCL/vendors");
  fs::create_directory("system");
  std::ofstream("my env/etc/OpenCL/vendors/c.icd") << "libconda.so\n";
  std::ofstream("system/s.icd") << "libsystem.so\n";
  const auto seen = [](const std::string& before) {
    return as_user("sh", "export OPENCL_VENDOR_PATH=system; " + before + R"(
      export CONDA_PREFIX="$PWD/my env"
      . ./a\ prefix/env.sh
      cat "$OCL_ICD_VENDORS"/*.icd)");
  };
  EXPECT_EQ(seen(""), weft + "libconda.so\nlibsystem.so\n");
  EXPECT_EQ(seen(". ./a\\ prefix/env.sh"), weft + "libconda.so\nlibsystem.so\n");
  EXPECT_EQ(seen("export OCL_ICD_VENDORS=libchosen.so"), weft + "libchosen.so\n");
}

TEST_F(Install, EnvShRefusesAFolderThatASearchPathCannotHold) {
  fs::rename(install(), "a:b");
  EXPECT_THAT(as_user("bash", ". ./a:b/env.sh || echo \"refused ${WEFT_ROOT-unset}\""),
              AllOf(HasSubstr("has a ':'"), HasSubstr("refused unset")));
}

TEST_F(Install, ACompilerFromAnotherBuildFailsTheBuildAndSaysWhy) {
  const std::string run = "OCL_ICD_VENDORS=$PWD/libweft.so \"$BUILD\"/bin/MatrixMultiply --size 1";
  EXPECT_THAT(shell("cp \"$BUILD\"/lib/libweft.so .; " + run, 1), HasSubstr("cannot load the compiler"));
  EXPECT_THAT(shell("cp \"$BUILD\"/tests/installer/libother_compiler.so libweft-compiler.so; " + run, 1),
              HasSubstr("libweft-compiler.so is from another build of Weft"));
}

}  // namespace
}  // namespace weft::test
