// A table of abi/capabilities.h in the two forms that queries return.
#pragma once

#include <CL/cl.h>

#include <span>
#include <string>
#include <vector>

#include "abi/capabilities.h"

namespace weft::api {

inline std::string names_of(std::span<const abi::Capability> capabilities) {
  std::string names;
  for (const abi::Capability& capability : capabilities) names.append(names.empty() ? "" : " ").append(capability.name);
  return names;
}

inline std::vector<cl_name_version> versions_of(std::span<const abi::Capability> capabilities) {
  std::vector<cl_name_version> versions;
  for (const abi::Capability& capability : capabilities) {
    cl_name_version& entry = versions.emplace_back(cl_name_version{.version = capability.version, .name = {}});
    capability.name.copy(entry.name, sizeof entry.name - 1);
  }
  return versions;
}

}  // namespace weft::api
