if(WEFT_BUILD_TESTS)
  add_executable(weft-opt weft-opt/main.cpp weft-opt/single_passes.cpp)
  target_link_libraries(weft-opt PRIVATE weft_compiler_core)
endif()
