add_library(other_compiler MODULE other_compiler.cpp)
target_link_options(other_compiler PRIVATE LINKER:--build-id)
set_target_properties(other_compiler PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

weft_add_device_test(installer_tests SOURCES install_test.cpp package_test.cpp)
target_compile_definitions(installer_tests PRIVATE WEFT_BUILD_FOLDER="${PROJECT_BINARY_DIR}")
add_dependencies(installer_tests installed_programs other_compiler)

add_executable(beside_pocl_tests beside_pocl_test.cpp)
target_compile_definitions(beside_pocl_tests PRIVATE CL_TARGET_OPENCL_VERSION=300 WEFT_LIBRARY="$<TARGET_FILE:weft>")
target_link_libraries(beside_pocl_tests PRIVATE OpenCL::OpenCL GTest::gtest_main ${CMAKE_DL_LIBS})
add_dependencies(beside_pocl_tests weft)
add_test(NAME beside_pocl_tests COMMAND beside_pocl_tests)
