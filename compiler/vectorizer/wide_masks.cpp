#include "compiler/vectorizer/wide_masks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

namespace weft::compiler {

using namespace llvm;
using namespace llvm::PatternMatch;

namespace {

bool is_mask(const Value* value) { return value->getType()->isVectorTy() && value->getType()->isIntOrIntVectorTy(1); }

Type* wide_type(const Value* mask) { return mask->getType()->getWithNewBitWidth(32); }

bool has_words(const Value* value) { return value->getType()->getScalarSizeInBits() == 32; }

bool compares_words(const Value* mask) { return isa<CmpInst>(mask) && has_words(cast<CmpInst>(mask)->getOperand(0)); }

class MaskWidener {
 public:
  MaskWidener(Function& function, bool blends_bits) : ir_(function.getContext()), blends_bits_(blends_bits) {
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function)) {
      for (Instruction& instruction : *block) {
        if (is_mask(&instruction)) masks_.push_back(&instruction);
      }
    }
  }

  void run() {
    // A mask that is made and used within one block is best left to the code generator.
    for (Instruction* mask : masks_) {
      const auto is_widened = [&](const Value* operand) { return is_mask(operand) && wide_.contains(operand); };
      const bool leaves_block = any_of(mask->users(), [&](const User* user) {
        return isa<PHINode>(user) || cast<Instruction>(user)->getParent() != mask->getParent();
      });
      const bool joins_wide_masks =
          is_logic(mask) && (any_of(mask->operand_values(), is_widened) ||
                             (blends_bits_ && any_of(mask->operand_values(), compares_words)));
      if (isa<PHINode>(mask) || leaves_block || joins_wide_masks) wide(mask);
    }
    for (Instruction* mask : masks_) {
      auto* phi = dyn_cast<PHINode>(mask);
      if (!phi) continue;
      for (const auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks())) {
        cast<PHINode>(wide_[phi])->addIncoming(wide(value), block);
      }
    }
    for (Instruction* mask : masks_) {
      if (wide_.contains(mask)) narrow_at_uses(*mask);
    }
    for (Instruction* mask : masks_) {
      if (!is_replaced(mask)) continue;
      mask->replaceAllUsesWith(PoisonValue::get(mask->getType()));
      mask->eraseFromParent();
    }
  }

 private:
  static bool is_logic(const Instruction* mask) {
    return isa<SelectInst, FreezeInst>(mask) || mask->isBitwiseLogicOp();
  }

  bool is_replaced(const Instruction* mask) const {
    return wide_.contains(mask) && (isa<PHINode>(mask) || is_logic(mask));
  }

  Value* wide(Value* mask) {
    auto* instruction = dyn_cast<Instruction>(mask);
    if (Value* known = wide_.lookup(mask)) return known;
    if (auto* parameter = dyn_cast<Argument>(mask)) {
      ir_.SetInsertPointPastAllocas(parameter->getParent());
      return wide_[mask] = ir_.CreateSExt(mask, wide_type(mask));
    }
    if (!instruction) return ir_.CreateSExt(mask, wide_type(mask));
    Value* result = make_wide(*instruction);
    return wide_[mask] = result;
  }

  Value* make_wide(Instruction& mask) {
    if (auto* phi = dyn_cast<PHINode>(&mask)) {
      return PHINode::Create(wide_type(phi), phi->getNumIncomingValues(), phi->getName(), phi->getIterator());
    }
    SmallVector<Value*, 3> operands;
    if (is_logic(&mask)) {
      for (Value* operand : mask.operand_values()) operands.push_back(is_mask(operand) ? wide(operand) : operand);
    }
    ir_.SetInsertPoint(mask.getNextNode());
    if (mask.isBitwiseLogicOp()) return ir_.CreateNAryOp(mask.getOpcode(), operands);
    if (isa<FreezeInst>(mask)) return ir_.CreateFreeze(operands[0]);
    if (!isa<SelectInst>(mask)) return ir_.CreateSExt(&mask, wide_type(&mask));
    if (!is_mask(mask.getOperand(0))) return ir_.CreateSelect(operands[0], operands[1], operands[2]);
    // The arm that is not chosen may be poison.
    if (match(operands[2], m_Zero())) return ir_.CreateAnd(operands[0], ir_.CreateFreeze(operands[1]));
    if (match(operands[1], m_AllOnes())) return ir_.CreateOr(operands[0], ir_.CreateFreeze(operands[2]));
    return ir_.CreateSelect(ir_.CreateIsNeg(operands[0]), operands[1], operands[2]);
  }

  void narrow_at_uses(Instruction& mask) {
    for (Use& use : make_early_inc_range(mask.uses())) {
      auto* user = cast<Instruction>(use.getUser());
      if (is_replaced(user)) continue;
      if (!is_replaced(&mask) && user->getParent() == mask.getParent()) continue;
      ir_.SetInsertPoint(user);
      if (blends_bits_) use_all_bits(*user, wide_[&mask]);
      use.set(ir_.CreateIsNeg(wide_[&mask]));
    }
  }

  // Leaves `user` unused, if it is a blend or tells only whether any or all lanes are set.
  void use_all_bits(Instruction& user, Value* mask) {
    if (isa<SelectInst>(user) && has_words(&user)) {
      // The arm that is not chosen may be poison.
      const auto arm = [&](unsigned index) {
        return ir_.CreateBitCast(ir_.CreateFreeze(user.getOperand(index)), mask->getType());
      };
      Value* chosen = ir_.CreateAnd(mask, arm(1));
      Value* blend = ir_.CreateOr(chosen, ir_.CreateAnd(ir_.CreateNot(mask), arm(2)));
      user.replaceAllUsesWith(ir_.CreateBitCast(blend, user.getType()));
    } else if (isa<BitCastInst>(user) && user.getType()->isIntegerTy()) {
      for (User* test : user.users()) {
        auto* comparison = dyn_cast<ICmpInst>(test);
        if (!comparison || !comparison->isEquality()) continue;
        const bool asks_for_all = match(comparison->getOperand(1), m_AllOnes());
        if (!asks_for_all && !match(comparison->getOperand(1), m_Zero())) continue;
        // By signs, as for other uses: an undefined lane may hold any bits.
        Value* holds =
            ir_.CreateIsNeg(asks_for_all ? ir_.CreateIntMaxReduce(mask, true) : ir_.CreateIntMinReduce(mask, true));
        const bool is_equal = comparison->getPredicate() == ICmpInst::ICMP_EQ;
        comparison->replaceAllUsesWith(is_equal == asks_for_all ? holds : ir_.CreateNot(holds));
      }
    }
  }

  IRBuilder<> ir_;
  const bool blends_bits_;
  SmallVector<Instruction*> masks_;
  DenseMap<const Value*, Value*> wide_;
};

}  // namespace

void widen_masks(Function& function, const target::Target& target) {
  if (!function.isDeclaration()) MaskWidener(function, target.blends_bits).run();
}

}  // namespace weft::compiler
