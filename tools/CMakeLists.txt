# It plans a launch as the runtime does, and loads the compiler library through its run path.
add_executable(weftc weftc/command_line.cpp weftc/files.cpp weftc/main.cpp)
target_link_libraries(weftc PRIVATE weft_runtime)
set_target_properties(weftc PROPERTIES BUILD_RPATH "$ORIGIN/../lib")

if(WEFT_BUILD_TESTS)
  add_executable(weft-opt weft-opt/main.cpp weft-opt/single_passes.cpp)
  target_link_libraries(weft-opt PRIVATE weft_compiler_core)
endif()
