# It plans a launch as the runtime does, and loads the compiler library through its run path.
add_executable(weftc weftc/command_line.cpp weftc/diagnose.cpp weftc/files.cpp weftc/loader.cpp weftc/main.cpp
                     weftc/trial.cpp)
target_link_libraries(weftc PRIVATE weft_runtime)
set_target_properties(weftc PROPERTIES BUILD_RPATH "$ORIGIN/../lib")

if(NOT WEFT_BUILD_TESTS)
  return()
endif()

add_library(weft_opt OBJECT weft-opt/main.cpp weft-opt/single_passes.cpp)
target_link_libraries(weft_opt PUBLIC weft_compiler_core)
add_executable(weft-opt)
target_link_libraries(weft-opt PRIVATE weft_opt)

# The same for Arm's code. Its two files take the place of x86's, which the linker then leaves in their libraries.
if(WEFT_ARCHITECTURE STREQUAL x86)
  llvm_map_components_to_libnames(arm_code_generator aarch64codegen)
  add_executable(weft-opt-aarch64 ${PROJECT_SOURCE_DIR}/target/aarch64.cpp
                                  ${PROJECT_SOURCE_DIR}/compiler/target/aarch64.cpp)
  target_link_libraries(weft-opt-aarch64 PRIVATE weft_opt ${arm_code_generator})
else()
  add_executable(weft-opt-aarch64 ALIAS weft-opt)
endif()
