// Times the launches that benchmarks/model predicts, on the first platform's CPU. Prints the nanoseconds of a short
// one, a long one, a long one after a pause, and one that reads and writes a gibibyte.
//
//   weft-launches SHORT_ITEMS LONG_ITEMS
#include <cstdio>
#include <thread>

#include "program.h"

namespace {

constexpr size_t kStreamedItems = size_t{1} << 28;
constexpr double kWarmUpMicroseconds = 1e6;
constexpr std::chrono::milliseconds kPause{3};

constexpr const char* kArithmetic = R"(
  kernel void k(global int* a) {
    uint x = get_global_id(0);
    for (int round = 0; round < 16; ++round) x = (x ^ x >> 7) + (x << 3 | 1);
    if (x == a[1] && x == ~a[2]) a[0] = 1;
  })";

double nanoseconds(Program& program, size_t items, size_t runs, std::chrono::milliseconds pause = {}) {
  const auto launch = [&] {
    program.launch(items);
    program.finish();
  };
  for (double warm_up = 0; warm_up < kWarmUpMicroseconds;) warm_up += microseconds(launch);
  std::vector<double> times(runs);
  for (double& time : times) {
    std::this_thread::sleep_for(pause);
    time = microseconds(launch);
  }
  std::ranges::sort(times);
  return 1e3 * times[runs / 2];
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("expected SHORT_ITEMS LONG_ITEMS");
  Program arithmetic(kArithmetic, 3);
  const double longer = nanoseconds(arithmetic, std::stoul(argv[2]), 301);
  const double after_a_pause = nanoseconds(arithmetic, std::stoul(argv[2]), 101, kPause);
  const double shorter = nanoseconds(arithmetic, std::stoul(argv[1]), 5001);
  Program stream("kernel void k(global int* a) { a[get_global_id(0)] += 1; }", kStreamedItems);
  std::printf("%f %f %f %f\n", shorter, longer, after_a_pause, nanoseconds(stream, kStreamedItems, 7));
} catch (const std::exception& error) {
  std::fprintf(stderr, "weft-launches: %s\n", error.what());
  return 1;
}
