// Dividing a device's compute units among sub-devices.
#include "runtime/api/sub_devices.h"

#include <CL/cl_ext.h>

#include <algorithm>
#include <array>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "runtime/api/entry.h"
#include "runtime/base/limits.h"

namespace weft::api {
namespace {

using core::Device;
using scheduler::Domain;
using scheduler::Units;
using Property = cl_device_partition_property;

// In the order in which CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE tries them.
constexpr auto kDomains = std::to_array<std::pair<Property, Domain>>({
    {CL_DEVICE_AFFINITY_DOMAIN_NUMA, Domain::numa},
    {CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE, Domain::l4},
    {CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE, Domain::l3},
    {CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE, Domain::l2},
    {CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE, Domain::l1},
});

struct Partition {
  std::vector<Units> parts{};
  std::vector<Property> type{};  // For CL_DEVICE_PARTITION_TYPE, without the final 0.
};

std::vector<Units> split(const Units& units, Domain domain) {
  return scheduler::split_by_domain(scheduler::machine(), units, domain);
}

// Those that would give more than one sub-device.
cl_device_affinity_domain dividing_domains(const Units& units) {
  cl_device_affinity_domain domains = 0;
  for (const auto& [bit, domain] : kDomains) {
    if (split(units, domain).size() > 1) domains |= bit | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
  }
  return domains;
}

Partition equally(const Units& units, Property size) {
  require(size >= 1, CL_INVALID_VALUE, "a sub-device cannot have ", size, " compute units");
  require(size < std::ssize(units),
          size == std::ssize(units) ? CL_DEVICE_PARTITION_FAILED : CL_INVALID_DEVICE_PARTITION_COUNT, "parts of ", size,
          " compute units do not divide a device of ", units.size());
  Partition partition{.type = {CL_DEVICE_PARTITION_EQUALLY, size}};
  for (auto first = units.begin(); units.end() - first >= size; first += size) {
    partition.parts.emplace_back(first, first + size);
  }
  return partition;
}

Partition by_counts(const Units& units, const Property* count) {
  require(*count != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, CL_INVALID_VALUE, "the list of counts is empty");
  Partition partition{.type = {CL_DEVICE_PARTITION_BY_COUNTS}};
  for (auto first = units.begin(); *count != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; first += *count++) {
    require(*count > 0 && *count <= units.end() - first, CL_INVALID_DEVICE_PARTITION_COUNT, "sub-device ",
            partition.parts.size(), " is to have ", *count, " compute units, and ", units.end() - first, " are left");
    partition.parts.emplace_back(first, first + *count);
    partition.type.push_back(*count);
  }
  partition.type.push_back(CL_DEVICE_PARTITION_BY_COUNTS_LIST_END);
  return partition;
}

Partition by_domain(const Units& units, Property wanted) {
  const bool takes_any = wanted == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
  const auto is_wanted = [&](const auto& domain) { return takes_any || domain.first == wanted; };
  require(std::ranges::any_of(kDomains, is_wanted), CL_INVALID_VALUE, wanted, " is not an affinity domain");
  for (const auto& domain : kDomains) {
    if (!is_wanted(domain)) continue;
    std::vector<Units> parts = split(units, domain.second);
    if (parts.size() > 1) return {std::move(parts), {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, domain.first}};
  }
  // A device that no domain divides does not list this way at all.
  fail(dividing_domains(units) == 0 ? CL_INVALID_VALUE : CL_DEVICE_PARTITION_FAILED,
       "the device's compute units are all in one such domain");
}

// Names count the units in the operating system's order, so on a whole machine they are the CPUs' numbers.
Partition by_names(const Units& units, const Property* name) {
  Units named = units;
  std::ranges::sort(named);
  std::set<scheduler::CpuList> chosen;
  Partition partition{.parts = {Units()}, .type = {CL_DEVICE_PARTITION_BY_NAMES_INTEL}};
  for (; *name != CL_PARTITION_BY_NAMES_LIST_END_INTEL; ++name) {
    require(*name >= 0 && *name < std::ssize(named), CL_INVALID_VALUE, "a device of ", named.size(),
            " compute units has none named ", *name);
    require(chosen.insert(named[*name]).second, CL_INVALID_VALUE, "compute unit ", *name, " is named twice");
    partition.type.push_back(*name);
  }
  require(!chosen.empty(), CL_INVALID_VALUE, "the list of names is empty");
  partition.type.push_back(CL_PARTITION_BY_NAMES_LIST_END_INTEL);
  for (const scheduler::CpuList& unit : units) {
    if (chosen.contains(unit)) partition.parts.front().push_back(unit);
  }
  return partition;
}

Partition read_partition(const Units& units, const Property* properties) {
  switch (properties[0]) {
    case CL_DEVICE_PARTITION_EQUALLY:
      return equally(units, properties[1]);
    case CL_DEVICE_PARTITION_BY_COUNTS:
      return by_counts(units, properties + 1);
    case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN:
      return by_domain(units, properties[1]);
    case CL_DEVICE_PARTITION_BY_NAMES_INTEL:
      return by_names(units, properties + 1);
    default:
      fail(CL_INVALID_VALUE, properties[0], " is not a way to partition a device");
  }
}

Units largest(const std::vector<Units>& parts) { return std::ranges::max(parts, {}, &Units::size); }

// cl_intel_device_attribute_query, in the words of GPUs: a slice is a NUMA node, and an execution unit is a core.
void answer_layout(const Device& device, cl_device_info name, const Answer& answer) {
  switch (name) {
    case CL_DEVICE_NUM_SLICES_INTEL:
      return answer.value<cl_uint>(split(device.units(), Domain::numa).size());
    case CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL:
      return answer.value<cl_uint>(1);
    case CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL:
      return answer.value<cl_uint>(split(largest(split(device.units(), Domain::numa)), Domain::core).size());
    case CL_DEVICE_NUM_THREADS_PER_EU_INTEL:
      return answer.value<cl_uint>(largest(split(device.units(), Domain::core)).size());
    default:
      Answer::unknown(name);
  }
}

}  // namespace

void answer_partitioning(const Device& device, cl_device_info name, const Answer& answer) {
  switch (name) {
    case CL_DEVICE_PARENT_DEVICE:
      return answer.value<cl_device_id>(device.parent() == nullptr ? nullptr : device.parent()->handle());
    case CL_DEVICE_PARTITION_TYPE:
      return answer.list(device.partition_type());
    case CL_DEVICE_PARTITION_MAX_SUB_DEVICES:
      return answer.value<cl_uint>(device.team().size());
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
      return answer.value<cl_device_affinity_domain>(dividing_domains(device.units()));
    case CL_DEVICE_PARTITION_PROPERTIES: {
      std::vector<Property> ways{CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS,
                                 CL_DEVICE_PARTITION_BY_NAMES_INTEL};
      if (dividing_domains(device.units()) != 0) ways.push_back(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN);
      return answer.list(ways);
    }
    default:
      return answer_layout(device, name, answer);
  }
}

}  // namespace weft::api

