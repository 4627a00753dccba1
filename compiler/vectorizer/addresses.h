// Works out where the lanes of a memory access point, from scalars where it can.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "compiler/analysis/address_patterns.h"

namespace weft::compiler {

class Lanes;

// Whether all of them hold in the active lanes.
llvm::Value* confirm_guesses(Lanes& lanes, llvm::ArrayRef<Guess> guesses);

// The address for another value of a butterfly's index.
llvm::Value* address_with(Lanes& lanes, llvm::Value* pointer, const Butterfly& butterfly, llvm::Value* index);

// Of an address or an offset.
llvm::Value* in_first_active_lane(Lanes& lanes, llvm::Value* address);

// Where lane 0 would point, given the stride, even if it is inactive.
llvm::Value* first_address(Lanes& lanes, llvm::Value* pointer, int64_t stride);

// Asks for all these cache lines at once, to write them. Locked instructions would wait for each in turn.
void prefetch_for_atomics(Lanes& lanes, llvm::ArrayRef<llvm::Value*> addresses);

// The address in every lane. An inactive lane gets that of an active one.
llvm::SmallVector<llvm::Value*, 16> lane_addresses(Lanes& lanes, llvm::Value* pointer, const llvm::Instruction& user);

}  // namespace weft::compiler
