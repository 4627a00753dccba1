// random_kernels: checks a range of seeds. Kernels run in child processes, so that a crash or hang names its seed.

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <iostream>
#include <optional>
#include <system_error>

#include "tests/random/generator/stages.h"
#include "tests/random/runner/device.h"
#include "tests/random/runner/options.h"
#include "tests/random/runner/relaunch.h"
#include "tests/random/runner/shrinker.h"
#include "tests/random/runner/tally.h"
#include "tests/random/runner/variant_log.h"
#include "tests/random/tree/printer.h"

namespace weft::random {
namespace {

constexpr unsigned kSecondsWhileShrinking = 10;
constexpr std::chrono::seconds kWorthANote{2};
constexpr int kCannotRun = 2;

// In memory that the children share, so that it outlasts one that crashes.
struct Progress {
  uint64_t seed = 0;
  Tally tally;
  Tuning tuning;
};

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

void print(uint64_t seed, const Options& options) {
  std::cout << "// seed " << seed << '\n';
  if (options.launches == 0) return print(generate(seed, options.portable));
  const std::vector<Case> stages = generate_stages(seed, options.portable);
  std::cout << print_source(stages.front().program);
  for (size_t i = 0; i < stages.size(); ++i) std::cout << "// stage " << i << '\n' << print_launch(stages[i].program);
}

void print_shrunk(const Case& failing, int status, unsigned seconds) {
  const Case small = shrink(failing, [&](const Case& test) {
    return status == in_child([&] {
             // What a crashing platform prints is the same for every attempt.
             close(STDERR_FILENO);
             alarm(seconds);
             return static_cast<int>(Device().check(test).kind);
           });
  });
  print(small);
  in_child([&] {
    alarm(seconds);
    std::cout << Device().check(small).explanation << '\n';
    return 0;
  });
}

Verdict check_once(const Device& device, uint64_t seed, const Options& options) {
  const Case test = generate(seed, options.portable);
  const auto start = std::chrono::steady_clock::now();
  Verdict verdict = device.check(test);
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  if (taken > kWorthANote) std::cout << "seed " << seed << " took " << taken.count() << " s\n" << std::flush;
  return verdict;
}

// Stops at the first failure, and leaves the seed there.
int check_from(Progress& progress, const Options& options, std::optional<VariantLog>& log) {
  if (log) log->capture();
  const Device device;
  for (uint64_t& seed = progress.seed; seed - options.first < options.count; ++seed) {
    alarm(options.seconds * (options.launches == 0 ? 1 : 5));
    if (log) log->clear();
    const Verdict verdict = options.launches == 0 ? check_once(device, seed, options)
                                                  : relaunch(device, generate_stages(seed, options.portable),
                                                             options.launches, *log, progress.tuning);
    if (log) {
      for (const auto& variant : log->read().variants_run()) progress.tally.add(variant);
    }
    if (verdict.kind == Verdict::Kind::right) continue;
    std::cout << "seed " << seed << ": " << verdict.explanation << '\n';
    return static_cast<int>(verdict.kind);
  }
  return 0;
}

// Returns whether the run covered what the options ask for.
bool report_coverage(const Progress& progress, const Options& options) {
  if (options.tally) std::cout << progress.tally.report();
  if (options.cover && !progress.tally.has_seen_all()) return false;
  if (options.launches == 0) return true;
  const Tuning& tuning = progress.tuning;
  std::cout << tuning.launches << " launches were checked; " << tuning.duels << " tuned variants ran, and "
            << tuning.wins << " took over\n";
  return tuning.duels > 0;
}

int check_all(const Options& options) {
  void* shared = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (shared == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  Progress& progress = *new (shared) Progress;
  std::optional<VariantLog> log;
  if (options.tally || options.launches > 0) log.emplace();
  uint64_t failures = 0;
  uint64_t& seed = progress.seed;
  for (seed = options.first; seed - options.first < options.count; ++seed) {
    const int status = in_child([&] { return check_from(progress, options, log); });
    if (status == 0) break;
    ++failures;
    if (log) std::cout << log->text();
    if (WIFSIGNALED(status)) {
      std::cout << "seed " << seed << ": " << (WTERMSIG(status) == SIGALRM ? "hangs" : strsignal(WTERMSIG(status)))
                << '\n';
    } else if (WEXITSTATUS(status) == kCannotRun) {
      std::cout << "stopped at seed " << seed << '\n';
      return kCannotRun;
    } else if (WEXITSTATUS(status) < static_cast<int>(Verdict::Kind::wrong)) {
      std::cout << "seed " << seed << ": the platform ended the process\n";
    }
    if (options.shrink)
      print_shrunk(generate(seed, options.portable), status, std::min(options.seconds, kSecondsWhileShrinking));
  }
  const bool is_covered = report_coverage(progress, options);
  std::cout << options.count - failures << " of " << options.count << " kernels are right\n";
  return failures == 0 && is_covered ? 0 : 1;
}

}  // namespace
}  // namespace weft::random

int main(int argc, char** argv) {
  using namespace weft::random;
  try {
    const Options options = parse_options({argv + 1, argv + argc});
    if (!options.print) return check_all(options);
    for (uint64_t i = 0; i < options.count; ++i) print(options.first + i, options);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return kCannotRun;
  }
}
