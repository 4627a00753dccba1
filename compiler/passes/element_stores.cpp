#include "compiler/passes/element_stores.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// Clang's code for one assignment is shorter than this.
constexpr unsigned kMaxDistance = 16;

unsigned element_count(const Value* vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

struct Element {
  Value* vector;  // Null if the element is undefined.
  unsigned index;
};

// Looks through the instructions that only move elements.
Element source_of(Element element) {
  for (unsigned step = 0; step < kMaxDistance; ++step) {
    if (auto* shuffle = dyn_cast<ShuffleVectorInst>(element.vector)) {
      const int index = shuffle->getMaskValue(element.index);
      if (index < 0) return {nullptr, 0};
      const unsigned count = element_count(shuffle->getOperand(0));
      element = {shuffle->getOperand(index / count), index % count};
    } else if (auto* insert = dyn_cast<InsertElementInst>(element.vector)) {
      const auto* index = dyn_cast<ConstantInt>(insert->getOperand(2));
      if (!index || index->equalsInt(element.index)) break;
      element.vector = insert->getOperand(0);
    }
  }
  return isa<UndefValue>(element.vector) ? Element{nullptr, 0} : element;
}

// The load of the same vector that the store follows, with nothing written between them.
LoadInst* load_before(StoreInst& store) {
  Instruction* earlier = store.getPrevNode();
  for (unsigned step = 0; earlier && step < kMaxDistance; ++step, earlier = earlier->getPrevNode()) {
    auto* load = dyn_cast<LoadInst>(earlier);
    if (load && load->getPointerOperand() == store.getPointerOperand() && load->getType()->isVectorTy()) return load;
    if (!load && earlier->mayWriteToMemory()) break;
  }
  return nullptr;
}

Value* element_address(IRBuilderBase& ir, Value* vector_address, Type* element, Value* index) {
  return ir.CreateGEP(element, vector_address, ir.CreateZExtOrTrunc(index, ir.getInt64Ty()));
}

Align element_alignment(const Instruction& access, Type* element) {
  return commonAlignment(getLoadStoreAlignment(&access), access.getDataLayout().getTypeStoreSize(element));
}

struct Write {
  Value* index;
  Value* value;  // Null for that element of the stored vector.
};

// None unless the store puts some of the loaded elements back where they were.
SmallVector<Write, 4> writes_of(StoreInst& store, const LoadInst& load) {
  const auto is_kept = [&](Value* vector, unsigned index) {
    const Element source = source_of({vector, index});
    return source.vector == &load && source.index == index;
  };
  Value* stored = store.getValueOperand();
  if (auto* insert = dyn_cast_if_present<InsertElementInst>(source_of({stored, 0}).vector);
      insert && !isa<Constant>(insert->getOperand(2))) {
    const bool only_inserts = all_of(seq(element_count(insert)), [&](unsigned index) {
      if (index >= element_count(stored)) return false;
      const Element source = source_of({stored, index});
      return source.vector == insert && source.index == index && is_kept(insert->getOperand(0), index);
    });
    Value* index = insert->getOperand(2);
    Constant* count = ConstantInt::get(index->getType(), element_count(insert));
    if (only_inserts) return {{IRBuilder<>(&store).CreateURem(index, count), insert->getOperand(1)}};
  }
  SmallVector<Write, 4> writes;
  bool keeps_any = false;
  for (const unsigned index : seq(element_count(stored))) {
    if (is_kept(stored, index)) {
      keeps_any = true;
    } else if (source_of({stored, index}).vector) {
      writes.push_back({ConstantInt::get(Type::getInt32Ty(store.getContext()), index), nullptr});
    }
  }
  return keeps_any ? writes : SmallVector<Write, 4>();
}

// For `v[i].x += y`. A load of the whole vector would have to wait for the element that was last stored.
void narrow_element_loads(Value* address) {
  for (User* user : make_early_inc_range(address->users())) {
    auto* load = dyn_cast<LoadInst>(user);
    auto* extract = load && load->hasOneUse() ? dyn_cast<ExtractElementInst>(load->user_back()) : nullptr;
    if (!extract || !load->isSimple() || !isa<Constant>(extract->getIndexOperand())) continue;
    IRBuilder<> ir(load);
    Type* element = extract->getType();
    extract->replaceAllUsesWith(ir.CreateAlignedLoad(
        element, element_address(ir, address, element, extract->getIndexOperand()), element_alignment(*load, element)));
    extract->eraseFromParent();
    load->eraseFromParent();
  }
}

void narrow(StoreInst& store) {
  Value* address = store.getPointerOperand();
  Value* stored = store.getValueOperand();
  LoadInst* load = load_before(store);
  const SmallVector<Write, 4> writes = load ? writes_of(store, *load) : SmallVector<Write, 4>();
  if (writes.empty()) return;

  IRBuilder<> ir(&store);
  Type* element = stored->getType()->getScalarType();
  for (auto [index, value] : writes) {
    if (!value) {
      const Element source = source_of({stored, static_cast<unsigned>(cast<ConstantInt>(index)->getZExtValue())});
      auto* insert = dyn_cast<InsertElementInst>(source.vector);
      value = insert && isa<ConstantInt>(insert->getOperand(2)) ? insert->getOperand(1)
                                                                : ir.CreateExtractElement(source.vector, source.index);
    }
    ir.CreateAlignedStore(value, element_address(ir, address, element, index), element_alignment(store, element),
                          store.isVolatile());
  }
  store.eraseFromParent();
  const WeakVH whole(load);
  RecursivelyDeleteTriviallyDeadInstructions(stored);
  // A volatile one has stayed.
  if (whole && whole->use_empty()) load->eraseFromParent();
  if (isa<Instruction>(address)) narrow_element_loads(address);
}

}  // namespace

void narrow_element_stores(Function& function) {
  SmallVector<StoreInst*> stores;
  for (Instruction& instruction : instructions(function)) {
    auto* store = dyn_cast<StoreInst>(&instruction);
    if (!store || store->getPointerAddressSpace() == kPrivateSpace) continue;
    const Type* type = store->getValueOperand()->getType();
    if (type->isVectorTy() && type->getScalarSizeInBits() % 8 == 0) stores.push_back(store);
  }
  for (StoreInst* store : stores) narrow(*store);
}

}  // namespace weft::compiler
