#include "compiler/target/masked_loads.h"

#include <llvm/CodeGen/MachineFunctionPass.h>
#include <llvm/CodeGen/MachineInstrBuilder.h>
#include <llvm/CodeGen/MachineRegisterInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetInstrInfo.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/Target/RegisterTargetPassConfigCallback.h>

namespace weft::compiler {

using namespace llvm;

namespace {

// The x86 opcodes are private to LLVM. Their names end in "k" with a mask, and in "kz" with one that zeroes.
bool is_masked_load(const MachineInstr& instruction, const TargetInstrInfo& opcodes) {
  if (!instruction.canFoldAsLoad()) return false;
  const StringRef name = opcodes.getName(instruction.getOpcode());
  return name.ends_with("k") || name.ends_with("kz");
}

// Gives each masked load a second user: a dead copy, which the pass after the peephole pass removes.
class CopyMaskedLoads : public MachineFunctionPass {
 public:
  CopyMaskedLoads() : MachineFunctionPass(identity) {}

  StringRef getPassName() const override { return "Copy masked loads"; }

  void getAnalysisUsage(AnalysisUsage& usage) const override {
    usage.setPreservesAll();
    MachineFunctionPass::getAnalysisUsage(usage);
  }

  bool runOnMachineFunction(MachineFunction& function) override {
    if (skipFunction(function.getFunction())) return false;
    const TargetInstrInfo& opcodes = *function.getSubtarget().getInstrInfo();
    bool changed = false;
    for (MachineBasicBlock& block : function) {
      for (MachineInstr& load : block) {
        if (!is_masked_load(load, opcodes)) continue;
        const Register loaded = load.getOperand(0).getReg();
        BuildMI(block, std::next(load.getIterator()), load.getDebugLoc(), opcodes.get(TargetOpcode::COPY),
                function.getRegInfo().cloneVirtualRegister(loaded))
            .addReg(loaded);
        changed = true;
      }
    }
    return changed;
  }

 private:
  static inline char identity = 0;
};

}  // namespace

void keep_masked_loads_apart() {
  // Never destroyed, since another thread may be compiling when the process exits.
  [[maybe_unused]] static const auto* const kRegistration =
      new RegisterTargetPassConfigCallback([](TargetMachine&, PassManagerBase&, TargetPassConfig* passes) {
        passes->insertPass(&MachineSinkingLegacyID, new CopyMaskedLoads);
      });
}

}  // namespace weft::compiler
