#include "tools/weftc/command_line.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <memory>
#include <set>

#include "compiler/variant.h"
#include "runtime/base/error.h"
#include "runtime/launch/plan.h"
#include "target/capabilities.h"

namespace weft::weftc {
namespace {

constexpr std::string_view kHelp = R"(Usage: weftc [options] file...

Compiles OpenCL C, and links the files into a program binary that clCreateProgramWithBinary
takes on any CPU. A file may also be SPIR-V, a binary from weftc or Weft, or - for the standard input.

What to make:
  -o FILE               Write to FILE; - is the standard output. Default: NAME.bin
  -c                    An object for each file, to be linked later: NAME.o
  -create-library       A library, to be linked later: NAME.a
  -S                    Assembly, with source lines: NAME.s
  -emit-llvm            Vectorized LLVM IR: NAME.ll, or bitcode with -c: NAME.bc
  -fsyntax-only         Nothing: only report errors and warnings
  --explain             Print each kernel's width, and its gathers, scatters, divergent
                        branches and per-lane calls. Alone, this writes no file.

For -S, -emit-llvm and --explain:
  --kernel=NAME         Only this kernel; may be repeated
  --isa=NAME            sse4.1, avx, avx2 or avx512; on Arm, armv8.0, armv8.1 or armv8.2.
                        Default: this CPU's best
  --width=N             Work-items side by side, a power of two up to 64
  --local-size=X[,Y,Z]  The code for launches of this local size

Build options, as for clBuildProgram:
  -D NAME[=VALUE]  -U NAME  -I FOLDER  -cl-std=CL3.0  -cl-fast-relaxed-math  -cl-opt-disable
  -g  -w  -Wall  -Werror  and the other -cl-* and -W* options

Instead of compiling:
  --diagnose[=LOADER]   Check that applications find Weft and that it runs a kernel, and say
                        how to mend what fails. LOADER is an application's own libOpenCL.
  --help  --version

Exit status: 0 for success, 1 for a failure, 2 for a wrong command line.
)";

// 0 unless the whole text is a number.
uint32_t positive_number(std::string_view text) {
  uint32_t number = 0;
  const char* end = std::to_address(text.end());
  return std::from_chars(std::to_address(text.begin()), end, number).ptr == end ? number : 0;
}

const target::Target* parse_target(std::string_view name) {
  const target::Target* found = target::find(name);
  if (found == nullptr) throw UsageError(join("--isa is '", name, "', and must be ", target::names()));
  return found;
}

uint32_t parse_width(std::string_view text) {
  const uint32_t width = positive_number(text);
  if (!std::has_single_bit(width) || width > compiler::kMaxWidth)
    throw UsageError(join("--width is '", text, "', and must be a power of two from 1 to ", compiler::kMaxWidth));
  return width;
}

abi::Extent parse_local_size(const std::string_view text) {
  abi::Extent size{1, 1, 1};
  size_t start = 0;
  for (uint64_t& length : size) {
    if (start > text.size()) break;
    const std::string_view part = text.substr(start, text.find(',', start) - start);
    length = std::min(positive_number(part), target::kMaxGroupSize + 1);
    start += part.size() + 1;
  }
  if (start <= text.size() || abi::volume(size) == 0 || abi::volume(size) > target::kMaxGroupSize) {
    throw UsageError(join("--local-size is '", text, "', and must be one to three positive numbers, such as 16,16, ",
                          "whose product is at most ", target::kMaxGroupSize));
  }
  return size;
}

class Parser {
 public:
  explicit Parser(std::span<char* const> words) : rest_(words) {}

