#include "compiler/check/components.h"

#include <llvm/IR/Instructions.h>

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr unsigned kMaxDepth = 6;

struct Component {
  const Value* vector;
  unsigned index;
};

unsigned width_of(const Value* vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

// As the fourth component of a float3 may be.
bool is_padding(const Value* stored, unsigned index) {
  const auto* shuffle = dyn_cast<ShuffleVectorInst>(stored);
  return shuffle && shuffle->getMaskValue(index) < 0;
}

bool is_used(Component component, unsigned depth = 0) {
  const auto goes_on = [&](const Value* vector, unsigned index) {
    return depth == kMaxDepth || is_used({vector, index}, depth + 1);
  };
  return any_of(component.vector->uses(), [&](const Use& use) {
    const User* user = use.getUser();
    if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(user)) {
      const int wanted = static_cast<int>(use.getOperandNo() * width_of(use) + component.index);
      return any_of(enumerate(shuffle->getShuffleMask()),
                    [&](const auto& mask) { return mask.value() == wanted && goes_on(shuffle, mask.index()); });
    }
    if (!isa<ExtractElementInst, InsertElementInst>(user)) return true;
    const auto* index = dyn_cast<ConstantInt>(user->getOperand(user->getNumOperands() - 1));
    if (isa<ExtractElementInst>(user)) return !index || index->equalsInt(component.index);
    return !(index && index->equalsInt(component.index)) && goes_on(user, component.index);
  });
}

}  // namespace

SmallVector<Piece, 1> pieces_of(const Reach& reach) {
  const auto* bytes = dyn_cast<ConstantInt>(reach.bytes());
  if (!bytes || bytes->isZero()) return {};
  const auto* load = dyn_cast<LoadInst>(reach.instruction);
  const auto* store = dyn_cast<StoreInst>(reach.instruction);
  const auto* vector = load || store ? dyn_cast<FixedVectorType>(getLoadStoreType(reach.instruction)) : nullptr;
  if (!vector) return {{0, bytes->getZExtValue()}};

  SmallVector<Piece, 1> pieces;
  const uint64_t each = bytes->getZExtValue() / vector->getNumElements();
  for (unsigned index = 0; index < vector->getNumElements(); ++index) {
    if (load ? !is_used({load, index}) : is_padding(store->getValueOperand(), index)) continue;
    if (pieces.empty() || pieces.back().offset + pieces.back().bytes != index * each)
      pieces.push_back({index * each, 0});
    pieces.back().bytes += each;
  }
  return pieces;
}

}  // namespace weft::compiler
