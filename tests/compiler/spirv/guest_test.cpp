// Khronos's programs run as child processes, which the host must not notice, and may be absent or broken.
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <functional>
#include <thread>

#include "compiler/spirv/child_process.h"
#include "tests/compiler/spirv/spirv_test.h"

namespace weft::test {
namespace {

namespace fs = std::filesystem;
using compiler::spirv::run_child;
using ::testing::HasSubstr;

// Its test runs in a new process, with no cache, where it must hold and print nothing.
class SpirvGuest : public ::testing::Test {
 protected:
  SpirvGuest() { fs::create_directories(folder_); }
  ~SpirvGuest() override { fs::remove_all(folder_); }

  static void expect_in_new_process(const std::function<bool()>& holds) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT((setenv("WEFT_CACHE", "0", 1), unsetenv("WEFT_LOG"), std::exit(holds() ? 0 : 1)),
                ::testing::ExitedWithCode(0), "^$");
  }

  // The first code that is not CL_SUCCESS.
  cl_int build(const Session& session) const {
    cl_int code = CL_SUCCESS;
    const Program program(clCreateProgramWithIL(session.context(), module_.data(), module_.size(), &code));
    return code != CL_SUCCESS ? code : clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  }

  // Makes these shell commands the only programs on PATH.
  void install(const std::string& validator, const std::string& translator) const {
    for (const auto& [name, text] : {std::pair{"spirv-val", validator}, {"llvm-spirv-15", translator}}) {
      std::ofstream(folder_ / name) << "#!/bin/sh\n" << text << "\n";
      fs::permissions(folder_ / name, fs::perms::owner_all);
    }
    setenv("PATH", folder_.c_str(), 1);
  }

  const std::string module_ = assemble(Assembly().text());
  const fs::path folder_ = fs::absolute("spirv-guest");
};

TEST_F(SpirvGuest, SpirvIsNotOfferedWithoutThePrograms) {
  expect_in_new_process([&] {
    setenv("PATH", folder_.c_str(), 1);
    const Session session;
    const auto extensions = info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_EXTENSIONS);
    return info<std::string>(clGetDeviceInfo, device(), CL_DEVICE_IL_VERSION).empty() &&
           extensions.find("spirv") == std::string::npos && extensions.find("il_program") == std::string::npos &&
           build(session) == CL_INVALID_OPERATION && session.last_message().find("llvm-spirv-15") != std::string::npos;
  });
}

TEST_F(SpirvGuest, AHostThatIgnoresChildrenAndHasNoInputOrOutputCanBuild) {
  expect_in_new_process([&] {
    signal(SIGCHLD, SIG_IGN);
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    return build(Session()) == CL_SUCCESS && fcntl(STDIN_FILENO, F_GETFD) < 0;
  });
}

TEST_F(SpirvGuest, AHostThatBuildsOnManyThreadsSeesNoChildSignalOrFile) {
  expect_in_new_process([&] {
    static std::atomic<int> surprises = 0;
    signal(SIGCHLD, [](int) { ++surprises; });
    setenv("TMPDIR", folder_.c_str(), 1);
    fs::current_path(folder_);
    const Session session;
    const auto open_files = [] { return std::distance(fs::directory_iterator("/proc/self/fd"), {}); };
    const auto files_before = open_files();
    std::atomic<int> building = 4;
    std::vector<std::jthread> threads(building);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        surprises += int{build(session) != CL_SUCCESS};
        --building;
      });
    }
    for (; building > 0; usleep(1000)) surprises += int{waitpid(-1, nullptr, WNOHANG) >= 0};
    return surprises == 0 && open_files() == files_before && fs::is_empty(folder_);
  });
}

TEST_F(SpirvGuest, ATranslatorThatCrashesOrWritesNonsenseFailsTheBuild) {
  expect_in_new_process([&] {
    const Session session;
    install("true", "echo it broke >&2; kill -KILL $$");
    if (build(session) != CL_BUILD_PROGRAM_FAILURE || session.last_message().find("it broke") == std::string::npos)
      return false;
    install("true", "echo nonsense");
    if (build(session) != CL_BUILD_PROGRAM_FAILURE) return false;
    fs::remove(folder_ / "spirv-val");
    return build(session) == CL_OUT_OF_RESOURCES;
  });
}

TEST_F(SpirvGuest, TheNewestTranslatorRunsWithTheHostsEnvironmentButNotItsPreloads) {
  expect_in_new_process([&] {
    install("true", R"([ "$MODULE$LD_PRELOAD" = loaded ] && exec )" WEFT_SPIRV_TRANSLATOR R"( "$@")");
    fs::rename(folder_ / "llvm-spirv-15", folder_ / "llvm-spirv-19");
    install("true", "false");
    setenv("MODULE", "loaded", 1);
    setenv("LD_PRELOAD", "libm.so.6", 1);
    return build(Session()) == CL_SUCCESS;
  });
}

TEST_F(SpirvGuest, TheCacheSparesBothProgramsInASecondProcess) {
  const auto builds_with = [&](const std::string& validator, const std::string& translator) {
    expect_in_new_process([&] {
      setenv("WEFT_CACHE", "1", 1);
      setenv("WEFT_CACHE_DIR", (folder_ / "cache").c_str(), 1);
      install(validator, translator);
      return build(Session()) == CL_SUCCESS;
    });
  };
  builds_with("true", "exec " WEFT_SPIRV_TRANSLATOR " \"$@\"");
  builds_with("false", "false");
}

TEST(ChildProcess, IsHeldToItsLimitsOfTimeMemoryAndOutput) {
  EXPECT_THAT(llvm::toString(run_child({"/bin/sleep", "100"}, "", {.seconds = 1}).takeError()),
              HasSubstr("more than 1 seconds"));
  EXPECT_EQ(llvm::cantFail(run_child({"/bin/sh", "-c", "ulimit -v"}, "", {.memory_bytes = 100 << 20})).output,
            "102400\n");
  EXPECT_FALSE(llvm::cantFail(run_child({"/bin/cat"}, "too long", {.output_bytes = 4})).succeeded);
}

}  // namespace
}  // namespace weft::test