  Request parse() {
    while (!rest_.empty()) read(next());
    if (request_.wants_help || request_.wants_version) return request_;
    if (request_.diagnosed_loader) {
      if (!request_.inputs.empty()) throw UsageError("--diagnose takes no input files");
      return request_;
    }
    if (request_.inputs.empty()) throw UsageError("no input files");
    request_.product = product();
    if (request_.product == Product::objects && request_.inputs.size() > 1 && !request_.output.empty())
      throw UsageError("-o names one file, but -c makes one for each input");
    const bool is_whole = request_.product != Product::objects && request_.product != Product::library;
    if (request_.explains && !is_whole) throw UsageError("--explain needs a whole program, and not -c or a library");
    const bool makes_code = request_.explains || has("-S") || has("-emit-llvm");
    if (!makes_code && !code_option_.empty() && !has("-fsyntax-only")) {
      throw UsageError(join(code_option_, " needs -S, -emit-llvm or --explain: a program binary has all kernels, and ",
                            "suits every CPU and launch"));
    }
    return request_;
  }

 private:
  std::string_view next() {
    const std::string_view word = rest_.front();
    rest_ = rest_.subspan(1);
    return word;
  }

  // For -oVALUE, --name=VALUE, and either with the value as the next word.
  std::optional<std::string_view> value_of(std::string_view option, std::string_view word) {
    const std::string joined = join(option, option.starts_with("--") ? "=" : "");
    if (word != option && !word.starts_with(joined)) return std::nullopt;
    std::string_view value = word.substr(std::min(joined.size(), word.size()));
    if (word == option && !rest_.empty()) value = next();
    if (value.empty()) throw UsageError(join(option, " needs a value"));
    if (option.starts_with("--")) code_option_ = option;
    return value;
  }

  void read(std::string_view word) {
    if (word == "--") {
      while (!rest_.empty()) request_.inputs.emplace_back(next());
    } else if (word == kStandardStream || !word.starts_with('-')) {
      request_.inputs.emplace_back(word);
    } else if (word == "--help" || word == "-h") {
      request_.wants_help = true;
    } else if (word == "--version") {
      request_.wants_version = true;
    } else if (word == "--diagnose") {
      request_.diagnosed_loader = "libOpenCL.so.1";
    } else if (const auto loader = value_of("--diagnose", word)) {
      request_.diagnosed_loader = *loader;
    } else if (word == "--explain") {
      request_.explains = true;
    } else if (word == "-c" || word == "-S" || word == "-emit-llvm" || word == "-fsyntax-only" ||
               word == "-create-library") {
      stages_.insert(word);
    } else if (const auto output = value_of("-o", word)) {
      request_.output = *output;
    } else if (const auto kernel = value_of("--kernel", word)) {
      request_.kernels.emplace_back(*kernel);
    } else if (const auto isa = value_of("--isa", word)) {
      request_.target = parse_target(*isa);
    } else if (const auto width = value_of("--width", word)) {
      request_.width = parse_width(*width);
    } else if (const auto size = value_of("--local-size", word)) {
      request_.local_size = parse_local_size(*size);
    } else if (word.starts_with("--") || word == "-s") {
      throw UsageError(join("unknown option '", word, "'"));
    } else {
      read_build_option(word);
    }
  }

  void read_build_option(std::string_view word) {
    for (const std::string_view option : {"-D", "-U", "-I"}) {
      if (const auto value = value_of(option, word)) {
        request_.build_options.push_back(join(option, *value));
        return;
      }
    }
    request_.build_options.emplace_back(word);
  }

  bool has(std::string_view stage) const { return stages_.contains(stage); }

  // As in a C compiler, the earliest stage wins.
  Product product() const {
    if (has("-fsyntax-only")) return Product::nothing;
    if (has("-emit-llvm")) return has("-c") && !has("-S") ? Product::bitcode : Product::ir;
    if (has("-S")) return Product::assembly;
    if (has("-c")) return Product::objects;
    if (has("-create-library")) return Product::library;
    return request_.explains && request_.output.empty() ? Product::nothing : Product::executable;
  }

  std::span<char* const> rest_;
  Request request_;
  std::set<std::string_view> stages_;
  std::string_view code_option_;
};

}  // namespace

std::string_view help_text() { return kHelp; }

Request parse_command_line(std::span<char* const> words) { return Parser(words).parse(); }

}  // namespace weft::weftc
