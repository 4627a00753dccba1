weft_add_device_test(kernel_tests SOURCES
  arithmetic_test.cpp
  arrangements_test.cpp
  atomics_test.cpp
  barrier_test.cpp
  control_flow_test.cpp
  defined_results_test.cpp
  guards_test.cpp
  launch_test.cpp
  locks_test.cpp
  private_memory_test.cpp
  variant_test.cpp)
weft_add_device_test_run(kernel_tests.scalar kernel_tests ENVIRONMENT WEFT_VECTORIZE=0)
weft_add_device_test_run(kernel_tests.width16 kernel_tests ENVIRONMENT WEFT_WIDTH=16)
weft_add_device_test_run(kernel_tests.specialized kernel_tests ENVIRONMENT WEFT_SPECIALIZE=always)
weft_add_device_test_run(kernel_tests.drawn kernel_tests ENVIRONMENT WEFT_SPECIALIZE=random)
weft_add_isa_test_run(kernel_tests.${oldest_isa} kernel_tests ${oldest_isa} ENVIRONMENT WEFT_WIDTH=4)

weft_add_device_test(warp_tests SOURCES warps_test.cpp)
weft_add_device_test_run(warp_tests.drawn warp_tests ENVIRONMENT WEFT_SPECIALIZE=random)
weft_add_device_test_run(warp_tests.as_gpu warp_tests ENVIRONMENT WEFT_DEVICE_TYPE=gpu WEFT_SPECIALIZE=random:1)
weft_add_isa_test_run(warp_tests.${oldest_isa} warp_tests ${oldest_isa} ENVIRONMENT WEFT_DEVICE_TYPE=gpu)

weft_add_device_test(language_tests SOURCES cxx_test.cpp extensions_test.cpp)

if(NOT WEFT_ARCHITECTURE STREQUAL x86)
  return()
endif()

# Emulated CPUs trap on instructions that they lack, which capping the instruction set cannot show.
find_program(WEFT_QEMU qemu-x86_64 REQUIRED)
set(short_selection
  Arithmetic.Doubles* Arithmetic.Shift* Arithmetic.Uniform* Atomics.ALocal* Barriers.ATree* ControlFlow.ALoop*
  PrivateMemory.EachWorkItemSorts* Vectors.Three*)
list(JOIN short_selection : short_selection)
foreach(cpu Penryn SandyBridge)
  weft_add_device_test_run(kernel_tests.${cpu} ${WEFT_QEMU}
                           ARGS -cpu ${cpu} $<TARGET_FILE:kernel_tests> --gtest_filter=${short_selection}
                           ENVIRONMENT WEFT_WIDTH=8)
endforeach()

add_executable(unsupported_cpu_test unsupported_cpu_test.cpp)
target_link_libraries(unsupported_cpu_test PRIVATE weft_test_harness GTest::gmock GTest::gtest_main)
weft_add_device_test_run(unsupported_cpu_test ${WEFT_QEMU} ARGS -cpu core2duo $<TARGET_FILE:unsupported_cpu_test>
                         ENVIRONMENT WEFT_LOG=errors)
