add_executable(
  compiler_tests
  compiler_test.cpp
  frontend/checks_test.cpp
  frontend/describe_test.cpp
  frontend/options_test.cpp
  frontend/source_test.cpp
  host_calls/printf_test.cpp
  jit/compiler_thread_test.cpp
  jit/object_code_test.cpp
  program/binary_test.cpp
  program/disk_cache_test.cpp
  program/link_test.cpp)
target_link_libraries(compiler_tests PRIVATE weft_compiler_core GTest::gmock GTest::gtest_main)
target_compile_definitions(compiler_tests PRIVATE WEFT_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/program")
target_precompile_headers(compiler_tests REUSE_FROM weft_test_headers)
add_test(NAME compiler_tests COMMAND compiler_tests)
set_property(TEST compiler_tests PROPERTY ENVIRONMENT WEFT_VERIFY=1)

add_subdirectory(ir)
add_subdirectory(spirv)
