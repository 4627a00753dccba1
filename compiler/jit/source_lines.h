// Puts a program's text where the readers of its machine code can see it. Most programs are built from a string, and
// have no file.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>
#include <vector>

namespace llvm {
class Module;
}  // namespace llvm

namespace weft::compiler {

struct SourceFile {
  std::string path;
  std::string text;
};

// Has the debug information name a copy under `folder` of each embedded text, unless it names an absolute path on the
// disk. Returns the copies that are to be written.
std::vector<SourceFile> place_source_files(llvm::Module& module, const std::string& folder);

// Has the debug information name each file by its index in the result.
std::vector<SourceFile> number_source_files(llvm::Module& module);

// In assembly of numbered files, replaces all debug information with a comment wherever the source line changes.
std::string with_source_lines(llvm::StringRef assembly, const std::vector<SourceFile>& files);

}  // namespace weft::compiler
