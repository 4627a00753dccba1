#include "tests/random/oracle/interpreter.h"

#include <algorithm>
#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "tests/random/oracle/arithmetic.h"
#include "tests/random/oracle/steps.h"
#include "tests/random/oracle/storage.h"
#include "tests/random/oracle/undefined.h"

namespace weft::random {
namespace {

constexpr int64_t kMaxSteps = 400'000;
// How many elements outside its array a pointer may be, unless the program is portable.
constexpr int kPointerSlack = 4;

// A pointer's value is its storage and a cell's number.
Value pointer_to(Storage& storage) { return {std::bit_cast<Bits>(&storage)}; }
Storage& storage_of(const Value& pointer) { return *std::bit_cast<Storage*>(pointer[0]); }

Sizes coordinates(uint64_t linear, const Sizes& sizes) {
  return {linear % sizes[0], linear / sizes[0] % sizes[1], linear / sizes[0] / sizes[1]};
}

// What all work-items share.
struct Machine {
  const Program& program;
  std::vector<std::vector<Step>> code = {};
  std::deque<Storage> buffers = {};
  std::map<size_t, Storage> local_arrays = {};  // The running group's, by variable.
  int64_t steps = 0;
  bool sees_order = false;
};

class WorkItem {
 public:
  WorkItem(Machine& machine, int group, int item) : machine_(machine), visitor_{group, 0, item} {
    Frame& frame = enter(machine.code.size() - 1);
    const std::vector<Variable>& variables = machine.program.kernel().variables;
    for (size_t i = 0; i < variables.size(); ++i) {
      const Variable& variable = variables[i];
      if (variable.type.space == Space::local_memory && (variable.is_parameter || variable.length > 0)) {
        const int64_t length = variable.is_parameter ? static_cast<int64_t>(variable.argument[0]) : variable.length;
        frame.values[i] = pointer_to(machine.local_arrays.try_emplace(i, variable.type, length, false).first->second);
      } else if (variable.is_parameter) {
        frame.values[i] =
            variable.type.is_pointer() ? pointer_to(machine.buffers[variable.argument[0]]) : variable.argument;
      }
    }
  }

  // Returns where the work-item now waits, as a step for each open call; nothing once it has finished.
  std::vector<size_t> run_phase() {
    ++visitor_.phase;
    while (!frames_.empty() && advance()) {
      if (++machine_.steps > kMaxSteps) throw TooLong();
    }
    require_defined(visitor_.lock == nullptr, "a barrier or return under a lock");
    std::vector<size_t> position(frames_.size());
    for (size_t i = 0; i < frames_.size(); ++i) position[i] = frames_[i].next;
    return position;
  }

 private:
  struct Frame {
    size_t function;
    size_t next = 0;
    std::vector<std::optional<Value>> values = {};
    std::map<size_t, std::shared_ptr<Storage>> arrays = {};
  };

  Frame& enter(size_t function) {
    Frame& frame = frames_.emplace_back(Frame{function});
    const std::vector<Variable>& variables = machine_.program.functions[function].variables;
    frame.values.resize(variables.size());
    for (size_t i = 0; i < variables.size(); ++i) {
      const Variable& variable = variables[i];
      if (variable.length == 0 || variable.type.space != Space::private_memory) continue;
      frame.arrays[i] = std::make_shared<Storage>(variable.type, variable.length, variable.zeroed);
      frame.values[i] = pointer_to(*frame.arrays[i]);
    }
    return frame;
  }

  // False at a barrier.
  bool advance() {
    Frame& frame = frames_.back();
    const std::vector<Step>& code = machine_.code[frame.function];
    if (frame.next == code.size()) {
      require_defined(frames_.size() == 1, "a function that returns nothing");
      frames_.clear();
      return true;
    }
    const Step& step = code[frame.next++];
    switch (step.action) {
      case Step::Action::unlock:
        visitor_.lock = nullptr;
        break;
      case Step::Action::go:
        frame.next = step.target;
        break;
      case Step::Action::go_unless:
        if (scalar(step.statement->operands[0]) == 0) frame.next = step.target;
        break;
      case Step::Action::go_if_case:
        if (scalar(step.statement->operands[0]) == step.value) frame.next = step.target;
        break;
      case Step::Action::perform:
        if (step.statement->kind == Kind::barrier) return false;
        perform(*step.statement);
    }
    return true;
  }

  void perform(const Statement& node) {
    switch (node.kind) {
      case Kind::assign:
        return store(node.operands[0], evaluate(node.operands[1]));
      case Kind::update:
        return update(node);
      case Kind::locked:
        return take_lock(node);
      case Kind::call:
        return call(node);
      case Kind::copy_record:
        return copy_record(node.number);
      default:
        return leave(node);
    }
  }

