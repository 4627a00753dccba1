// What the front end, the built-in library and the passes of the kernel pipeline agree on.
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

// The width of a kernel that runs as warps (passes/warps.h).
inline constexpr unsigned kWarpSize = 32;

enum AddressSpace : unsigned { kPrivateSpace, kGlobalSpace, kConstantSpace, kLocalSpace, kGenericSpace };

inline constexpr llvm::StringLiteral kPortableTriple = "x86_64-unknown-linux-gnu";
inline constexpr llvm::StringLiteral kProgramPrefix = "cl.";
inline constexpr llvm::StringLiteral kKernelAttribute = "weft-kernel";
inline constexpr llvm::StringLiteral kRelaxedMathAttribute = "weft-relaxed-math";
// On a program-scope variable: a further name by which the host may read and write it.
inline constexpr llvm::StringLiteral kHostNameAttribute = "weft-host-name";
// cl_intel_vec_len_hint: the name of a kernel's metadata, and of a function attribute with the same number.
inline constexpr llvm::StringLiteral kWidthHint = "intel_vec_len_hint";

// Debug information names these, which exist only in memory. The source shares a folder with its embedded headers, so
// they are found first.
inline constexpr llvm::StringLiteral kEmbeddedFolder = "/<embedded>/";
inline constexpr llvm::StringLiteral kSourceName = "<source>";
// With -gembed-source, the name of an alloca's metadata that has the variable's name.
inline constexpr llvm::StringLiteral kVariableName = "weft.variable";

// What printf has become: i32 (ptr launch, constant ptr format, constant ptr types, ptr values). `types` has two bytes
// for each argument, a PrintfType and its number of elements, and then a zero. `values` has 8 bytes for each element.
inline constexpr llvm::StringLiteral kPrintfFunction = "__weft_printf";

// Integers are extended with zeros, and every floating-point type becomes a double.
enum class PrintfType : char { int8 = 'b', int16 = 's', int32 = 'i', int64 = 'l', real = 'f', pointer = 'p' };

// Functions without a body that the pipeline implements. So it does the work-item functions from get_work_dim to
// get_local_linear_id, under their mangled names. The library builds everything else on these.
namespace primitive {

// void (): waits for the work-group.
inline constexpr llvm::StringLiteral kBarrier = "__weft_barrier";
// ptr (): the abi::Launch.
inline constexpr llvm::StringLiteral kLaunch = "__weft_launch";
// local ptr (): 8 bytes for each of target::kMaxGroupSize work-items and 128 more, for work-group functions.
inline constexpr llvm::StringLiteral kGroupScratch = "__weft_group_scratch";
// i32 (generic ptr): the AddressSpace that it points into.
inline constexpr llvm::StringLiteral kSpaceOf = "__weft_space_of";
// i32 (ptr image): abi::Image::format, as a constant where the variant knows it.
inline constexpr llvm::StringLiteral kImageFormat = "__weft_image_format";
// i32 (): the kernel's sub-group size, a constant. Sub-groups are runs of consecutive linear local ids.
inline constexpr llvm::StringLiteral kSubGroupSize = "__weft_sub_group_size";
// i32 (): the work-item's place in its sub-group.
inline constexpr llvm::StringLiteral kLane = "__weft_lane";
// <N x T> (T value, T fill), with any suffix: element i is the `value` of the sub-group's work-item i, or `fill`
// where that work-item is absent or has not come here. `fill` must be the same for all.
inline constexpr llvm::StringLiteral kAllLanesPrefix = "__weft_all_lanes_";
// A function of scalars, with any suffix, that touches no memory and is safe for any input. The vectorizer calls it
// on whole vectors, as a declaration with ".v<lanes>" appended; lower_lanewise_calls gives both forms a meaning.
inline constexpr llvm::StringLiteral kLanewisePrefix = "__weft_lanewise_";
// Host functions, with any suffix, that may touch any memory: those of pipes, and those of device-side enqueue.
inline constexpr llvm::StringLiteral kPipePrefix = "__weft_pipe_";
inline constexpr llvm::StringLiteral kDeviceCallPrefix = "__weft_device_";

}  // namespace primitive

// What one pass tells a later one. Program binaries hold none of these, and analysis/marks.h reads them.
//
// Some of LLVM's own annotations are read too, each in LLVM's sense:
//  - Branch weights say which side is rare. That guides the form of the code, and never its result.
//  - `!invariant.load` is on loads from the launch record and from images' descriptions.
//  - `!nontemporal` is on stores that are to bypass the caches (passes/streaming_stores.h).
//  - A fence for a single thread keeps accesses on their side of a signal (analysis/signals.h).
//  - A source location that is "implicit code" belongs to a built-in function (analysis/remarks.h).
// `volatile` means only what the source says.
namespace mark {

// On a load or a cast: it touches or yields Weft's own memory, which needs no check. On a branch: it is a
// built-in function's own.
inline constexpr llvm::StringLiteral kTrusted = "weft.trusted";
// On a branch with weights: a guard (vectorizer/guards.h). If it compares a strided value, that must be an offset which
// it keeps inside an object, since a stride says nothing about lanes on either side of a wrap.
inline constexpr llvm::StringLiteral kGuard = "weft.guard";
// On a load or a store: its lanes lie far apart, so it may be joined with its neighbours (passes/element_runs.h).
// Its operand, if it has one, is the most that may be joined.
inline constexpr llvm::StringLiteral kScattered = "weft.scattered";
// On a function: it reports a failed check, so calls of it count for nothing in estimates and remarks.
inline constexpr llvm::StringLiteral kReport = "weft-report";
// void (): a barrier that work-items which have left a loop do not come to (passes/outward_loops.h). Work-items at one
// go on before any at a real barrier, and before any at a later loose one.
inline constexpr llvm::StringLiteral kLooseBarrier = "weft.loose_barrier";
// void (): the work-items of a warp come here together, so no path through it may be copied (passes/warps.h).
inline constexpr llvm::StringLiteral kWarpStep = "weft.warp_step";
// T (T value, i64 stride), with any suffix: gives `value`, and restates its stride across a vector.
inline constexpr llvm::StringLiteral kStrideHintPrefix = "weft.stride.";

}  // namespace mark

}  // namespace weft::compiler
