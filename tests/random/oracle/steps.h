// Lays a function's statements out in a row, so that one number says where a work-item waits.
#pragma once

#include <vector>

#include "tests/random/tree/tree.h"

namespace weft::random {

struct Step {
  enum class Action : uint8_t {
    perform,
    unlock,
    go,
    go_unless,   // the statement's condition holds
    go_if_case,  // the statement's selector equals `value`
  };

  Action action;
  const Statement* statement = nullptr;
  size_t target = 0;
  int value = 0;
};

// Throws Undefined for a jump with nowhere to go, which the shrinker can make.
std::vector<Step> lay_out(const Function& function);

}  // namespace weft::random
