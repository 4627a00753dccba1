#include "compiler/check/uninitialized.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "compiler/analysis/calls.h"
#include "compiler/check/private_taints.h"
#include "compiler/check/taints.h"
#include "compiler/check/unwritten_pattern.h"
#include "compiler/check/variables.h"
#include "compiler/ir_contract.h"
#include "compiler/library/signature.h"

namespace weft::compiler {

using namespace llvm;
using abi::Purpose;

namespace {

// void (...), with one value.
constexpr StringLiteral kPassed = "weft.passed";
constexpr unsigned kPrintfValues = 3;

// Broadcasts and shuffles are not among these, since they take only some work-items' values.
bool uses_all_its_values(const Function& function) {
  const std::optional<Signature> signature = parse_signature(function.getName());
  if (!signature || !function.isDeclaration()) return false;
  const StringRef name = signature->name;
  return name.starts_with("write_image") ||
         (name.contains("_group_") && (name.contains("_reduce_") || name.ends_with("_all") || name.ends_with("_any")));
}

void mark_passed(Instruction& user, Value* value) {
  if (isa<Constant>(value) || value->getType()->isPointerTy()) return;
  IRBuilder<> ir(&user);
  ir.CreateCall(user.getModule()->getOrInsertFunction(kPassed, FunctionType::get(ir.getVoidTy(), true)), value);
}

// Clang stores a float3 as a float4.
bool is_padded(const Value& stored) {
  const auto* shuffle = dyn_cast<ShuffleVectorInst>(&stored);
  return shuffle && element_count(shuffle->getOperand(0)->getType()) == 3 && element_count(shuffle->getType()) == 4;
}

// Optimised SPIR-V copies a struct member by member, padding included.
bool may_copy_member(const CheckSite& site, const StoreInst& store) {
  const auto* step = dyn_cast<GEPOperator>(store.getPointerOperand()->stripPointerCasts());
  const bool is_member = site.element_bytes > site.bytes ||
                         (step && step->getSourceElementType()->isIntegerTy(8) && step->hasAllConstantIndices());
  return is_member && isa<SelectInst, PHINode, InsertElementInst>(store.getValueOperand());
}

class Checker {
 public:
  Checker(CheckBuilder& ir, const KernelAccesses& accesses)
      : ir_(ir), accesses_(accesses), taints_(ir), cells_(ir, accesses) {
    for (const Access& access : accesses.all) {
      if (isa<MemTransferInst>(access.instruction) && !access.writes()) sources_[access.instruction] = &access;
    }
  }

  // Accesses go from the end, so that splitting a block moves few instructions.
  void run() {
    const SmallVector<Instruction*> original(make_pointer_range(instructions(ir_.kernel)));
    for (Instruction* load : original) {
      if (!isa<LoadInst>(load) || load->use_empty() || !can_be_tainted(load->getType())) continue;
      if (const GlobalVariable* unwritten = unwritten_source_of(*load))
        taints_.add_source(*load, ConstantInt::get(taint_type(load->getType()), taint_of(*unwritten)), true);
    }
    for (const Access& access : reverse(accesses_.all)) {
      if (isa<LoadInst>(access.instruction)) add_load(access);
    }
    taints_.spread();
    for (const Access& access : reverse(accesses_.all)) add_uses(access);
    for (Instruction* instruction : reverse(original)) add_other_use(*instruction);
  }

 private:
  bool is_global(const Access& access) const { return may_reach_buffer(ir_.table, access); }

  uint32_t taint_of(const GlobalVariable& unwritten) {
    std::vector<std::string>& names = ir_.table.variables;
    if (names.size() + 1 == abi::kTaintVariableMask && !numbers_.contains(name_of(unwritten)))
      return abi::kTaintVariableMask;
    const auto [number, is_new] = numbers_.try_emplace(name_of(unwritten), names.size() + 1);
    if (is_new) names.push_back(name_of(unwritten).str());
    return number->second;
  }

