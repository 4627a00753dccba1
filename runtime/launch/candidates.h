// Which variant is most worth trying next, and what it may win.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "runtime/launch/code.h"
#include "runtime/launch/facts.h"
#include "runtime/launch/history.h"

namespace weft::launch {

struct Candidate {
  compiler::Facts facts;
  compiler::Choices choices;
  double gain = 0;  // The share of the kernel's time that such a change saves, on average.
  uint64_t compile_nanoseconds = 0;
  bool replaces_baseline = false;
  std::string purpose;
};

// `best` is the code that the class runs now. Nothing, once all its neighbours have been tried.
std::optional<Candidate> next_candidate(const History& history, const LaunchClass& launches, const Code& best,
                                        const LaunchView& launch);

// What the launch suggests before anything has been timed.
compiler::Choices first_choices(compiler::Choices shared, const LaunchView& launch);

// The same for launches that have the same valuable facts, and never 0.
uint64_t class_key(std::span<const compiler::ValuedArgument> valued_arguments, const LaunchView& launch);

}  // namespace weft::launch
