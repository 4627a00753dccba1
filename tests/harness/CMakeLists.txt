add_library(weft_test_harness STATIC session.cpp)
target_compile_definitions(weft_test_harness PUBLIC CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(weft_test_harness PUBLIC OpenCL::OpenCL)

add_executable(with-isa with_isa.cpp)
target_link_libraries(with-isa PRIVATE weft_target)

# Only holds the precompiled headers that the tests share.
file(GENERATE OUTPUT empty.cpp CONTENT "")
add_executable(weft_test_headers ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp)
target_link_libraries(weft_test_headers PRIVATE GTest::gmock GTest::gtest_main)
target_precompile_headers(weft_test_headers PRIVATE ${standard_headers} <gmock/gmock.h> <gtest/gtest.h>)

# Runs an executable as one ctest entry, on this build's Weft and with a kernel cache of the entry's own.
#   weft_add_device_test_run(<name> <target> [ARGS <argument>...] [ENVIRONMENT <NAME=value>...])
function(weft_add_device_test_run name target)
  cmake_parse_arguments(PARSE_ARGV 2 run "" "" "ARGS;ENVIRONMENT")
  add_test(NAME ${name} COMMAND ${target} ${run_ARGS})
  set_property(TEST ${name} PROPERTY ENVIRONMENT OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors WEFT_VERIFY=1
               WEFT_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache/${name} ${run_ENVIRONMENT})
endfunction()

# A GoogleTest executable that reaches Weft through the ICD loader, and its ctest entry.
#   weft_add_device_test(<name> SOURCES <file>... [LIBRARIES <target>...] [ENVIRONMENT <NAME=value>...])
function(weft_add_device_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;ENVIRONMENT")
  add_executable(${name} ${test_SOURCES})
  target_link_libraries(${name} PRIVATE weft_test_harness GTest::gmock GTest::gtest_main ${test_LIBRARIES})
  target_precompile_headers(${name} REUSE_FROM weft_test_headers)
  if(TARGET weft)
    add_dependencies(${name} weft)
  endif()
  weft_add_device_test_run(${name} ${name} ENVIRONMENT ${test_ENVIRONMENT})
endfunction()
