#include "compiler/spirv/hints.h"

#include <llvm/ADT/STLExtras.h>

#include <array>
#include <unordered_set>

#include "compiler/spirv/host_names.h"

namespace weft::compiler::spirv {
namespace {

// NoSignedWrap and NoUnsignedWrap are hints too, but they let the vectorizer see strides.
constexpr auto kMeaningfulDecorations =
    std::to_array<Word>({spv::DecorationSpecId, spv::DecorationCPacked, spv::DecorationBuiltIn, spv::DecorationVolatile,
                         spv::DecorationConstant, spv::DecorationSaturatedConversion, spv::DecorationFuncParamAttr,
                         spv::DecorationFPRoundingMode, spv::DecorationFPFastMathMode, spv::DecorationLinkageAttributes,
                         spv::DecorationAlignment, spv::DecorationNoSignedWrap, spv::DecorationNoUnsignedWrap});

// By number, since Debian's header lacks most of them.
constexpr auto kHintCapabilities = std::to_array<Word>({
    5886,  // UnstructuredLoopControlsINTEL
    5888,  // FPGALoopControlsINTEL
    5910,  // MemoryAccessAliasingINTEL
    5939,  // RuntimeAlignedAttributeINTEL
    6094,  // OptNoneEXT
    6146,  // GlobalVariableDecorationsINTEL
    6169,  // FPMaxErrorINTEL
    6187,  // GlobalVariableHostAccessINTEL
    6189,  // GlobalVariableFPGADecorationsINTEL
    6441,  // CacheControlsINTEL
});

constexpr Word kFunctionControls =
    Word{spv::FunctionControlInlineMask} | spv::FunctionControlPureMask | spv::FunctionControlConstMask;
constexpr Word kLoopControls = Word{spv::LoopControlUnrollMask} | spv::LoopControlDontUnrollMask;

bool is_hint(const Instruction& instruction) {
  switch (instruction.op) {
    case spv::OpNop:
    case spv::OpSource:
    case spv::OpSourceContinued:
    case spv::OpSourceExtension:
    case spv::OpModuleProcessed:
    case spv::OpMemberName:
    case spv::OpMemberDecorate:
    case spv::OpGroupMemberDecorate:
    case spv::OpDecorateString:
    case spv::OpMemberDecorateString:
    case spv::OpLoopControlINTEL:
    case spv::OpAliasDomainDeclINTEL:
    case spv::OpAliasScopeDeclINTEL:
    case spv::OpAliasScopeListDeclINTEL:
      return true;
    case spv::OpDecorate:
      return !llvm::is_contained(kMeaningfulDecorations, instruction[1]) && !gives_host_name(instruction);
    case spv::OpDecorateId:
      return instruction[1] != spv::DecorationAlignmentId;
    case spv::OpCapability:
      return llvm::is_contained(kHintCapabilities, instruction[0]);
    default:
      return false;
  }
}

void remove_unneeded_instruction_sets(Module& module, bool keeps_debug_info) {
  std::unordered_set<Word> removed;
  std::erase_if(module.instructions, [&](const Instruction& instruction) {
    const llvm::StringRef name = instruction.text(0);
    const bool is_debug_info = name == "OpenCL.DebugInfo.100" || name == "SPIRV.debug" || name == "DebugInfo";
    const bool goes = instruction.op == spv::OpExtInstImport
                          ? name.starts_with("NonSemantic.") || (is_debug_info && !keeps_debug_info)
                          : instruction.op == spv::OpExtInst && removed.contains(instruction[0]);
    if (goes) removed.insert(instruction.result);
    return goes;
  });
  std::erase_if(module.instructions, [&](const Instruction& instruction) {
    return instruction.op == spv::OpName && removed.contains(instruction[0]);
  });
}

void dissolve_decoration_groups(Module& module) {
  std::unordered_map<Word, std::vector<Instruction>> groups;
  for (const Instruction& instruction : module.instructions)
    if (instruction.op == spv::OpDecorationGroup) groups.try_emplace(instruction.result);

  std::vector<Instruction> kept;
  for (Instruction& instruction : module.instructions) {
    const auto group = groups.find(instruction[0]);
    const bool decorates = instruction.op == spv::OpDecorate || instruction.op == spv::OpDecorateId;
    if (group != groups.end() && instruction.op == spv::OpGroupDecorate) {
      for (const Word target : llvm::drop_begin(instruction.operands)) {
        for (const Instruction& decoration : group->second) kept.emplace_back(decoration).operands[0] = target;
      }
    } else if (group != groups.end() && decorates) {
      // No target needs more, and the copies must stay few.
      if (group->second.size() < kMeaningfulDecorations.size()) group->second.push_back(std::move(instruction));
    } else if (instruction.op != spv::OpDecorationGroup && (group == groups.end() || instruction.op != spv::OpName)) {
      kept.push_back(std::move(instruction));
    }
    if (kept.size() > kMaxInstructions) break;
  }
  module.instructions = std::move(kept);
}

// Each bit of the mask of memory operands that is set has its own operand, in the order of the bits.
void remove_alias_scopes(Instruction& access, size_t mask_index) {
  const size_t place = mask_index + ((access[mask_index] & spv::MemoryAccessAlignedMask) != 0 ? 2 : 1);
  for (const Word bit : {spv::MemoryAccessAliasScopeINTELMaskMask, spv::MemoryAccessNoAliasINTELMaskMask}) {
    if ((access[mask_index] & bit) == 0 || place >= access.operands.size()) continue;
    access.operands[mask_index] &= ~bit;
    access.operands.erase(access.operands.begin() + place);
  }
}

// There are no mipmaps, so a level can only be 0. Only a sampler's instruction must name one.
void remove_image_hints(Instruction& access, size_t mask_index) {
  if (mask_index >= access.operands.size()) return;
  Word& mask = access.operands[mask_index];
  mask &= ~Word{spv::ImageOperandsNontemporalMask};
  if (access.op != spv::OpImageSampleExplicitLod && access.operands.size() == mask_index + 2 &&
      (mask & spv::ImageOperandsLodMask) != 0) {
    mask &= ~Word{spv::ImageOperandsLodMask};
    access.operands.pop_back();
  }
  if (mask == 0) access.operands.resize(mask_index);
}

}  // namespace

void remove_hints(Module& module, bool keeps_debug_info) {
  std::erase_if(module.instructions, is_hint);
  remove_unneeded_instruction_sets(module, keeps_debug_info);
  dissolve_decoration_groups(module);
  for (Instruction& instruction : module.instructions) {
    // Unoptimised modules ask that no function be inlined, which would keep work-items out of vectors.
    if (instruction.op == spv::OpFunction) instruction.operands = {instruction[0] & kFunctionControls, instruction[1]};
    if (instruction.op == spv::OpLoad) remove_alias_scopes(instruction, 1);
    if (instruction.op == spv::OpStore || instruction.op == spv::OpCopyMemory) remove_alias_scopes(instruction, 2);
    if (instruction.op == spv::OpCopyMemorySized) remove_alias_scopes(instruction, 3);
    if (instruction.op == spv::OpImageRead || instruction.op == spv::OpImageSampleExplicitLod)
      remove_image_hints(instruction, 2);
    if (instruction.op == spv::OpImageWrite) remove_image_hints(instruction, 3);
    if (instruction.op == spv::OpLoopMerge)
      instruction.operands = {instruction[0], instruction[1], instruction[2] & kLoopControls};
  }
}

}  // namespace weft::compiler::spirv
