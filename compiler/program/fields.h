// Numbers and strings as the bytes of a binary or a cache entry. A number is 8 bytes, little-endian; a string is its
// length and then its bytes; a list is its length and then its elements. A writer and a reader take the same calls, so
// one function template states a record's layout for both.
#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Endian.h>

#include <array>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace weft::compiler {

template <typename T>
concept Number = std::is_integral_v<T> || std::is_enum_v<T>;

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
    bytes_.resize(bytes_.size() + sizeof(uint64_t));
    llvm::support::endian::write64le(&bytes_[bytes_.size() - sizeof(uint64_t)], static_cast<uint64_t>(value));
  }
  void write(llvm::StringRef text) {
    write(text.size());
    bytes_ += text;
  }
  void write(const std::array<uint64_t, 3>& extent) { fields(extent[0], extent[1], extent[2]); }

  std::string bytes_;
};

// Past the end of its bytes it reads zeros, and is no longer good.
class FieldReader {
 public:
  explicit FieldReader(llvm::StringRef bytes) : rest_(bytes) {}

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
  llvm::StringRef take(uint64_t size) {
    good_ = good_ && size <= rest_.size();
    const llvm::StringRef taken = good_ ? rest_.take_front(size) : "";
    rest_ = good_ ? rest_.drop_front(size) : "";
    return taken;
  }
  uint64_t number() {
    const llvm::StringRef bytes = take(sizeof(uint64_t));
    return good_ ? llvm::support::endian::read64le(bytes.data()) : 0;
  }

  template <Number T>
  void read(T& value) {
    value = static_cast<T>(number());
  }
  void read(llvm::StringRef& text) { text = take(number()); }
  void read(std::string& text) { text = take(number()); }
  void read(std::array<uint64_t, 3>& extent) { fields(extent[0], extent[1], extent[2]); }

  llvm::StringRef rest_;
  bool good_ = true;
};

}  // namespace weft::compiler
