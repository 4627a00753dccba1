// What has been learnt of a kernel, in this process and in earlier ones. It lives in the disk cache. No result depends
// on it, since the facts of any code are checked before that code runs.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/compiler.h"
#include "runtime/launch/duel.h"

namespace weft::launch {

// Into History::codes.
using CodeIndex = uint32_t;
inline constexpr CodeIndex kNoCode = ~CodeIndex{0};

inline constexpr size_t kMaxClasses = 12;

struct CodeRecord {
  compiler::Facts facts;  // These two name it in the cache.
  compiler::Choices choices;
  compiler::Facts relies_on;
  uint32_t width = 0;  // 0 if it has never been compiled to the end.
  uint32_t rows = 0;
  bool is_baseline = false;
  bool has_lost = false;
};

// Launches that are tuned together. The first class has all launches. Each of the others has those with the same
// valuable facts, such as one level of a multigrid solver.
struct LaunchClass {
  uint64_t key = 0;
  compiler::Facts facts;  // True of all its launches.
  uint64_t launches = 0;
  uint64_t run_nanoseconds = 0;
  uint64_t item_picoseconds = 0;  // Of its latest launch.

  CodeIndex champion = kNoCode;  // A class without one uses that of the first class.
  CodeIndex former = kNoCode;    // A champion whose facts broke. Its choices are probably still good.
  CodeIndex challenger = kNoCode;
  Duel duel{};
  CodeIndex runner_up = kNoCode;  // It gets a second duel when `run_nanoseconds` reaches `rematch_at`.
  uint64_t rematch_at = 0;
};

struct History {
  std::vector<CodeRecord> codes;
  std::vector<LaunchClass> classes;
  std::vector<compiler::ValuedArgument> valued_arguments;
  uint64_t run_nanoseconds = 0;
  uint64_t spent_nanoseconds = 0;  // What tuning has cost the application.
};

// The key under which the history of a tuner's launches is kept.
std::string history_key(const compiler::Variant& shared);

std::string write_history(History history);
// Empty unless the bytes make sense for this kernel.
History read_history(std::string_view bytes, const compiler::KernelInfo& kernel);

}  // namespace weft::launch
