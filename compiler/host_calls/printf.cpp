#include "compiler/host_calls/printf.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <bit>
#include <clocale>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <optional>
#include <span>
#include <string>

#include "compiler/ir_contract.h"

namespace weft::compiler {
namespace {

using llvm::StringRef;

// The C library takes stack space in proportion to a precision.
constexpr int kMaxWidth = 1 << 16;
constexpr int kMaxRealPrecision = 1100;

struct Argument {
  PrintfType type;
  std::span<const uint64_t> elements;

  // Zero unless an integer.
  unsigned integer_bits() const {
    if (type == PrintfType::int8) return 8;
    if (type == PrintfType::int16) return 16;
    if (type == PrintfType::int32) return 32;
    return type == PrintfType::real ? 0 : 64;
  }
};

class Arguments {
 public:
  Arguments(const char* types, const uint64_t* values) : types_(types), values_(values) {}

  std::optional<Argument> take() {
    if (*types_ == '\0') return std::nullopt;
    const Argument argument{static_cast<PrintfType>(types_[0]), {values_, static_cast<size_t>(types_[1])}};
    types_ += 2;
    values_ += argument.elements.size();
    return argument;
  }

 private:
  const char* types_;
  const uint64_t* values_;
};

// %[flags][width][.precision][vN][length]letter
struct Conversion {
  std::string flags;
  int width = 0;
  int precision = -1;
  unsigned count = 1;
  unsigned bits = 0;  // From the length; zero without one.
  char letter = '\0';
};

// Digits, or `*` for the next argument.
bool take_amount(StringRef& format, Arguments& arguments, int& amount) {
  if (format.consume_front("*")) {
    const auto argument = arguments.take();
    if (!argument || argument->integer_bits() == 0) return false;
    amount = static_cast<int>(argument->elements[0]);
  } else if (!format.empty() && llvm::isDigit(format.front()) && format.consumeInteger(10, amount)) {
    return false;
  }
  return amount >= -kMaxWidth && amount <= kMaxWidth;
}

unsigned take_length(StringRef& format) {
  if (format.consume_front("hh")) return 8;
  if (format.consume_front("hl")) return 32;
  if (format.consume_front("h")) return 16;
  for (const char* length : {"ll", "l", "z", "t"}) {
    if (format.consume_front(length)) return 64;
  }
  return 0;
}

std::optional<Conversion> take_conversion(StringRef& format, Arguments& arguments) {
  Conversion conversion;
  conversion.flags = format.take_while([](char c) { return StringRef("-+ #0").contains(c); });
  format = format.drop_front(conversion.flags.size());
  if (!take_amount(format, arguments, conversion.width)) return std::nullopt;
  if (format.consume_front(".")) {
    conversion.precision = 0;
    if (!take_amount(format, arguments, conversion.precision)) return std::nullopt;
  }
  if (format.consume_front("v") && format.consumeInteger(10, conversion.count)) return std::nullopt;
  conversion.bits = take_length(format);
  if (format.empty()) return std::nullopt;
  conversion.letter = format.front();
  format = format.drop_front();
  return conversion;
}

template <typename T>
void append(std::string& text, const Conversion& conversion, const char* length, T value) {
  const std::string format = "%" + conversion.flags + "*.*" + length + conversion.letter;
  const size_t start = text.size();
  const int size = std::snprintf(nullptr, 0, format.c_str(), conversion.width, conversion.precision, value);
  if (size <= 0) return;
  text.resize(start + size);
  std::snprintf(&text[start], size + 1, format.c_str(), conversion.width, conversion.precision, value);
}

bool fits(const Conversion& conversion, const Argument& argument) {
  if (conversion.count != argument.elements.size()) return false;
  if (StringRef("fFeEgGaA").contains(conversion.letter))
    return argument.type == PrintfType::real && conversion.precision <= kMaxRealPrecision;
  if (conversion.letter == 's') return argument.type == PrintfType::pointer;
  return StringRef("diouxXcp").contains(conversion.letter) && argument.integer_bits() != 0;
}

void append_element(std::string& text, const Conversion& conversion, const Argument& argument, uint64_t element) {
  const unsigned asked_bits = conversion.bits == 0 && conversion.count == 1 ? 32 : conversion.bits;
  const unsigned bits = std::min(argument.integer_bits(), asked_bits == 0 ? 64 : asked_bits);
  if (argument.type == PrintfType::real)
    append(text, conversion, "", std::bit_cast<double>(element));
  else if (conversion.letter == 's')
    append(text, conversion, "", element == 0 ? "(null)" : reinterpret_cast<const char*>(element));
  else if (conversion.letter == 'p')
    append(text, conversion, "", reinterpret_cast<const void*>(element));
  else if (conversion.letter == 'c')
    append(text, conversion, "", static_cast<int>(element));
  else if (conversion.letter == 'd' || conversion.letter == 'i')
    append(text, conversion, "l", llvm::SignExtend64(element, bits));
  else
    append(text, conversion, "l", element & llvm::maxUIntN(bits));
}

// `format` starts just after a percent sign.
bool append_conversion(std::string& text, StringRef& format, Arguments& arguments) {
  const auto conversion = take_conversion(format, arguments);
  if (conversion && conversion->letter == '%') {
    text += '%';
    return true;
  }
  const auto argument = conversion ? arguments.take() : std::nullopt;
  if (!argument || !fits(*conversion, *argument)) return false;
  for (size_t i = 0; i < argument->elements.size(); ++i) {
    if (i > 0) text += ',';
    append_element(text, *conversion, *argument, argument->elements[i]);
  }
  return true;
}

bool format_text(std::string& text, StringRef format, Arguments arguments) {
  bool is_well_formed = true;
  while (true) {
    const StringRef plain = format.take_until([](char c) { return c == '%'; });
    text += plain;
    const StringRef written = format.drop_front(plain.size());
    if (written.empty()) return is_well_formed;
    format = written.drop_front();
    if (append_conversion(text, format, arguments)) continue;
    text += written.drop_back(format.size());
    is_well_formed = false;
  }
}

class ScopedCLocale {
 public:
  ScopedCLocale() = default;
  ScopedCLocale(const ScopedCLocale&) = delete;
  ScopedCLocale& operator=(const ScopedCLocale&) = delete;
  ~ScopedCLocale() { freelocale(uselocale(previous_)); }

 private:
  locale_t previous_ = uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
};

}  // namespace

int kernel_printf(const abi::Launch* launch, const char* format, const char* types, const uint64_t* values) noexcept {
  try {
    const ScopedCLocale locale;
    std::string text;
    const bool is_well_formed = format_text(text, format, Arguments(types, values));
    abi::PrintfSink* sink = launch->printf_sink;
    return sink && sink->write(sink, text.data(), text.size()) && is_well_formed ? 0 : -1;
  } catch (const std::bad_alloc&) {
    return -1;
  }
}

}  // namespace weft::compiler