  void add_load(const Access& access) {
    Instruction* load = access.instruction;
    Type* type = load->getType();
    if (load->use_empty() || !can_be_tainted(type)) return;
    ir_.SetInsertPoint(load->getNextNode());
    ir_.SetCurrentDebugLocation(load->getDebugLoc());
    Value* taint = cells_.load(access, type);
    const bool may_be_private = taint != nullptr;
    if (is_global(access) && can_show_pattern(load->getDataLayout(), type)) {
      // The offsets of other accesses are to follow the value too, and its own test is not.
      Instruction* stand_in = ir_.Insert(new FreezeInst(PoisonValue::get(type)));
      load->replaceAllUsesWith(stand_in);
      const Sifted sifted = sift_read(ir_, access, load, ir_.getInt64(0));
      stand_in->replaceAllUsesWith(sifted.value);
      stand_in->eraseFromParent();
      load = cast<Instruction>(sifted.value);
      taint = taints_.either(taint, sifted.taint);
    }
    if (taint) taints_.add_source(*load, taint, may_be_private);
  }

  void report_if(Value* taint, const Instruction& user, Purpose purpose) {
    taint = ir_.CreateFreeze(taint);
    ir_.rarely(ir_.CreateIsNotNull(taint), [&] {
      ir_.report(abi::Fault::unwritten_use, ir_.site_of(user, {}),
                 {ir_.CreateZExt(taint, ir_.getInt64Ty()), ir_.getInt64(static_cast<uint64_t>(purpose))});
    });
  }

  // A vector may have components that the program never fills, so one written component will do.
  void require_value(const Instruction& user, const Value* value, Purpose purpose) {
    if (Value* taint = taints_.as_read_by(user, value))
      report_if(regroup(ir_, elements_of(ir_, taint), 1).front(), user, purpose);
  }

  // Null if it is sure not to be, and otherwise true for local and global memory.
  Value* is_shared(const Access& access) {
    Value* shared = ir_.getTrue();
    bool may_be_shared = access.sources.may_leave_objects;
    for (const uint32_t index : access.sources.objects) {
      const bool is_private = ir_.table.objects[index].kind == CheckObject::Kind::private_variable;
      may_be_shared |= !is_private && index != abi::kNoObject;
    }
    if (!may_be_shared) return nullptr;
    for (const uint32_t index : access.sources.objects) {
      if (ir_.table.objects[index].kind == CheckObject::Kind::private_variable)
        shared = ir_.CreateAnd(ir_.CreateICmpNE(access.object, ir_.getInt64(index)), shared);
    }
    return shared;
  }

  void add_store(const Access& access, StoreInst& store) {
    Value* value = store.getValueOperand();
    cells_.store(access, value->getType(), taints_.of(value));
    if (is_global(access)) note_write(ir_, access, value);
    Value* shared = taints_.of(value) ? is_shared(access) : nullptr;
    if (!shared) return;
    Elements meant = elements_of(ir_, taints_.as_read_by(store, value));
    if (is_padded(*value)) meant.pop_back();
    Value* taint = regroup(ir_, meant, 1).front();
    if (may_copy_member(ir_.table.sites[access.site], store))
      shared = ir_.CreateAnd(ir_.CreateIsNotNull(ir_.CreateAnd(taint, abi::kTaintVariableMask)), shared);
    report_if(ir_.CreateSelect(shared, taint, ir_.getInt32(0)), store, Purpose::store);
  }

  void add_update(const Access& access) {
    Instruction& instruction = *access.instruction;
    auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    Value* value = instruction.getOperand(instruction.getNumOperands() - 1);
    require_value(instruction, value, Purpose::store);
    cells_.store(access, value->getType(), nullptr);
    if (!is_global(access)) return;
    const bool overwrites = update && update->getOperation() == AtomicRMWInst::Xchg;
    if (!overwrites) require_written(ir_, access);
    if (update && !overwrites) {
      ir_.SetInsertPoint(instruction.getNextNode());
      value = buildAtomicRMWValue(update->getOperation(), ir_, update, value);
    }
    note_write(ir_, access, value);
  }

