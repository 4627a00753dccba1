#include "compiler/analysis/remarks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

#include "compiler/analysis/calls.h"
#include "compiler/analysis/marks.h"
#include "compiler/analysis/shapes.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// Every kernel pays for its remarks, so a search looks at no more instructions than this.
constexpr unsigned kMaxSearched = 48;

bool has_line(const Instruction& instruction) {
  return instruction.getDebugLoc() && instruction.getDebugLoc().getLine() != 0;
}

bool is_in_builtin(const Instruction& instruction) {
  return has_line(instruction) && instruction.getDebugLoc().isImplicitCode();
}

// An instruction that was merged or moved has no line of its own. It borrows one from a user or its operands.
const DILocation* place_of(const Instruction& instruction) {
  SmallSetVector<const Instruction*, 8> related;
  related.insert(&instruction);
  if (!instruction.use_empty()) related.insert(instruction.user_back());
  for (unsigned next = 0; next < related.size() && next < kMaxSearched; ++next) {
    const Instruction& candidate = *related[next];
    if (has_line(candidate)) return candidate.getDebugLoc();
    for (const Value* operand : reverse(candidate.operands()))
      if (const auto* source = dyn_cast<Instruction>(operand)) related.insert(source);
  }
  return nullptr;
}

// From the least telling cause to the most.
enum class Cause : uint8_t { arithmetic, run_time_step, path, kept, call, atomic, load };

Cause own_cause(const Instruction& instruction, const Shapes& shapes) {
  if (isa<LoadInst>(instruction))
    return instruction.getDebugLoc() || instruction.getOperand(0)->getType()->getPointerAddressSpace() != kPrivateSpace
               ? Cause::load
               : Cause::kept;
  if (instruction.isAtomic()) return Cause::atomic;
  if (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) && !is_stride_hint(instruction))
    return Cause::call;
  const auto has_stride = [&](const Value* operand) { return shapes.stride(operand).has_value(); };
  if (isa<PHINode>(instruction) && shapes.is_join(instruction.getParent())) return Cause::path;
  const bool scales = instruction.getOpcode() == Instruction::Mul || instruction.getOpcode() == Instruction::Shl;
  const auto is_uniform = [&](const Value* operand) { return shapes.is_uniform(operand); };
  if (scales && all_of(instruction.operand_values(), has_stride) && any_of(instruction.operand_values(), is_uniform))
    return Cause::run_time_step;
  return Cause::arithmetic;
}

struct Origin {
  Cause cause = Cause::arithmetic;
  const Instruction* instruction = nullptr;

  std::string at() const {
    return instruction && has_line(*instruction) ? " at line " + std::to_string(instruction->getDebugLoc().getLine())
                                                 : "";
  }
};

// Why a value has no stride.
Origin origin_of(const Value* value, const Shapes& shapes) {
  SmallSetVector<const Instruction*, 16> sources;
  const auto add = [&](const Value* source) {
    if (isa<Instruction>(source) && !shapes.stride(source)) sources.insert(cast<Instruction>(source));
  };
  add(value);
  Origin origin;
  bool only_scales = true;
  for (unsigned next = 0; next < sources.size() && next < kMaxSearched; ++next) {
    const Instruction& source = *sources[next];
    const Cause cause = own_cause(source, shapes);
    if (cause > origin.cause) origin = {cause, &source};
    if (cause <= Cause::path) for_each(source.operand_values(), add);
    only_scales &= cause == Cause::run_time_step || source.getOpcode() == Instruction::Add ||
                   isa<GetElementPtrInst, SExtInst, ZExtInst, TruncInst, PHINode, FreezeInst>(source);
  }
  return origin.cause == Cause::run_time_step && !only_scales ? Origin() : origin;
}

std::string source_of(const Origin& origin) {
  switch (origin.cause) {
    case Cause::load:
      return "data loaded" + origin.at();
    case Cause::atomic:
      return "the result of an atomic operation" + origin.at();
    case Cause::call:
      return "the result of a call" + origin.at();
    case Cause::kept:
      return "a value from before a barrier";
    case Cause::path:
      return "the path that each work-item took";
    default:
      return "the work-item's id";
  }
}

