// A loaded library's notes, among which is the build id that the linker hashed from all its code.
#pragma once

#include <elf.h>

#include <span>
#include <string>

namespace weft::process {

// Reads the loaded image and not its file, which an upgrade may replace at any time.
inline std::string elf_notes(const Elf64_Ehdr& header) {
  const auto* image = reinterpret_cast<const char*>(&header);
  std::string notes;
  for (const Elf64_Phdr& segment :
       std::span(reinterpret_cast<const Elf64_Phdr*>(image + header.e_phoff), header.e_phnum))
    if (segment.p_type == PT_NOTE) notes.append(image + segment.p_vaddr, segment.p_filesz);
  return notes;
}

}  // namespace weft::process
