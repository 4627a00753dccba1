# What the build must know of the architecture. WEFT_ARCHITECTURE names its files in target/ and compiler/target/, and
# LLVM's code generator for it. weft_isas are the instruction sets that get runs of their own in the tests.

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  set(WEFT_ARCHITECTURE x86)
  set(weft_isas sse4.1 avx avx2 avx512)
  set(debian_architecture amd64)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(WEFT_ARCHITECTURE aarch64)
  set(weft_isas armv8.0 armv8.2)
  set(debian_architecture arm64)
else()
  message(FATAL_ERROR "Weft runs on x86_64 and aarch64, and not on ${CMAKE_SYSTEM_PROCESSOR}.")
endif()