std::string why_scattered(const Instruction& access, const Shapes& shapes, Stride stride) {
  const Value* address = getLoadStorePointerOperand(&access);
  const bool is_private = address->getType()->getPointerAddressSpace() == kPrivateSpace;
  constexpr const char* kTranspose = "; let ids in dimension 0 select neighbouring elements";
  if (stride) {
    return formatv("neighbouring work-items are {0} bytes apart{1}", *stride,
                   is_private ? ", since this private variable's address is passed on or cast" : kTranspose);
  }
  const Origin origin = origin_of(address, shapes);
  if (is_in_builtin(access) && origin.cause < Cause::path) return "its addresses are not a constant step apart";
  if (origin.cause == Cause::run_time_step)
    return std::string("the id is multiplied by a step that is known only at run time") + kTranspose;
  if (origin.cause == Cause::arithmetic) return "the index is not the work-item's id times a constant, plus an offset";
  return "the index depends on " + source_of(origin);
}

}  // namespace

void Remarks::add(const Instruction& instruction, std::string text) {
  if (const DILocation* place = place_of(instruction))
    remarks_.emplace(place->getFilename(), place->getLine(), place->getColumn(), std::move(text));
}

void Remarks::add_scattered(const Instruction& access, const Shapes& shapes, Stride stride) {
  add(access, formatv("{0}{1}: {2}", isa<LoadInst>(access) ? "gather" : "scatter",
                      is_in_builtin(access) ? " in a built-in function" : "", why_scattered(access, shapes, stride)));
}

void Remarks::add_divergent(const BranchInst& branch, const Shapes& shapes) {
  if (is_in_builtin(branch)) {
    if (!is_rare_side(branch, 0) && !is_rare_side(branch, 1))
      add(branch, "divergent branch in a built-in function: its path depends on its arguments");
    return;
  }
  const Loop* loop = shapes.tree().loops()[branch.getParent()];
  const std::string source = source_of(origin_of(branch.getCondition(), shapes));
  if (loop && loop->isLoopExiting(branch.getParent())) {
    add(branch, "divergent loop: its end depends on " + source + "; a vector runs until its last lane has left");
  } else {
    add(branch, "divergent branch: it tests " + source + "; where neighbours disagree, both sides run");
  }
}

void Remarks::add_by_lane(const Instruction& instruction) {
  const auto say = [&](const Twine& what, const Twine& why) {
    add(instruction, ("per-lane " + what + ": " + why).str());
  };
  StringRef name = callee_name(instruction);
  if (isa<AtomicCmpXchgInst>(instruction)) {
    say("atomic", "compare-exchange has no vector form");
  } else if (instruction.isAtomic() || instruction.isVolatile()) {
    say("atomic", "lanes are combined only for integer arithmetic on one address");
  } else if (isa<MemIntrinsic>(instruction) || getLoadStorePointerOperand(&instruction)) {
    say("copy", "a struct or array is copied or filled whole; use its members instead");
  } else if (instruction.isIntDivRem()) {
    say("division", "64-bit integers have no vector form; use 32 bits or a constant power of two");
  } else if (name == kPrintfFunction) {
    say("call", "printf formats each work-item's text");
  } else if (name.consume_front(kProgramPrefix)) {
    say("call", demangle(name) + " has variables in memory, and is noinline or too large to inline");
  } else if (name.consume_front(primitive::kLanewisePrefix)) {
    say("call", name.rsplit('_').first + " has no vector form");
  } else if (isa<CallInst>(instruction)) {
    say("call", (is_in_builtin(instruction) ? "this built-in function" : name) + " has no vector form");
  } else {
    say("operation", Twine(instruction.getOpcodeName()) + " has no vector form");
  }
}

std::string Remarks::lines() const {
  std::string all;
  for (const auto& [file, line, column, text] : remarks_)
    all += formatv("  {0}:{1}:{2}: {3}\n", file, line, column, text);
  return all;
}

void mark_builtin_calls(Module& module) {
  for (Function& function : module) {
    if (!function.isDeclaration() || function.isIntrinsic()) continue;
    for (User* user : function.users()) {
      auto* call = dyn_cast<CallInst>(user);
      if (const DILocation* at = call ? call->getDebugLoc().get() : nullptr) {
        call->setDebugLoc(DILocation::get(module.getContext(), at->getLine(), at->getColumn(), at->getScope(),
                                          at->getInlinedAt(), /*ImplicitCode=*/true));
      }
    }
  }
}

}  // namespace weft::compiler
