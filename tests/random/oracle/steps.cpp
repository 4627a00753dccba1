#include "tests/random/oracle/steps.h"

#include <map>
#include <optional>

#include "tests/random/oracle/undefined.h"

namespace weft::random {
namespace {

using Action = Step::Action;

// Until the end, a step's target is a mark: a label's number, or a negative number made here.
class Layout {
 public:
  std::vector<Step> finish(const Block& body) {
    block(body, {});
    for (const auto& [step, mark] : jumps_) {
      require_defined(marks_.contains(mark), "a jump to no label");
      steps_[step].target = marks_[mark];
    }
    return steps_;
  }

 private:
  struct Exits {
    std::optional<int> on_break;
    std::optional<int> on_continue;
  };

  int new_mark() { return --last_mark_; }
  void place(int mark) { marks_[mark] = steps_.size(); }

  void go(std::optional<int> mark, Step step = {Action::go}) {
    require_defined(mark.has_value(), "break or continue outside a loop");
    jumps_[steps_.size()] = *mark;
    steps_.push_back(step);
  }

  void block(const Block& statements, Exits exits) {
    for (const Statement& node : statements) statement(node, exits);
  }

  void branch(const Statement& node, Exits exits) {
    const int otherwise = new_mark();
    const int end = new_mark();
    go(otherwise, {Action::go_unless, &node});
    block(node.blocks[0], exits);
    go(end);
    place(otherwise);
    block(node.blocks[1], exits);
    place(end);
  }

  void loop(const Statement& node) {
    const int top = new_mark();
    const int next = new_mark();
    const int end = new_mark();
    place(top);
    if (node.kind != Kind::do_loop) go(end, {Action::go_unless, &node});
    block(node.blocks[0], {end, next});
    place(next);
    if (node.kind == Kind::for_loop) block(node.blocks[1], {});
    if (node.kind == Kind::do_loop) go(end, {Action::go_unless, &node});
    go(top);
    place(end);
  }

  void choice(const Statement& node, Exits exits) {
    const int end = new_mark();
    int otherwise = end;
    std::map<const Statement*, int> entries;
    for (const Statement& inner : node.blocks[0]) {
      if (inner.kind == Kind::default_label) otherwise = entries[&inner] = new_mark();
      if (inner.kind == Kind::case_label)
        go(entries[&inner] = new_mark(), {Action::go_if_case, &node, 0, inner.number});
    }
    go(otherwise);
    for (const Statement& inner : node.blocks[0]) {
      if (entries.contains(&inner)) {
        place(entries[&inner]);
      } else {
        statement(inner, {end, exits.on_continue});
      }
    }
    place(end);
  }

  void statement(const Statement& node, Exits exits) {
    switch (node.kind) {
      case Kind::branch:
        return branch(node, exits);
      case Kind::for_loop:
      case Kind::while_loop:
      case Kind::do_loop:
        return loop(node);
      case Kind::choice:
        return choice(node, exits);
      case Kind::locked:
        steps_.push_back({Action::perform, &node});
        block(node.blocks[0], exits);
        return steps_.push_back({Action::unlock, &node});
      case Kind::case_label:
      case Kind::default_label:
        throw Undefined("a case outside a switch");
      case Kind::label:
        return place(node.number);
      case Kind::jump:
        return go(node.number);
      case Kind::break_out:
        return go(exits.on_break);
      case Kind::next_iteration:
        return go(exits.on_continue);
      default:
        steps_.push_back({Action::perform, &node});
    }
  }

  std::vector<Step> steps_;
  std::map<int, size_t> marks_;
  std::map<size_t, int> jumps_;
  int last_mark_ = 0;
};

}  // namespace

std::vector<Step> lay_out(const Function& function) { return Layout().finish(function.body); }

}  // namespace weft::random
