#include "tests/random/runner/shrinker.h"

#include <algorithm>
#include <utility>

#include "tests/random/oracle/undefined.h"
#include "tests/random/tree/build.h"
#include "tests/random/tree/printer.h"

namespace weft::random {
namespace {

bool uses(const Expression& node, size_t variable) {
  return (node.op == Op::variable && node.immediate == variable) ||
         std::ranges::any_of(node.operands, [&](const Expression& operand) { return uses(operand, variable); });
}

bool uses(const Block& block, size_t variable) {
  const auto in = [&](const auto& part) { return uses(part, variable); };
  return std::ranges::any_of(block, [&](const Statement& node) {
    return std::ranges::any_of(node.operands, in) || std::ranges::any_of(node.blocks, in);
  });
}

// Edits the tree in place, and undoes each edit that does not help.
class Shrinker {
 public:
  Shrinker(Case& test, const std::function<bool(const Case&)>& fails) : test_(test), fails_(fails), text_(text()) {}

  void run() {
    // Statements go first: each one removed spares all attempts on its expressions.
    for (const bool edits_expressions : {false, true}) {
      edits_expressions_ = edits_expressions;
      for (std::string before; before != text_;) {
        before = text_;
        std::vector<Function>& functions = test_.program.functions;
        for (size_t i = functions.size(); i-- > 0;) block(functions[i].body);
        launch();
      }
    }
    drop_unused_arguments();
  }

 private:
  std::string text() const { return print_source(test_.program) + print_launch(test_.program); }

  bool still_fails() {
    std::string edited = text();
    // An edit to a function that is no longer called.
    if (edited == text_) return true;
    try {
      Expectation previous = std::exchange(test_.expectation, interpret(test_.program));
      if (fails_(test_)) {
        text_ = std::move(edited);
        return true;
      }
      test_.expectation = std::move(previous);
      return false;
    } catch (const Undefined&) {
      return false;
    }
  }

  template <typename Part>
  bool attempt(Part& part, Part replacement) {
    std::swap(part, replacement);
    if (still_fails()) return true;
    std::swap(part, replacement);
    return false;
  }

  bool splice(Block& statements, size_t first, size_t count, const Block& inner) {
    Block edited;
    for (size_t i = 0; i < statements.size(); ++i) {
      if (i == first) append(edited, inner);
      if (i < first || i >= first + count) edited.push_back(statements[i]);
    }
    return attempt(statements, std::move(edited));
  }

  void block(Block& statements) {
    // From the end, so that uses go before what they use.
    for (const size_t count : {4, 1}) {
      for (size_t end = statements.size(); end >= count; end -= count) splice(statements, end - count, count, {});
    }
    for (size_t i = statements.size(); i-- > 0;) {
      bool unwrapped = false;
      for (const Block& inner : std::vector(statements[i].blocks)) {
        unwrapped = unwrapped || (!inner.empty() && splice(statements, i, 1, inner));
      }
      if (!unwrapped) statement(statements[i]);
    }
  }

  void statement(Statement& node) {
    for (Block& inner : node.blocks) block(inner);
    if (!edits_expressions_) return;
    const bool writes =
        node.kind == Kind::assign || node.kind == Kind::update || node.kind == Kind::call || node.kind == Kind::locked;
    for (size_t i = 0; i < node.operands.size(); ++i) {
      Expression& operand = node.operands[i];
      const bool is_place = (writes && i == 0) || (node.kind == Kind::update && i == 2);
      if (!is_place) {
        expression(operand);
      } else if (operand.operands.size() == 2) {
        expression(operand.operands[1]);
      }
    }
  }

  // The nearest parts of `node` that could stand in its place.
  static void collect(const Expression& node, Type type, std::vector<Expression>& found) {
    for (const Expression& operand : node.operands) {
      if (operand.type == type) {
        found.push_back(operand);
      } else {
        collect(operand, type, found);
      }
    }
  }

  void expression(Expression& node) {
    if (node.op == Op::constant) return;
    std::vector<Expression> simpler;
    if (!node.type.is_pointer()) simpler = {constant(node.type, 1), constant(node.type, 0)};
    collect(node, node.type, simpler);
    for (const Expression& candidate : simpler) {
      if (attempt(node, candidate)) return expression(node);
    }
    for (Expression& operand : node.operands) expression(operand);
  }

  void launch() {
    Program& program = test_.program;
    attempt(program.build_options, {});
    attempt(program.launch.offset, {0, 0, 0});
    for (int d = 0; d < program.launch.dimensions; ++d) attempt(program.launch.groups[d], uint64_t{1});
    for (Function& function : program.functions) {
      attempt(function.noinline, false);
      for (Variable& variable : function.variables) attempt(variable.is_restrict, false);
    }
  }

  void drop_unused_arguments() {
    Function& kernel = test_.program.functions.back();
    std::vector<Variable> variables = kernel.variables;
    for (size_t i = 0; i < variables.size(); ++i) variables[i].is_parameter &= uses(kernel.body, i);
    attempt(kernel.variables, std::move(variables));
  }

  Case& test_;
  const std::function<bool(const Case&)>& fails_;
  std::string text_;
  bool edits_expressions_ = false;
};

}  // namespace

Case shrink(Case failing, const std::function<bool(const Case&)>& fails) {
  Shrinker(failing, fails).run();
  return failing;
}

}  // namespace weft::random