using namespace weft;
using namespace weft::api;

cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property* properties, cl_uint room,
                          cl_device_id* handles, cl_uint* count) {
  return guarded(nullptr, [&] {
    auto& parent = object<Device>(device);
    require(properties != nullptr, CL_INVALID_VALUE, "properties is null");
    require(parent.depth() < kMaxSubDeviceDepth, CL_DEVICE_PARTITION_FAILED, "sub-devices nest at most ",
            kMaxSubDeviceDepth, " deep");
    auto [parts, type] = read_partition(parent.units(), properties);
    require(properties[type.size()] == 0, CL_INVALID_VALUE, "the properties must end after one way to partition");
    type.push_back(0);
    if (handles != nullptr) {
      require(parts.size() <= room, CL_INVALID_VALUE, "there are ", parts.size(), " sub-devices, but num_devices is ",
              room);
      core::DeviceList made;
      for (Units& units : parts) made.push_back(std::make_shared<Device>(parent, std::move(units), type));
      for (const std::shared_ptr<Device>& sub_device : made) *handles++ = sub_device->retain();
    }
    store(count, static_cast<cl_uint>(parts.size()));
  });
}

// A root device has no reference count.
cl_int clRetainDevice(cl_device_id device) {
  return guarded(nullptr, [&] {
    auto& target = object<Device>(device);
    if (target.parent() != nullptr) target.retain();
  });
}

cl_int clReleaseDevice(cl_device_id device) {
  return guarded(nullptr, [&] {
    auto& target = object<Device>(device);
    require(target.parent() == nullptr || target.release(), CL_INVALID_DEVICE, "the device is already released");
  });
}
