# Ordinary OpenCL programs: they know nothing of Weft, and run on any platform.

find_package(OpenCL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

add_library(sample_scaffold STATIC scaffold/device.cpp scaffold/options.cpp scaffold/picture.cpp scaffold/scene.cpp)
target_include_directories(sample_scaffold PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(sample_scaffold PUBLIC CL_HPP_ENABLE_EXCEPTIONS CL_HPP_MINIMUM_OPENCL_VERSION=120
                                                  CL_HPP_TARGET_OPENCL_VERSION=120)
target_link_libraries(sample_scaffold PUBLIC OpenCL::OpenCL PRIVATE PkgConfig::stb)

# A sample in <folder>: main.cpp, and kernels.cl, which becomes the string kKernelSource in kernel_source.h.
function(add_sample name folder)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/kernels.cl)
  file(READ ${folder}/kernels.cl source)
  file(CONFIGURE OUTPUT ${folder}/kernel_source.h @ONLY
       CONTENT "#pragma once\ninline constexpr const char* kKernelSource = R\"cl(@source@)cl\";\n")
  add_executable(${name} ${folder}/main.cpp)
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  target_link_libraries(${name} PRIVATE sample_scaffold)
endfunction()

add_sample(ToneMapping tone_mapping)
