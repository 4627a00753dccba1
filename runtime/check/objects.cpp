#include "runtime/check/objects.h"

#include <algorithm>
#include <bit>
#include <map>

#include "runtime/base/arithmetic.h"
#include "runtime/check/allocations.h"

namespace weft::check {
namespace {

using compiler::CheckObject;

constexpr unsigned kMaxPhaseBits = 20;
using target::kCacheLineBytes;

}  // namespace

const Storage* memory_of(const Arguments& arguments, uint32_t index) {
  const auto bound = std::ranges::find(arguments.memory, index, &BoundMemory::index);
  return bound == arguments.memory.end() ? nullptr : bound->memory.get();
}

Objects::Objects(const compiler::KernelInfo& kernel, const compiler::CheckTable& table, const Arguments& arguments,
                 const abi::Launch& launch, unsigned threads)
    : kernel_(kernel), table_(table), arguments_(arguments), objects_(table.objects.size()) {
  for (size_t index = 0; index < objects_.size(); ++index) {
    const CheckObject& object = table.objects[index];
    objects_[index].readable_bytes = object.bytes;
    objects_[index].writable_bytes = object.is_constant ? 0 : object.bytes;
    if (object.is_argument()) describe_argument(index);
    if (object.planes != 0 && object.kind != CheckObject::Kind::buffer_argument) {
      objects_[index].shadow = add_shadow(object, objects_[index].readable_bytes, objects_[index]);
    }
  }
  share_shadows_of_buffers();
  if (std::ranges::none_of(objects_, &abi::CheckedObject::shadow)) return;

  // With a few bits to spare, many launches pass before the clock runs out.
  const uint64_t groups = abi::volume(launch.group_count);
  const int free_bits = static_cast<int>(abi::kTimeBits - 4) - static_cast<int>(std::bit_width(groups));
  if (kernel.uses_barriers) phase_bits_ = std::clamp<int>(free_bits, 0, kMaxPhaseBits);
  shadow_.emplace(global_bytes_ + threads * local_bytes_, groups << phase_bits_, uint64_t{1} << phase_bits_);
}

void Objects::describe_argument(uint32_t index) {
  const CheckObject& object = table_.objects[index];
  abi::CheckedObject& described = objects_[index];
  const uint64_t value = arguments_.load(kernel_.arguments[object.argument].offset);
  if (object.is_local()) {
    const auto size = std::ranges::find(arguments_.local_sizes, value, &LocalSize::offset);
    // Of a kernel that another has enqueued, only the sum of the sizes is kept.
    const bool is_known = size != arguments_.local_sizes.end();
    described.readable_bytes = described.writable_bytes = is_known ? size->bytes : arguments_.local_span - value;
  } else if (const std::optional<KnownAllocation> freed = freed_allocation_at(value)) {
    described.bias = value - freed->start;
    freed_bytes_[index] = freed->bytes;
  } else if (const Storage* memory = memory_of(arguments_, object.argument)) {
    described.bias = value - reinterpret_cast<uintptr_t>(memory->data);
    described.readable_bytes = memory->size;
    described.writable_bytes = memory->is_read_only ? 0 : memory->size;
  } else if (value != 0) {
    described.bias = value;
    described.readable_bytes = described.writable_bytes = abi::kMaxObjectBytes;
  }
}

// Kernels treat the shadow of local memory as they do the memory, so it has the same margins.
uint64_t Objects::add_shadow(const CheckObject& object, uint64_t bytes, abi::CheckedObject& described) {
  described.plane_bytes = round_up(bytes * abi::shadow_scale(object.granule), kCacheLineBytes) + kCacheLineBytes;
  uint64_t& end = object.is_local() ? local_bytes_ : global_bytes_;
  const uint64_t start = end;
  end += described.plane_bytes * object.planes + abi::kScratchMargin;
  return start;
}

// Buffers that overlap get one shadow. The compiler has then given them all the same planes and granule.
void Objects::share_shadows_of_buffers() {
  std::multimap<uintptr_t, size_t> by_start;
  for (size_t index = 0; index < objects_.size(); ++index) {
    const CheckObject& object = table_.objects[index];
    if (object.kind != CheckObject::Kind::buffer_argument || object.planes == 0) continue;
    if (const Storage* memory = memory_of(arguments_, object.argument)) {
      by_start.emplace(reinterpret_cast<uintptr_t>(memory->data), index);
    }
  }
  for (auto first = by_start.begin(); first != by_start.end();) {
    const auto [start, leader] = *first;
    const uint64_t granule = table_.objects[leader].granule;
    uintptr_t end = start + 1;
    bool changes = false;
    auto last = first;
    for (; last != by_start.end() && last->first < end && (last->first - start) % granule == 0; ++last) {
      end = std::max(end, last->first + objects_[last->second].readable_bytes);
      changes |= table_.objects[last->second].is_written || table_.objects[last->second].is_updated;
    }
    const uint64_t shadow = changes ? add_shadow(table_.objects[leader], end - start, objects_[leader]) : 0;
    for (; first != last; ++first) {
      objects_[first->second].plane_bytes = objects_[leader].plane_bytes;
      if (changes) objects_[first->second].shadow = shadow + (first->first - start) * abi::shadow_scale(granule);
    }
  }
}

std::optional<uint64_t> Objects::size_if_freed(uint32_t object) const {
  const auto found = freed_bytes_.find(object);
  return found == freed_bytes_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<abi::CheckedObject> Objects::for_thread(unsigned thread) const {
  std::vector<abi::CheckedObject> objects = objects_;
  for (size_t index = 0; index < objects.size(); ++index) {
    abi::CheckedObject& object = objects[index];
    if (object.shadow == 0) continue;
    object.shadow += shadow_->address();
    if (table_.objects[index].is_local()) {
      object.shadow += global_bytes_ + thread * local_bytes_;
    } else {
      object.least_stamp = first_time() << abi::kTimeShift;
    }
  }
  return objects;
}

}  // namespace weft::check
