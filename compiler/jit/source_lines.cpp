#include "compiler/jit/source_lines.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <map>
#include <utility>

#include "compiler/frontend/source_files.h"
#include "compiler/ir_contract.h"

namespace weft::compiler {
namespace {

using llvm::DIFile;
using llvm::StringRef;

// Some programs are one long line.
constexpr size_t kMaxQuotedBytes = 160;

// `break source.cl:12` finds it.
StringRef name_of_copy(StringRef path) {
  const StringRef name = llvm::sys::path::filename(path);
  return name.starts_with('<') || name.ltrim("./").empty() ? "source.cl" : name;
}

std::string as_comment(StringRef text) {
  std::string comment = text.trim().take_front(kMaxQuotedBytes).str();
  std::ranges::replace_if(comment, [](unsigned char c) { return c < ' '; }, ' ');
  return comment;
}

unsigned take_number(StringRef& text) {
  unsigned number = 0;
  text = text.drop_until(llvm::isDigit);
  return text.consumeInteger(10, number) ? 0 : number;
}

}  // namespace

std::vector<SourceFile> place_source_files(llvm::Module& module, const std::string& folder) {
  // In version 5, binutils 2.40 takes the wrong file's name for a table's first lines.
  module.setModuleFlag(llvm::Module::Max, "Dwarf Version", 4);
  std::vector<SourceFile> copies;
  replace_source_files(module, [&](DIFile& file) {
    const StringRef name = file.getFilename();
    const StringRef text = file.getSource().value_or("");
    const bool is_on_disk = name.starts_with('/') && !name.starts_with(kEmbeddedFolder);
    if (text.empty() || is_on_disk || folder.empty()) return DIFile::get(file.getContext(), name, file.getDirectory());
    const std::string own_folder = folder + "/sources/" + llvm::utohexstr(llvm::xxh3_64bits(text), true, 16);
    copies.push_back({(own_folder + "/" + name_of_copy(name)).str(), text.str()});
    return DIFile::get(file.getContext(), name_of_copy(name), own_folder);
  });
  return copies;
}

std::vector<SourceFile> number_source_files(llvm::Module& module) {
  std::vector<SourceFile> files;
  replace_source_files(module, [&](DIFile& file) {
    files.push_back({file.getFilename().str(), file.getSource().value_or("").str()});
    return DIFile::get(file.getContext(), std::to_string(files.size() - 1), "");
  });
  return files;
}

std::string with_source_lines(StringRef assembly, const std::vector<SourceFile>& files) {
  std::vector<llvm::SmallVector<StringRef, 0>> lines(files.size());
  for (auto [file, split] : llvm::zip_equal(files, lines)) StringRef(file.text).split(split, '\n');

  std::string result;
  std::map<unsigned, unsigned> file_indices;
  std::pair<unsigned, unsigned> last_place;
  bool is_in_debug_section = false;
  for (const StringRef line : llvm::split(assembly.rtrim(), '\n')) {
    auto [directive, operands] = llvm::getToken(line);
    if (llvm::is_contained({".section", ".text", ".data", ".bss"}, directive))
      is_in_debug_section = operands.ltrim().starts_with(".debug");
    if (directive == ".file" && !operands.ltrim().starts_with('"')) {
      const unsigned number = take_number(operands);
      file_indices[number] = take_number(operands);
    } else if (directive == ".loc") {
      const unsigned file = file_indices[take_number(operands)];
      const unsigned number = take_number(operands);
      if (number == 0 || std::exchange(last_place, {file, number}) == std::pair(file, number)) continue;
      const StringRef text = number <= lines.at(file).size() ? lines[file][number - 1] : "";
      result += "# " + as_comment(files[file].path) + ":" + std::to_string(number) + ": " + as_comment(text) + "\n";
    } else if (!is_in_debug_section && directive != ".file" && !directive.starts_with(".cfi_") &&
               !directive.starts_with(".Ltmp") && !directive.starts_with(".Lfunc_begin")) {
      result.append(line).push_back('\n');
    }
  }
  return result;
}

}  // namespace weft::compiler
