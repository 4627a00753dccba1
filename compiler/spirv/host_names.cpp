#include "compiler/spirv/host_names.h"

#include <llvm/IR/Module.h>

#include "compiler/ir_contract.h"

namespace weft::compiler::spirv {
namespace {

// HostAccessINTEL, in its first and its final extension.
constexpr Word kEarlyHostAccess = 6147;
constexpr Word kHostAccess = 6188;

}  // namespace

bool gives_host_name(const Instruction& instruction) {
  return instruction.op == spv::OpDecorate && (instruction[1] == kEarlyHostAccess || instruction[1] == kHostAccess);
}

HostNames take_host_names(Module& module) {
  std::unordered_map<Word, std::string> wanted;
  std::erase_if(module.instructions, [&](const Instruction& instruction) {
    if (gives_host_name(instruction)) wanted[instruction[0]] = instruction.text(3);
    return gives_host_name(instruction);
  });
  HostNames names;
  for (const Instruction& instruction : module.instructions) {
    const bool is_name = instruction.op == spv::OpName;
    if (!is_name && !instruction.decorates_with(spv::DecorationLinkageAttributes)) continue;
    if (const auto found = wanted.find(instruction[0]); found != wanted.end())
      names[instruction.text(is_name ? 1 : 2).str()] = found->second;
  }
  return names;
}

void apply_host_names(llvm::Module& module, const HostNames& names) {
  for (const auto& [own, for_host] : names)
    if (llvm::GlobalVariable* variable = module.getNamedGlobal(own))
      variable->addAttribute(kHostNameAttribute, for_host);
}

}  // namespace weft::compiler::spirv
