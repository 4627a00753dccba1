// Finds faster code for a kernel that keeps being launched.
//
// The first launch gets a general variant. Once the kernel has run for longer than compiling it took, a variant for
// the facts that have held so far is compiled in the background. Then others follow, each one step from the best so far
// in width, rows or streaming. Each is timed against the best on real launches, and all give the same results.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "runtime/launch/code.h"
#include "runtime/launch/duel.h"
#include "runtime/launch/facts.h"

namespace weft::launch {

// For the launches that would share one general variant, but for its size_multiple and its goal.
class Tuner : public std::enable_shared_from_this<Tuner> {
 public:
  explicit Tuner(KernelSource source) : source_(std::move(source)) {}

  const std::shared_ptr<const compiler::Program>& program() const { return source_.program; }

  // Compiles at the first use, and when the last code no longer suits; only callers of this tuner wait. Throws as
  // KernelSource::compile does.
  std::shared_ptr<Code> general_code(const compiler::Variant& variant, compiler::Goal goal);

  struct Choice {
    std::shared_ptr<Code> code;
    bool wants_time = false;
  };

  // The code to run a launch with now. `general` is what general_code gave for it.
  Choice choose(const LaunchView& launch, const std::shared_ptr<Code>& general);
  void record(const LaunchView& launch, const Code& code, uint64_t nanoseconds);

 private:
  void start_over();
  void compile_next();
  void receive(std::shared_ptr<Code> code, unsigned generation);

  const KernelSource source_;
  std::mutex general_mutex_;
  std::shared_ptr<Code> general_;

  std::mutex mutex_;
  std::optional<LastingFacts> facts_;
  unsigned generation_ = 0;         // Counts changes of the facts.
  std::shared_ptr<Code> champion_;  // Null for the general code.
  std::shared_ptr<Code> challenger_;
  std::optional<Duel> duel_;
  std::vector<compiler::Variant> untried_;  // The most promising last.
  std::set<compiler::Variant> tried_;
  bool compiling_ = false;
  unsigned compiles_ = 0;
  uint64_t run_nanoseconds_ = 0;
  uint64_t compile_nanoseconds_ = 0;
};

}  // namespace weft::launch
