# These run weftc, perf and gdb as a user does. `subject` is the application that is traced, profiled and debugged.
add_executable(subject subject.cpp)
target_link_libraries(subject PRIVATE weft_test_harness)

add_library(crashing_vendor MODULE crashing_vendor.cpp)

cmake_path(GET WEFT_CLANG PARENT_PATH llvm_programs)
weft_add_device_test(tool_tests SOURCES diagnose_test.cpp findings_test.cpp tool_test.cpp trace_test.cpp weftc_test.cpp
                     LIBRARIES weft_target weft_llvm_headers LLVMSupport)
target_compile_definitions(tool_tests PRIVATE PROGRAM_FOLDERS="$<TARGET_FILE_DIR:weftc>:${llvm_programs}")
target_compile_definitions(tool_tests PRIVATE MANUAL_PAGE="${PROJECT_SOURCE_DIR}/tools/weftc/weftc.1"
                                              CRASHING_VENDOR="$<TARGET_FILE:crashing_vendor>")
add_dependencies(tool_tests crashing_vendor subject weftc)
# These would look at the emulator.
if(NOT CMAKE_CROSSCOMPILING)
  target_sources(tool_tests PRIVATE debugger_test.cpp profiler_test.cpp)
endif()
