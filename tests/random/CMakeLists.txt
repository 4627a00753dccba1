add_library(weft_random STATIC
  generator/accesses.cpp
  generator/atomics.cpp
  generator/control.cpp
  generator/expressions.cpp
  generator/functions.cpp
  generator/guards.cpp
  generator/indices.cpp
  generator/kernels.cpp
  generator/overflow.cpp
  generator/pointers.cpp
  generator/rows.cpp
  generator/runs.cpp
  generator/stages.cpp
  generator/walks.cpp
  oracle/arithmetic.cpp
  oracle/interpreter.cpp
  oracle/steps.cpp
  oracle/storage.cpp
  runner/shrinker.cpp
  runner/tally.cpp
  runner/variant_log.cpp
  tree/atomic_text.cpp
  tree/build.cpp
  tree/printer.cpp)

add_executable(random_kernels runner/device.cpp runner/main.cpp runner/options.cpp runner/relaunch.cpp)
target_compile_definitions(random_kernels PRIVATE CL_HPP_TARGET_OPENCL_VERSION=300 CL_HPP_ENABLE_EXCEPTIONS)
target_link_libraries(random_kernels PRIVATE weft_random OpenCL::OpenCL)

add_executable(random_self_tests self_test.cpp)
target_link_libraries(random_self_tests PRIVATE weft_random GTest::gtest_main)
add_test(NAME random_self_tests COMMAND random_self_tests)

# Runs some kernels, on one instruction set or on the CPU's best. The name decides the seeds, so each run has its own.
#   add_random_run(<name> <count> [ISA <isa>] [ARGS <option>...] [ENVIRONMENT <NAME=value>...])
function(add_random_run name count)
  cmake_parse_arguments(PARSE_ARGV 2 run "" ISA "ARGS;ENVIRONMENT")
  string(MD5 digest ${name})
  string(SUBSTRING ${digest} 0 5 digest)
  math(EXPR seed 0x${digest})
  set(rest ARGS ${run_ARGS} ${seed} ${count} ENVIRONMENT WEFT_CACHE=0 ${run_ENVIRONMENT})
  if(run_ISA)
    weft_add_isa_test_run(random.${name} random_kernels ${run_ISA} ${rest})
  else()
    weft_add_device_test_run(random.${name} random_kernels ${rest})
  endif()
endfunction()

foreach(isa ${weft_isas})
  add_random_run(${isa} 15 ISA ${isa})
  add_random_run(${isa}.drawn 65 ISA ${isa} ENVIRONMENT WEFT_SPECIALIZE=random)
endforeach()
add_random_run(every_transformation 280 ARGS --cover ENVIRONMENT WEFT_SPECIALIZE=random)
add_random_run(tuned 2 ARGS --launches 3000)

# No check may report a generated kernel. Only portable ones never return before a barrier.
add_random_run(checked 25 ISA ${oldest_isa} ENVIRONMENT WEFT_CHECK=bounds,races)
add_random_run(checked.portable 12 ARGS --portable ENVIRONMENT WEFT_CHECK=all,uninitialized WEFT_WIDTH=8)
