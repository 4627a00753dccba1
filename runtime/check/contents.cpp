#include "runtime/check/contents.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "abi/checks.h"
#include "runtime/base/arithmetic.h"

namespace weft::check {

Contents::Contents(std::span<std::byte> bytes)
    : bytes_(bytes), noted_(static_cast<uint8_t*>(std::calloc(bytes.size() / kWordBytes / 8 + 1, 1)), std::free) {
  if (!noted_) throw std::bad_alloc();
  const size_t rest = bytes.size() % kWordBytes;
  std::fill_n(reinterpret_cast<uint32_t*>(bytes.data()), bytes.size() / kWordBytes, abi::kUnwrittenPattern);
  std::memcpy(bytes.last(rest).data(), &abi::kUnwrittenPattern, rest);
}

bool Contents::is_unwritten(uint64_t word) const {
  if (word >= divide_up(bytes_.size(), kWordBytes)) return false;
  const std::span<const std::byte> rest = bytes_.subspan(word * kWordBytes);
  const bool has_pattern = rest.size() >= kWordBytes
                               ? std::memcmp(rest.data(), &abi::kUnwrittenPattern, kWordBytes) == 0
                               : std::memcmp(rest.data(), &abi::kUnwrittenPattern, rest.size()) == 0;
  return has_pattern && (std::atomic_ref(noted_.get()[word / 8]).load() >> word % 8 & 1) == 0;
}

void Contents::note_written(uint64_t word) {
  if (word < divide_up(bytes_.size(), kWordBytes)) std::atomic_ref(noted_.get()[word / 8]).fetch_or(1 << word % 8);
}

}  // namespace weft::check
