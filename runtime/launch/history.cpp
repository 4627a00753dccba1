#include "runtime/launch/history.h"

#include <algorithm>

#include "compiler/fields.h"

namespace weft::launch {
namespace {

void transfer_class(auto& stream, auto& known) {
  auto& [key, facts, launches, run_nanoseconds, item_picoseconds, champion, former, challenger, duel, runner_up,
         rematch_at] = known;
  stream.fields(key, launches, run_nanoseconds, item_picoseconds, champion, former, challenger, runner_up, rematch_at,
                duel.total_nanoseconds, duel.is_between_whole_launches);
  compiler::transfer_facts(stream, facts);
  for (auto& times : duel.times) stream.list(times, [](auto& list, auto& time) { list.fields(time); });
}

void transfer_history(auto& stream, History& history) {
  auto& [codes, classes, valued_arguments, run_nanoseconds, spent_nanoseconds] = history;
  stream.fields(run_nanoseconds, spent_nanoseconds);
  stream.list(codes, [](auto& list, auto& code) {
    auto& [facts, choices, relies_on, width, rows, is_baseline, has_lost] = code;
    compiler::transfer_facts(list, facts);
    compiler::transfer_choices(list, choices);
    compiler::transfer_facts(list, relies_on);
    list.fields(width, rows, is_baseline, has_lost);
  });
  stream.list(classes, [](auto& list, auto& known) { transfer_class(list, known); });
  stream.list(valued_arguments, [](auto& list, auto& argument) { list.fields(argument.index, argument.worth); });
}

bool makes_sense(const History& history, const compiler::KernelInfo& kernel) {
  using std::ranges::all_of;
  const auto is_argument = [&](const auto& fact) { return fact.index < kernel.arguments.size(); };
  const auto names_arguments = [&](const compiler::Facts& facts) {
    return all_of(facts.values, is_argument) && all_of(facts.buffer_sizes, is_argument);
  };
  const auto is_code = [&](CodeIndex index) { return index == kNoCode || index < history.codes.size(); };
  return history.classes.size() <= kMaxClasses && all_of(history.valued_arguments, is_argument) &&
         all_of(
             history.codes,
             [&](const CodeRecord& code) { return names_arguments(code.facts) && names_arguments(code.relies_on); }) &&
         all_of(history.classes, [&](const LaunchClass& known) {
           return names_arguments(known.facts) &&
                  all_of(std::array{known.champion, known.former, known.challenger, known.runner_up}, is_code);
         });
}

}  // namespace

std::string history_key(const compiler::Variant& shared) {
  compiler::FieldWriter key;
  compiler::write_variant(key, shared);
  return key.bytes();
}

std::string write_history(History history) {
  compiler::FieldWriter writer;
  transfer_history(writer, history);
  return writer.bytes();
}

History read_history(std::string_view bytes, const compiler::KernelInfo& kernel) {
  History history;
  compiler::FieldReader reader(bytes);
  transfer_history(reader, history);
  return reader.good() && reader.at_end() && makes_sense(history, kernel) ? history : History();
}

}  // namespace weft::launch
