// weftc, the offline compiler: a command line for the compiler library that the platform uses. See docs/weftc.md.

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <iostream>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "compiler/compiler.h"
#include "runtime/base/error.h"
#include "runtime/core/compiler_library.h"
#include "runtime/launch/facts.h"
#include "tools/weftc/command_line.h"
#include "tools/weftc/diagnose.h"
#include "tools/weftc/files.h"

namespace weft::weftc {
namespace {

namespace fs = std::filesystem;
using compiler::ListingFormat;
using compiler::ProgramType;
using ProgramPointer = std::shared_ptr<const compiler::Program>;

constexpr std::string_view kSpirvMagic = "\x03\x02\x23\x07";

// The build's log has said why.
struct BuildFailure : std::exception {};

// One word of a string of build options, whatever it holds.
std::string option_word(std::string_view text) {
  std::string word = " \"";
  for (const char c : text) word.append(c == '"' || c == '\\' ? 1 : 0, '\\').push_back(c);
  return word + '"';
}

std::string bytes_of(const compiler::Program& program) {
  return {reinterpret_cast<const char*>(program.binary().data()), program.binary().size()};
}

class Driver {
 public:
  // The executable's run path leads to the library.
  explicit Driver(const Request& request)
      : request_(request),
        compiler_(core::open_compiler(core::kCompilerLibraryName, {}, {}, CL_COMPILER_NOT_AVAILABLE)) {}

  // Nothing is written until everything has compiled.
  void run() {
    const Product product = request_.product;
    const bool needs_link = request_.explains || (product != Product::nothing && product != Product::objects);
    const bool is_one_step = needs_link && product != Product::library && request_.inputs.size() == 1;
    std::vector<ProgramPointer> programs = translate_all(is_one_step ? ProgramType::executable : ProgramType::object);
    if (needs_link && !(is_one_step && programs.front()->type() == ProgramType::executable))
      programs = {checked(compiler_.link(programs, product == Product::library ? "-create-library" : ""))};

    const std::string remarks = request_.explains ? list(*programs.front(), ListingFormat::remarks) : "";
    std::vector<std::pair<std::string, std::string>> files;
    for (size_t index = 0; product != Product::nothing && index < programs.size(); ++index)
      files.emplace_back(output_path(request_.inputs[index]), contents(*programs[index]));

    if (request_.output == kStandardStream) {
      std::cerr << remarks;
    } else {
      write_output(std::string(kStandardStream), remarks);
    }
    for (const auto& [path, bytes] : files) write_output(path, bytes);
  }

 private:
  static ProgramPointer checked(const compiler::BuildResult& result) {
    if (result.status == compiler::BuildStatus::invalid_options) {
      const std::string line = result.log.substr(0, result.log.find('\n'));
      throw UsageError(line.substr(std::string_view("error: ").size()));
    }
    std::cerr << result.log;
    if (!result.program) throw BuildFailure();
    return result.program;
  }

  // Reports on every file, even after one has failed.
  std::vector<ProgramPointer> translate_all(ProgramType type) {
    std::vector<ProgramPointer> programs;
    for (const std::string& input : request_.inputs) {
      try {
        programs.push_back(translate(input, type));
      } catch (const BuildFailure&) {
        programs.emplace_back();
      }
    }
    if (std::ranges::count(programs, nullptr) != 0) throw BuildFailure();
    return programs;
  }

  // A binary keeps the type that it has.
  ProgramPointer translate(const std::string& input, ProgramType type) {
    const std::string bytes = read_input(input);
    const compiler::BuildResult loaded = compiler_.load(std::as_bytes(std::span(bytes)));
    if (loaded.program) return loaded.program;
    const fs::path extension = fs::path(input).extension();
    if (extension == ".bin" || extension == ".o" || extension == ".a") {
      std::cerr << input << ": " << loaded.log;
      throw BuildFailure();
    }
    const std::string options = options_for(input);
    if (extension == ".spv" || bytes.starts_with(kSpirvMagic)) {
      const compiler::SpirvInspection inspection = compiler_.inspect_spirv(bytes);
      if (inspection.status == compiler::BuildStatus::success)
        return checked(compiler_.build_spirv(type, bytes, {}, options));
      std::cerr << input << ": error: " << inspection.log << '\n';
      throw BuildFailure();
    }
    return checked(type == ProgramType::executable ? compiler_.build(bytes, options)
                                                   : compiler_.compile(bytes, options, {}));
  }

  std::string options_for(const std::string& input) const {
    const std::string folder = fs::path(input).parent_path();
    std::string options = "-s" + option_word(input == kStandardStream ? "<stdin>" : input);
    options += option_word("-I" + (folder.empty() ? "." : folder));
    if (request_.product == Product::assembly) options += " -gembed-source";
    for (const std::string& option : request_.build_options) options += option_word(option);
    return options;
  }

