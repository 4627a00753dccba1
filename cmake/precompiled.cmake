# Headers that most files of a target include. Parsing them is over half of the time to compile or lint such a file.

set(standard_headers <algorithm> <array> <atomic> <chrono> <condition_variable> <filesystem> <functional> <map> <memory>
                     <mutex> <optional> <span> <sstream> <string> <vector>)

set(llvm_headers
    ${standard_headers}
    <llvm/ADT/SetVector.h>
    <llvm/ADT/StringExtras.h>
    <llvm/Analysis/LoopInfo.h>
    <llvm/Analysis/ValueTracking.h>
    <llvm/Analysis/VectorUtils.h>
    <llvm/IR/DebugInfoMetadata.h>
    <llvm/IR/Dominators.h>
    <llvm/IR/IRBuilder.h>
    <llvm/IR/InstIterator.h>
    <llvm/IR/IntrinsicInst.h>
    <llvm/IR/Module.h>
    <llvm/IR/PatternMatch.h>
    <llvm/Support/FormatVariadic.h>
    <llvm/Transforms/Utils/BasicBlockUtils.h>
    <llvm/Transforms/Utils/Local.h>)
