add_executable(scheduler_tests machine_test.cpp policy_test.cpp stream_test.cpp team_test.cpp)
target_link_libraries(scheduler_tests PRIVATE weft_model PkgConfig::hwloc GTest::gmock GTest::gtest_main)
target_precompile_headers(scheduler_tests REUSE_FROM weft_test_headers)
add_test(NAME scheduler_tests COMMAND scheduler_tests)
