// What the front end, the built-in library and the kernel pipeline agree on.
//
// Normalised IR, which program binaries hold, is Clang's unoptimised spir64 output with these changes:
//  - It has the x86-64 triple and data layout, the C calling convention, and `ptr` for every OpenCL opaque type.
//    Address spaces stay. Built-in functions are declarations under their spir64 mangled names.
//  - Every symbol that the program defines starts with kProgramPrefix, so none is taken for a host or LLVM name.
//  - A kernel is one function with kKernelAttribute and one parameter for each argument; structs are `byval`.
//  - In an executable, each block that is enqueued is a kernel, and calls name it by its index (frontend/blocks.h).
//  - Local arrays are globals in kLocalSpace.
//  - Division never traps, conversions never give poison, and there is no `noundef` or `noalias`.
//  - `llvm.fmuladd` remains, since its meaning depends on the instruction set.
//  - Functions built with -cl-opt-disable are `optnone`; those built with relaxed math have kRelaxedMathAttribute.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace weft::compiler {

enum AddressSpace : unsigned { kPrivateSpace, kGlobalSpace, kConstantSpace, kLocalSpace, kGenericSpace };

inline constexpr llvm::StringLiteral kProgramPrefix = "cl.";
inline constexpr llvm::StringLiteral kKernelAttribute = "weft-kernel";
inline constexpr llvm::StringLiteral kRelaxedMathAttribute = "weft-relaxed-math";

// Functions without a body that the pipeline implements. So it does the work-item functions from get_work_dim to
// get_local_linear_id, under their mangled names. The library builds everything else on these.
namespace primitive {

// void (): waits for the work-group.
inline constexpr llvm::StringLiteral kBarrier = "__weft_barrier";
// ptr (): the abi::Launch.
inline constexpr llvm::StringLiteral kLaunch = "__weft_launch";
// local ptr (): 8 bytes for each of abi::kMaxGroupSize work-items and 128 more, for work-group functions.
inline constexpr llvm::StringLiteral kGroupScratch = "__weft_group_scratch";
// i32 (generic ptr): the AddressSpace that it points into.
inline constexpr llvm::StringLiteral kSpaceOf = "__weft_space_of";
// i32 (ptr image): abi::Image::format, as a constant where the variant knows it.
inline constexpr llvm::StringLiteral kImageFormat = "__weft_image_format";
// i32 (): the kernel's sub-group size, a constant. Sub-groups are runs of consecutive linear local ids.
inline constexpr llvm::StringLiteral kSubGroupSize = "__weft_sub_group_size";
// i32 (): the work-item's place in its sub-group.
inline constexpr llvm::StringLiteral kLane = "__weft_lane";
// <16 x T> (T value, T fill), with any suffix: element i is the `value` of the sub-group's work-item i, or `fill`
// where that work-item is absent or has not come here. `fill` must be the same for all.
inline constexpr llvm::StringLiteral kAllLanesPrefix = "__weft_all_lanes_";
// A function of scalars, with any suffix, that touches no memory and is safe for any input. The vectorizer calls it
// on whole vectors, as a declaration with ".v<lanes>" appended; lower_lanewise_calls gives both forms a meaning.
inline constexpr llvm::StringLiteral kLanewisePrefix = "__weft_lanewise_";
// Host functions, with any suffix, that may touch any memory: those of pipes, and those of device-side enqueue.
inline constexpr llvm::StringLiteral kPipePrefix = "__weft_pipe_";
inline constexpr llvm::StringLiteral kDeviceCallPrefix = "__weft_device_";

}  // namespace primitive

}  // namespace weft::compiler
