#include "compiler/spirv/names.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <unordered_set>

namespace weft::compiler::spirv {
namespace {

// Functions named "spirv.llvm_..." stand for intrinsics of some release of LLVM, and have bodies that do the same.
constexpr auto kReservedPrefixes = std::to_array<llvm::StringRef>({"llvm.", "spirv.", "weft.", "<", "\1"});

bool is_reserved(llvm::StringRef name) {
  return name.empty() || llvm::any_of(kReservedPrefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

}  // namespace

llvm::Error make_names_safe(Module& module) {
  std::erase_if(module.instructions, [](const Instruction& instruction) {
    if (instruction.op == spv::OpName) return is_reserved(instruction.text(1));
    return instruction.decorates_with(spv::DecorationLinkageAttributes) && is_reserved(instruction.text(2));
  });

  std::unordered_set<Word> linked;
  std::unordered_set<Word> symbols;
  for (const Instruction& instruction : module.instructions) {
    if (instruction.op == spv::OpEntryPoint) {
      if (is_reserved(instruction.text(2))) return llvm::createStringError("a kernel has a reserved name");
      linked.insert(instruction[1]);
    }
    if (instruction.decorates_with(spv::DecorationLinkageAttributes)) linked.insert(instruction[0]);
    const bool is_global = instruction.op == spv::OpVariable && instruction[0] != spv::StorageClassFunction;
    if (is_global || instruction.op == spv::OpFunction) symbols.insert(instruction.result);
  }

  std::erase_if(module.instructions, [&](const Instruction& instruction) {
    return instruction.op == spv::OpName && linked.contains(instruction[0]);
  });
  for (Instruction& instruction : module.instructions) {
    if (instruction.op != spv::OpName || !symbols.contains(instruction[0])) continue;
    const std::string unique = (instruction.text(1) + "." + llvm::Twine(instruction[0])).str();
    instruction.operands.resize(1);
    append_text(instruction.operands, unique);
  }
  return llvm::Error::success();
}

}  // namespace weft::compiler::spirv
