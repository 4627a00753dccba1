// Any bytes are either refused as a program binary, or read as something that can be written and read again.

#include <cstdint>
#include <string>

#include "compiler/program/binary.h"
#include "tests/fuzz/require.h"

namespace {

using namespace weft::compiler;

constexpr size_t kChecksumOffset = 8;
constexpr size_t kBodyOffset = 24;

void read_and_write(const std::string& bytes) {
  auto contents = read_binary(bytes);
  if (!contents) return weft::fuzz::require(!llvm::toString(contents.takeError()).empty(), "a refusal has a cause");
  const std::string written = write_binary(*contents);
  weft::fuzz::require(write_binary(llvm::cantFail(read_binary(written))) == written, "a binary survives a round trip");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string bytes(data, data + size);
  read_and_write(bytes);
  // No mutation would get past the checksum.
  if (size < kBodyOffset) return 0;
  read_and_write(bytes.replace(kChecksumOffset, kBodyOffset - kChecksumOffset, checksum(bytes.substr(kBodyOffset))));
  return 0;
}
