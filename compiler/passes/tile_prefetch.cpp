#include "compiler/passes/tile_prefetch.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/analysis/remarks.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr uint64_t kLeastRows = 8;
constexpr uint64_t kMaxRowBytes = 128;
constexpr uint64_t kTilesAhead = 2;

Value* address_of_vector_load(Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  const bool loads = isa<LoadInst>(instruction) || (call && call->getIntrinsicID() == Intrinsic::masked_load);
  return loads && instruction.getType()->isVectorTy() ? instruction.getOperand(0) : nullptr;
}

}  // namespace

void prefetch_next_tiles(Function& entry, const Variant& variant, unsigned width, Remarks& remarks) {
  const auto [columns, rows, layers] = variant.facts.local_size;
  if (variant.choices.lane_axis != LaneAxis::x || columns == 0 || rows * layers < kLeastRows) return;
  for (Instruction& load : instructions(entry)) {
    Value* address = address_of_vector_load(load);
    if (!address || address->getType()->getPointerAddressSpace() != kGlobalSpace) continue;
    const uint64_t bytes = entry.getDataLayout().getTypeStoreSize(load.getType());
    const uint64_t row_bytes = bytes * columns / width;
    if (cast<FixedVectorType>(load.getType())->getNumElements() != width || row_bytes > kMaxRowBytes) continue;
    IRBuilder<> ir(&load);
    for (uint64_t line = 0; line < bytes; line += target::kCacheLineBytes) {
      Value* ahead = ir.CreatePtrAdd(address, ir.getInt64(kTilesAhead * row_bytes + line));
      // To read, into the second-level cache, since rows that lie a power of two apart evict each other from the first.
      ir.CreateIntrinsic(Intrinsic::prefetch, ahead->getType(),
                         {ahead, ir.getInt32(0), ir.getInt32(2), ir.getInt32(1)});
    }
    remarks.note(Transformation::tile_prefetch);
    remarks.add(load, "the group's rows are short, so the tiles to the right are prefetched");
  }
}

}  // namespace weft::compiler