  // Copying a struct uses none of its members. Each keeps what it has, or lacks.
  void add_copy(const Access& target) {
    if (const GlobalVariable* unwritten = unwritten_source_of(*target.instruction))
      return cells_.fill(target, taint_of(*unwritten));
    const Access* source = sources_.lookup(target.instruction);
    cells_.copy(target, source);
    ir_.SetInsertPoint(target.instruction->getNextNode());
    if (is_global(target)) ir_.when(is_shared(target), [&] { note_copy(ir_, target, source); });
    if (source && is_global(*source)) ir_.when(cells_.reaches(target), [&] { sift_copy(target, *source); });
  }

  void sift_copy(const Access& target, const Access& source) {
    const auto* known = dyn_cast<ConstantInt>(target.bytes());
    const Align step = commonAlignment(std::min({target.alignment, source.alignment, Align::Of<uint32_t>()}),
                                       known ? known->getZExtValue() : 1);
    Type* type = ir_.getIntNTy(8 * step.value());
    ir_.repeat(ir_.CreateLShr(ir_.CreateZExt(target.bytes(), ir_.getInt64Ty()), Log2(step)), [&](Value* turn) {
      Value* within = ir_.CreateShl(turn, Log2(step));
      Value* place = ir_.CreatePtrAdd(target.pointer(), within);
      const Sifted sifted = sift_read(ir_, source, ir_.CreateAlignedLoad(type, place, step), within);
      ir_.rarely(ir_.CreateIsNotNull(sifted.taint), [&] {
        ir_.CreateAlignedStore(sifted.value, place, step);
        cells_.store(target, type, sifted.taint, within);
      });
    });
  }

  void add_uses(const Access& access) {
    Instruction& instruction = *access.instruction;
    ir_.SetInsertPoint(&instruction);
    require_value(instruction, access.pointer(), Purpose::address);
    if (!access.writes()) return;
    if (auto* store = dyn_cast<StoreInst>(&instruction)) return add_store(access, *store);
    if (isa<MemTransferInst>(instruction)) return add_copy(access);
    if (isa<MemSetInst>(instruction)) return cells_.fill(access, 0);
    add_update(access);
  }

  void add_other_use(Instruction& instruction) {
    ir_.SetInsertPoint(&instruction);
    if (callee_name(instruction) == kPassed) {
      require_value(instruction, instruction.getOperand(0), Purpose::call);
      instruction.eraseFromParent();
    } else if (isa<BranchInst, SwitchInst>(instruction) && !is_trusted(instruction)) {
      require_value(instruction, instruction.getOperand(0), Purpose::branch);
    }
  }

  CheckBuilder& ir_;
  const KernelAccesses& accesses_;
  Taints taints_;
  PrivateTaints cells_;
  DenseMap<const Instruction*, const Access*> sources_;  // Of copies.
  StringMap<uint32_t> numbers_;                          // Of variables.
};

}  // namespace

void mark_passed_values(Module& module) {
  for (Function* function : to_vector(make_pointer_range(module))) {
    const bool prints = function->getName() == kPrintfFunction;
    if (!prints && !uses_all_its_values(*function)) continue;
    for (User* user : function->users()) {
      auto* call = cast<CallInst>(user);
      for (Value* argument : call->args()) mark_passed(*call, argument);
      Value* values = prints ? call->getArgOperand(kPrintfValues) : nullptr;
      if (!isa_and_present<AllocaInst>(values)) continue;
      for (User* place : values->users()) {
        for (User* store : place->users()) {
          if (place != call && isa<StoreInst>(store)) mark_passed(*call, store->getOperand(0));
        }
      }
    }
  }
}

void check_unwritten_values(CheckBuilder& ir, const KernelAccesses& accesses) {
  Checker(ir, accesses).run();
  zero_new_variables(*ir.kernel.getParent());
}

}  // namespace weft::compiler
