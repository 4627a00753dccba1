// How a fuzzer reports a wrong answer: libFuzzer keeps the input of any run that aborts.
#pragma once

#include <cstdlib>
#include <iostream>

namespace weft::fuzz {

inline void require(bool holds, const char* what) {
  if (holds) return;
  std::cerr << "it does not hold that " << what << '\n';
  std::abort();
}

}  // namespace weft::fuzz
