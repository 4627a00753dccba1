// One variant of one kernel, ready to run.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "compiler/compiler.h"
#include "scheduler/team.h"

namespace weft::launch {

struct Code {
  compiler::Variant variant;
  compiler::Goal goal = compiler::Goal::fast_code;
  std::shared_ptr<const compiler::KernelCode> kernel;
  uint64_t compile_nanoseconds = 0;
  scheduler::Rate rate;                       // In work-items.
  std::atomic<uint64_t> run_nanoseconds = 0;  // Counted only for baseline code, over all threads.
  std::atomic<bool> is_announced = false;     // Observers have heard that launches get it.

  // Baseline code is scalar, perhaps only because that was quick to compile.
  bool is_baseline() const {
    return goal == compiler::Goal::quick_compile && variant.choices.width == 0 && kernel->layout.width == 1;
  }
  // It has cost about as much time as proper code would take to compile.
  bool is_outgrown() const {
    return is_baseline() && run_nanoseconds.load(std::memory_order_relaxed) > 4 * compile_nanoseconds;
  }
};

struct KernelSource {
  std::shared_ptr<const compiler::Program> program;
  size_t index = 0;

  const compiler::KernelInfo& info() const { return program->kernels()[index]; }
  // Throws CL_OUT_OF_RESOURCES with the compiler's message.
  std::shared_ptr<Code> compile(const compiler::Variant& variant,
                                compiler::Goal goal = compiler::Goal::fast_code) const;
};

// Its instruction set, its width, and the facts that it relies on.
std::string describe_variant(const compiler::KernelInfo& kernel, const Code& code);

// Tells observers what has happened to a variant.
void announce(const compiler::KernelInfo& kernel, const Code& code, std::string_view event);

}  // namespace weft::launch
