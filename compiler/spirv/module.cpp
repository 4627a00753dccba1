#include "compiler/spirv/module.h"

#include <algorithm>
#include <cstring>

#include "compiler/frontend/limits.h"

namespace weft::compiler::spirv {
namespace {

constexpr size_t kHeaderWords = 5;
constexpr size_t kMaxInstructionWords = spv::OpCodeMask;

}  // namespace

llvm::StringRef Instruction::text(size_t index) const {
  const llvm::StringRef bytes(reinterpret_cast<const char*>(operands.data()), operands.size_in_bytes());
  return bytes.substr(index * sizeof(Word)).split('\0').first;
}

void append_text(Words& words, llvm::StringRef text) {
  const size_t start = words.size();
  words.resize(start + text.size() / sizeof(Word) + 1);
  std::ranges::copy(text, reinterpret_cast<char*>(&words[start]));
}

llvm::Expected<Module> read_module(llvm::StringRef bytes) {
  if (bytes.size() > kMaxSourceBytes)
    return llvm::createStringError("the module is longer than the limit of " + llvm::Twine(kMaxSourceBytes) + " bytes");
  std::vector<Word> words(std::max(bytes.size() / sizeof(Word), size_t{1}));
  std::memcpy(words.data(), bytes.data(), std::min(bytes.size(), words.size() * sizeof(Word)));
  if (words.front() != spv::MagicNumber) return llvm::createStringError("it does not start as SPIR-V does");
  const auto cut_short = [] { return llvm::createStringError("the module is damaged or incomplete"); };
  if (words.size() < kHeaderWords || bytes.size() % sizeof(Word) != 0) return cut_short();

  Module module{.version = words[1], .bound = words[3], .instructions = {}};
  for (auto rest = llvm::ArrayRef(words).drop_front(kHeaderWords); !rest.empty();) {
    if (module.instructions.size() == kMaxInstructions)
      return llvm::createStringError("the module has more than " + llvm::Twine(kMaxInstructions) + " instructions");
    const auto op = static_cast<spv::Op>(rest.front() & spv::OpCodeMask);
    const size_t length = rest.front() >> spv::WordCountShift;
    bool has_result = false;
    bool has_type = false;
    spv::HasResultAndType(op, &has_result, &has_type);
    const size_t head = 1 + size_t{has_type} + size_t{has_result};
    if (length < head || length > rest.size() || llvm::is_contained(rest.take_front(head), 0)) return cut_short();
    module.instructions.push_back({.op = op,
                                   .type = has_type ? rest[1] : 0,
                                   .result = has_result ? rest[head - 1] : 0,
                                   .operands = Words(rest.slice(head, length - head))});
    rest = rest.drop_front(length);
  }
  return module;
}

std::string write_module(const Module& module) {
  std::vector<Word> words = {spv::MagicNumber, module.version, 0, module.bound, 0};
  for (const Instruction& instruction : module.instructions) {
    const size_t start = words.size();
    words.push_back(instruction.op);
    if (instruction.type != 0) words.push_back(instruction.type);
    if (instruction.result != 0) words.push_back(instruction.result);
    llvm::append_range(words, instruction.operands);
    words.resize(std::min(words.size(), start + kMaxInstructionWords));
    words[start] |= (words.size() - start) << spv::WordCountShift;
  }
  return {reinterpret_cast<const char*>(words.data()), words.size() * sizeof(Word)};
}

Definitions::Definitions(const Module& module) {
  for (const Instruction& instruction : module.instructions)
    if (instruction.result != 0) definitions_[instruction.result] = &instruction;
}

const Instruction& Definitions::operator[](Word id) const {
  static const Instruction kNone;
  const auto found = definitions_.find(id);
  return found == definitions_.end() ? kNone : *found->second;
}

}  // namespace weft::compiler::spirv
