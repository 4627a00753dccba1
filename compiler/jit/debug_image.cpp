#include "compiler/jit/debug_image.h"

#include <elf.h>
#include <fcntl.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Errc.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MathExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/raw_ostream.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <span>

#include "compiler/jit/compiler_thread.h"
#include "compiler/target/machine.h"

// LLVM defines these, and a debugger keeps a breakpoint on the function.
extern "C" jit_descriptor debugger_list asm("__jit_debug_descriptor");
extern "C" void notify_debugger() asm("__jit_debug_register_code");

namespace weft::compiler {
namespace {

// Edits a relocatable object in place.
class ElfFile {
 public:
  explicit ElfFile(std::string& bytes) : bytes_(bytes.data()) {}

  Elf64_Ehdr& header() const { return *reinterpret_cast<Elf64_Ehdr*>(bytes_); }
  std::span<Elf64_Shdr> sections() const {
    return {reinterpret_cast<Elf64_Shdr*>(bytes_ + header().e_shoff), header().e_shnum};
  }

  const Elf64_Sym& symbol(llvm::StringRef name) const {
    const char* names = bytes_ + sections()[symbol_table().sh_link].sh_offset;
    const auto symbols = entries<Elf64_Sym>(symbol_table());
    return *llvm::find_if(symbols, [&](const Elf64_Sym& symbol) { return name == names + symbol.st_name; });
  }

  // Keeps one section of those that are loaded, with the debug information.
  void link(size_t code_index, uint64_t address) const {
    sections()[code_index].sh_addr = address;
    const auto is_dropped = [&](size_t index) {
      return index != code_index && index < sections().size() && (sections()[index].sh_flags & SHF_ALLOC) != 0;
    };
    const auto symbols = entries<Elf64_Sym>(symbol_table());
    for (Elf64_Sym& symbol : symbols) {
      if (symbol.st_shndx == code_index) symbol.st_value += address;
      if (is_dropped(symbol.st_shndx)) symbol.st_shndx = SHN_UNDEF;
    }
    for (const Elf64_Shdr& section : sections()) {
      if (section.sh_type != SHT_RELA || (sections()[section.sh_info].sh_flags & SHF_ALLOC) != 0) continue;
      for (const Elf64_Rela& relocation : entries<Elf64_Rela>(section)) {
        const uint64_t value = symbols[ELF64_R_SYM(relocation.r_info)].st_value + relocation.r_addend;
        std::memcpy(bytes_ + sections()[section.sh_info].sh_offset + relocation.r_offset, &value,
                    debug_relocation_bytes(ELF64_R_TYPE(relocation.r_info)));
      }
    }
    for (auto [index, section] : llvm::enumerate(sections()))
      if (section.sh_type == SHT_RELA || is_dropped(index)) section = {};
    header().e_type = ET_DYN;
  }

 private:
  const Elf64_Shdr& symbol_table() const {
    return *llvm::find_if(sections(), [](const Elf64_Shdr& section) { return section.sh_type == SHT_SYMTAB; });
  }

  template <typename Entry>
  std::span<Entry> entries(const Elf64_Shdr& section) const {
    return {reinterpret_cast<Entry*>(bytes_ + section.sh_offset), section.sh_size / sizeof(Entry)};
  }

  char* bytes_;
};

void tell_debugger(jit_actions_t action, jit_code_entry& entry) {
  debugger_list.action_flag = action;
  debugger_list.relevant_entry = &entry;
  notify_debugger();
}

}  // namespace

// The file is the object, a program header, and then the pages that hold the code.
DebugImage::DebugImage(llvm::StringRef object, llvm::StringRef symbol, const void* address) : bytes_(object) {
  const ElfFile file(bytes_);
  const Elf64_Sym entry = file.symbol(symbol);
  Elf64_Shdr& code = file.sections()[entry.st_shndx];
  const uint64_t code_address = reinterpret_cast<uintptr_t>(address) - entry.st_value;
  const uint64_t page_bytes = getpagesize();
  const uint64_t lead = code_address % page_bytes;
  file.link(entry.st_shndx, code_address);

  const uint64_t segment_offset = llvm::alignTo(bytes_.size(), alignof(Elf64_Phdr));
  code_pages_ = const_cast<char*>(static_cast<const char*>(address)) - entry.st_value - lead;
  code_bytes_ = llvm::alignTo(lead + code.sh_size, page_bytes);
  code_offset_ = llvm::alignTo(segment_offset + sizeof(Elf64_Phdr), page_bytes);
  code.sh_offset = code_offset_ + lead;
  file.header().e_phoff = segment_offset;
  file.header().e_phentsize = sizeof(Elf64_Phdr);
  file.header().e_phnum = 1;
  const Elf64_Phdr segment = {.p_type = PT_LOAD,
                              .p_flags = PF_R | PF_X,
                              .p_offset = code_offset_,
                              .p_vaddr = code_address - lead,
                              .p_paddr = code_address - lead,
                              .p_filesz = code_bytes_,
                              .p_memsz = code_bytes_,
                              .p_align = page_bytes};
  bytes_.resize(code_offset_);
  std::memcpy(&bytes_[segment_offset], &segment, sizeof segment);
  bytes_.append(code_pages_, code_bytes_);

  run_between_forks([&] {
    entry_ = {debugger_list.first_entry, nullptr, bytes_.data(), bytes_.size()};
    if (entry_.next_entry) entry_.next_entry->prev_entry = &entry_;
    debugger_list.first_entry = &entry_;
    tell_debugger(JIT_REGISTER_FN, entry_);
  });
}

DebugImage::~DebugImage() {
  run_between_forks([&] {
    (entry_.prev_entry ? entry_.prev_entry->next_entry : debugger_list.first_entry) = entry_.next_entry;
    if (entry_.next_entry) entry_.next_entry->prev_entry = entry_.prev_entry;
    tell_debugger(JIT_UNREGISTER_FN, entry_);
  });
}

llvm::Error DebugImage::map_from_file(const std::string& prefix) const {
  constexpr llvm::StringLiteral kSuffix = ".so";
  const llvm::StringRef folder = llvm::sys::path::parent_path(prefix);
  if (const auto error = llvm::sys::fs::create_directories(folder)) return llvm::createFileError(folder, error);
  std::string path = prefix + "-XXXXXX" + kSuffix.str();
  const int descriptor = mkostemps(path.data(), kSuffix.size(), O_CLOEXEC);
  if (descriptor < 0) return llvm::createFileError(folder, llvm::errnoAsErrorCode());

  llvm::raw_fd_ostream file(descriptor, /*shouldClose=*/true, /*unbuffered=*/true);
  file << bytes_;
  std::error_code error = file.error();
  file.clear_error();
  if (!error && mmap(code_pages_, code_bytes_, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, descriptor,
                     static_cast<off_t>(code_offset_)) == MAP_FAILED)
    error = llvm::errnoAsErrorCode();
  return error ? llvm::createFileError(path, error) : llvm::Error::success();
}

}  // namespace weft::compiler
