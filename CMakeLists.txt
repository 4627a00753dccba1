cmake_minimum_required(VERSION 3.25)
project(Weft VERSION 0.2.0 DESCRIPTION "An OpenCL platform for CPUs" LANGUAGES C CXX)

option(WEFT_BUILD_TESTS "Build the tests" ON)
option(WEFT_BUILD_SAMPLES "Build the samples" ON)
option(WEFT_BUILD_BENCHMARKS "Build the benchmarks' programs" ON)
set(WEFT_OLDEST_SYSTEM "" CACHE PATH "Link for glibc 2.28, with this conda environment: see installer/make-packages")
set(WEFT_SANITIZER "" CACHE STRING "Build only the runtime and its tests, under address, undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(cmake/architecture.cmake)
include(cmake/llvm.cmake)
include(cmake/precompiled.cmake)

add_compile_options(-Wall -Wextra -ffunction-sections -fdata-sections)
# Host code then computes the same on every architecture, and the tests' interpreter rounds after every operation.
add_compile_options(-fsigned-char -ffp-contract=off)
add_link_options(-fuse-ld=lld -B${LLVM_TOOLS_BINARY_DIR} LINKER:--gc-sections,--as-needed)
include_directories(${PROJECT_SOURCE_DIR})

if(WEFT_SANITIZER)
  include(cmake/sanitizer.cmake)
  return()
endif()

if(WEFT_OLDEST_SYSTEM)
  include(installer/oldest_system.cmake)
endif()

foreach(part target process builtins compiler scheduler runtime tools)
  add_subdirectory(${part})
endforeach()

if(WEFT_BUILD_SAMPLES)
  add_subdirectory(samples)
endif()

if(WEFT_BUILD_BENCHMARKS OR WEFT_BUILD_TESTS)
  add_subdirectory(benchmarks/model)
endif()
if(WEFT_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()

add_subdirectory(installer)

if(WEFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
