#include "compiler/library/signature.h"

#include <llvm/ADT/StringExtras.h>

#include <array>
#include <utility>

namespace weft::compiler {
namespace {

constexpr auto kScalarCodes = std::to_array<std::pair<llvm::StringLiteral, llvm::StringLiteral>>({
    {"v", "void"},
    {"c", "char"},
    {"h", "unsigned char"},
    {"s", "short"},
    {"t", "unsigned short"},
    {"i", "int"},
    {"j", "unsigned int"},
    {"l", "long"},
    {"m", "unsigned long"},
    {"Dh", "_Float16"},
    {"f", "float"},
    {"d", "double"},
});

std::optional<std::string> library_spelling(llvm::StringRef name) {
  if (name == "memory_order" || name == "memory_scope") return "int";
  if (llvm::is_contained({"ocl_sampler", "ocl_event", "ocl_queue", "ocl_clkevent", "ocl_reserveid"}, name))
    return "void*";
  const auto [shape, access] = name.rsplit('_');
  if (!shape.starts_with("ocl_image")) return std::nullopt;
  return llvm::convertToCamelFromSnakeCase(shape.drop_front(4), true) + "*";
}

// The part of the Itanium grammar that built-in functions use. It does not nest, so neither does the parser.
class Parser {
 public:
  explicit Parser(llvm::StringRef text) : text_(text) {}

  std::optional<Signature> signature() {
    if (!text_.consume_front("_Z")) return std::nullopt;
    Signature result{.name = identifier().str(), .parameters = {}};
    if (text_ == "v") return result;
    do {
      std::optional<Parameter> next = text_.consume_front("P") ? pointer() : value();
      if (!next) return std::nullopt;
      result.parameters.push_back(std::move(*next));
    } while (!text_.empty());
    return result;
  }

 private:
  llvm::StringRef identifier() {
    size_t length = 0;
    if (text_.consumeInteger(10, length) || length > text_.size()) return {};
    const llvm::StringRef name = text_.take_front(length);
    text_ = text_.drop_front(length);
    return name;
  }

  std::optional<Parameter> remember(std::optional<Parameter> type) {
    if (type) substitutions_.push_back(*type);
    return type;
  }

  std::optional<Parameter> scalar() {
    for (const auto& [code, name] : kScalarCodes) {
      if (text_.consume_front(code)) return Parameter{.scalar = name.str()};
    }
    return std::nullopt;
  }

  std::optional<Parameter> vector() {
    unsigned width = 0;
    if (text_.consumeInteger(10, width) || !text_.consume_front("_")) return std::nullopt;
    std::optional<Parameter> type = scalar();
    if (type) type->width = width;
    return remember(type);
  }

  std::optional<Parameter> substitution() {
    size_t index = 0;
    if (!text_.consumeInteger(36, index)) ++index;
    if (!text_.consume_front("_") || index >= substitutions_.size()) return std::nullopt;
    return substitutions_[index];
  }

  std::optional<Parameter> value() {
    if (text_.consume_front("Dv")) return vector();
    if (text_.consume_front("S")) return substitution();
    if (text_.consume_front("U7_Atomic")) return remember(scalar());
    if (std::optional<Parameter> type = scalar()) return type;
    const std::optional<std::string> name = library_spelling(identifier());
    return name ? remember(Parameter{.scalar = *name}) : std::nullopt;
  }

  std::optional<Parameter> pointer() {
    unsigned space = 0;
    if (text_.consume_front("U3AS") && !text_.empty()) {
      space = llvm::hexDigitValue(text_.front());
      text_ = text_.drop_front();
    }
    text_ = text_.ltrim("rVK");
    std::optional<Parameter> type = value();
    if (!type || type->is_pointer) return std::nullopt;
    if (space != 0) type->address_space = space;
    remember(type);
    type->is_pointer = true;
    return remember(type);
  }

  llvm::StringRef text_;
  llvm::SmallVector<Parameter, 8> substitutions_;
};

}  // namespace

std::string Signature::key() const {
  std::string text = name + "(";
  llvm::ListSeparator separator;
  for (const Parameter& parameter : parameters) {
    text += separator;
    text += parameter.scalar;
    if (parameter.width != 1) text += " vector[" + std::to_string(parameter.width) + "]";
    if (parameter.address_space != 0) text += " AS" + std::to_string(parameter.address_space);
    if (parameter.is_pointer) text += "*";
  }
  return text + ")";
}

std::optional<Signature> parse_signature(llvm::StringRef mangled) { return Parser(mangled).signature(); }

}  // namespace weft::compiler
