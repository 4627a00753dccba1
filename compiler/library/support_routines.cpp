#include "compiler/library/support_routines.h"

#include <dlfcn.h>

#include <array>

#include "compiler/target/machine.h"

// For integer powers, `long long` and `long double`. In OpenCL C, Clang makes the last two 128 bits wide.
// clang-format off
#define WEFT_LIBGCC_ROUTINES(each)                                                                                \
  each(powisf2) each(powidf2) each(powitf2)                                                                       \
  each(divti3) each(modti3) each(udivti3) each(umodti3)                                                           \
  each(floattihf) each(floattisf) each(floattidf) each(floatuntihf) each(floatuntisf) each(floatuntidf)           \
  each(fixhfti) each(fixsfti) each(fixdfti) each(fixunshfti) each(fixunssfti) each(fixunsdfti)                    \
  each(addtf3) each(subtf3) each(multf3) each(divtf3)                                                             \
  each(eqtf2) each(netf2) each(lttf2) each(letf2) each(gttf2) each(getf2) each(unordtf2)                          \
  each(extendhftf2) each(extendsftf2) each(extenddftf2) each(trunctfhf2) each(trunctfsf2) each(trunctfdf2)        \
  each(floatsitf) each(floatditf) each(floattitf) each(floatunsitf) each(floatunditf) each(floatuntitf)           \
  each(fixtfsi) each(fixtfdi) each(fixtfti) each(fixunstfsi) each(fixunstfdi) each(fixunstfti)
// clang-format on

namespace weft::compiler {

// Only their addresses matter here.
namespace libgcc {
#define WEFT_DECLARE(name) void name() asm("__" #name);
WEFT_LIBGCC_ROUTINES(WEFT_DECLARE)
}  // namespace libgcc

namespace {

// What the code generator calls for an intrinsic that the CPU lacks for a type, as it does maxnum for half, or that a
// kernel names through one of Clang's __builtin functions. Each has a form for every type.
constexpr auto kIntrinsicRoutines = std::to_array<const char*>({
    "acos",  "asin",   "atan",  "atan2",  "ceil", "cos",       "cosh",  "exp",    "exp10",   "exp2",
    "floor", "fma",    "fmax",  "fmin",   "fmod", "frexp",     "ldexp", "llrint", "llround", "log",
    "log10", "log2",   "lrint", "lround", "modf", "nearbyint", "pow",   "rint",   "round",   "roundeven",
    "sin",   "sincos", "sinh",  "sqrt",   "tan",  "tanh",      "trunc",
});

}  // namespace

std::map<std::string, const void*> support_routines() {
#define WEFT_ADDRESS(name) {"__" #name, reinterpret_cast<const void*>(&libgcc::name)},
  std::map<std::string, const void*> addresses = {WEFT_LIBGCC_ROUTINES(WEFT_ADDRESS)};
  addresses.merge(machine_routines());
  const auto add = [&](const std::string& name) {
    if (const void* address = dlsym(RTLD_DEFAULT, name.c_str())) addresses[name] = address;
  };
  for (const std::string routine : kIntrinsicRoutines) {
    for (const char* suffix : {"", "f", "l", "f128"}) add(routine + suffix);
  }
  for (const char* name : {"memcpy", "memmove", "memset"}) add(name);
  return addresses;
}

}  // namespace weft::compiler
