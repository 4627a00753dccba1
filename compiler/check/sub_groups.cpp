#include "compiler/check/sub_groups.h"

#include <llvm/IR/Module.h>

#include "compiler/analysis/calls.h"
#include "compiler/library/signature.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// void (the lanes that have come, the number that should)
constexpr StringLiteral kMeeting = "weft.meeting";

bool needs_all_lanes(const Function& function) {
  if (!function.isDeclaration()) return false;
  // Those of pipes.
  if (function.getName().starts_with("__sub_group_")) return true;
  const std::optional<Signature> signature = parse_signature(function.getName());
  StringRef name = signature ? StringRef(signature->name) : "";
  name.consume_front("intel_");
  return name.consume_front("sub_group_") &&
         (is_contained({"all", "any", "barrier", "broadcast"}, name) || name.starts_with("reduce_") ||
          name.starts_with("scan_") || name.starts_with("block_"));
}

}  // namespace

void mark_sub_group_functions(Module& module) {
  for (Function* function : to_vector(make_pointer_range(module))) {
    if (!needs_all_lanes(*function)) continue;
    for (User* call : function->users()) {
      IRBuilder<> ir(cast<CallInst>(call));
      Type* number = ir.getInt32Ty();
      Type* word = ir.getInt64Ty();
      Value* ballot = ir.CreateCall(
          module.getOrInsertFunction("_Z16sub_group_balloti", FixedVectorType::get(number, 4), number), ir.getInt32(1));
      const auto half = [&](uint64_t index) { return ir.CreateZExt(ir.CreateExtractElement(ballot, index), word); };
      Value* lanes = ir.CreateShl(half(1), 32);
      lanes = ir.CreateOr(lanes, half(0));
      Value* size = ir.CreateCall(module.getOrInsertFunction("_Z18get_sub_group_sizev", number));
      ir.CreateCall(module.getOrInsertFunction(kMeeting, ir.getVoidTy(), word, word),
                    {lanes, ir.CreateZExt(size, word)});
    }
  }
}

void check_sub_group_functions(CheckBuilder& ir) {
  for (CallInst* meeting : calls_to(ir.kernel, kMeeting)) {
    ir.SetInsertPoint(meeting);
    Value* lanes = meeting->getArgOperand(0);
    Value* size = meeting->getArgOperand(1);
    ir.rarely(ir.CreateICmpNE(ir.CreateUnaryIntrinsic(Intrinsic::ctpop, lanes), size), [&] {
      ir.report(abi::Fault::divergent_sub_group, ir.site_of(*meeting, {{}, Operation::barrier}), {lanes, size});
    });
    meeting->eraseFromParent();
  }
}

}  // namespace weft::compiler
