#include "compiler/spirv/quirks.h"

#include <spirv/unified1/OpenCL.std.h>

namespace weft::compiler::spirv {
namespace {

bool calls(const Instruction& instruction, OpenCLLIB::Entrypoints function, const Definitions& definitions) {
  return instruction.op == spv::OpExtInst && instruction[1] == function &&
         definitions[instruction[0]].text(0) == "OpenCL.std";
}

bool converts_to_own_type(const Instruction& instruction, const Definitions& definitions) {
  const spv::Op op = instruction.op;
  return (op == spv::OpUConvert || op == spv::OpSConvert || op == spv::OpFConvert) &&
         definitions[instruction[0]].type == instruction.type;
}

// OpenCL C has this overload, so the translator's output is right.
bool scales_vector_by_scalar(const Instruction& instruction, const Definitions& definitions) {
  return calls(instruction, OpenCLLIB::Ldexp, definitions) && definitions[instruction.type].op == spv::OpTypeVector &&
         definitions.type_of(instruction[3]).op == spv::OpTypeInt;
}

}  // namespace

void repair_quirks(Module& module) {
  const Definitions definitions(module);
  for (Instruction& instruction : module.instructions) {
    if (converts_to_own_type(instruction, definitions)) instruction.op = spv::OpCopyObject;
    // SPIR-V 1.4 dropped the weak form, which never differed.
    if (instruction.op == spv::OpAtomicCompareExchangeWeak) instruction.op = spv::OpAtomicCompareExchange;
    if (instruction.decorates_with(spv::DecorationConstant) && definitions[instruction[0]].op != spv::OpVariable)
      instruction.op = spv::OpNop;
  }
  std::erase_if(module.instructions, [](const Instruction& instruction) { return instruction.op == spv::OpNop; });
}

void hide_quirks(Module& module) {
  const Definitions definitions(module);
  for (Instruction& instruction : module.instructions) {
    if (is_printf(instruction, definitions) || tests_integers(instruction, definitions) ||
        scales_vector_by_scalar(instruction, definitions))
      instruction = {spv::OpUndef, instruction.type, instruction.result, {}};
  }
}

bool is_printf(const Instruction& instruction, const Definitions& definitions) {
  return calls(instruction, OpenCLLIB::Printf, definitions);
}

bool tests_integers(const Instruction& instruction, const Definitions& definitions) {
  if (instruction.op != spv::OpAny && instruction.op != spv::OpAll) return false;
  const Instruction& type = definitions.type_of(instruction[0]);
  return (type.op == spv::OpTypeVector ? definitions[type[0]] : type).op == spv::OpTypeInt;
}

}  // namespace weft::compiler::spirv
