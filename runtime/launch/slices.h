// A long launch runs in slices while its kernel is being tuned. Each slice is a range of groups that the whole team
// works on, so it can be timed like a launch, and the next can run other code.
#pragma once

#include <cstdint>
#include <optional>

#include "abi/launch.h"
#include "runtime/launch/plan.h"

namespace weft::launch {

// Whether the launch has enough slices for a duel. A work-item took `item_picoseconds` last time, or 0 if unknown.
bool can_duel_within(const Range& range, unsigned threads, uint64_t item_picoseconds);

// Where the slice that starts at group `first` ends.
uint64_t end_of_slice(const abi::Launch& launch, uint64_t first, unsigned threads, uint64_t item_picoseconds,
                      bool is_duel);

// The work-items in the groups before this one.
uint64_t items_before(const abi::Launch& launch, uint64_t group);

// The group at which the launch goes on if it changes to groups of another size. Nothing if the work-items that have
// run do not make up whole groups of that size.
std::optional<uint64_t> regroup(const abi::Launch& launch, uint64_t group, const abi::Extent& local_size);

}  // namespace weft::launch
