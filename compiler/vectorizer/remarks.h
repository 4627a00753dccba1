// What the vectorizer tells a programmer who asks: by source line, where the code is slower than it could be.
#pragma once

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Instruction.h>

#include <set>
#include <string>
#include <utility>

namespace weft::compiler {

class Remarks {
 public:
  void add(const llvm::Instruction& instruction, std::string text) {
    const llvm::DebugLoc& location = instruction.getDebugLoc();
    remarks_.emplace(location ? location.getLine() : 0, std::move(text));
  }

  std::string lines() const {
    std::string all;
    for (const auto& [line, text] : remarks_) {
      if (line != 0) all += "  line " + std::to_string(line) + ": " + text + "\n";
    }
    return all;
  }

 private:
  std::set<std::pair<unsigned, std::string>> remarks_;
};

}  // namespace weft::compiler
