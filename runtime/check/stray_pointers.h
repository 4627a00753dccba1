// Judges an access through a pointer that the kernel loaded or made from an integer, and that leads into none of its
// own objects. It may rightly lead into an SVM allocation, a program-scope variable, or any memory of the host's.
#pragma once

#include <cstdint>
#include <optional>

#include "compiler/check_table.h"
#include "runtime/base/arguments.h"

namespace weft::check {

// Memory that Weft has allocated or been lent.
struct Region {
  uint64_t start = 0;
  uint64_t bytes = 0;
  bool is_read_only = false;
  std::optional<uint32_t> argument{};
  bool is_freed = false;
};

Region region_of(const Storage& memory, std::optional<uint32_t> argument);

class StrayPointers {
 public:
  explicit StrayPointers(const Arguments& arguments) : arguments_(arguments) {}

  // `root` is the address that the pointer was derived from.
  bool allows(const compiler::CheckSite& site, uint64_t address, uint64_t root);
  std::optional<Region> meant_by(uint64_t address, uint64_t root) const;

 private:
  std::optional<Region> containing(uint64_t address) const;
  bool is_mapped(uint64_t address);

  const Arguments& arguments_;
  Region last_region_;
  uint64_t last_mapped_page_ = ~uint64_t{0};
};

}  // namespace weft::check
