add_executable(builtin_link_tests link_test.cpp)
target_link_libraries(builtin_link_tests PRIVATE weft_compiler_core GTest::gmock GTest::gtest_main)
target_compile_definitions(builtin_link_tests PRIVATE WEFT_CLANG="${WEFT_CLANG}"
                           WEFT_CLANG_HEADERS="${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include")
add_test(NAME builtin_link_tests COMMAND builtin_link_tests)

# Math and conversions take other paths, and call other routines, on each instruction set.
set(per_isa_tests *Accuracy*:*RealConversion*:*SameBits*)
# These compare widths, so they must not be given one.
set(across_widths *AloneAndInALane:*SameBits*)

find_library(WEFT_MPFR mpfr REQUIRED)
# These kernels are long and their launches small, so they would start as scalar code unless given a width.
weft_add_device_test(
  builtin_tests
  SOURCES accuracy_test.cpp
          atomics_test.cpp
          conversions_test.cpp
          geometry_test.cpp
          groups_test.cpp
          images_test.cpp
          integers_test.cpp
          same_bits_test.cpp
          vectors_test.cpp
  LIBRARIES ${WEFT_MPFR}
  ENVIRONMENT GTEST_FILTER=-${per_isa_tests} WEFT_WIDTH=8)

foreach(isa IN LISTS weft_isas)
  weft_add_isa_test_run(builtin_tests_${isa} builtin_tests ${isa} ARGS --gtest_filter=${per_isa_tests}-${across_widths}
                        ENVIRONMENT WEFT_WIDTH=8)
  weft_add_isa_test_run(builtin_tests_${isa}.widths builtin_tests ${isa} ARGS --gtest_filter=${across_widths}
                        ENVIRONMENT WEFT_SPECIALIZE=always)
endforeach()
