weft_add_device_test(runtime_tests SOURCES
  buffer_test.cpp
  command_buffer_test.cpp
  contention_test.cpp
  device_address_test.cpp
  extensions_page_test.cpp
  guest_test.cpp
  image_test.cpp
  kernel_test.cpp
  late_failure_test.cpp
  lifetime_test.cpp
  platform_test.cpp
  program_test.cpp
  queue_test.cpp
  small_extensions_test.cpp
  sub_device_test.cpp
  svm_test.cpp
  usm_test.cpp
  version_test.cpp)
target_compile_definitions(runtime_tests PRIVATE
  CL_USE_DEPRECATED_OPENCL_1_0_APIS CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS)
set_property(SOURCE extensions_page_test.cpp PROPERTY
  COMPILE_DEFINITIONS WEFT_EXTENSIONS_PAGE="${PROJECT_SOURCE_DIR}/docs/extensions.md")
weft_add_device_test_run(runtime_tests_on_one_thread runtime_tests ARGS --gtest_filter=QueueTest.* ENVIRONMENT WEFT_THREADS=1)
# With an observer, each recorded command is enqueued by itself.
weft_add_device_test_run(runtime_tests.checked runtime_tests ARGS --gtest_filter=CommandBuffer*:DeviceAddress*
                         ENVIRONMENT WEFT_CHECK=all)

weft_add_device_test(pointer_facts_tests SOURCES pointer_facts_test.cpp ENVIRONMENT WEFT_SPECIALIZE=always WEFT_LOG=vectorizer)

# Replaces two functions of the C library, for Weft too.
weft_add_device_test(large_machine_tests SOURCES large_machine_test.cpp)
set_target_properties(large_machine_tests PROPERTIES ENABLE_EXPORTS ON)

# A sanitizer cannot work in the address space and stacks that these leave, without its own pthread_create, or in a
# child that starts threads.
if(NOT WEFT_SANITIZER)
  weft_add_device_test(fork_tests SOURCES fork_test.cpp ENVIRONMENT WEFT_CACHE=0)
  weft_add_device_test_run(fork_tests.checked fork_tests ENVIRONMENT WEFT_CHECK=all)
  weft_add_device_test(host_thread_tests SOURCES host_threads_test.cpp)
  weft_add_device_test(thread_locals_tests SOURCES thread_locals_test.cpp)
  weft_add_device_test(exhaustion_tests SOURCES exhaustion_test.cpp LIBRARIES ${CMAKE_DL_LIBS})
  weft_add_device_test(shared_locks_tests SOURCES shared_locks_test.cpp LIBRARIES ${CMAKE_DL_LIBS})
  set_target_properties(shared_locks_tests PROPERTIES ENABLE_EXPORTS ON)
endif()

weft_add_device_test(enqueue_tests SOURCES device_event_test.cpp device_queue_test.cpp pipe_test.cpp)
weft_add_device_test_run(enqueue_tests.specialized enqueue_tests ARGS --gtest_filter=PipeTest.*:*Flag*:*Alias*:*EveryWorkItem*
                         ENVIRONMENT WEFT_SPECIALIZE=always WEFT_WIDTH=16)
weft_add_device_test_run(enqueue_tests.checked enqueue_tests ENVIRONMENT WEFT_CHECK=all)
set_tests_properties(enqueue_tests enqueue_tests.checked PROPERTIES LABELS slow_when_sanitized)

# The parts that need no device.
add_executable(launch_tests plan_test.cpp slices_test.cpp tuner_test.cpp workspace_test.cpp)
target_link_libraries(launch_tests PRIVATE weft_runtime GTest::gtest_main)
target_precompile_headers(launch_tests REUSE_FROM weft_test_headers)
add_test(NAME launch_tests COMMAND launch_tests)
