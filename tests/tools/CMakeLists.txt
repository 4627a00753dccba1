# These run weftc, perf and gdb as a user does. `subject` is the application that is traced, profiled and debugged.
add_executable(subject subject.cpp)
target_link_libraries(subject PRIVATE weft_test_harness)

weft_add_device_test(tool_tests SOURCES debugger_test.cpp findings_test.cpp profiler_test.cpp tool_test.cpp
                     trace_test.cpp weftc_test.cpp
                     LIBRARIES weft_llvm_headers LLVMSupport)
target_compile_definitions(tool_tests PRIVATE PROGRAM_FOLDERS="$<TARGET_FILE_DIR:weftc>:${LLVM_TOOLS_BINARY_DIR}")
add_dependencies(tool_tests subject weftc)
