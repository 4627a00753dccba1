// Runs a random kernel on the first OpenCL device, and compares what it wrote with what was expected.
#pragma once

#include <CL/opencl.hpp>

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "tests/random/generator/generate.h"
#include "tests/random/runner/guarded_memory.h"

namespace weft::random {

struct Verdict {
  // The numbers are a process's exit status.
  enum class Kind : uint8_t { right = 0, wrong = 10, refused = 11 };

  Kind kind = Kind::right;
  std::string explanation = {};
};

// Turns an OpenCL error from `work` into a verdict.
Verdict unless_refused(const std::function<Verdict()>& work);

class Device {
 public:
  Device();

  const cl::Context& context() const { return context_; }
  const cl::CommandQueue& queue() const { return queue_; }
  cl::Kernel build(const Program& program) const;
  // Builds the kernel and launches it once.
  Verdict check(const Case& test) const;

 private:
  cl::Context context_;
  cl::CommandQueue queue_;
};

// A case's buffers, set as a kernel's arguments. The case must outlive it.
class Trial {
 public:
  Trial(const Device& device, cl::Kernel kernel, const Case& test);

  // Each launch starts from the same contents.
  Verdict run();

 private:
  cl::CommandQueue queue_;
  std::deque<GuardedMemory> memory_;
  std::vector<cl::Buffer> buffers_;
  cl::Kernel kernel_;
  const Case& test_;
  std::vector<std::vector<std::byte>> before_;
  std::vector<std::vector<std::byte>> after_;
  std::vector<bool> is_written_;
  bool is_fresh_ = true;
};

}  // namespace weft::random
