// Any format, with any arguments, stays inside those arguments and gives its text in one piece.

#include <fuzzer/FuzzedDataProvider.h>

#include <string>
#include <vector>

#include "compiler/frontend/printf_calls.h"
#include "compiler/host_calls/printf.h"
#include "tests/fuzz/require.h"

namespace {

using weft::compiler::PrintfType;

constexpr int kMaxArguments = 6;

struct Sink : weft::abi::PrintfSink {
  Sink() : PrintfSink{append} {}

  static bool append(PrintfSink* base, const char* text, size_t size) {
    static_cast<Sink*>(base)->pieces.emplace_back(text, size);
    return true;
  }

  std::vector<std::string> pieces;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using weft::fuzz::require;
  FuzzedDataProvider input(data, size);
  std::string types;
  std::vector<uint64_t> values;
  for (int left = input.ConsumeIntegralInRange(0, kMaxArguments); left > 0; --left) {
    const PrintfType type = input.PickValueInArray({PrintfType::int8, PrintfType::int16, PrintfType::int32,
                                                    PrintfType::int64, PrintfType::real, PrintfType::pointer});
    const bool is_pointer = type == PrintfType::pointer;
    const int count = is_pointer ? 1 : input.PickValueInArray({1, 2, 3, 4, 8, 16});
    types += {static_cast<char>(type), static_cast<char>(count)};
    const uint64_t address = input.ConsumeBool() ? reinterpret_cast<uint64_t>("some text") : 0;
    values.insert(values.end(), count, is_pointer ? address : input.ConsumeIntegral<uint64_t>());
  }
  // AddressSanitizer must see the end of the values.
  values.shrink_to_fit();
  std::string format = input.ConsumeRemainingBytesAsString();
  std::erase(format, '\0');

  Sink sink;
  weft::abi::Launch launch{};
  launch.printf_sink = &sink;
  const int result = weft::compiler::kernel_printf(&launch, format.c_str(), types.c_str(), values.data());
  require(sink.pieces.size() == 1, "the text comes in one piece");
  if (format.find('%') == std::string::npos) require(result == 0 && sink.pieces[0] == format, "plain text is kept");
  return 0;
}
