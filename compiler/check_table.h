// What the runtime needs to know of a kernel's checks: the objects to describe in its frame, and the sites that its
// reports name by number. It has no LLVM type.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weft::compiler {

struct SourcePlace {
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  std::string excerpt;  // Of the line. Empty if the program has no text.
  uint32_t caret = 0;   // The column's place in the excerpt, in bytes.
};

enum class Operation : uint8_t { read, write, atomic_read, atomic_update, barrier };

struct CheckSite {
  std::vector<SourcePlace> places;  // The site, and then the calls that lead to it. Empty without line tables.
  Operation operation = Operation::read;
  uint64_t bytes = 0;  // 0 if it varies.
  uint64_t alignment = 1;
  uint64_t element_bytes = 1;      // What the source counts its index in.
  bool may_leave_objects = false;  // The pointer may rightly lead to memory that the kernel was not passed.
};

struct CheckObject {
  enum class Kind : uint8_t { none, buffer_argument, local_argument, local_array, private_variable, program_variable };

  Kind kind = Kind::none;
  std::string name;  // Empty if it is not known.
  uint32_t argument = 0;
  uint64_t bytes = 0;  // Unless it is an argument.
  bool is_constant = false;
  // What the kernel may do to it.
  bool is_read = false;
  bool is_written = false;
  bool is_updated = false;  // Atomically.
  uint32_t planes = 0;      // Of shadow memory: see abi/checks.h.
  uint32_t granule = 1;

  bool is_argument() const { return kind == Kind::buffer_argument || kind == Kind::local_argument; }
  bool is_local() const { return kind == Kind::local_argument || kind == Kind::local_array; }
};

struct CheckTable {
  std::vector<CheckObject> objects;  // The first is abi::kNoObject.
  std::vector<CheckSite> sites;
  std::vector<std::string> unchecked_functions;
  std::vector<std::string> variables;  // The names of private ones, for taints. Empty where one is not known.
};

// For the disk cache: see program/fields.h.
void transfer_check_table(auto& stream, CheckTable& table) {
  stream.list(table.objects, [](auto& fields, auto& object) {
    auto& [kind, name, argument, bytes, is_constant, is_read, is_written, is_updated, planes, granule] = object;
    fields.fields(kind, name, argument, bytes, is_constant, is_read, is_written, is_updated, planes, granule);
  });
  stream.list(table.sites, [](auto& fields, auto& site) {
    auto& [places, operation, bytes, alignment, element_bytes, may_leave_objects] = site;
    fields.fields(operation, bytes, alignment, element_bytes, may_leave_objects);
    fields.list(places, [](auto& place_fields, auto& place) {
      auto& [file, line, column, excerpt, caret] = place;
      place_fields.fields(file, line, column, excerpt, caret);
    });
  });
  for (auto* names : {&table.unchecked_functions, &table.variables})
    stream.list(*names, [](auto& fields, auto& name) { fields.fields(name); });
}

}  // namespace weft::compiler
