add_library(other_compiler MODULE other_compiler.cpp)
target_link_options(other_compiler PRIVATE LINKER:--build-id)
set_target_properties(other_compiler PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

weft_add_device_test(installer_tests SOURCES deb_test.cpp install_test.cpp)
set(facts WEFT_BUILD_FOLDER="${PROJECT_BINARY_DIR}" WEFT_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
          WEFT_VERSION="${PROJECT_VERSION}")
target_compile_definitions(installer_tests PRIVATE ${facts})
add_dependencies(installer_tests installed_programs other_compiler)

# No ctest entry: these need the files of installer/make-packages, so .ci/run and .ci/packages run them.
add_executable(package_tests packages_test.cpp)
target_compile_definitions(package_tests PRIVATE ${facts})
target_link_libraries(package_tests PRIVATE GTest::gmock GTest::gtest_main)

add_executable(beside_pocl_tests beside_pocl_test.cpp)
target_compile_definitions(beside_pocl_tests PRIVATE CL_TARGET_OPENCL_VERSION=300 WEFT_LIBRARY="$<TARGET_FILE:weft>")
target_link_libraries(beside_pocl_tests PRIVATE OpenCL::OpenCL GTest::gtest_main ${CMAKE_DL_LIBS})
add_dependencies(beside_pocl_tests weft)
add_test(NAME beside_pocl_tests COMMAND beside_pocl_tests)
