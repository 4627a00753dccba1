#include "runtime/check/stray_pointers.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/check/allocations.h"
#include "runtime/core/shared_allocation.h"

namespace weft::check {
namespace {

using compiler::Operation;

bool holds(const Region& region, const compiler::CheckSite& site, uint64_t address) {
  const bool writes = site.operation == Operation::write || site.operation == Operation::atomic_update;
  const uint64_t offset = address - region.start;
  return offset < region.bytes && site.bytes <= region.bytes - offset && !(writes && region.is_read_only) &&
         address % site.alignment == 0 && !region.is_freed;
}

}  // namespace

Region region_of(const Storage& memory, std::optional<uint32_t> argument) {
  return {reinterpret_cast<uintptr_t>(memory.data), memory.size, memory.is_read_only, argument};
}

std::optional<Region> StrayPointers::containing(uint64_t address) const {
  if (const std::optional<KnownAllocation> freed = freed_allocation_at(address))
    return Region{.start = freed->start, .bytes = freed->bytes, .is_freed = true};
  for (const BoundMemory& bound : arguments_.memory) {
    const Region region = region_of(*bound.memory, bound.index);
    if (address - region.start < region.bytes) return region;
  }
  if (const auto allocation = core::SharedAllocation::containing(reinterpret_cast<const void*>(address)))
    return region_of(*allocation->storage(), std::nullopt);
  return std::nullopt;
}

// A pointer just past the end of something still belongs to it.
std::optional<Region> StrayPointers::meant_by(uint64_t address, uint64_t root) const {
  for (const uint64_t inside : {address, root, root - 1}) {
    if (const std::optional<Region> region = containing(inside)) return region;
  }
  return std::nullopt;
}

bool StrayPointers::is_mapped(uint64_t address) {
  const uint64_t page_bytes = getpagesize();
  const uint64_t page = address / page_bytes;
  unsigned char is_resident = 0;
  if (page != last_mapped_page_ && mincore(reinterpret_cast<void*>(page * page_bytes), 1, &is_resident) != 0)
    return false;
  last_mapped_page_ = page;
  return true;
}

bool StrayPointers::allows(const compiler::CheckSite& site, uint64_t address, uint64_t root) {
  if (holds(last_region_, site, address)) return true;
  const std::optional<Region> region = meant_by(address, root);
  if (!region) return root != 0 && is_mapped(address) && is_mapped(address + std::max<uint64_t>(site.bytes, 1) - 1);
  last_region_ = *region;
  return holds(*region, site, address);
}

}  // namespace weft::check
