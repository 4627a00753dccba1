// How the addresses of an access lie from one lane to the next.
//
// Many addresses have no certain stride, but nearly always have one: in[clamp(x + dx, 0, w - 1)], in[(x + 1) % n],
// in[id / w * pitch + id % w]. For those the stride is guessed, and a test at run time confirms it.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "compiler/analysis/strides.h"

namespace weft::compiler {

class Shapes;

// Bounds the work for each access, however long the chain of arithmetic behind it.
inline constexpr unsigned kMaxAddressDepth = 10;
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

// Whether the lanes of a load or a store are likely to need an access each.
bool is_scattered(const llvm::Instruction& access, const Shapes& shapes, unsigned width);

// The index `id ^ distance` of sorting networks and transforms. Aligned runs of lanes only swap places.
struct Butterfly {
  llvm::Value* index;
  llvm::Value* id;
  llvm::Value* distance;
};

std::optional<Butterfly> butterfly_of(const Shapes& shapes, const AddressPattern& pattern);

// Whether a lane's value of it can be worked out from that lane's operands, as a scalar.
bool is_recomputable(const llvm::Instruction& instruction, const Shapes& shapes);

}  // namespace weft::compiler