  void call(const Statement& node) {
    std::vector<Value> arguments;
    for (size_t i = 1; i < node.operands.size(); ++i) arguments.push_back(evaluate(node.operands[i]));
    Frame& frame = enter(node.number);
    const std::vector<Variable>& variables = machine_.program.functions[node.number].variables;
    auto argument = arguments.begin();
    for (size_t i = 0; i < variables.size(); ++i) {
      if (variables[i].is_parameter) frame.values[i] = *argument++;
    }
  }

  void leave(const Statement& node) {
    if (frames_.size() == 1) return frames_.clear();
    const Value result = evaluate(node.operands[0]);
    frames_.pop_back();
    const Frame& caller = frames_.back();
    store(machine_.code[caller.function][caller.next - 1].statement->operands[0], result);
  }

  void copy_record(int record) {
    Frame& frame = frames_.back();
    const std::vector<Variable>& variables = machine_.program.functions[frame.function].variables;
    for (size_t i = 0; i < variables.size(); ++i) {
      if (variables[i].record != record) continue;
      const size_t twin = record == 0 ? i + 1 : i - 1;
      if (variables[i].length > 0) {
        *frame.arrays[i] = *frame.arrays[twin];
      } else {
        frame.values[i] = frame.values[twin];
      }
    }
  }

  void update(const Statement& node) {
    const auto how = static_cast<Update>(node.number);
    const auto [storage, cell] = locate(node.operands[0]);
    if (how == Update::ticket) {
      require_defined(cell % 2 == 0, "a ticket drawn from a sum");
      storage->update(cell + 1, how, storage->update(cell, how, 1, visitor_), visitor_);
      return;
    }
    const Bits old = storage->update(cell, how, evaluate(node.operands[1])[0], visitor_);
    if (node.operands.size() == 2) return;
    machine_.sees_order = true;
    store(node.operands[2], {old});
  }

  void take_lock(const Statement& node) {
    const auto [storage, cell] = locate(node.operands[0]);
    visitor_.lock = storage->take_lock(cell, static_cast<Lock>(node.number), visitor_);
    machine_.sees_order = true;
  }

  // The first cell of a load, or the one that an offset pointer names.
  std::pair<Storage*, int64_t> locate(const Expression& node) {
    const Value pointer = evaluate(node.operands[0]);
    const int64_t index = scalar(node.operands[1]);
    require_defined(index >= -kMaxCells && index <= kMaxCells, "out of bounds");
    const int stride = node.op == Op::vector_load ? node.type.width : node.type.cells();
    return {&storage_of(pointer), static_cast<int64_t>(pointer[1]) + index * stride};
  }

  // Which component of its vector a swizzle or element has in place `i`.
  size_t pick(const Expression& node, int i) {
    const Bits which = node.op == Op::swizzle ? node.immediate >> (4 * i) & 15 : scalar(node.operands[1]);
    require_defined(which < static_cast<Bits>(node.operands[0].type.width), "no such component");
    return which;
  }

  void store(const Expression& place, const Value& value) {
    if (place.op == Op::variable) {
      frames_.back().values[place.immediate] = value;
    } else if (place.op == Op::swizzle || place.op == Op::element) {
      store_components(place, value);
    } else {
      const auto [storage, cell] = locate(place);
      for (int i = 0; i < place.type.width; ++i) storage->write(cell + i, value[i], visitor_);
    }
  }

  void store_components(const Expression& place, const Value& value) {
    const Expression& vector = place.operands[0];
    if (vector.op == Op::load && !machine_.program.portable) {
      const auto [storage, cell] = locate(vector);
      for (int i = 0; i < place.type.width; ++i) storage->write(cell + pick(place, i), value[i], visitor_);
      return;
    }
    Value whole = evaluate(vector);
    for (int i = 0; i < place.type.width; ++i) whole[pick(place, i)] = value[i];
    store(vector, whole);
  }

  // Compares or subtracts two pointers.
  Bits relate(const Expression& node) {
    const Value left = evaluate(node.operands[0]);
    const Value right = evaluate(node.operands[1]);
    require_defined(left[0] == right[0], "pointers into different arrays");
    if (node.op == Op::difference) return static_cast<int64_t>(left[1] - right[1]) / node.operands[0].type.cells();
    return compute(node.op, {Scalar::i64}, Scalar::i32, left[1], right[1]);
  }

  Bits answer(Query what, size_t dimension) const {
    const Launch& launch = machine_.program.launch;
    const Bits group = coordinates(visitor_.group, launch.groups)[dimension];
    const Bits local = coordinates(visitor_.item, launch.local)[dimension];
    const std::array answers = {launch.offset[dimension] + group * launch.local[dimension] + local,
                                launch.global()[dimension],
                                launch.offset[dimension],
                                local,
                                launch.local[dimension],
                                group,
                                launch.groups[dimension]};
    return answers[static_cast<size_t>(what)];
  }

  int64_t scalar(const Expression& node) { return static_cast<int64_t>(evaluate(node)[0]); }

