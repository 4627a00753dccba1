# Ordinary OpenCL programs: they know nothing of Weft, and run on any platform. This folder also builds on its own:
#
#   cmake -S samples -B build && cmake --build build

cmake_minimum_required(VERSION 3.20)
project(OpenCLSamples LANGUAGES CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(OpenCL REQUIRED)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
# Installed sources come with these headers.
find_path(STB_INCLUDE_DIR stb/stb_image.h HINTS ${CMAKE_CURRENT_SOURCE_DIR}/include REQUIRED)

# It opens the OpenCL library itself, and so needs only the headers.
add_executable(FirstProgram first_program/main.cpp)
target_include_directories(FirstProgram SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
target_link_libraries(FirstProgram PRIVATE ${CMAKE_DL_LIBS})

add_library(sample_scaffold STATIC scaffold/device.cpp scaffold/options.cpp scaffold/picture.cpp scaffold/stb.cpp)
target_include_directories(sample_scaffold PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(sample_scaffold SYSTEM PUBLIC ${STB_INCLUDE_DIR})
target_compile_definitions(sample_scaffold PUBLIC CL_HPP_ENABLE_EXCEPTIONS CL_HPP_MINIMUM_OPENCL_VERSION=120
                                                  CL_HPP_TARGET_OPENCL_VERSION=120)
target_link_libraries(sample_scaffold PUBLIC OpenCL::OpenCL)

# Makes <folder>/kernels.cl the string kKernelSource in kernel_source.h, and gives the target the scaffold.
function(use_kernels target folder)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/kernels.cl)
  file(READ ${folder}/kernels.cl source)
  file(CONFIGURE OUTPUT ${folder}/kernel_source.h @ONLY
       CONTENT "#pragma once\ninline constexpr const char* kKernelSource = R\"cl(@source@)cl\";\n")
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${folder})
  target_link_libraries(${target} PUBLIC sample_scaffold)
endfunction()

add_executable(ToneMapping tone_mapping/main.cpp tone_mapping/sunset.cpp)
use_kernels(ToneMapping tone_mapping)

add_executable(GodRays god_rays/forest.cpp god_rays/host.cpp god_rays/main.cpp)
use_kernels(GodRays god_rays)

add_executable(MatrixMultiply matrix_multiply/main.cpp)
use_kernels(MatrixMultiply matrix_multiply)

add_library(shallow_water OBJECT shallow_water/main.cpp shallow_water/pool.cpp shallow_water/strip.cpp)
use_kernels(shallow_water shallow_water)
add_executable(ShallowWater)
target_link_libraries(ShallowWater PRIVATE shallow_water)
if(MPI_FOUND)
  target_sources(ShallowWater PRIVATE shallow_water/ranks_mpi.cpp)
  target_link_libraries(ShallowWater PRIVATE MPI::MPI_CXX)
else()
  target_sources(ShallowWater PRIVATE shallow_water/ranks_alone.cpp)
endif()
