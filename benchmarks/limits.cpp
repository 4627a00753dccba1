// Measures what the CPUs that this process may use can do at best, without OpenCL. Prints one number.
//
//   weft-limits float | double | integer   operations a second; a fused multiply-add counts as two
//   weft-limits traffic READ WRITTEN       bytes a second, when that many are read and written over and over
#include <sched.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

namespace {

#if defined(__AVX512F__)
constexpr size_t kVectorBytes = 64;
#elif defined(__AVX__)
constexpr size_t kVectorBytes = 32;
#else
constexpr size_t kVectorBytes = 16;
#endif

using Floats [[gnu::vector_size(kVectorBytes)]] = float;
using Doubles [[gnu::vector_size(kVectorBytes)]] = double;
using Integers [[gnu::vector_size(kVectorBytes)]] = uint32_t;

// The compiler must produce the value, and knows nothing of it afterwards.
template <class Vector>
void hide(Vector& value) {
#ifdef __x86_64__
  asm volatile("" : "+v"(value));
#else
  asm volatile("" : "+w"(value));
#endif
}

std::vector<int> allowed_cpus() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) throw std::runtime_error("cannot list the CPUs");
  std::vector<int> cpus;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
  }
  return cpus;
}

// A trial is too short to wait for the system to spread the threads.
void move_to(int cpu) {
  cpu_set_t only{};
  CPU_SET(cpu, &only);
  sched_setaffinity(0, sizeof only, &only);
}

// The least time, of several trials, in which a thread on every CPU does `work(thread)`.
double best_seconds(const auto& work) {
  constexpr int kTrials = 12;
  const std::vector<int> cpus = allowed_cpus();
  std::array<double, kTrials> times{};
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    std::vector<std::thread> threads;
    threads.reserve(cpus.size());
    for (size_t thread = 0; thread < cpus.size(); ++thread) {
      threads.emplace_back([&, thread] {
        move_to(cpus[thread]);
        work(thread);
      });
    }
    for (std::thread& thread : threads) thread.join();
    time = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  return std::ranges::min(times);
}

// `step(value, operand)` does two operations in each lane.
template <class Vector>
double operations_a_second(const auto& step) {
  constexpr size_t kChains = 12;  // Enough to hide the latency, and few enough to stay in registers.
  constexpr size_t kSteps = 10'000'000;
  const double seconds = best_seconds([&](size_t) {
    Vector operand{};
    hide(operand);
    std::array<Vector, kChains> values{};
    for (size_t i = 0; i < kSteps; ++i) {
#pragma GCC unroll 16
      for (Vector& value : values) {
        value = step(value, operand);
        hide(value);
      }
    }
  });
  constexpr size_t kLanes = sizeof(Vector) / sizeof(Vector{}[0]);
  return 2.0 * kLanes * kChains * kSteps * allowed_cpus().size() / seconds;
}

struct alignas(64) Block {
  std::array<Integers, 256 / kVectorBytes> vectors;
};

// One thread's part of the memory.
struct Share {
  std::vector<Block> input;
  std::vector<Block> output;
};

void write_cached(Block& block, Integers value) { block.vectors.fill(value); }

void write_past_caches(Block& block, Integers value) {
#ifdef __x86_64__
  auto* parts = reinterpret_cast<__m128i*>(&block);
  const __m128i part = _mm_set1_epi32(static_cast<int>(value[0]));
  for (size_t i = 0; i < sizeof block / sizeof part; ++i) _mm_stream_si128(parts + i, part);
#else
  for (size_t i = 0; i < block.vectors.size(); i += 2)
    asm volatile("stnp %q1, %q1, [%0]" : : "r"(&block.vectors[i]), "w"(value) : "memory");
#endif
}

// Reads and writes advance together, as a kernel's do. Two streams of reads keep more prefetches in flight than one.
template <auto write>
void sweep(Share& share) {
  const size_t half = share.input.size() / 2;
  const size_t outputs = share.output.size();
  Integers filler{};
  hide(filler);
  size_t read = 0;
  size_t written = 0;
  while (read < half || written < outputs) {
    if (read < half && read * outputs <= written * half) {
      for (const Block* block : {&share.input[read], &share.input[half + read]}) {
        for (Integers value : block->vectors) hide(value);
      }
      ++read;
    } else {
      write(share.output[written++], filler);
    }
  }
  std::atomic_thread_fence(std::memory_order_seq_cst);
}

// The sizes matter, because data that fits in a cache moves faster.
double bytes_a_second(size_t read, size_t written) {
  constexpr size_t kBytesInTrial = size_t{256} << 20;
  const size_t count = allowed_cpus().size();
  const size_t inputs = 2 * (read / count / sizeof(Block) / 2 + 1);
  const size_t outputs = written / count / sizeof(Block);
  std::vector<Share> shares(count, {std::vector<Block>(inputs), std::vector<Block>(outputs)});
  const size_t bytes = (inputs + outputs) * sizeof(Block);
  const size_t sweeps = kBytesInTrial / bytes + 1;
  const auto seconds = [&](void (*sweep_once)(Share&)) {
    return best_seconds([&](size_t thread) {
      for (size_t i = 0; i < sweeps; ++i) sweep_once(shares[thread]);
    });
  };
  return static_cast<double>(bytes * sweeps * count) /
         std::min(seconds(sweep<write_cached>), seconds(sweep<write_past_caches>));
}

double measure(const std::vector<std::string>& words) {
  const auto multiply_add = [](auto value, auto operand) { return value * operand + operand; };
  const auto add_xor = [](auto value, auto operand) { return (value + operand) ^ operand; };
  if (words.size() == 1 && words[0] == "float") return operations_a_second<Floats>(multiply_add);
  if (words.size() == 1 && words[0] == "double") return operations_a_second<Doubles>(multiply_add);
  if (words.size() == 1 && words[0] == "integer") return operations_a_second<Integers>(add_xor);
  if (words.size() == 3 && words[0] == "traffic") return bytes_a_second(std::stoul(words[1]), std::stoul(words[2]));
  throw std::runtime_error("expected float, double, integer or traffic READ WRITTEN");
}

}  // namespace

int main(int argc, char** argv) try {
  std::printf("%e\n", measure({argv + 1, argv + argc}));
} catch (const std::exception& error) {
  std::fprintf(stderr, "weft-limits: %s\n", error.what());
  return 1;
}
