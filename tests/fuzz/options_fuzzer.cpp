// Any text is either refused as build options, with a cause, or passes on only what Clang may be given.

#include <cstdint>
#include <string>

#include "compiler/frontend/options.h"
#include "tests/fuzz/require.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using weft::fuzz::require;
  const std::string text(data, data + size);
  if (auto link = weft::compiler::parse_link_options(text); !link)
    require(!llvm::toString(link.takeError()).empty(), "a refusal has a cause");

  auto build = weft::compiler::parse_build_options(text);
  if (!build) {
    require(!llvm::toString(build.takeError()).empty(), "a refusal has a cause");
    return 0;
  }
  // Clang would take a stray word for an input file, and the word after a lone -D for its value.
  bool is_value = false;
  for (const std::string& argument : build->clang_arguments) {
    require(is_value || argument.starts_with('-'), "each argument is an option or its value");
    is_value = !is_value && (argument == "-D" || argument == "-U" || argument == "-I");
  }
  require(!is_value, "the last option has its value");
  return 0;
}
