// random_kernels: checks a range of seeds. Kernels run in child processes, so that a crash or hang names its seed.

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <charconv>
#include <chrono>
#include <csignal>
#include <cstring>
#include <iostream>
#include <span>
#include <system_error>

#include "tests/random/runner/device.h"
#include "tests/random/runner/shrinker.h"
#include "tests/random/tree/printer.h"

namespace weft::random {
namespace {

constexpr const char* kUsage = R"(usage: random_kernels [--print | --shrink] [--portable] FIRST_SEED [COUNT]

Runs COUNT (default 1) random kernels on the first OpenCL device and checks their results.

  --print     print each kernel and its launch, and run nothing
  --shrink    cut each failing kernel down to a small one, and print that
  --portable  leave out what only Weft promises, to run on another platform
)";

constexpr unsigned kSecondsForKernel = 120;
constexpr unsigned kSecondsWhileShrinking = 10;
constexpr std::chrono::seconds kWorthANote{2};
constexpr int kCannotRun = 2;

struct Options {
  uint64_t first = 0;
  uint64_t count = 1;
  bool print = false;
  bool shrink = false;
  bool portable = false;
};

Options parse(std::span<char*> arguments) {
  Options options;
  int numbers = 0;
  for (const std::string_view argument : arguments) {
    if (argument == "--print") {
      options.print = true;
    } else if (argument == "--shrink") {
      options.shrink = true;
    } else if (argument == "--portable") {
      options.portable = true;
    } else {
      const auto [end, error] =
          std::from_chars(argument.begin(), argument.end(), numbers++ == 0 ? options.first : options.count);
      if (error != std::errc() || end != argument.end()) throw std::invalid_argument(kUsage);
    }
  }
  if (numbers < 1 || numbers > 2) throw std::invalid_argument(kUsage);
  return options;
}

// Returns the child's wait status, which is 0 if `work` returned 0. This process itself never loads a platform.
int in_child(const std::function<int()>& work) {
  std::cout.flush();
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (child == 0) {
    int status = kCannotRun;
    try {
      status = work();
    } catch (const cl::Error& error) {
      std::cout << "no usable OpenCL device: " << error.what() << " returned " << error.err() << '\n';
    } catch (const std::exception& error) {
      std::cout << "the generator or runner failed: " << error.what() << '\n';
    }
    std::cout.flush();
    _exit(status);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

void print(const Case& test) { std::cout << print_source(test.program) << print_launch(test.program); }

void print_shrunk(const Case& failing, int status) {
  const Case small = shrink(failing, [&](const Case& test) {
    return status == in_child([&] {
             // What a crashing platform prints is the same for every attempt.
             close(STDERR_FILENO);
             alarm(kSecondsWhileShrinking);
             return static_cast<int>(Device().check(test).kind);
           });
  });
  print(small);
  in_child([&] {
    alarm(kSecondsWhileShrinking);
    std::cout << Device().check(small).explanation << '\n';
    return 0;
  });
}

// Stops at the first failure, and leaves `seed` there.
int check_from(uint64_t& seed, const Options& options) {
  Device device;
  for (; seed - options.first < options.count; ++seed) {
    alarm(kSecondsForKernel);
    const Case test = generate(seed, options.portable);
    const auto start = std::chrono::steady_clock::now();
    const Verdict verdict = device.check(test);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (taken > kWorthANote) std::cout << "seed " << seed << " took " << taken.count() << " s\n" << std::flush;
    if (verdict.kind == Verdict::Kind::right) continue;
    std::cout << "seed " << seed << ": " << verdict.explanation << '\n';
    return static_cast<int>(verdict.kind);
  }
  return 0;
}

int check_all(const Options& options) {
  void* shared = mmap(nullptr, sizeof(uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  uint64_t& seed = *static_cast<uint64_t*>(shared);
  uint64_t failures = 0;
  for (seed = options.first; seed - options.first < options.count; ++seed) {
    const int status = in_child([&] { return check_from(seed, options); });
    if (status == 0) break;
    ++failures;
    if (WIFSIGNALED(status)) {
      std::cout << "seed " << seed << ": " << (WTERMSIG(status) == SIGALRM ? "hangs" : strsignal(WTERMSIG(status)))
                << '\n';
    } else if (WEXITSTATUS(status) == kCannotRun) {
      std::cout << "stopped at seed " << seed << '\n';
      return kCannotRun;
    } else if (WEXITSTATUS(status) < static_cast<int>(Verdict::Kind::wrong)) {
      std::cout << "seed " << seed << ": the platform ended the process\n";
    }
    if (options.shrink) print_shrunk(generate(seed, options.portable), status);
  }
  std::cout << options.count - failures << " of " << options.count << " kernels are right\n";
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace weft::random

int main(int argc, char** argv) {
  using namespace weft::random;
  try {
    const Options options = parse({argv + 1, argv + argc});
    if (!options.print) return check_all(options);
    for (uint64_t i = 0; i < options.count; ++i) {
      std::cout << "// seed " << options.first + i << '\n';
      print(generate(options.first + i, options.portable));
    }
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return kCannotRun;
  }
}
