add_library(weft_random STATIC
  generator/accesses.cpp
  generator/control.cpp
  generator/expressions.cpp
  generator/functions.cpp
  generator/indices.cpp
  oracle/arithmetic.cpp
  oracle/interpreter.cpp
  oracle/steps.cpp
  oracle/storage.cpp
  runner/shrinker.cpp
  tree/build.cpp
  tree/printer.cpp)
# The interpreter rounds after every operation.
target_compile_options(weft_random PRIVATE -ffp-contract=off)

add_executable(random_kernels runner/device.cpp runner/main.cpp)
target_compile_definitions(random_kernels PRIVATE CL_HPP_TARGET_OPENCL_VERSION=300 CL_HPP_ENABLE_EXCEPTIONS)
target_link_libraries(random_kernels PRIVATE weft_random OpenCL::OpenCL)

add_executable(random_self_tests self_test.cpp)
target_link_libraries(random_self_tests PRIVATE weft_random GTest::gtest_main)
add_test(NAME random_self_tests COMMAND random_self_tests)

# Runs a few kernels with the given settings. The name decides the seeds, so each run has its own.
function(add_random_run name isa)
  string(MD5 digest ${name})
  string(SUBSTRING ${digest} 0 5 digest)
  math(EXPR first_seed 0x${digest})
  weft_add_isa_test_run(random.${name} random_kernels ${isa} ARGS ${first_seed} 25 ENVIRONMENT WEFT_CACHE=0 ${ARGN})
endfunction()

foreach(isa ${weft_isas})
  add_random_run(${isa} ${isa})
  add_random_run(${isa}.specialized ${isa} WEFT_SPECIALIZE=always)
  foreach(width 1 2 4 8 16)
    add_random_run(${isa}.width${width} ${isa} WEFT_WIDTH=${width})
  endforeach()
endforeach()

# No check may report a generated kernel. Only portable ones never return before a barrier.
add_random_run(checked sse4.1 WEFT_CHECK=bounds,races)
weft_add_device_test_run(random.checked.portable random_kernels ARGS --portable 0 15
                         ENVIRONMENT WEFT_CACHE=0 WEFT_CHECK=all WEFT_WIDTH=8)
