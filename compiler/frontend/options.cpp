#include "compiler/frontend/options.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <array>

namespace weft::compiler {
namespace {

using llvm::StringRef;

constexpr auto kLanguages =
    std::to_array<StringRef>({"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0", "CL3.1", "CLC++", "CLC++1.0", "CLC++2021"});

// These only allow the compiler something, so a link, which comes too late to use them, takes them without effect.
constexpr auto kPermissions = std::to_array<StringRef>(
    {"-cl-mad-enable", "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations", "-cl-finite-math-only",
     "-cl-fast-relaxed-math", "-cl-denorms-are-zero", "-cl-no-signed-zeroes", "-cl-no-subgroup-ifp"});

// Clang knows these under the same name.
constexpr auto kForClang = std::to_array<StringRef>(
    {"-cl-mad-enable", "-cl-no-signed-zeros", "-cl-unsafe-math-optimizations", "-cl-finite-math-only",
     "-cl-fast-relaxed-math", "-cl-single-precision-constant", "-cl-uniform-work-group-size", "-w", "-pedantic",
     "-ffp-contract=on", "-ffp-contract=off", "-ffp-contract=fast", "-fwrapv"});

// What Weft always does, and what tunes other vendors' compilers.
constexpr auto kIgnored = std::to_array<StringRef>(
    {"-cl-kernel-arg-info", "-cl-fp32-correctly-rounded-divide-sqrt", "-cl-no-subgroup-ifp", "-fno-strict-aliasing",
     "-O", "-O0", "-O1", "-O2", "-O3", "-O4", "-O5", "-Os", "-legacy", "-profiling", "-auto-prefetch-level=0"});
constexpr auto kIgnoredPrefixes =
    std::to_array<StringRef>({"-cl-nv-", "-nv-", "-cl-intel-", "-cl-arm-", "-fbin-", "-fno-bin-", "-save-temps"});

llvm::Error invalid(const llvm::Twine& message) { return llvm::createStringError(message); }

llvm::Error unknown(StringRef kind, StringRef word) {
  std::string printable;
  llvm::raw_string_ostream stream(printable);
  llvm::printEscapedString(word, stream);
  return invalid("unknown " + kind + " option '" + printable + "'");
}

// Moves the quoted text at the start of `text` to `word`, without its quotes. False if the quote is never closed.
bool take_double_quoted(StringRef& text, std::string& word) {
  for (text = text.drop_front(); !text.consume_front("\""); text = text.drop_front()) {
    if (text.empty()) return false;
    if (text.starts_with("\\\"") || text.starts_with("\\\\")) text = text.drop_front();
    word += text.front();
  }
  return true;
}

// The same for single quotes, which may instead be a character literal, or an apostrophe in a path.
void take_single_quoted(StringRef& text, std::string& word) {
  const bool is_escape = text.starts_with("'\\");
  const size_t close = text.find('\'', is_escape ? 3 : 1);
  const bool is_literal = close != StringRef::npos && (is_escape || close == 2) && StringRef(word).contains('=');
  const bool groups = close != StringRef::npos && (word.empty() || word == "-I" || word.ends_with('='));
  const size_t length = is_literal || groups ? close + 1 : 1;
  word += groups && !is_literal ? text.slice(1, close) : text.take_front(length);
  text = text.drop_front(length);
}

// \"a b\" is one string literal, spaces and all.
void take_escaped_string(StringRef& text, std::string& word) {
  text = text.drop_front(2);
  word += '"';
  if (!text.contains("\\\"")) return;
  auto [inside, rest] = text.split("\\\"");
  word += inside;
  word += '"';
  text = rest;
}

bool is_macro_name(StringRef name) {
  return !name.empty() && !llvm::isDigit(name.front()) &&
         llvm::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_' || c == '$' || !llvm::isASCII(c); });
}

bool is_warning_option(StringRef word) {
  return word.starts_with("-W") && word.size() > 2 &&
         llvm::all_of(word, [](char c) { return llvm::isAlnum(c) || StringRef("-=#+").contains(c); });
}

bool is_ignored(StringRef word) {
  return llvm::is_contained(kIgnored, word) ||
         llvm::any_of(kIgnoredPrefixes, [&](StringRef prefix) { return word.starts_with(prefix); });
}

llvm::Error add_valued_option(StringRef option, StringRef value, BuildOptions& options) {
  if (option == "-s") {
    options.source_name = value;
    return llvm::Error::success();
  }
  const StringRef name = value.take_until([](char c) { return c == '=' || c == '(' || c == ' '; });
  if (option != "-I" && !is_macro_name(name)) return invalid("the option " + option + " needs a macro's name");
  if (!value.empty()) options.clang_arguments.insert(options.clang_arguments.end(), {option.str(), value.str()});
  return llvm::Error::success();
}

llvm::Error add_flag(StringRef word, BuildOptions& options) {
  if (word == "-cl-no-signed-zeroes") word = "-cl-no-signed-zeros";
  if (word == "-cl-fast-relaxed-math") options.relaxed_math = true;

  if (word.consume_front("-cl-std=")) {
    options.language = word.upper();
    if (!llvm::is_contained(kLanguages, options.language))
      return invalid("-cl-std must be one of " + llvm::join(kLanguages, ", "));
    options.is_version_3_1 = options.language == "CL3.1";
    if (options.is_version_3_1) options.language = "CL3.0";
  } else if (word == "-g") {
    options.debug_info = options.embeds_source = true;
  } else if (word == "-gembed-source") {
    options.embeds_source = true;
  } else if (word == "-cl-opt-disable") {
    options.optimise = false;
  } else if (word == "-cl-strict-aliasing") {
    options.strict_aliasing = true;
  } else if (word == "-cl-denorms-are-zero") {
    options.flush_denormals = true;
  } else if (llvm::is_contained(kForClang, word) || is_warning_option(word)) {
    options.clang_arguments.push_back(word.str());
  } else if (!is_ignored(word)) {
    return unknown("build", word);
  }
  return llvm::Error::success();
}

}  // namespace

llvm::Expected<std::vector<std::string>> split_options(StringRef text) {
  std::vector<std::string> words;
  while (!(text = text.ltrim()).empty()) {
    std::string& word = words.emplace_back();
    while (!text.empty() && !llvm::isSpace(text.front())) {
      if (text.front() == '"') {
        if (!take_double_quoted(text, word)) return invalid("the options have a quote that is never closed");
      } else if (text.front() == '\'') {
        take_single_quoted(text, word);
      } else if (text.starts_with("\\\"")) {
        take_escaped_string(text, word);
      } else {
        if (text.starts_with("\\ ")) text = text.drop_front();
        word += text.front();
        text = text.drop_front();
      }
    }
  }
  return words;
}

llvm::Expected<BuildOptions> parse_build_options(StringRef text) {
  auto words = split_options(text);
  if (!words) return words.takeError();

  BuildOptions options;
  for (auto next = words->begin(); next != words->end();) {
    const StringRef word = *next++;
    if (word.empty()) continue;
    const StringRef option = word.take_front(2);
    if (option != "-D" && option != "-U" && option != "-I" && word != "-s") {
      if (auto error = add_flag(word, options)) return error;
      continue;
    }
    if (word == option && next == words->end()) return invalid("the option " + option + " needs a value");
    const StringRef value = word == option ? StringRef(*next++) : word.drop_front(2);
    if (auto error = add_valued_option(option, value, options)) return error;
  }
  return options;
}

llvm::Expected<LinkOptions> parse_link_options(StringRef text) {
  auto words = split_options(text);
  if (!words) return words.takeError();

  LinkOptions options;
  options.create_library = llvm::is_contained(*words, "-create-library");
  for (const StringRef word : *words) {
    if (word == "-enable-link-options") {
      if (!options.create_library) return invalid("-enable-link-options needs -create-library");
    } else if (word != "-create-library" && word != "-g" && word != "-cl-opt-disable" && !word.empty() &&
               !llvm::is_contained(kPermissions, word) && !is_ignored(word)) {
      return unknown("link", word);
    }
  }
  return options;
}

}  // namespace weft::compiler
