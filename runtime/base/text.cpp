#include "runtime/base/text.h"

#include <cxxabi.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace weft {
namespace {

// The length of the UTF-8 character that `text` starts with, or 0 if there is none.
size_t character_bytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto length = static_cast<size_t>(std::countl_one(lead));
  if (length == 0) return 1;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  uint32_t code = lead & (0xffU >> length);
  for (const unsigned char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  constexpr std::array<uint32_t, 5> kLeast = {0, 0, 0x80, 0x800, 0x10000};
  return code >= kLeast[length] && code <= 0x10ffff && (code < 0xd800 || code > 0xdfff) ? length : 0;
}

bool is_part_of_name(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

std::string demangled_name(const std::string& name) {
  if (!name.starts_with("_Z")) return name;
  // SYCL names a kernel as C++ names the text of a type.
  const char* mangled = name.c_str() + (name.starts_with("_ZTS") ? 4 : 0);
  const std::unique_ptr<char, decltype(&std::free)> text(::abi::__cxa_demangle(mangled, nullptr, nullptr, nullptr),
                                                         std::free);
  return text ? text.get() : name;
}

}  // namespace

std::string json_string(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string quoted = "\"";
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text.front());
    const size_t length = character_bytes(text);
    // A byte that is not UTF-8 is taken for Latin-1.
    if (length == 0 || byte < ' ' || byte == '"' || byte == '\\') {
      quoted.append("\\u00").append({kDigits[byte / 16], kDigits[byte % 16]});
    } else {
      quoted += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return quoted + '"';
}

std::string demangled(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const size_t length = std::max<size_t>(std::ranges::find_if_not(text, is_part_of_name) - text.begin(), 1);
    result += demangled_name(std::string(text.substr(0, length)));
    text.remove_prefix(length);
  }
  return result;
}

}  // namespace weft
