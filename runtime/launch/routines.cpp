#include "runtime/launch/routines.h"

#include <algorithm>
#include <utility>

#include "runtime/launch/candidates.h"

namespace weft::launch {
namespace {

// None can be freed, since a launch may be reading it.
constexpr size_t kMaxRoutines = 256;

}  // namespace

const Routine* Routines::find(const LaunchView& launch) const {
  uint64_t key = 0;
  for (const std::atomic<const Routine*>& place : published_) {
    const Routine* routine = place.load(std::memory_order_acquire);
    if (routine == nullptr) continue;
    if (routine->key != 0 && key == 0) key = class_key(routine->valued_arguments, launch);
    if (routine->key != key) continue;
    const Range& range = launch.range;
    const bool fits = volume(range.global_size) <= routine->most_items &&
                      hold(routine->facts, launch, range.local_size) &&
                      has_room(*routine->code->kernel, range.local_size);
    return fits ? routine : nullptr;
  }
  return nullptr;
}

void Routines::publish(Routine routine) {
  const auto known = std::ranges::find(all_, routine);
  if (known == all_.end() && all_.size() == kMaxRoutines) return;
  const Routine* kept = known != all_.end() ? &*known : &all_.emplace_back(std::move(routine));
  if (published_[kept->class_index].load(std::memory_order_relaxed) != kept)
    published_[kept->class_index].store(kept, std::memory_order_release);
}

void Routines::withdraw_all() {
  for (std::atomic<const Routine*>& place : published_) place.store(nullptr, std::memory_order_relaxed);
}

}  // namespace weft::launch