  Value evaluate(const Expression& node) {
    const std::vector<Expression>& operands = node.operands;
    const int width = node.type.width;
    Value result = {};
    switch (node.op) {
      case Op::constant:
        result.fill(node.immediate);
        return result;
      case Op::variable: {
        const std::optional<Value>& value = frames_.back().values[node.immediate];
        require_defined(value.has_value(), "a read of an unset variable");
        return *value;
      }
      case Op::query:
        return {answer(static_cast<Query>(node.immediate / 4), node.immediate % 4)};
      case Op::load:
      case Op::volatile_load:
      case Op::vector_load: {
        const auto [storage, cell] = locate(node);
        for (int i = 0; i < width; ++i) result[i] = storage->read(cell + i, visitor_);
        return result;
      }
      case Op::atomic_load: {
        const auto [storage, cell] = locate(node);
        machine_.sees_order = true;
        return {storage->read_atomically(cell, visitor_)};
      }
      case Op::offset: {
        const auto [storage, cell] = locate(node);
        storage->reach(cell, machine_.program.portable ? 0 : kPointerSlack);
        result = pointer_to(*storage);
        result[1] = cell;
        return result;
      }
      case Op::compose:
        for (int i = 0; i < width; ++i) result[i] = scalar(operands[i % operands.size()]);
        return result;
      case Op::swizzle:
      case Op::element: {
        const Value vector = evaluate(operands[0]);
        for (int i = 0; i < width; ++i) result[i] = vector[pick(node, i)];
        return result;
      }
      case Op::select:
        return select(node);
      case Op::logical_and:
        return {static_cast<Bits>(scalar(operands[0]) != 0 && scalar(operands[1]) != 0)};
      case Op::logical_or:
        return {static_cast<Bits>(scalar(operands[0]) != 0 || scalar(operands[1]) != 0)};
      case Op::any:
      case Op::all: {
        const Value vector = evaluate(operands[0]);
        const int count = operands[0].type.width;
        const auto set = std::count_if(vector.begin(), vector.begin() + count, [](Bits bits) { return bits >> 63; });
        return {static_cast<Bits>(node.op == Op::any ? set > 0 : set == count)};
      }
      default: {
        if (operands[0].type.is_pointer()) return {relate(node)};
        std::array<Value, 3> in = {};
        for (size_t i = 0; i < operands.size(); ++i) in[i] = evaluate(operands[i]);
        for (int i = 0; i < width; ++i) {
          result[i] = compute(node.op, operands[0].type, node.type.scalar, in[0][i], in[1][i], in[2][i],
                              !machine_.program.portable);
        }
        return result;
      }
    }
  }

  Value select(const Expression& node) {
    const Value condition = evaluate(node.operands[0]);
    if (node.operands[0].type.width == 1) return evaluate(node.operands[condition[0] != 0 ? 1 : 2]);
    const Value yes = evaluate(node.operands[1]);
    Value result = evaluate(node.operands[2]);
    for (int i = 0; i < node.type.width; ++i) {
      if (condition[i] >> 63 != 0) result[i] = yes[i];
    }
    return result;
  }

  Machine& machine_;
  Visitor visitor_;
  std::vector<Frame> frames_;
};

void run_group(Machine& machine, int group, bool backwards) {
  machine.local_arrays.clear();
  std::deque<WorkItem> items;
  const auto count = static_cast<int>(volume(machine.program.launch.local));
  for (int i = 0; i < count; ++i) items.emplace_back(machine, group, backwards ? count - 1 - i : i);
  while (true) {
    std::vector<size_t> barrier;
    bool some_finished = false;
    for (WorkItem& item : items) {
      const std::vector<size_t> position = item.run_phase();
      some_finished |= position.empty();
      if (position.empty()) continue;
      require_defined(barrier.empty() || barrier == position, "work-items at different barriers");
      barrier = position;
    }
    if (barrier.empty()) return;
    require_defined(!some_finished || !machine.program.portable, "a return before a barrier");
  }
}

Expectation run(Machine& machine, bool backwards) {
  const Program& program = machine.program;
  for (const Function& function : program.functions) machine.code.push_back(lay_out(function));
  for (const Buffer& buffer : program.buffers) machine.buffers.emplace_back(buffer);
  const auto count = static_cast<int>(volume(program.launch.groups));
  for (int i = 0; i < count; ++i) run_group(machine, backwards ? count - 1 - i : i, backwards);
  Expectation expectation;
  for (const Storage& buffer : machine.buffers) expectation.push_back({buffer.initial_contents(), buffer.contents()});
  return expectation;
}

}  // namespace

Expectation interpret(const Program& program, int64_t* steps) {
  Machine machine{program};
  Expectation expectation = run(machine, false);
  if (machine.sees_order) {
    Machine reversed{program};
    require_defined(run(reversed, true) == expectation, "a result that depends on the order of work-items");
  }
  if (steps != nullptr) *steps = machine.steps;
  return expectation;
}

}  // namespace weft::random
