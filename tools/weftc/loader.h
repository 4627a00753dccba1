// An OpenCL loader, and the vendor files that it reads. No loader tells which those are, so this follows their rules.
#pragma once

#include <CL/cl.h>

#include <filesystem>
#include <string>
#include <vector>

namespace weft::weftc {

// A shared library, which stays loaded.
class Library {
 public:
  // Throws the dynamic linker's message.
  explicit Library(const std::string& name);

  std::filesystem::path path() const;
  // Those that its clGetPlatformIDs, or a vendor's function of the same type, gives.
  std::vector<cl_platform_id> platforms(const char* function) const;

 private:
  void* handle_;
};

struct Vendor {
  std::string named_by;  // A file or a variable.
  std::string library;   // Empty if the file cannot be read.
};

struct Vendors {
  std::filesystem::path place;  // A folder, an .icd file or a library.
  std::string variable;         // Which chose it. Empty for the loader's own folder.
  std::vector<Vendor> all;
};

Vendors find_vendors(const Library& loader);

}  // namespace weft::weftc
