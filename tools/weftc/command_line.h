// What weftc is asked to do.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "abi/launch.h"
#include "target/target.h"

namespace weft::weftc {

enum class Product : uint8_t { nothing, executable, objects, library, assembly, ir, bitcode };

// In place of a file, for the standard input or output.
inline constexpr std::string_view kStandardStream = "-";

struct Request {
  bool wants_help = false;
  bool wants_version = false;
  std::optional<std::string> diagnosed_loader;
  bool explains = false;
  Product product = Product::executable;
  std::vector<std::string> inputs;
  std::string output;  // Empty for a name made from the input's.
  std::vector<std::string> build_options;

  // What machine code is made for.
  std::vector<std::string> kernels;        // Empty for all.
  const target::Target* target = nullptr;  // Null for this CPU's best.
  uint32_t width = 0;
  abi::Extent local_size{};
};

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string_view help_text();
Request parse_command_line(std::span<char* const> words);

}  // namespace weft::weftc
