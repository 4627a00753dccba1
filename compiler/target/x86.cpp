// The machine of x86-64.
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include "compiler/target/machine.h"
#include "compiler/target/masked_loads.h"

namespace weft::compiler {

// Only their addresses matter here.
namespace libgcc {
void half_to_float() asm("__extendhfsf2");
void half_to_double() asm("__extendhfdf2");
void float_to_half() asm("__truncsfhf2");
void double_to_half() asm("__truncdfhf2");
}  // namespace libgcc

namespace {

bool initialise() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  keep_masked_loads_apart();
  return true;
}

LanewiseInstruction estimate(llvm::Intrinsic::ID id, unsigned lanes) {
  return {lanes, [id](llvm::IRBuilderBase& ir, llvm::ArrayRef<llvm::Value*> inputs) {
            llvm::Function* callee = llvm::Intrinsic::getOrInsertDeclaration(ir.GetInsertBlock()->getModule(), id);
            llvm::SmallVector<llvm::Value*, 3> arguments(inputs);
            // It may also take a value for the lanes that it leaves out, and a mask.
            for (llvm::Type* type : callee->getFunctionType()->params().drop_front(inputs.size()))
              arguments.push_back(llvm::Constant::getAllOnesValue(type));
            return ir.CreateCall(callee, arguments);
          }};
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
  [[maybe_unused]] static const bool kIsInitialised = initialise();
  return make_target_machine("x86_64-unknown-linux-gnu", cpu, feature_list(target, cpu));
}

void create_store_fence(llvm::IRBuilderBase& ir) { ir.CreateIntrinsic(llvm::Intrinsic::x86_sse_sfence, {}); }

std::optional<LanewiseInstruction> find_instruction(llvm::StringRef routine, const llvm::Type& type,
                                                    const target::Target& target) {
  using namespace llvm::Intrinsic;
  const uint64_t bits = type.getPrimitiveSizeInBits();
  // AVX-512's own estimate is another one, so the 256-bit form serves there too.
  if (routine == "rsqrt_estimate") {
    return target.register_lanes() > 4 && bits > 128 ? estimate(x86_avx_rsqrt_ps_256, 8)
                                                     : estimate(x86_sse_rsqrt_ps, 4);
  }
  if (routine != "fine_rsqrt_estimate") return std::nullopt;
  if (type.getScalarType()->isFloatTy())
    return bits > 256 ? estimate(x86_avx512_rsqrt14_ps_512, 16) : estimate(x86_avx512_rsqrt14_ps_256, 8);
  return bits > 256 ? estimate(x86_avx512_rsqrt14_pd_512, 8) : estimate(x86_avx512_rsqrt14_pd_256, 4);
}

// Relaxed math lets the code generator divide by refining an estimate. Without FMA, that misses OpenCL's 2.5 ulp.
void guide_code_generator(llvm::Module& module, const target::Target& target) {
  if (target.has_fma) return;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) function.addFnAttr("reciprocal-estimates", "!divf,!vec-divf");
  }
}

std::map<std::string, const void*> machine_routines() {
  const auto address = [](auto* function) { return reinterpret_cast<const void*>(function); };
  return {{"__extendhfsf2", address(libgcc::half_to_float)},
          {"__extendhfdf2", address(libgcc::half_to_double)},
          {"__truncsfhf2", address(libgcc::float_to_half)},
          {"__truncdfhf2", address(libgcc::double_to_half)}};
}

void preserve_all_registers(llvm::Function& function) {
  function.setCallingConv(llvm::CallingConv::PreserveAll);
  // Tuned for most CPUs, it would end with a vzeroupper, which wipes half of each register that it has just restored.
  function.addFnAttr("tune-cpu", "btver2");
}

unsigned debug_relocation_bytes(uint32_t type) { return type == llvm::ELF::R_X86_64_64 ? 8 : 4; }

}  // namespace weft::compiler
