find_program(WEFT_OLD_CLANG clang-15 REQUIRED)
find_program(WEFT_SPIRV_TRANSLATOR llvm-spirv-15 REQUIRED)
find_program(WEFT_SPIRV_ASSEMBLER spirv-as REQUIRED)

weft_add_device_test(
  spirv_tests
  SOURCES compiled_test.cpp enqueue_test.cpp guest_test.cpp instructions_test.cpp program_test.cpp spirv_test.cpp
  LIBRARIES weft_compiler_core)
target_compile_definitions(
  spirv_tests PRIVATE WEFT_CLANG="${WEFT_CLANG}" WEFT_OLD_CLANG="${WEFT_OLD_CLANG}"
                      WEFT_SPIRV_TRANSLATOR="${WEFT_SPIRV_TRANSLATOR}" WEFT_SPIRV_ASSEMBLER="${WEFT_SPIRV_ASSEMBLER}")

if(WEFT_ARCHITECTURE STREQUAL x86)
  find_program(WEFT_QEMU qemu-x86_64 REQUIRED)
  weft_add_device_test_run(spirv_tests.emulated ${WEFT_QEMU} ENVIRONMENT WEFT_CACHE=0
                           ARGS -cpu Penryn $<TARGET_FILE:spirv_tests> --gtest_filter=*ByItsHostName)
endif()
