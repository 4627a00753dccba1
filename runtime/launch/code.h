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
  std::shared_ptr<const compiler::KernelCode> kernel;
  uint64_t compile_nanoseconds = 0;
  scheduler::Pace pace;                       // In work-items.
  std::atomic<uint64_t> run_nanoseconds = 0;  // Counted only for a stopgap, over all threads.
  std::atomic<bool> is_announced = false;     // The log has said that launches get it.

  // Scalar code, perhaps only because that was quick to compile.
  bool is_stopgap() const { return variant.quick && kernel->layout.width == 1; }
  // It has cost about as much time as proper code would take to compile.
  bool is_outgrown() const {
    return is_stopgap() && run_nanoseconds.load(std::memory_order_relaxed) > 4 * compile_nanoseconds;
  }
};

struct KernelSource {
  std::shared_ptr<const compiler::Program> program;
  size_t index = 0;

  const compiler::KernelInfo& info() const { return program->kernels()[index]; }
  // Throws CL_OUT_OF_RESOURCES with the compiler's message.
  std::shared_ptr<Code> compile(const compiler::Variant& variant) const;
};

// Its instruction set, its width, and the facts that it relies on.
std::string describe_variant(const compiler::KernelInfo& kernel, const Code& code);

// With WEFT_LOG=vectorizer, says what has happened to a variant.
void log_variant(const compiler::KernelInfo& kernel, const Code& code, std::string_view event);

}  // namespace weft::launch
