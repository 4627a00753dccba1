weft_add_device_test(check_tests SOURCES
  barriers_test.cpp
  bounds_test.cpp
  command_buffers_test.cpp
  commands_test.cpp
  races_test.cpp
  reports_test.cpp
  shared_memory_test.cpp
  ENVIRONMENT WEFT_CHECK=all WEFT_WIDTH=8)
weft_add_device_test_run(check_tests.scalar check_tests ENVIRONMENT WEFT_CHECK=all WEFT_VECTORIZE=0)

weft_add_device_test(uninitialized_tests SOURCES unwritten_global_test.cpp unwritten_private_test.cpp
                     ENVIRONMENT WEFT_CHECK=uninitialized WEFT_WIDTH=8)
weft_add_device_test_run(uninitialized_tests.scalar uninitialized_tests
                         ENVIRONMENT WEFT_CHECK=all,uninitialized WEFT_VECTORIZE=0)
weft_add_device_test_run(language_tests.checked language_tests ENVIRONMENT WEFT_CHECK=bounds,uninitialized)
