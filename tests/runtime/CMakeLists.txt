weft_add_device_test(runtime_tests SOURCES
  buffer_test.cpp
  guest_test.cpp
  image_test.cpp
  kernel_test.cpp
  platform_test.cpp
  program_test.cpp
  queue_test.cpp)
target_compile_definitions(runtime_tests PRIVATE
  CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS)
weft_add_device_test_run(runtime_tests_on_one_thread runtime_tests ARGS --gtest_filter=QueueTest.* ENVIRONMENT WEFT_THREADS=1)

# The parts that need no device.
add_executable(launch_tests plan_test.cpp tuner_test.cpp workspace_test.cpp)
target_link_libraries(launch_tests PRIVATE weft_runtime GTest::gtest_main)
add_test(NAME launch_tests COMMAND launch_tests)
