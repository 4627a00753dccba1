#include "compiler/spirv/layout.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <span>
#include <unordered_set>
#include <utility>

namespace weft::compiler::spirv {
namespace {

// Before this version, an interface holds only inputs.
constexpr Word kVersionOfWholeInterfaces = 0x010400;

struct Block {
  std::span<const Instruction> instructions;
  Words successors;
  bool is_visited = false;
};

Words successors_of(const Instruction& instruction, const Definitions& definitions) {
  if (instruction.op == spv::OpBranch) return {instruction[0]};
  if (instruction.op == spv::OpBranchConditional) return {instruction[1], instruction[2]};
  Words labels;
  if (instruction.op != spv::OpSwitch) return labels;
  // The default, and then each case after its value.
  const size_t step = definitions.type_of(instruction[0])[0] > 32 ? 3 : 2;
  for (size_t index = 1; index < instruction.operands.size(); index += step) labels.push_back(instruction[index]);
  return labels;
}

// In reverse post-order, and then those that nothing reaches.
void append_sorted(std::vector<Block>& blocks, std::vector<Instruction>& output) {
  if (blocks.empty()) return;
  std::unordered_map<Word, Block*> by_label;
  for (Block& block : blocks) by_label[block.instructions.front().result] = &block;

  std::vector<const Block*> finished;
  std::vector<Block*> path = {&blocks.front()};
  blocks.front().is_visited = true;
  while (!path.empty()) {
    if (path.back()->successors.empty()) {
      finished.push_back(path.back());
      path.pop_back();
    } else if (Block* next = by_label[path.back()->successors.pop_back_val()];
               next && !std::exchange(next->is_visited, true)) {
      path.push_back(next);
    }
  }
  for (const Block* block : llvm::reverse(finished)) llvm::append_range(output, block->instructions);
  for (const Block& block : blocks)
    if (!block.is_visited) llvm::append_range(output, block.instructions);
  blocks.clear();
}

// For each function, variable and constant, those that it names. A literal that looks like an id only adds to a list.
std::unordered_map<Word, std::unordered_set<Word>> find_references(const Module& module) {
  std::unordered_map<Word, std::unordered_set<Word>> references;
  bool is_in_functions = false;
  for (const Instruction& instruction : module.instructions) {
    is_in_functions |= instruction.op == spv::OpFunction;
    if (instruction.op == spv::OpFunction ||
        (!is_in_functions && instruction.type != 0 && instruction.op != spv::OpConstant))
      references.try_emplace(instruction.result);
  }
  Word function = 0;
  for (const Instruction& instruction : module.instructions) {
    if (instruction.op == spv::OpFunction) function = instruction.result;
    const auto user = references.find(function != 0 ? function : instruction.result);
    if (user == references.end()) continue;
    for (const Word operand : instruction.operands)
      if (references.contains(operand)) user->second.insert(operand);
  }
  return references;
}

}  // namespace

void sort_blocks(Module& module) {
  const Definitions definitions(module);
  std::vector<Instruction> sorted;
  std::vector<Block> blocks;
  for (const Instruction& instruction : module.instructions) {
    if (instruction.op == spv::OpLabel) blocks.emplace_back();
    if (instruction.op == spv::OpFunctionEnd) append_sorted(blocks, sorted);
    if (blocks.empty()) {
      sorted.push_back(instruction);
      continue;
    }
    Block& block = blocks.back();
    block.instructions = {&instruction - block.instructions.size(), &instruction + 1};
    block.successors.append(successors_of(instruction, definitions));
  }
  append_sorted(blocks, sorted);
  module.instructions = std::move(sorted);
}

void complete_interfaces(Module& module) {
  const Definitions definitions(module);
  auto references = find_references(module);
  for (Instruction& entry : module.instructions) {
    if (entry.op != spv::OpEntryPoint) continue;
    const size_t name_words = entry.text(2).size() / sizeof(Word) + 1;
    entry.operands.resize(2 + name_words);
    std::unordered_set<Word> reached = {entry[1]};
    for (Words pending = {entry[1]}; !pending.empty();) {
      const Word id = pending.pop_back_val();
      const Instruction& definition = definitions[id];
      if (definition.op == spv::OpVariable &&
          (module.version >= kVersionOfWholeInterfaces || definition[0] == spv::StorageClassInput))
        entry.operands.push_back(id);
      for (const Word next : references[id])
        if (reached.insert(next).second) pending.push_back(next);
    }
  }
}

}  // namespace weft::compiler::spirv
