// Whatever happens to a cache entry's file, the cache gives what was stored or nothing.

#include <fuzzer/FuzzedDataProvider.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>

#include "compiler/program/disk_cache.h"
#include "tests/fuzz/require.h"

namespace {

namespace fs = std::filesystem;

void damage(const fs::path& file, FuzzedDataProvider& input) {
  std::ifstream old_file(file, std::ios::binary);
  std::string bytes(std::istreambuf_iterator<char>(old_file), {});
  while (input.remaining_bytes() > 0) {
    const auto start = input.ConsumeIntegralInRange<size_t>(0, bytes.size());
    const auto length = input.ConsumeIntegralInRange<size_t>(0, bytes.size());
    bytes.replace(start, length, input.ConsumeRandomLengthString());
  }
  std::ofstream(file, std::ios::binary) << bytes;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using weft::fuzz::require;
  FuzzedDataProvider input(data, size);
  const std::string key = input.ConsumeRandomLengthString();
  const std::string value = input.ConsumeRandomLengthString();
  const fs::path folder = fs::temp_directory_path() / ("weft-cache-fuzzer-" + std::to_string(getpid()));
  const weft::compiler::DiskCache cache({.folder = folder, .max_bytes = uint64_t{1} << 30});

  cache.store(key, value);
  require(cache.find(key) == value, "an entry is found");
  for (const fs::path& file : fs::directory_iterator(folder)) damage(file, input);
  require(cache.find(key).value_or(value) == value, "a damaged entry is a miss");
  fs::remove_all(folder);
  return 0;
}
