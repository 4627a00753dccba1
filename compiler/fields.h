// Numbers and strings as the bytes of a binary, a cache entry or a kernel's history. A number is 8 bytes,
// little-endian; a string is its length and then its bytes; a list is its length and then its elements. A writer and a
// reader take the same calls, so one function template states a record's layout for both.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace weft::compiler {

template <typename T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

static_assert(std::endian::native == std::endian::little);

class FieldWriter {
 public:
  template <typename... Fields>
  void fields(const Fields&... values) {
    (write(values), ...);
  }

  template <typename T, typename Layout>
  void list(const std::vector<T>& elements, Layout layout) {
    write(elements.size());
    for (const T& element : elements) layout(*this, element);
  }

  const std::string& bytes() const { return bytes_; }

 private:
  void write(Number auto value) {
    const auto number = static_cast<uint64_t>(value);
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
  }
  void write(std::string_view text) {
    write(text.size());
    bytes_ += text;
  }
  void write(const std::array<uint64_t, 3>& extent) { fields(extent[0], extent[1], extent[2]); }

  std::string bytes_;
};

// Past the end of its bytes it reads zeros, and is no longer good.
class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : rest_(bytes) {}

  template <typename... Fields>
  void fields(Fields&... values) {
    (read(values), ...);
  }

  template <typename T, typename Layout>
  void list(std::vector<T>& elements, Layout layout) {
    for (uint64_t left = number(); left > 0 && good_; --left) layout(*this, elements.emplace_back());
  }

  bool good() const { return good_; }
  bool at_end() const { return rest_.empty(); }

 private:
  std::string_view take(uint64_t size) {
    good_ = good_ && size <= rest_.size();
    const std::string_view taken = good_ ? rest_.substr(0, size) : "";
    rest_ = good_ ? rest_.substr(size) : "";
    return taken;
  }
  uint64_t number() {
    uint64_t value = 0;
    const std::string_view bytes = take(sizeof value);
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
  }

  template <Number T>
  void read(T& value) {
    value = static_cast<T>(number());
  }
  template <std::constructible_from<std::string_view> Text>
  void read(Text& text) {
    text = Text(take(number()));
  }
  void read(std::array<uint64_t, 3>& extent) { fields(extent[0], extent[1], extent[2]); }

  std::string_view rest_;
  bool good_ = true;
};

}  // namespace weft::compiler
