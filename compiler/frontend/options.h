// Build options: from the string that an application passes to what the front end needs of it.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <string>
#include <vector>

namespace weft::compiler {

struct BuildOptions {
  std::vector<std::string> clang_arguments;  // Macros, include folders, warnings and math options.
  std::string language = "CL1.2";            // As Clang knows it.
  bool is_version_3_1 = false;  // Clang builds it as CL3.0, since all that it adds is in extensions that Weft has.
  std::string source_name;      // For messages and debuggers. Empty for the default.
  bool debug_info = false;
  bool embeds_source = false;
  bool optimise = true;
  bool strict_aliasing = false;
  bool relaxed_math = false;
  bool flush_denormals = false;
  bool is_whole_program = false;  // No other module will be linked with it.
};

struct LinkOptions {
  bool create_library = false;
};

// Splits at white space, and removes the quotes that group words, much as a shell does. Character literals and
// escaped string literals stay as C reads them:
//
//   -I "a b" -DC='x' -DS=\"y z\"   =>   -I | a b | -DC='x' | -DS="y z"
llvm::Expected<std::vector<std::string>> split_options(llvm::StringRef text);

llvm::Expected<BuildOptions> parse_build_options(llvm::StringRef text);
llvm::Expected<LinkOptions> parse_link_options(llvm::StringRef text);

}  // namespace weft::compiler
