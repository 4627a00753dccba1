#include "compiler/jit/target.h"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <array>

#include "compiler/jit/masked_loads.h"

namespace weft::compiler {
namespace {

// What each instruction set adds to the one before it.
constexpr std::array<llvm::StringLiteral, abi::kIsaNames.size()> kFeatures = {
    "64bit x87 cmov cx8 sse sse2 sse3 ssse3 sse4.1",
    "sse4.2 popcnt avx",
    "avx2 fma f16c bmi bmi2",
    "avx512f avx512vl avx512bw avx512dq avx512cd",
};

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

// Naming a CPU brings its instructions along with its tuning, so those that `isa` lacks are turned off.
std::string feature_list(abi::Isa isa, llvm::StringRef cpu) {
  llvm::SmallVector<llvm::StringRef> of_isa;
  for (size_t level = 0; level <= static_cast<size_t>(isa); ++level) kFeatures[level].split(of_isa, ' ');
  llvm::SmallVector<llvm::StringRef> of_cpu;
  llvm::X86::getFeaturesForCPU(cpu, of_cpu);

  std::string features;
  for (const llvm::StringRef feature : of_cpu)
    if (!llvm::is_contained(of_isa, feature)) features += "-" + feature.str() + ",";
  for (const llvm::StringRef feature : of_isa) features += "+" + feature.str() + ",";
  return features + "-prefer-256-bit";
}

}  // namespace

llvm::StringRef tuning_cpu() {
  static const llvm::StringRef kHost = llvm::sys::getHostCPUName();
  return llvm::X86::parseArchX86(kHost, /*Only64Bit=*/true) == llvm::X86::CK_None ? "x86-64" : kHost;
}

std::unique_ptr<llvm::TargetMachine> make_target_machine(abi::Isa isa, llvm::StringRef cpu) {
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(
      x86_target().createTargetMachine(llvm::Triple(kTargetTriple), cpu, feature_list(isa, cpu), options,
                                       llvm::Reloc::PIC_, llvm::CodeModel::Small, llvm::CodeGenOptLevel::Default));
}

}  // namespace weft::compiler
