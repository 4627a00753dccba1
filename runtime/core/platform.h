// The platform, its device and sub-devices. Finding the first two starts no thread and reads no file.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "runtime/core/object.h"
#include "runtime/launch/processor.h"
#include "scheduler/placement.h"
#include "scheduler/runners.h"
#include "target/target.h"

namespace weft::core {

inline constexpr std::string_view kVendor = "Weft";
inline constexpr std::string_view kRelease = WEFT_VERSION;
inline constexpr std::string_view kNoDeviceReason = "Weft needs a CPU with SSE4.1 or NEON";

class Device : public Object<Device, _cl_device_id, Kind::device> {
 public:
  static constexpr cl_int kInvalid = CL_INVALID_DEVICE;
  static constexpr std::string_view kNoun = "device";

  explicit Device(const target::Target& target) : target_(target) {}
  // A sub-device, which runs its commands on these of its parent's units and nowhere else.
  Device(Device& parent, scheduler::Units units, std::vector<cl_device_partition_property> partition_type);

  Device* parent() const { return parent_.get(); }
  size_t depth() const { return parent_ ? parent_->depth() + 1 : 0; }
  const std::vector<cl_device_partition_property>& partition_type() const { return partition_type_; }
  // May have to read the machine's topology.
  scheduler::Units units() const;

  const target::Target& target() const { return target_; }
  static cl_device_type type();
  // The floats in one vector.
  size_t preferred_group_multiple() const { return target_.register_lanes(); }

  // The first of these calls finds out how much of the machine the process may use.
  launch::Processor& processor() const { return *share().processor; }
  scheduler::Team& team() const { return processor().team; }
  const std::shared_ptr<scheduler::Runners>& runners() const { return share().runners; }
  uint64_t memory_bytes() const { return share().memory_bytes; }
  uint64_t max_allocation_bytes() const { return memory_bytes() / 4 * 3; }

 private:
  struct Share {
    std::unique_ptr<launch::Processor> processor;
    std::shared_ptr<scheduler::Runners> runners;
    uint64_t memory_bytes = 0;
  };

  const Share& share() const;

  const target::Target& target_;
  const std::shared_ptr<Device> parent_;
  const scheduler::Units units_;  // Of a sub-device.
  const std::vector<cl_device_partition_property> partition_type_;
  mutable std::once_flag measured_;
  mutable Share share_;
};

class Platform : public Object<Platform, _cl_platform_id, Kind::platform> {
 public:
  static constexpr cl_int kInvalid = CL_INVALID_PLATFORM;
  static constexpr std::string_view kNoun = "platform";

  Platform();

  // Null if the CPU is too old.
  Device* device() const { return device_.get(); }
  // Throws unless `type` is valid and the device is of that type.
  Device& device_of_type(cl_device_type type) const;

 private:
  std::shared_ptr<Device> device_;
};

}  // namespace weft::core
