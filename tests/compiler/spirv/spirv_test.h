// Makes SPIR-V modules with the compilers and the assembler that users have, and programs from them.
#pragma once

#include <gmock/gmock.h>

#include <cstdint>
#include <string>

#include "tests/harness/device_test.h"

namespace weft::test {

enum class Producer : uint8_t { translator, unoptimised_translator, clang_back_end };

std::string compile_to_spirv(const std::string& source, Producer producer = Producer::translator,
                             const char* language = "-cl-std=CL2.0");

std::string assemble(const std::string& text, const char* version = "spv1.4");

// The text of a module whose kernel `k` has one argument, `%out`, which points to `%uint`s. It declares the common
// types, `%c0` to `%c8` as `%uint`s, and `%i`, the global id. `body` has `%out0` to `%out7` for their addresses.
struct Assembly {
  std::string capabilities{};
  std::string modes{};
  std::string decorations{};
  std::string declarations{};
  std::string variables{};
  std::string body{};

  std::string text() const;
};

class SpirvTest : public DeviceTest {
 protected:
  Program from_spirv(const std::string& module) const;
  // The exception of a failed build holds its log.
  static void build_or_throw(cl_program program, const std::string& options = "");
  Program build_spirv(const std::string& module, const std::string& options = "") const;
  // The first `count` numbers that the kernel `k` leaves in its only argument.
  std::vector<cl_uint> output(cl_program program, size_t count, const Range& range = {.global = {1}}) const;
};

}  // namespace weft::test
