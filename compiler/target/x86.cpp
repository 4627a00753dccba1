// The machine of x86-64.
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include "compiler/target/machine.h"
#include "compiler/target/masked_loads.h"

namespace weft::compiler {
namespace {

constexpr llvm::StringLiteral kTargetTriple = "x86_64-unknown-linux-gnu";

const llvm::Target& x86_target() {
  static const llvm::Target* const kTarget = [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    // Below this many blocks, CodeGenPrepare starts again after each change, which takes quadratic time.
    llvm::cl::getRegisteredOptions()["cgpp-huge-func"]->addOccurrence(0, "", "0");
    keep_masked_loads_apart();
    std::string error;
    return llvm::TargetRegistry::lookupTarget(llvm::Triple(kTargetTriple), error);
  }();
  return *kTarget;
}

// Naming a CPU brings its instructions along with its tuning, so those that `target` lacks are turned off.
std::string feature_list(const target::Target& target, llvm::StringRef cpu) {
  llvm::SmallVector<llvm::StringRef> of_target;
  llvm::StringRef(target.features).split(of_target, ' ');
  llvm::SmallVector<llvm::StringRef> of_cpu;
  llvm::X86::getFeaturesForCPU(cpu, of_cpu);

  std::string features;
  for (const llvm::StringRef feature : of_cpu)
    if (!llvm::is_contained(of_target, feature)) features += "-" + feature.str() + ",";
  for (const llvm::StringRef feature : of_target) features += "+" + feature.str() + ",";
  // On most CPUs, the instructions that gather and scatter are slower than an access for each lane.
  return features + "-prefer-256-bit,+prefer-no-gather,+prefer-no-scatter";
}

}  // namespace

llvm::StringRef tuning_cpu() {
  static const llvm::StringRef kHost = llvm::sys::getHostCPUName();
  return llvm::X86::parseArchX86(kHost, /*Only64Bit=*/true) == llvm::X86::CK_None ? "x86-64" : kHost;
}

std::unique_ptr<llvm::TargetMachine> make_target_machine(const target::Target& target, llvm::StringRef cpu) {
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(
      x86_target().createTargetMachine(llvm::Triple(kTargetTriple), cpu, feature_list(target, cpu), options,
                                       llvm::Reloc::PIC_, llvm::CodeModel::Small, llvm::CodeGenOptLevel::Default));
}

void create_store_fence(llvm::IRBuilderBase& ir) { ir.CreateIntrinsic(llvm::Intrinsic::x86_sse_sfence, {}); }

// AVX-512's own estimate is another one, so the 256-bit form serves there too.
llvm::Function* declare_rsqrt_estimate(llvm::Module& module, const target::Target& target, unsigned lanes) {
  const bool is_wide = target.register_lanes() > 4 && lanes > 4;
  return llvm::Intrinsic::getOrInsertDeclaration(
      &module, is_wide ? llvm::Intrinsic::x86_avx_rsqrt_ps_256 : llvm::Intrinsic::x86_sse_rsqrt_ps);
}

llvm::Function* declare_fine_rsqrt_estimate(llvm::Module& module, const llvm::Type& element, unsigned lanes) {
  using namespace llvm::Intrinsic;
  const bool is_wide = lanes * element.getScalarSizeInBits() > 256;
  if (element.isFloatTy())
    return getOrInsertDeclaration(&module, is_wide ? x86_avx512_rsqrt14_ps_512 : x86_avx512_rsqrt14_ps_256);
  return getOrInsertDeclaration(&module, is_wide ? x86_avx512_rsqrt14_pd_512 : x86_avx512_rsqrt14_pd_256);
}

void forbid_unfused_estimates(llvm::Module& module, const target::Target& target) {
  if (target.has_fma) return;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) function.addFnAttr("reciprocal-estimates", "!divf,!vec-divf");
  }
}

void preserve_all_registers(llvm::Function& function) {
  function.setCallingConv(llvm::CallingConv::PreserveAll);
  // Tuned for most CPUs, it would end with a vzeroupper, which wipes half of each register that it has just restored.
  function.addFnAttr("tune-cpu", "btver2");
}

unsigned debug_relocation_bytes(uint32_t type) { return type == llvm::ELF::R_X86_64_64 ? 8 : 4; }

}  // namespace weft::compiler
