#include "compiler/passes/element_runs.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/analysis/address_patterns.h"
#include "compiler/analysis/marks.h"
#include "compiler/analysis/remarks.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// Bounds the work for each access.
constexpr unsigned kMaxMove = 300;

struct Element {
  Instruction* access;
  int64_t index;
};

using Elements = SmallVector<Element, 4>;

// By the address of their vector and their type, each in the block's order.
using Vectors = MapVector<std::pair<Value*, Type*>, Elements>;

// 0 unless it is the address of a vector.
unsigned elements_at(const Value* address) {
  const auto* step = dyn_cast<GetElementPtrInst>(address);
  const auto* vector = step ? dyn_cast<FixedVectorType>(step->getResultElementType()) : nullptr;
  return vector ? vector->getNumElements() : 0;
}

// How many accesses at most are joined with this one.
size_t longest_run(const Instruction& access, const Value* vector) {
  if (const unsigned elements = elements_at(vector)) return elements;
  const MDNode* mark = access.getMetadata(mark::kScattered);
  if (mark->getNumOperands() != 0) return mdconst::extract<ConstantInt>(mark->getOperand(0))->getZExtValue();
  return 8 * kRunBytes / getLoadStoreType(&access)->getScalarSizeInBits();
}

Vectors find_elements(BasicBlock& block, unsigned opcode) {
  Vectors vectors;
  for (Instruction& access : block) {
    if (access.getOpcode() != opcode || access.isAtomic() || access.isVolatile()) continue;
    APInt offset(64, 0);
    Value* pointer = getLoadStorePointerOperand(&access);
    Value* vector = pointer->stripAndAccumulateConstantOffsets(access.getDataLayout(), offset, true);
    Type* type = getLoadStoreType(&access);
    const int64_t bytes = type->getScalarSizeInBits() / 8;
    if (vector->getType() != pointer->getType() || (elements_at(vector) == 0 && !access.hasMetadata(mark::kScattered)))
      continue;
    if (type->isVectorTy() || !std::has_single_bit<uint64_t>(bytes) || offset.srem(bytes) != 0) continue;
    vectors[{vector, type}].push_back({&access, offset.getSExtValue() / bytes});
  }
  return vectors;
}

// Whether the access could be made anywhere between the two.
bool may_move(const Instruction& access, Instruction& from, Instruction& to, AAResults& aliases) {
  const MemoryLocation place = MemoryLocation::get(&access);
  unsigned distance = 0;
  return all_of(make_range(std::next(from.getIterator()), to.getIterator()), [&](const Instruction& other) {
    const ModRefInfo effect = aliases.getModRefInfo(&other, place);
    return ++distance <= kMaxMove && !(isa<LoadInst>(access) ? isModSet(effect) : isModOrRefSet(effect));
  });
}

// Loads move up to the first of a batch, and stores down to the last.
bool may_join(ArrayRef<Element> batch, const Element& next, AAResults& aliases) {
  if (any_of(batch, [&](const Element& member) { return member.index == next.index; })) return false;
  if (isa<LoadInst>(next.access)) return may_move(*next.access, *batch.front().access, *next.access, aliases);
  return all_of(batch,
                [&](const Element& member) { return may_move(*member.access, *member.access, *next.access, aliases); });
}

// `run` is in the order of memory.
void join(ArrayRef<Element> run, Value* vector, Type* element) {
  const auto [first, last] = std::ranges::minmax(
      map_to_vector(run, [](const Element& member) { return member.access; }), &Instruction::comesBefore);
  const bool loads = isa<LoadInst>(first);
  IRBuilder<> ir(loads ? first : last);
  Type* type = FixedVectorType::get(element, run.size());
  Value* address = ir.CreateGEP(element, vector, ir.getInt64(run.front().index));
  const Align alignment = getLoadStoreAlignment(run.front().access);
  Instruction* joined = nullptr;
  if (loads) {
    joined = ir.CreateAlignedLoad(type, address, alignment);
    for (const auto [at, member] : enumerate(run))
      member.access->replaceAllUsesWith(ir.CreateExtractElement(joined, at));
  } else {
    Value* values = PoisonValue::get(type);
    for (const auto [at, member] : enumerate(run))
      values = ir.CreateInsertElement(values, member.access->getOperand(0), at);
    joined = ir.CreateAlignedStore(values, address, alignment);
  }
  joined->copyMetadata(*first, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
  if (elements_at(vector) == 0) set_mark(*joined, mark::kScattered);
  for (const Element& member : run) member.access->eraseFromParent();
}

void join_runs(Elements batch, Value* vector, Type* element) {
  std::ranges::sort(batch, {}, &Element::index);
  for (ArrayRef<Element> rest = batch; !rest.empty();) {
    size_t length = 1;
    while (length < rest.size() && rest[length].index == rest[length - 1].index + 1) ++length;
    if (length > 1) join(rest.take_front(length), vector, element);
    rest = rest.drop_front(length);
  }
}

}  // namespace

bool could_join_a_run(const Instruction& access) {
  const Type* type = isa<LoadInst, StoreInst>(access) ? getLoadStoreType(&access) : nullptr;
  return type && !type->isVectorTy() && is_contained({32U, 64U}, type->getScalarSizeInBits());
}

void mark_scattered_accesses(Function& function, const Shapes& shapes, unsigned width) {
  for (Instruction& access : instructions(function)) {
    if (could_join_a_run(access) && is_scattered(access, shapes, width)) set_mark(access, mark::kScattered);
  }
}

void mark_structure_fields(Function& function, const Shapes& shapes, unsigned width) {
  for (Instruction& access : instructions(function)) {
    Value* address = getLoadStorePointerOperand(&access);
    if (!address || address->getType()->getPointerAddressSpace() == kPrivateSpace) continue;
    const Type* type = getLoadStoreType(&access);
    const int64_t bytes = type->isVectorTy() ? 0 : type->getScalarSizeInBits() / 8;
    const Stride stride = find_pattern(shapes, address, width).stride;
    if (bytes == 0 || !stride || *stride % bytes != 0 || *stride <= bytes || *stride > kMaxElementsPerLane * bytes)
      continue;
    Constant* fields = ConstantInt::get(Type::getInt64Ty(function.getContext()), *stride / bytes);
    access.setMetadata(mark::kScattered, MDNode::get(function.getContext(), ConstantAsMetadata::get(fields)));
  }
}

void explain_element_runs(const Function& function, Remarks& remarks) {
  for (const Instruction& access : instructions(function)) {
    if (!access.hasMetadata(mark::kScattered) || !getLoadStoreType(&access)->isVectorTy()) continue;
    remarks.note(Transformation::element_runs);
    remarks.add(access, "each work-item moves neighbouring elements together");
  }
}

PreservedAnalyses JoinElements::run(Function& function, FunctionAnalysisManager& analyses) {
  for (BasicBlock& block : function) {
    for (const unsigned opcode : {Instruction::Load, Instruction::Store}) {
      for (const auto& [key, elements] : find_elements(block, opcode)) {
        const auto [vector, type] = key;
        const size_t most = longest_run(*elements.front().access, vector);
        for (ArrayRef<Element> rest = elements; !rest.empty();) {
          AAResults& aliases = analyses.getResult<AAManager>(function);
          size_t count = 1;
          while (count < std::min(rest.size(), most) && may_join(rest.take_front(count), rest[count], aliases)) ++count;
          join_runs(Elements(rest.take_front(count)), vector, type);
          rest = rest.drop_front(count);
        }
      }
    }
  }
  return PreservedAnalyses::allInSet<CFGAnalyses>();
}

}  // namespace weft::compiler
