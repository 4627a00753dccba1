#include "runtime/check/shadow_memory.h"

#include <mutex>
#include <utility>

#include "abi/checks.h"
#include "process/forks.h"
#include "runtime/base/arithmetic.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"

namespace weft::check {
namespace {

constexpr size_t kMaxKeptBytes = 1024 * kMiB;

}  // namespace

struct ShadowMemory::Spare {
  std::mutex mutex;
  Block block;
};

ShadowMemory::Spare& ShadowMemory::spare() { return process::own<Spare>(); }

ShadowMemory::ShadowMemory(size_t bytes, uint64_t ticks, uint64_t step) {
  {
    const std::scoped_lock lock(spare().mutex);
    std::swap(block_, spare().block);
  }
  if (block_.pages.size() < bytes || (round_up(block_.clock, step) + ticks) >> abi::kTimeBits != 0) {
    block_ = {Pages(bytes)};
    require(block_.pages.data() != nullptr, CL_OUT_OF_RESOURCES, "there is no room for the ", bytes,
            " bytes of shadow memory that WEFT_CHECK=races needs");
  }
  first_time_ = round_up(block_.clock, step);
  block_.clock = first_time_ + ticks;
}

ShadowMemory::~ShadowMemory() {
  const std::scoped_lock lock(spare().mutex);
  const size_t bytes = block_.pages.size();
  if (bytes <= kMaxKeptBytes && bytes > spare().block.pages.size()) std::swap(block_, spare().block);
}

}  // namespace weft::check
