// The machine of AArch64.
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/AArch64TargetParser.h>
#include <llvm/TargetParser/Host.h>

#include "compiler/target/machine.h"

namespace weft::compiler {

// Only its address matters here.
namespace libgcc {
void clear_cache() asm("__clear_cache");
}  // namespace libgcc

namespace {

using llvm::ArrayRef;
using llvm::IRBuilderBase;
using llvm::Value;

bool initialise() {
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  return true;
}

// Naming a CPU brings its instructions along with its tuning, so all are turned off before those of `target` go on.
// Each later version of the architecture implies 8.1.
std::string feature_list(const target::Target& target) {
  std::string features = "-v8.1a";
  for (const llvm::AArch64::ExtensionInfo& extension : llvm::AArch64::Extensions)
    if (!extension.NegTargetFeature.empty()) features += "," + extension.NegTargetFeature.str();
  for (const llvm::StringRef feature : llvm::split(target.features, ' ')) features += ",+" + feature.str();
  return features;
}

// The instruction has 8 right bits, and a step of Newton's method doubles them. At zero and infinity the step's factor
// is a NaN, and the estimate is already right.
Value* estimate_inverse_root(IRBuilderBase& ir, ArrayRef<Value*> inputs) {
  Value* x = inputs.front();
  Value* rough = ir.CreateUnaryIntrinsic(llvm::Intrinsic::aarch64_neon_frsqrte, x);
  Value* factor = ir.CreateBinaryIntrinsic(llvm::Intrinsic::aarch64_neon_frsqrts, ir.CreateFMul(x, rough), rough);
  Value* least = llvm::ConstantFP::get(x->getType(), 0.5);
  return ir.CreateFMul(rough, ir.CreateBinaryIntrinsic(llvm::Intrinsic::aarch64_neon_fmaxnm, factor, least));
}

template <llvm::Intrinsic::ID kId>
Value* dot_product(IRBuilderBase& ir, ArrayRef<Value*> inputs) {
  llvm::Type* sums = inputs.front()->getType();
  llvm::Type* bytes = llvm::FixedVectorType::get(ir.getInt8Ty(), 16);
  return ir.CreateIntrinsic(
      kId, {sums, bytes},
      {llvm::Constant::getNullValue(sums), ir.CreateBitCast(inputs[0], bytes), ir.CreateBitCast(inputs[1], bytes)});
}

// A choice between what was compared would become fminnm or fmaxnm, which treat zeros and signalling NaNs otherwise.
void keep_choice(llvm::SelectInst& choice) {
  if (!choice.getType()->isFPOrFPVectorTy() || (choice.hasNoNaNs() && choice.hasNoSignedZeros())) return;
  if (!llvm::isa<llvm::FCmpInst>(choice.getCondition())) return;
  llvm::Use& arm = choice.getOperandUse(llvm::isa<llvm::Constant>(choice.getTrueValue()) ? 1 : 2);
  arm.set(llvm::IRBuilder<>(&choice).CreateFreeze(arm));
}

// A negation would make it fnmadd, whose zero has the other sign. A scaling would make a conversion one from fixed
// point, which does not overflow first. Neither has a form for vectors.
bool would_merge_wrongly(const llvm::Instruction& instruction) {
  if (llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(instruction)) return instruction.getType()->isHalfTy();
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == llvm::Intrinsic::fma && !call->hasNoSignedZeros() &&
         call->getType()->getPrimitiveSizeInBits() == call->getType()->getScalarSizeInBits();
}

void keep_apart(llvm::Instruction& result) {
  llvm::CallInst* fence = llvm::IRBuilder<>(result.getNextNode()).CreateArithmeticFence(&result, result.getType());
  result.replaceUsesWithIf(fence, [&](const llvm::Use& use) { return use.getUser() != fence; });
}

// Without arithmetic on halves, it would go through float, which changes a signalling NaN.
void copy_sign_as_bits(llvm::IntrinsicInst& call) {
  if (call.getIntrinsicID() != llvm::Intrinsic::copysign || !call.getType()->isHalfTy()) return;
  llvm::IRBuilder<> ir(&call);
  const auto bits = [&](unsigned argument, uint16_t mask) {
    return ir.CreateAnd(ir.CreateBitCast(call.getArgOperand(argument), ir.getInt16Ty()), mask);
  };
  Value* magnitude = bits(0, 0x7fff);
  call.replaceAllUsesWith(ir.CreateBitCast(ir.CreateOr(magnitude, bits(1, 0x8000)), call.getType()));
}

}  // namespace

// LLVM's generic CPU runs instructions in order, as few of those that it does not know do.
llvm::StringRef tuning_cpu() {
  // Not getHostCPUName, which prints if it cannot read the file.
  static const llvm::StringRef kHost = [] {
    const auto file = llvm::MemoryBuffer::getFileAsStream("/proc/cpuinfo");
    return llvm::sys::detail::getHostCPUNameForARM(file ? (*file)->getBuffer() : "");
  }();
  return kHost == "generic" || !llvm::AArch64::parseCpu(kHost) ? "neoverse-n1" : kHost;
}

std::unique_ptr<llvm::TargetMachine> make_target_machine(const target::Target& target, llvm::StringRef cpu) {
  [[maybe_unused]] static const bool kIsInitialised = initialise();
  return make_target_machine("aarch64-unknown-linux-gnu", cpu, feature_list(target));
}

// Such stores are ordered as all others are.
void create_store_fence(IRBuilderBase& /*ir*/) {}

std::optional<LanewiseInstruction> find_instruction(llvm::StringRef routine, const llvm::Type& /*type*/,
                                                    const target::Target& /*target*/) {
  if (routine == "rsqrt_estimate") return LanewiseInstruction{4, estimate_inverse_root};
  if (routine == "signed_dot") return LanewiseInstruction{4, dot_product<llvm::Intrinsic::aarch64_neon_sdot>};
  if (routine == "unsigned_dot") return LanewiseInstruction{4, dot_product<llvm::Intrinsic::aarch64_neon_udot>};
  return std::nullopt;
}

void guide_code_generator(llvm::Module& module, const target::Target& /*target*/) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(&instruction)) keep_choice(*choice);
      if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) copy_sign_as_bits(*call);
      if (would_merge_wrongly(instruction)) keep_apart(instruction);
    }
  }
}

std::map<std::string, const void*> machine_routines() {
  return {{"__clear_cache", reinterpret_cast<const void*>(libgcc::clear_cache)}};
}

void preserve_all_registers(llvm::Function& function) { function.setCallingConv(llvm::CallingConv::PreserveAll); }

unsigned debug_relocation_bytes(uint32_t type) { return type == llvm::ELF::R_AARCH64_ABS64 ? 8 : 4; }

}  // namespace weft::compiler
