#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <map>
#include <thread>

#include "compiler/jit/compiler_thread.h"
#include "compiler/program/binary.h"
#include "tests/compiler/compiler_test.h"

namespace weft::compiler {
namespace {

namespace fs = std::filesystem;

class Cache : public CompilerTest {
 protected:
  // Each call has a compiler of its own, as a new process would.
  int result_of(const std::string& source, const std::string& options = "") {
    ProgramBuilder cached({cache_, 1 << 20}, "");
    return run(program_of(cached.build(source, options)))[0];
  }

  // An entry that is written again is a new file.
  std::map<fs::path, ino_t> entries() const {
    std::map<fs::path, ino_t> found;
    for (const auto& file : fs::directory_iterator(cache_)) {
      struct stat status{};
      if (stat(file.path().c_str(), &status) == 0 && status.st_size > 0) found[file.path()] = status.st_ino;
    }
    return found;
  }

  fs::path cache_ = folder_ / "new" / "cache";
};

TEST_F(Cache, ASecondBuildCompilesNothing) {
  const std::string source = kernel_with("*v = ++count;", "global int count = 1;");
  EXPECT_EQ(result_of(source, "-cl-std=CL2.0"), 2);
  const auto first = entries();
  EXPECT_EQ(first.size(), 3);  // The program, its variables and the kernel.
  EXPECT_EQ(result_of(source, "-cl-std=CL2.0"), 2);
  EXPECT_EQ(entries(), first);
}

TEST_F(Cache, AClaimMakesOtherProcessesWaitUntilItsOwnHasEnded) {
  const DiskCache cache({cache_, 1 << 20});
  std::array<int, 2> claimed{};
  ASSERT_EQ(pipe(claimed.data()), 0);
  const pid_t child = fork();
  if (child == 0) {
    const DiskCache::Claim claim = cache.claim("key");
    if (write(claimed[1], "x", 1) == 1) std::this_thread::sleep_for(std::chrono::milliseconds(50));
    cache.store("key", "value");
    raise(SIGKILL);
  }
  char signal = 0;
  ASSERT_EQ(read(claimed[0], &signal, 1), 1);
  EXPECT_TRUE(cache.claim("key", /*has_time=*/true).is_held());
  EXPECT_EQ(cache.find("key"), "value");
  waitpid(child, nullptr, 0);
  EXPECT_EQ(std::distance(fs::directory_iterator(cache_), {}), 1) << "no lock is left";
}

TEST_F(Cache, KeepsTheLog) {
  ProgramBuilder cached({cache_, 1 << 20}, "");
  for (int i = 0; i < 2; ++i) EXPECT_THAT(cached.build("#warning mind\n", "").log, HasSubstr("mind"));
}

TEST_F(Cache, FollowsOptionsAndVariants) {
  EXPECT_EQ(result_of(kernel_with("*v = A;"), "-DA=1"), 1);
  EXPECT_EQ(result_of(kernel_with("*v = A;"), "-DA=2"), 2);

  ProgramBuilder cached({cache_, 1 << 20}, "");
  const ProgramPointer program = program_of(cached.build(kernel_with("v[get_global_id(0)] = 1;"), ""));
  Variant variant;
  for (const uint32_t width : {1, 4, 1, 4}) {
    variant.choices.width = width;
    EXPECT_EQ(program->compile_kernel(0, variant, {}).code->layout.width, width);
  }
}

TEST_F(Cache, FollowsIncludedFilesThatChangeOrAppear) {
  const std::string source = kernel_with("*v = A;", "#include \"a.h\"");
  const std::string options = "-I " + (folder_ / "first").string() + " -I " + (folder_ / "second").string();
  write_file(folder_ / "second/a.h", "#define A 1");
  EXPECT_EQ(result_of(source, options), 1);
  write_file(folder_ / "second/a.h", "#define A 2");
  EXPECT_EQ(result_of(source, options), 2);
  write_file(folder_ / "first/other.h", "");
  EXPECT_EQ(result_of(source, options), 2);
  write_file(folder_ / "first/a.h", "#define A 3");
  EXPECT_EQ(result_of(source, options), 3);
}

TEST_F(Cache, LeavesOutSourceThatReadsTheClock) {
  EXPECT_EQ(result_of(kernel_with("*v = __TIME__[2];")), ':');
  EXPECT_EQ(entries().size(), 1);  // Only the kernel.
}

TEST_F(Cache, DamageCostsOnlyTime) {
  const std::string source = kernel_with("*v = 6;");
  EXPECT_EQ(result_of(source), 6);
  const std::string stranger = read_file(entries().begin()->first);
  using Damage = std::function<std::string(std::string)>;
  for (const Damage& damage : std::vector<Damage>{[](const std::string&) { return ""; },
                                                  [](const std::string& bytes) { return bytes.substr(0, 100); },
                                                  [](std::string bytes) { return bytes.replace(200, 4, "????"); },
                                                  [&](const std::string&) { return std::string(stranger); }}) {
    for (const auto& [path, node] : entries()) write_file(path, damage(read_file(path)));
    EXPECT_EQ(result_of(source), 6);
  }
}

TEST_F(Cache, AWholeEntryThatDoesNotParseOrLoadIsReplaced) {
  const std::string source = kernel_with("*v = ++count + rint(tan((float)*v));", "global int count = 5;");
  EXPECT_EQ(result_of(source, "-cl-std=CL2.0"), 6);
  const auto misspell = [](const std::string& word) {
    return [=](std::string value) {
      for (size_t at = 0; (at = value.find(word, at)) != std::string::npos;) value[at] = '?';
      return value;
    };
  };
  using Damage = std::function<std::string(std::string)>;
  for (const Damage& damage : std::vector<Damage>{[](const std::string&) { return ""; },
                                                  [](const std::string& value) { return value.substr(0, 100); },
                                                  misspell("host."), misspell("ELF"), misspell("WEFTPROG")}) {
    std::map<fs::path, std::string> damaged;
    for (const auto& [path, node] : entries()) {
      // An entry is its name, its value's checksum and its value.
      const std::string bytes = read_file(path);
      const size_t size = checksum("").size();
      const std::string value = damage(bytes.substr(2 * size));
      if (value != bytes.substr(2 * size)) damaged[path] = bytes.substr(0, size) + checksum(value) + value;
    }
    EXPECT_FALSE(damaged.empty());
    for (const auto& [path, bytes] : damaged) write_file(path, bytes);
    EXPECT_EQ(result_of(source, "-cl-std=CL2.0"), 6);
    for (const auto& [path, bytes] : damaged) EXPECT_TRUE(read_file(path) != bytes);
  }
}

TEST_F(Cache, FollowsTheFolderThatDebugInformationNames) {
  for (const char* name : {"first", "second"}) {
    ProgramBuilder cached({cache_, 1 << 20}, "", {.source_folder = folder_ / name, .profile_folder = ""});
    run(program_of(cached.build(kernel_with("*v = 6;"), "-g")));
    EXPECT_TRUE(fs::exists(folder_ / name / "sources"));
  }
}

TEST_F(Cache, APipeInPlaceOfAnEntryCostsOnlyTime) {
  EXPECT_EQ(result_of(kernel_with("*v = 6;")), 6);
  for (const auto& [path, node] : entries()) {
    fs::remove(path);
    ASSERT_EQ(mkfifo(path.c_str(), S_IRWXU), 0);
  }
  EXPECT_EQ(result_of(kernel_with("*v = 6;")), 6);
}

TEST_F(Cache, AFolderThatVanishesWhileItIsPrunedCostsOnlyTime) {
  const std::jthread remover([&](const std::stop_token& stop) {
    for (std::error_code ignored; !stop.stop_requested();) fs::remove_all(cache_, ignored);
  });
  const DiskCache cache({cache_, 1000});
  EXPECT_EQ(llvm::toString(run_on_compiler_thread([&] {
              for (int i = 0; i < 3000; ++i) cache.store(std::to_string(i), "value");
              return llvm::Error::success();
            })),
            "");
}

TEST_F(Cache, AFolderThatCannotBeMadeCostsOnlyTime) {
  write_file(folder_ / "new", "a file");
  EXPECT_EQ(result_of(kernel_with("*v = 6;")), 6);
}

TEST_F(Cache, StaysWithinItsSizeAndKeepsOtherFiles) {
  constexpr uint64_t kLimit = 100000;
  write_file(cache_ / "notes.txt", "mine");
  const DiskCache cache({cache_, kLimit});
  for (int i = 0; i < 100; ++i) cache.store(std::to_string(i), std::string(10000, 'x'));
  uint64_t bytes = 0;
  for (const auto& [path, node] : entries()) bytes += fs::file_size(path);
  EXPECT_LE(bytes, kLimit);
  EXPECT_GE(bytes, kLimit / 2);
  EXPECT_EQ(read_file(cache_ / "notes.txt"), "mine");
}

}  // namespace
}  // namespace weft::compiler
