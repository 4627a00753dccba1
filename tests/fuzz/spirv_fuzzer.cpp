// Any bytes are either refused as SPIR-V, or survive the edits that come before the validator has seen them.

#include <fuzzer/FuzzedDataProvider.h>

#include <string>

#include "compiler/spirv/constants.h"
#include "compiler/spirv/hints.h"
#include "compiler/spirv/layout.h"
#include "compiler/spirv/module.h"
#include "compiler/spirv/quirks.h"
#include "tests/fuzz/require.h"

namespace {

using namespace weft::compiler::spirv;

void read_and_edit(const std::string& bytes) {
  auto module = read_module(bytes);
  if (!module) return weft::fuzz::require(!llvm::toString(module.takeError()).empty(), "a refusal has a cause");
  remove_hints(*module, /*keeps_debug_info=*/false);
  repair_quirks(*module);
  hide_quirks(*module);
  sort_blocks(*module);
  complete_interfaces(*module);
  constant_sizes(*module);
  const std::string written = write_module(*module);
  weft::fuzz::require(write_module(llvm::cantFail(read_module(written))) == written, "a module survives a round trip");
}

// Raw bytes rarely have lengths that add up, or ids that meet.
Module well_formed_module(FuzzedDataProvider& input) {
  constexpr Word kLastId = 12;
  constexpr Word kMaxOperands = 7;
  Module module{.version = 0x010400, .bound = kLastId + 1, .instructions = {}};
  while (input.remaining_bytes() > 0) {
    Instruction& instruction = module.instructions.emplace_back();
    instruction.op = static_cast<spv::Op>(input.ConsumeIntegralInRange<Word>(0, spv::OpPtrDiff));
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(instruction.op, &has_result, &has_type);
    if (has_type) instruction.type = input.ConsumeIntegralInRange<Word>(1, kLastId);
    if (has_result) instruction.result = input.ConsumeIntegralInRange<Word>(1, kLastId);
    instruction.operands.resize(input.ConsumeIntegralInRange<Word>(0, kMaxOperands));
    for (Word& operand : instruction.operands)
      operand = input.ConsumeBool() ? input.ConsumeIntegralInRange<Word>(0, kLastId) : input.ConsumeIntegral<Word>();
  }
  return module;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  read_and_edit({data, data + size});
  FuzzedDataProvider input(data, size);
  read_and_edit(write_module(well_formed_module(input)));
  return 0;
}
