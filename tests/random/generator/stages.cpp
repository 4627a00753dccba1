// A kernel is made for one launch, so a change may well give it a race. The interpreter sorts those out.

#include "tests/random/generator/stages.h"

#include <algorithm>
#include <utility>

#include "tests/random/generator/dice.h"
#include "tests/random/oracle/undefined.h"
#include "tests/random/tree/printer.h"

namespace weft::random {
namespace {

constexpr int kTriesForChange = 4;

template <typename Predicate>
std::vector<Variable*> parameters(Program& program, Predicate suits) {
  std::vector<Variable*> found;
  for (Variable& variable : program.functions.back().variables) {
    if (variable.is_parameter && suits(variable.type)) found.push_back(&variable);
  }
  return found;
}

void change_argument(Program& program, Dice& dice) {
  const auto integers =
      parameters(program, [](Type type) { return !type.is_pointer() && type.width == 1 && !is_float(type.scalar); });
  if (integers.empty()) return;
  Variable& chosen = *dice.pick(integers);
  chosen.argument[0] = wrap(chosen.type.scalar, chosen.argument[0] + dice.pick({-1, -1, -2, 1}));
}

void reduce(Sizes& sizes, int dimensions, Dice& dice) {
  uint64_t& size = sizes[dice.below(dimensions)];
  size = std::max<uint64_t>(dice.percent(50) ? size / 2 : size - 1, 1);
}

void change_group_count(Program& program, Dice& dice) {
  reduce(program.launch.groups, program.launch.dimensions, dice);
}
void change_local_size(Program& program, Dice& dice) { reduce(program.launch.local, program.launch.dimensions, dice); }

void change_buffer_sizes(Program& program, Dice& dice) {
  for (Buffer& buffer : program.buffers) buffer.spare = dice.pick({0, 1, 7, 5000});
}

// Parts the parameters that share a buffer, or if there are none, makes two share.
void change_overlap(Program& program, Dice& dice) {
  const auto pointers = parameters(program, [](Type type) { return type.space == Space::global_memory; });
  std::vector<std::pair<Variable*, Variable*>> alike;
  bool has_parted = false;
  for (size_t i = 0; i < pointers.size(); ++i) {
    for (size_t earlier = 0; earlier < i; ++earlier) {
      if (pointers[i]->type.pointee() == pointers[earlier]->type.pointee())
        alike.emplace_back(pointers[i], pointers[earlier]);
      Bits& buffer = pointers[i]->argument[0];
      if (buffer != pointers[earlier]->argument[0]) continue;
      program.buffers.push_back(program.buffers[buffer]);
      buffer = program.buffers.size() - 1;
      has_parted = true;
    }
  }
  if (has_parted || alike.empty()) return;
  const auto [one, other] = dice.pick(alike);
  one->argument = other->argument;
}

}  // namespace

std::vector<Case> generate_stages(uint64_t seed, bool portable) {
  std::vector<Case> stages = {generate_long(seed, portable)};
  // The interpreter does not check this promise.
  for (Function& function : stages[0].program.functions) {
    for (Variable& variable : function.variables) variable.is_restrict = false;
  }
  Dice dice(~seed);
  std::vector changes = {change_argument,   change_argument,     change_group_count,
                         change_local_size, change_buffer_sizes, change_overlap};
  for (size_t left = changes.size(); left > 0; --left) {
    std::swap(changes[dice.below(left)], changes[left - 1]);
    for (int tries = 0; tries < kTriesForChange; ++tries) {
      Program program = stages.back().program;
      changes[left - 1](program, dice);
      if (print_launch(program) == print_launch(stages.back().program)) continue;
      try {
        Expectation expectation = interpret(program);
        stages.push_back({std::move(program), std::move(expectation)});
        break;
      } catch (const Undefined&) {
        continue;
      }
    }
  }
  // Backwards, sizes grow, and buffers that were apart come to overlap.
  if (dice.percent(65)) std::ranges::reverse(stages);
  stages.push_back(stages.front());
  return stages;
}

}  // namespace weft::random
