// Widens single instructions under the current mask. A function that returns an optional gives nothing, and emits
// nothing, where it has no vector form; the instruction then runs once for each active lane.
#pragma once

#include <optional>

#include "compiler/vectorizer/lanes.h"

namespace weft::compiler {

// Any instruction but a phi or a terminator. Defines its result in `lanes`.
void widen_instruction(Lanes& lanes, llvm::Instruction& instruction);

std::optional<Parts> widen_arithmetic(Lanes& lanes, llvm::Instruction& instruction);
std::optional<Parts> widen_components(Lanes& lanes, llvm::Instruction& instruction);
std::optional<Parts> widen_call(Lanes& lanes, llvm::CallInst& call);
std::optional<Parts> widen_load(Lanes& lanes, llvm::LoadInst& load);
std::optional<Parts> widen_store(Lanes& lanes, llvm::StoreInst& store);
std::optional<Parts> widen_atomic(Lanes& lanes, llvm::AtomicRMWInst& atomic);

// Calls a copy of the function that does all active lanes at once. Needs: has_vector_form, and what Shapes needs.
Parts call_vector_form(Lanes& lanes, llvm::CallInst& call);

// Runs the instruction in each active lane, in ascending order. Slow, but little code.
Parts run_in_loop(Lanes& lanes, llvm::Instruction& instruction);

// The same bits in each lane, as parts of another scalar type.
Parts reinterpret_parts(Lanes& lanes, const Parts& parts, llvm::Type* element);

}  // namespace weft::compiler
