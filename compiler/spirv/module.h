// A SPIR-V module as a list of instructions, for small edits before Khronos's programs see it. Nothing here trusts the
// module: an operand or an id that is not there reads as zero.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Error.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#define SPV_ENABLE_UTILITY_CODE
#include <spirv/unified1/spirv.hpp>

namespace weft::compiler::spirv {

using Word = uint32_t;
using Words = llvm::SmallVector<Word, 4>;

inline constexpr size_t kMaxInstructions = size_t{1} << 22;

struct Instruction {
  spv::Op op = spv::OpNop;
  Word type = 0;
  Word result = 0;
  Words operands;

  Word operator[](size_t index) const { return index < operands.size() ? operands[index] : 0; }
  // The string that starts at an operand.
  llvm::StringRef text(size_t index) const;
  bool decorates_with(spv::Decoration decoration) const { return op == spv::OpDecorate && (*this)[1] == decoration; }
};

void append_text(Words& words, llvm::StringRef text);

struct Module {
  Word version = 0;
  Word bound = 0;
  std::vector<Instruction> instructions;

  Word new_id() { return bound++; }
};

// Checks only the header, the limits, and that the instructions fill the bytes.
llvm::Expected<Module> read_module(llvm::StringRef bytes);
std::string write_module(const Module& module);

// What defines each id, until the list of instructions next changes its length.
class Definitions {
 public:
  explicit Definitions(const Module& module);

  const Instruction& operator[](Word id) const;
  const Instruction& type_of(Word value) const { return (*this)[(*this)[value].type]; }

 private:
  std::unordered_map<Word, const Instruction*> definitions_;
};

}  // namespace weft::compiler::spirv
