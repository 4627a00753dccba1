// Stands for the compiler library of another build, which must never be called.

#include <cstdlib>

extern "C" __attribute__((visibility("default"))) void weft_open_compiler() { std::abort(); }
