// Works out where the lanes of a memory access point, from scalars where it can.
//
// Many addresses have no certain stride, but nearly always have one: in[clamp(x + dx, 0, w - 1)], in[(x + 1) % n],
// in[id / w * pitch + id % w]. For those the stride is guessed, and a test at run time confirms it.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "compiler/vectorizer/strides.h"

namespace weft::compiler {

class Lanes;
class Shapes;

// Loading the gaps between lanes and shuffling them away pays up to this many elements for each one wanted.
inline constexpr int64_t kMaxElementsPerLane = 4;

struct Guess {
  llvm::Value* value;
  int64_t stride;

  bool operator==(const Guess&) const = default;
};
using Guesses = llvm::SmallVector<Guess, 2>;

struct AddressPattern {
  Stride stride;
  Guesses guesses;                // The stride holds if these do.
  bool has_certain_part = false;  // Some of the stride needs no guess.
};

AddressPattern find_pattern(const Shapes& shapes, llvm::Value* pointer, unsigned width);

// Whether all of them hold in the active lanes.
llvm::Value* confirm_guesses(Lanes& lanes, llvm::ArrayRef<Guess> guesses);

// The index `id ^ distance` of sorting networks and transforms. Aligned runs of lanes only swap places.
struct Butterfly {
  llvm::Value* index;
  llvm::Value* id;
  llvm::Value* distance;
};

std::optional<Butterfly> butterfly_of(const Shapes& shapes, const AddressPattern& pattern);

// The address for another value of a butterfly's index.
llvm::Value* address_with(Lanes& lanes, llvm::Value* pointer, const Butterfly& butterfly, llvm::Value* index);

// Of an address or an offset.
llvm::Value* in_first_active_lane(Lanes& lanes, llvm::Value* address);

// Where lane 0 would point, given the stride, even if it is inactive.
llvm::Value* first_address(Lanes& lanes, llvm::Value* pointer, int64_t stride);

// The address in every lane. An inactive lane gets that of an active one.
llvm::SmallVector<llvm::Value*, 16> lane_addresses(Lanes& lanes, llvm::Value* pointer, const llvm::Instruction& user);

}  // namespace weft::compiler
