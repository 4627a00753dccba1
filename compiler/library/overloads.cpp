#include "compiler/library/overloads.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>

namespace weft::compiler {
namespace {

std::optional<LibraryFunction> find_whole(Signature signature) {
  if (auto found = find_in_archive(signature.key())) return found;
  for (Parameter& parameter : signature.parameters) parameter.address_space = 0;
  if (auto found = find_in_archive(signature.key())) return found;
  for (Parameter& parameter : signature.parameters) {
    if (parameter.scalar == "_Float16" && !parameter.is_pointer) parameter.scalar = "float";
  }
  return find_in_archive(signature.key());
}

// The width that all vector parameters share, or 0.
unsigned shared_width(const Signature& signature) {
  unsigned width = 0;
  for (const Parameter& parameter : signature.parameters) {
    if (parameter.width == 1) continue;
    if (width != 0 && parameter.width != width) return 0;
    width = parameter.width;
  }
  return llvm::is_contained({2U, 3U, 4U, 8U, 16U}, width) ? width : 0;
}

std::optional<LibraryFunction> find_for_elements(Signature signature) {
  for (Parameter& parameter : signature.parameters) parameter.width = 1;
  if (signature.name.starts_with("convert_")) llvm::erase_if(signature.name, llvm::isDigit);
  if (auto found = find_whole({.name = signature.name + "_element", .parameters = signature.parameters})) return found;
  return find_whole(signature);
}

std::optional<Overload> resolve(const Signature& declared, const std::string& name) {
  const Signature wanted{.name = name, .parameters = declared.parameters};
  if (const auto found = find_whole(wanted)) return Overload{.function = *found, .declared = declared};
  const unsigned width = shared_width(declared);
  const auto found = width == 0 ? std::nullopt : find_for_elements(wanted);
  if (!found) return std::nullopt;
  return Overload{.function = *found, .elements = width, .declared = declared};
}

}  // namespace

std::optional<Overload> resolve_overload(llvm::StringRef mangled, bool relaxed) {
  const std::optional<Signature> declared = parse_signature(mangled);
  if (!declared) {
    const auto found = mangled.starts_with("__") ? find_in_archive(mangled) : std::nullopt;
    if (!found) return std::nullopt;
    return Overload{.function = *found, .declared = {}};
  }
  if (relaxed) {
    if (auto fast = resolve(*declared, "relaxed_" + declared->name)) return fast;
  }
  return resolve(*declared, declared->name);
}

}  // namespace weft::compiler
