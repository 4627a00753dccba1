// Combines the lanes of an atomic operation on one address into one operation.
//
//   old = atomic_add(p, x);   =>   base = atomic_add(p, sum of x);  old = base + (sum of x in earlier lanes);

#include "compiler/analysis/atomics.h"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/analysis/remarks.h"
#include "compiler/vectorizer/instructions.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// Sums of floats depend on their order, so the lanes take turns on a copy of the value, and share one exchange.
Parts take_turns(Lanes& lanes, AtomicRMWInst& atomic) {
  IRBuilderBase& ir = lanes.ir;
  Type* type = atomic.getType();
  Type* word = ir.getIntNTy(type->getPrimitiveSizeInBits());
  const AtomicRMWInst::BinOp operation = atomic.getOperation();
  Constant* identity = operation == AtomicRMWInst::FAdd || operation == AtomicRMWInst::FSub
                           ? ConstantFP::getZero(type, /*Negative=*/operation == AtomicRMWInst::FAdd)
                           : ConstantFP::getQNaN(type);
  Value* operands = lanes.where_active(lanes.vector(atomic.getValOperand()), lanes.splat(identity));
  Value* address = lanes.scalar(atomic.getPointerOperand());
  LoadInst* first = ir.CreateAlignedLoad(word, address, atomic.getAlign());
  first->setAtomic(AtomicOrdering::Monotonic);

  BasicBlock* attempt = lanes.new_block("attempt");
  ir.CreateBr(attempt);
  ir.SetInsertPoint(attempt);
  PHINode* seen = ir.CreatePHI(word, 2);
  Value* value = ir.CreateBitCast(seen, type);
  Value* results = PoisonValue::get(lanes.vector_type(type));
  for (unsigned lane = 0; lane < lanes.width; ++lane) {
    results = ir.CreateInsertElement(results, value, lane);
    value = buildAtomicRMWValue(operation, ir, value, ir.CreateExtractElement(operands, lane));
  }
  Value* exchange =
      ir.CreateAtomicCmpXchg(address, seen, ir.CreateBitCast(value, word), atomic.getAlign(), atomic.getOrdering(),
                             AtomicCmpXchgInst::getStrongestFailureOrdering(atomic.getOrdering()));
  seen->addIncoming(first, first->getParent());
  seen->addIncoming(ir.CreateExtractValue(exchange, 0), attempt);
  BasicBlock* done = lanes.new_block("exchanged");
  ir.CreateCondBr(ir.CreateExtractValue(exchange, 1), done, attempt);
  ir.SetInsertPoint(done);
  return {results};
}

}  // namespace

std::optional<Parts> widen_atomic(Lanes& lanes, AtomicRMWInst& atomic) {
  if (!lanes.shapes.is_uniform(atomic.getPointerOperand())) return std::nullopt;
  if (atomic.isFloatingPointOperation()) return take_turns(lanes, atomic);
  const std::optional<Combination> combination = combination_of(atomic);
  if (!combination) return std::nullopt;
  lanes.remarks.note(Transformation::combined_atomics);

  IRBuilderBase& ir = lanes.ir;
  Value* identity = lanes.splat(combination->identity);
  Value* operands = lanes.where_active(lanes.vector(atomic.getValOperand()), identity);
  Value* total = ir.CreateUnaryIntrinsic(combination->reduction, operands);
  Value* before = ir.CreateAtomicRMW(atomic.getOperation(), lanes.scalar(atomic.getPointerOperand()), total,
                                     atomic.getAlign(), atomic.getOrdering(), atomic.getSyncScopeID());
  if (atomic.use_empty()) return Parts{};

  const auto moved_up = [&](Value* vector, unsigned distance) {
    SmallVector<int, 16> order;
    for (unsigned lane = 0; lane < lanes.width; ++lane)
      order.push_back(static_cast<int>(lanes.width + lane - distance));
    return ir.CreateShuffleVector(identity, vector, order);
  };
  Value* earlier = moved_up(operands, 1);
  for (unsigned distance = 1; distance < lanes.width; distance *= 2) {
    earlier = buildAtomicRMWValue(combination->operation, ir, earlier, moved_up(earlier, distance));
  }
  return Parts{buildAtomicRMWValue(atomic.getOperation(), ir, lanes.splat(before), earlier)};
}

}  // namespace weft::compiler
