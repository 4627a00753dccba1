#include "compiler/passes/alias_scopes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include "compiler/analysis/item_parameters.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// An access is in one of several sets, or in none, which says nothing.
class Partition {
 public:
  void add(Instruction& access, unsigned set) { members_[set].push_back(&access); }

  void annotate(LLVMContext& context, function_ref<bool(unsigned, unsigned)> are_apart) const {
    MDBuilder builder(context);
    MDNode* domain = builder.createAnonymousAliasScopeDomain();
    SmallDenseMap<unsigned, Metadata*> scopes;
    for (const auto& [set, accesses] : members_) scopes[set] = builder.createAnonymousAliasScope(domain);
    for (const auto& [set, accesses] : members_) {
      SmallVector<Metadata*> apart;
      for (const auto& [other, unused] : members_) {
        if (other != set && are_apart(set, other)) apart.push_back(scopes[other]);
      }
      for (Instruction* access : accesses) {
        extend(*access, LLVMContext::MD_alias_scope, scopes[set]);
        extend(*access, LLVMContext::MD_noalias, apart);
      }
    }
  }

 private:
  static void extend(Instruction& access, unsigned kind, ArrayRef<Metadata*> scopes) {
    access.setMetadata(kind, MDNode::concatenate(access.getMetadata(kind), MDNode::get(access.getContext(), scopes)));
  }

  MapVector<unsigned, SmallVector<Instruction*>> members_;
};

const Value* address_of(const Instruction& instruction) {
  if (const auto* update = dyn_cast<AtomicRMWInst>(&instruction)) return update->getPointerOperand();
  return getLoadStorePointerOperand(&instruction);
}

const Argument* base_of(const Value* address) {
  SmallVector<const Value*, 2> objects;
  getUnderlyingObjects(address, objects);
  return objects.size() == 1 ? dyn_cast<Argument>(objects.front()) : nullptr;
}

}  // namespace

void add_alias_scopes(Function& function, const KernelInfo& kernel, const Facts& facts) {
  Partition spaces;
  Partition buffers;
  for (Instruction& access : instructions(function)) {
    // Scopes from inlining and unrolling speak of one work-item only.
    access.setMetadata(LLVMContext::MD_alias_scope, nullptr);
    access.setMetadata(LLVMContext::MD_noalias, nullptr);
    const Value* address = address_of(access);
    if (!address) continue;
    const Argument* base = base_of(address);
    const unsigned space = address->getType()->getPointerAddressSpace();
    const bool is_buffer = space == kGlobalSpace || space == kConstantSpace;
    if (is_buffer || space == kLocalSpace || (base && base->getArgNo() == kItemMemory)) {
      spaces.add(access, is_buffer ? kGlobalSpace : space);
    }
    if (is_buffer && base && base->getArgNo() - kFirstArgument < kernel.arguments.size()) {
      buffers.add(access, base->getArgNo() - kFirstArgument);
    }
  }
  spaces.annotate(function.getContext(), [](unsigned, unsigned) { return true; });
  buffers.annotate(function.getContext(), [&](unsigned first, unsigned second) {
    return facts.disjoint_buffers || kernel.arguments[first].is_restrict || kernel.arguments[second].is_restrict;
  });
}

}  // namespace weft::compiler
