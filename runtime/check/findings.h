// Puts what a kernel reports into words, in the form of a compiler's errors.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "abi/checks.h"
#include "abi/image.h"
#include "abi/launch.h"
#include "compiler/check_table.h"
#include "compiler/kernel_info.h"
#include "runtime/check/reports.h"

namespace weft::check {

// By linear ids.
struct WorkItem {
  uint64_t group = 0;
  uint64_t local = 0;

  auto operator<=>(const WorkItem&) const = default;
};

// What a work-item did, at one of the table's sites.
struct Deed {
  uint32_t site = 0;
  WorkItem item;
};

// The memory that an access was meant for.
struct Target {
  std::string name;  // As a sentence would have it.
  uint64_t bytes = 0;
  bool is_read_only = false;
  bool is_freed = false;
};

struct Finding {
  abi::Fault fault{};
  Deed deed;
  std::string problem;
  std::string detail;
  std::optional<uint32_t> other_site{};
  std::string note{};  // About the other site.
  uint64_t count = 0;
};

class Findings {
 public:
  Findings(const compiler::KernelInfo& kernel, const compiler::CheckTable& table, const abi::Launch& launch)
      : kernel_(kernel), table_(table), launch_(launch) {}

  std::string name_of_argument(uint32_t index) const;
  std::string name_of_object(uint32_t index) const;
  uint64_t size_of_group(uint64_t group) const;

  Finding bad_access(const Deed& deed, const Target& target, int64_t offset) const;
  Finding null_access(const Deed& deed, uint32_t object) const;
  Finding stray_access(const Deed& deed, uint64_t address) const;
  Finding bad_pixel(const Deed& deed, uint32_t argument, const abi::Image& image, std::array<int32_t, 3> pixel) const;
  Finding race(const Deed& deed, const Deed& other, const Target& target, int64_t offset) const;
  Finding unwritten(const Deed& deed, const Target& target, int64_t offset) const;
  // `absent` waits at another barrier, or has the site of this one.
  Finding divergent_barrier(const Deed& deed, uint64_t arrived, const Deed& absent) const;
  // `lanes` has a bit for each of the sub-group's `size` work-items that has come.
  Finding divergent_sub_group(const Deed& deed, uint64_t lanes, uint64_t size) const;
  Finding unwritten_global(const Deed& read, const Target& target, int64_t offset) const;
  Finding unwritten_private(const Deed& read, uint32_t variable) const;
  // Adds where the value of one of those two makes a difference.
  Finding used(Finding unwritten, uint32_t site, abi::Purpose purpose) const;

  // One for each place in the source, in order.
  std::vector<Report> reports(std::vector<Finding> findings, bool ended_early) const;

 private:
  std::array<abi::Extent, 2> place_and_size(uint64_t group) const;
  std::string name_of(const WorkItem& item) const;
  std::string tuple(const auto& numbers, size_t count) const;
  std::string action(const Deed& deed) const;
  // Unless it `is_whole`, the offset is that of some part of the access.
  std::string access(const Deed& deed, const Target& target, int64_t offset, bool is_whole = true) const;
  const std::vector<compiler::SourcePlace>& places_of(uint32_t site) const;
  std::string where(uint32_t site) const;
  std::string diagnostic(uint32_t site, const std::string& message) const;

  const compiler::KernelInfo& kernel_;
  const compiler::CheckTable& table_;
  const abi::Launch& launch_;
};

}  // namespace weft::check
