#include "compiler/frontend/limits.h"

#include <clang/Lex/Preprocessor.h>

#include <algorithm>
#include <string>
#include <vector>

namespace weft::compiler {
namespace {

namespace tok = clang::tok;

// The parser reads `a + b + c + ...` in a loop, but the tree is as deep as the chain is long, and later steps recurse
// over it. This bounds a statement's depth from its tokens: the operators between one pair of brackets, plus the
// depth of the deepest brackets among them.
class ChainMeter {
 public:
  // The depth so far.
  unsigned add(const clang::Token& token) {
    const tok::TokenKind previous = std::exchange(previous_, token.getKind());
    const bool is_punctuator = tok::getPunctuatorSpelling(token.getKind()) != nullptr;
    const bool starts_statement = previous == tok::semi || (previous == tok::r_brace && !is_punctuator);
    if (starts_statement || (token.is(tok::comma) && levels_.back().is_list)) levels_.back().end_chain();

    if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) {
      const bool is_list = token.is(tok::l_brace) && (previous == tok::equal || levels_.back().is_list);
      levels_.push_back({.is_list = is_list});
    } else if (token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) && levels_.size() > 1) {
      levels_.back().end_chain();
      const unsigned inner = levels_.back().deepest_chain;
      levels_.pop_back();
      levels_.back().deepest_operand = std::max(levels_.back().deepest_operand, inner);
      if (token.is(tok::r_square)) ++levels_.back().operators;
    } else if (is_punctuator && token.isNot(tok::semi)) {
      levels_.back().operators += token.isOneOf(tok::ampamp, tok::pipepipe) ? kLogicalOperatorWeight : 1;
    }
    return levels_.back().depth();
  }

 private:
  struct Level {
    bool is_list = false;  // An initialiser, whose commas are not operators.
    unsigned operators = 0;
    unsigned deepest_operand = 0;
    unsigned deepest_chain = 0;

    unsigned depth() const { return operators + deepest_operand; }
    void end_chain() {
      deepest_chain = std::max(deepest_chain, depth());
      operators = deepest_operand = 0;
    }
  };

  std::vector<Level> levels_{1};
  tok::TokenKind previous_ = tok::unknown;
};

uintptr_t stack_position() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

class TokenWatcher final : public clang::PPCallbacks {
 public:
  explicit TokenWatcher(clang::Preprocessor& preprocessor) : preprocessor_(preprocessor) {}

  // A macro that expands to nothing takes time too.
  void MacroExpands(const clang::Token& name, const clang::MacroDefinition&, clang::SourceRange,
                    const clang::MacroArgs*) override {
    if (!stopped_) check(name, /*is_for_parser=*/false);
    if (stopped_) preprocessor_.SetMacroExpansionOnlyInDirectives();
  }

  void watch(const clang::Token& token) {
    // Clang counts only the tokens that reach the parser.
    const unsigned parsed = preprocessor_.getTokenCount();
    const bool is_for_parser = std::exchange(parsed_tokens_, parsed) != parsed;
    if (!stopped_) check(token, is_for_parser);
    // Clang has no other way to be stopped from outside. The token is its own variable, which is not const.
    if (stopped_) cut_off(const_cast<clang::Token&>(token), is_for_parser);
  }

 private:
  void check(const clang::Token& token, bool is_for_parser) {
    if (++tokens_ > kMaxTokens) {
      stop(token, "the program has more than " + std::to_string(kMaxTokens) + " tokens once macros are expanded");
    } else if (stack_start_ > stack_position() + kMaxParserStackBytes) {
      stop(token, "the program is nested too deeply");
    } else if (is_for_parser && chains_.add(token) > kMaxChainedOperators) {
      stop(token, "the statement chains more than " + std::to_string(kMaxChainedOperators) + " operators, or " +
                      std::to_string(kMaxChainedOperators / kLogicalOperatorWeight) + " logical ones");
    }
  }

  void stop(const clang::Token& token, const std::string& reason) {
    clang::DiagnosticsEngine& diagnostics = preprocessor_.getDiagnostics();
    diagnostics.Report(token.getLocation(), diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0"))
        << reason;
    stopped_ = true;
  }

  void cut_off(clang::Token& token, bool is_for_parser) {
    preprocessor_.SetMacroExpansionOnlyInDirectives();
    if (token.isOneOf(tok::eod, tok::eof) || !(is_for_parser || preprocessor_.isParsingIfOrElifDirective())) return;
    const clang::SourceLocation location = token.getLocation();
    token.startToken();
    token.setLocation(location);
    token.setKind(is_for_parser ? tok::eof : tok::unknown);
  }

  clang::Preprocessor& preprocessor_;
  ChainMeter chains_;
  uintptr_t stack_start_ = stack_position();
  uint64_t tokens_ = 0;
  unsigned parsed_tokens_ = 0;
  bool stopped_ = false;
};

}  // namespace

void enforce_limits(clang::Preprocessor& preprocessor) {
  preprocessor.setPreprocessToken(true);
  auto watcher = std::make_unique<TokenWatcher>(preprocessor);
  preprocessor.setTokenWatcher([watcher = watcher.get()](const clang::Token& token) { watcher->watch(token); });
  preprocessor.addPPCallbacks(std::move(watcher));
}

}  // namespace weft::compiler
