// A table of target/capabilities.h in the two forms that queries return.
#pragma once

#include <CL/cl.h>

#include <span>
#include <string>
#include <vector>

#include "target/capabilities.h"

namespace weft::api {

inline std::string names_of(std::span<const target::Capability> capabilities) {
  std::string names;
  for (const target::Capability& capability : capabilities)
    names.append(names.empty() ? "" : " ").append(capability.name);
  return names;
}

inline std::vector<cl_name_version> versions_of(std::span<const target::Capability> capabilities) {
  std::vector<cl_name_version> versions;
  for (const target::Capability& capability : capabilities) {
    cl_name_version& entry = versions.emplace_back(cl_name_version{.version = capability.version, .name = {}});
    capability.name.copy(entry.name, sizeof entry.name - 1);
  }
  return versions;
}

}  // namespace weft::api
