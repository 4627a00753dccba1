#include "compiler/frontend/intrinsics.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

namespace weft::compiler {

namespace intrinsic = llvm::Intrinsic;

bool is_allowed(const llvm::IntrinsicInst& call) {
  const intrinsic::ID id = call.getIntrinsicID();
  if (id == intrinsic::sincospi) return false;  // glibc lacks it.
  // The code generator fails on these.
  if ((id == intrinsic::maximum || id == intrinsic::minimum) && call.getType()->getScalarType()->isFP128Ty())
    return false;
  const llvm::StringRef name = intrinsic::getBaseName(id);
  return llvm::isTriviallyVectorizable(id) || call.isAssumeLikeIntrinsic() ||
         llvm::isa<llvm::MemIntrinsic, llvm::BinaryOpIntrinsic, llvm::ConstrainedFPIntrinsic>(call) ||
         name.starts_with("llvm.vector.reduce.") || name.starts_with("llvm.masked.") ||
         llvm::is_contained({intrinsic::allow_runtime_check,
                             intrinsic::annotation,
                             intrinsic::arithmetic_fence,
                             intrinsic::clear_cache,
                             intrinsic::convert_from_fp16,
                             intrinsic::convert_to_fp16,
                             intrinsic::donothing,
                             intrinsic::expect,
                             intrinsic::expect_with_probability,
                             intrinsic::frexp,
                             intrinsic::get_rounding,
                             intrinsic::is_constant,
                             intrinsic::launder_invariant_group,
                             intrinsic::ldexp,
                             intrinsic::modf,
                             intrinsic::prefetch,
                             intrinsic::ptrmask,
                             intrinsic::readcyclecounter,
                             intrinsic::readsteadycounter,
                             intrinsic::sincos,
                             intrinsic::strip_invariant_group},
                            id);
}

std::string builtin_name(const llvm::IntrinsicInst& call) {
  switch (call.getIntrinsicID()) {
    case intrinsic::eh_dwarf_cfa:
      return "__builtin_dwarf_cfa";
    case intrinsic::eh_return_i32:
    case intrinsic::eh_return_i64:
      return "__builtin_eh_return";
    case intrinsic::eh_unwind_init:
      return "__builtin_unwind_init";
    case intrinsic::frameaddress:
      return "__builtin_frame_address";
    case intrinsic::returnaddress:
      return "__builtin_return_address";
    case intrinsic::stackaddress:
      return "__builtin_stack_address";
    default:
      return intrinsic::getBaseName(call.getIntrinsicID()).str();
  }
}

}  // namespace weft::compiler
