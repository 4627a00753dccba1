#include "tools/weftc/loader.h"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace weft::weftc {
namespace {

namespace fs = std::filesystem;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// The strings that are compiled into it tell its folder, which conda changes, and the variables that it knows.
std::vector<std::string> strings_of(const Library& library) {
  std::vector<std::string> strings;
  std::ifstream file(library.path());
  for (std::string text; std::getline(file, text, '\0');) strings.push_back(text);
  return strings;
}

// Loaders drop the line feed and nothing else.
Vendor read_vendor_file(const fs::path& file) {
  Vendor vendor{.named_by = file, .library = {}};
  std::getline(std::ifstream(file), vendor.library);
  return vendor;
}

void add_folder(const fs::path& folder, bool looks_deeper, std::vector<Vendor>& vendors) {
  std::error_code error;
  std::vector<fs::path> entries(fs::directory_iterator(folder, error), {});
  std::ranges::sort(entries);
  for (const fs::path& entry : entries) {
    if (entry.extension() == ".icd") {
      vendors.push_back(read_vendor_file(entry));
    } else if (looks_deeper) {
      add_folder(entry, false, vendors);
    }
  }
}

}  // namespace

Library::Library(const std::string& name) : handle_(dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
  if (handle_ == nullptr) throw std::runtime_error(dlerror());
}

fs::path Library::path() const {
  const link_map* loaded = nullptr;
  dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded));
  return fs::weakly_canonical(loaded->l_name);
}

std::vector<cl_platform_id> Library::platforms(const char* function) const {
  auto* const list = reinterpret_cast<decltype(&clGetPlatformIDs)>(dlsym(handle_, function));
  cl_uint count = 0;
  if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_platform_id> found(count);
  list(count, found.data(), nullptr);
  return found;
}

Vendors find_vendors(const Library& loader) {
  const std::vector<std::string> strings = strings_of(loader);
  const auto known_variable = [&](const char* name) { return std::ranges::count(strings, name) ? variable(name) : ""; };
  const auto own_folder = std::ranges::find_if(
      strings, [](const std::string& text) { return text.starts_with('/') && text.ends_with("/OpenCL/vendors"); });

  Vendors vendors;
  vendors.place = fs::path(own_folder == strings.end() ? "/etc/OpenCL/vendors" : *own_folder).lexically_normal();
  // Conda's loader also reads the folders in its own, one of which may be a link to the system's.
  const bool looks_deeper = fs::exists(loader.path().parent_path().parent_path() / "conda-meta");
  for (const char* name : {"OPENCL_VENDOR_PATH", "OCL_ICD_VENDORS"}) {
    const fs::path chosen = known_variable(name);
    if (chosen.empty()) continue;
    const bool is_in_folder =
        !chosen.has_parent_path() && chosen.extension() == ".icd" && fs::exists(vendors.place / chosen);
    vendors.place = is_in_folder ? vendors.place / chosen : chosen;
    vendors.variable = name;
  }

  if (fs::is_directory(vendors.place)) {
    add_folder(vendors.place, looks_deeper, vendors.all);
  } else if (vendors.place.extension() == ".icd") {
    vendors.all.push_back(read_vendor_file(vendors.place));
  } else if (vendors.variable == "OCL_ICD_VENDORS") {
    vendors.all.push_back({.named_by = vendors.variable, .library = vendors.place});
  }
  // The loader of PyOpenCL's wheels, and that of Khronos, each have one more place.
  if (const fs::path home = known_variable("PYOPENCL_HOME"); !home.empty())
    add_folder(home / ".libs", false, vendors.all);
  std::istringstream libraries(known_variable("OCL_ICD_FILENAMES"));
  for (std::string library; std::getline(libraries, library, ':');)
    vendors.all.push_back({.named_by = "OCL_ICD_FILENAMES", .library = library});
  return vendors;
}

}  // namespace weft::weftc