  std::string contents(const compiler::Program& program) {
    if (request_.product == Product::assembly) return list(program, ListingFormat::assembly);
    if (request_.product == Product::ir) return list(program, ListingFormat::ir);
    if (request_.product == Product::bitcode) return list(program, ListingFormat::bitcode);
    return bytes_of(program);
  }

  std::string list(const compiler::Program& program, ListingFormat format) {
    const std::span<const compiler::KernelInfo> all = program.kernels();
    for (const std::string& name : request_.kernels) {
      if (std::ranges::count(all, name, &compiler::KernelInfo::name) != 0) continue;
      std::string names;
      for (const compiler::KernelInfo& kernel : all) names += join(names.empty() ? "" : ", ", kernel.name);
      throw std::runtime_error(join("there is no kernel '", name, "'; the program has ", all.empty() ? "none" : names));
    }
    if (all.empty()) std::cerr << "weftc: warning: the program has no kernels\n";

    std::vector<compiler::KernelVariant> chosen;
    for (size_t index = 0; index < all.size(); ++index) {
      if (request_.kernels.empty() || std::ranges::count(request_.kernels, all[index].name) != 0)
        chosen.push_back({index, variant_of(all[index])});
    }
    compiler::Listing listing = compiler_.list(program, chosen, format);
    if (!listing.error.empty()) throw std::runtime_error(listing.error);
    return std::move(listing.bytes);
  }

  // What the platform starts a large launch with; and with a local size, what it knows after a few such launches.
  compiler::Variant variant_of(const compiler::KernelInfo& kernel) const {
    constexpr uint64_t kGroupsEachWay = 256;
    const abi::Extent known = kernel.required_local_size[0] != 0 ? kernel.required_local_size : request_.local_size;
    launch::Range range{.dimensions = 3, .local_size = known[0] != 0 ? known : abi::Extent{256, 1, 1}};
    std::ranges::transform(range.local_size, range.global_size.begin(),
                           [](uint64_t length) { return length * kGroupsEachWay; });
    const target::Target* target = request_.target != nullptr ? request_.target : target::best_for_host();
    const abi::Extent local_size = launch::choose_local_size(kernel, range, 1);
    compiler::Variant variant =
        launch::choose_variant(kernel, range, local_size, target != nullptr ? *target : target::oldest(), 0);
    variant.facts.size_multiple = launch::size_multiples(range.global_size, local_size);
    variant.choices.open_axes = launch::open_axes(kernel, range);
    if (kernel.observes_group) variant.facts.local_size = known;
    if (request_.width != 0) {
      variant.choices.width = request_.width;
      variant.warps = compiler::Warps::never;
    }
    return variant;
  }

  std::string output_path(const std::string& input) const {
    const std::string path = request_.output.empty() ? default_output(input) : request_.output;
    const bool is_text = request_.product == Product::assembly || request_.product == Product::ir;
    if (path == kStandardStream && !is_text && isatty(STDOUT_FILENO) != 0)
      throw UsageError("the output is binary, and is not written to a terminal");
    for (const std::string& other : request_.inputs) {
      std::error_code ignored;
      if (fs::is_regular_file(path, ignored) && fs::equivalent(path, other, ignored))
        throw UsageError(join("the output would replace the input '", other, "'"));
    }
    const auto has_same_output = [&](const std::string& other) { return default_output(other) == path; };
    if (request_.product == Product::objects && std::ranges::count_if(request_.inputs, has_same_output) > 1)
      throw UsageError(join("several inputs would be compiled to '", path, "'"));
    return path;
  }

  std::string default_output(const std::string& input) const {
    const std::string stem = input == kStandardStream ? "a" : fs::path(input).stem().string();
    switch (request_.product) {
      case Product::objects:
        return stem + ".o";
      case Product::library:
        return stem + ".a";
      case Product::assembly:
        return stem + ".s";
      case Product::ir:
        return stem + ".ll";
      case Product::bitcode:
        return stem + ".bc";
      default:
        return stem + ".bin";
    }
  }

  const Request& request_;
  compiler::Compiler& compiler_;
};

// Returns the exit status.
int run(const Request& request) {
  if (request.wants_help || request.wants_version) {
    write_output(std::string(kStandardStream), request.wants_help ? help_text() : "weftc " WEFT_VERSION "\n");
  } else if (request.diagnosed_loader) {
    return diagnose(*request.diagnosed_loader) ? 0 : 1;
  } else {
    Driver(request).run();
  }
  return 0;
}

}  // namespace
}  // namespace weft::weftc

int main(int argc, char** argv) {
  using namespace weft::weftc;
  // So that a write past the limit on file sizes fails, and its temporary file is removed.
  std::signal(SIGXFSZ, SIG_IGN);
  try {
    return run(parse_command_line(std::span(argv, argc).subspan(1)));
  } catch (const BuildFailure&) {
    return 1;
  } catch (const UsageError& error) {
    std::cerr << "weftc: error: " << error.what() << "\nTry 'weftc --help'.\n";
    return 2;
  } catch (const std::exception& error) {
    std::cerr << "weftc: error: " << error.what() << '\n';
    return 1;
  }
}
