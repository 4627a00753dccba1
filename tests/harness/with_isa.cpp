// with-isa ISA COMMAND...: runs a test with that WEFT_ISA, or tells ctest to skip it where the CPU has less.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "target/target.h"

int main(int count, char** arguments) {
  constexpr int kSkipped = 77;
  const weft::target::Target* wanted = count > 2 ? weft::target::find(arguments[1]) : nullptr;
  if (wanted == nullptr) return EXIT_FAILURE;
  if (weft::target::best_for_host(wanted) != wanted) return kSkipped;
  setenv("WEFT_ISA", arguments[1], 1);
  execv(arguments[2], arguments + 2);
  std::perror(arguments[2]);
  return EXIT_FAILURE;
}
