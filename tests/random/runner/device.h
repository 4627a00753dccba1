// Runs a random kernel on the first OpenCL device, and compares what it wrote with what was expected.
#pragma once

#include <CL/opencl.hpp>

#include <string>

#include "tests/random/generator/generate.h"

namespace weft::random {

struct Verdict {
  // The numbers are a process's exit status.
  enum class Kind : uint8_t { right = 0, wrong = 10, refused = 11 };

  Kind kind = Kind::right;
  std::string explanation = {};
};

class Device {
 public:
  Device();

  Verdict check(const Case& test);

 private:
  Verdict run(const Case& test);

  cl::Context context_;
  cl::CommandQueue queue_;
};

}  // namespace weft::random
