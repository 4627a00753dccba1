#include "compiler/check/components.h"

#include <llvm/IR/Instructions.h>

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr unsigned kMaxDepth = 6;

// One component of a vector. Without a vector, it is undefined.
struct Component {
  const Value* vector;
  unsigned index;
};

unsigned width_of(const Value* vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

// Looks through the instructions that only move components.
Component source_of(Component component) {
  for (unsigned depth = 0; depth < kMaxDepth; ++depth) {
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(component.vector)) {
      const int index = shuffle->getMaskValue(component.index);
      if (index < 0) return {nullptr, 0};
      const unsigned width = width_of(shuffle->getOperand(0));
      component = {shuffle->getOperand(index / width), index % width};
    } else if (const auto* insert = dyn_cast<InsertElementInst>(component.vector)) {
      const auto* index = dyn_cast<ConstantInt>(insert->getOperand(2));
      if (!index || index->equalsInt(component.index)) break;
      component.vector = insert->getOperand(0);
    }
  }
  const auto* known = dyn_cast<Constant>(component.vector);
  if (known && isa_and_present<UndefValue>(known->getAggregateElement(component.index))) return {nullptr, 0};
  return component;
}

bool is_written_back(const Value* loaded, const StoreInst& store) {
  const auto* load = dyn_cast<LoadInst>(loaded);
  return load && load->getPointerOperand() == store.getPointerOperand() && load->getParent() == store.getParent() &&
         none_of(make_range(load->getIterator(), store.getIterator()),
                 [](const Instruction& between) { return between.mayWriteToMemory(); });
}

bool is_changed(const StoreInst& store, unsigned index) {
  const Component source = source_of({store.getValueOperand(), index});
  return source.vector && !(source.index == index && is_written_back(source.vector, store));
}

bool is_used(Component component, const LoadInst& load, unsigned depth = 0) {
  const auto goes_on = [&](const Value* vector, unsigned index) {
    return depth == kMaxDepth || is_used({vector, index}, load, depth + 1);
  };
  return any_of(component.vector->uses(), [&](const Use& use) {
    const User* user = use.getUser();
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(user)) {
      const int wanted = static_cast<int>(use.getOperandNo() * width_of(use) + component.index);
      return any_of(enumerate(shuffle->getShuffleMask()),
                    [&](const auto& mask) { return mask.value() == wanted && goes_on(shuffle, mask.index()); });
    }
    if (const auto* store = dyn_cast<StoreInst>(user)) {
      return !is_written_back(&load, *store) || is_changed(*store, component.index);
    }
    if (!isa<ExtractElementInst, InsertElementInst>(user)) return true;
    const auto* index = dyn_cast<ConstantInt>(user->getOperand(user->getNumOperands() - 1));
    if (isa<ExtractElementInst>(user)) return !index || index->equalsInt(component.index);
    return !(index && index->equalsInt(component.index)) && goes_on(user, component.index);
  });
}

// As for `v[i][j] = 1`, where any component may be the one that is kept.
bool only_feeds_its_store(const LoadInst& load) {
  const auto* insert = load.hasOneUse() ? dyn_cast<InsertElementInst>(load.user_back()) : nullptr;
  const auto* store = insert && insert->hasOneUse() ? dyn_cast<StoreInst>(insert->user_back()) : nullptr;
  return store && is_written_back(&load, *store);
}

}  // namespace

SmallVector<Piece, 1> pieces_of(const Reach& reach) {
  const auto* bytes = dyn_cast<ConstantInt>(reach.bytes());
  if (!bytes || bytes->isZero()) return {};
  const auto* load = dyn_cast<LoadInst>(reach.instruction);
  const auto* store = dyn_cast<StoreInst>(reach.instruction);
  const auto* vector = load || store ? dyn_cast<FixedVectorType>(getLoadStoreType(reach.instruction)) : nullptr;
  if (!vector) return {{0, bytes->getZExtValue()}};
  if (load && only_feeds_its_store(*load)) return {};

  SmallVector<Piece, 1> pieces;
  const uint64_t each = bytes->getZExtValue() / vector->getNumElements();
  for (unsigned index = 0; index < vector->getNumElements(); ++index) {
    if (!(load ? is_used({load, index}, *load) : is_changed(*store, index))) continue;
    if (pieces.empty() || pieces.back().offset + pieces.back().bytes != index * each)
      pieces.push_back({index * each, 0});
    pieces.back().bytes += each;
  }
  return pieces;
}

}  // namespace weft::compiler
