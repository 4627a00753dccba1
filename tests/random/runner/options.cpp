#include "tests/random/runner/options.h"

#include <charconv>
#include <stdexcept>
#include <string_view>

namespace weft::random {
namespace {

constexpr const char* kUsage = R"(usage: random_kernels [OPTION...] FIRST_SEED [COUNT]

Runs COUNT (default 1) random kernels on the first OpenCL device and checks their results.

  --print       print each kernel and its launch, and run nothing
  --shrink      cut each failing kernel down to a small one, and print that; not with --launches
  --portable    leave out what only Weft promises, to run on another platform
  --seconds N   say that a kernel hangs after N seconds (default 120; five times as long with --launches)
  --tally       report how often each of Weft's transformations, and each pair, was in code that ran
  --cover       the same, and fail if one never was
  --launches N  launch each kernel at least N times while its arguments and sizes change, and fail if Weft's tuner
                never ran a variant
)";

uint64_t number_in(std::string_view text) {
  uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end()) throw std::invalid_argument(kUsage);
  return number;
}

}  // namespace

Options parse_options(std::span<char*> arguments) {
  Options options;
  int numbers = 0;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string_view argument = arguments[i];
    if (argument == "--print") {
      options.print = true;
    } else if (argument == "--shrink") {
      options.shrink = true;
    } else if (argument == "--portable") {
      options.portable = true;
    } else if (argument == "--tally") {
      options.tally = true;
    } else if (argument == "--cover") {
      options.tally = options.cover = true;
    } else if (argument == "--launches" && i + 1 < arguments.size()) {
      options.launches = number_in(arguments[++i]);
    } else if (argument == "--seconds" && i + 1 < arguments.size()) {
      options.seconds = number_in(arguments[++i]);
    } else {
      (numbers++ == 0 ? options.first : options.count) = number_in(argument);
    }
  }
  if (numbers < 1 || numbers > 2 || (options.shrink && options.launches > 0)) throw std::invalid_argument(kUsage);
  return options;
}

}  // namespace weft::random
