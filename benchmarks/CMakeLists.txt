# The native parts of the benchmarks. They know nothing of Weft; model/ does.

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

add_executable(weft-latency latency.cpp)
target_compile_definitions(weft-latency PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(weft-latency PRIVATE OpenCL::OpenCL)

# Whatever the build type, this must get all that the CPU has.
add_executable(weft-limits limits.cpp)
target_compile_options(weft-limits PRIVATE -O3 -ffp-contract=fast)
if(NOT CMAKE_CROSSCOMPILING)
  target_compile_options(weft-limits PRIVATE -march=native)
endif()
target_link_libraries(weft-limits PRIVATE Threads::Threads)

add_executable(weft-launches launches.cpp)
target_compile_definitions(weft-launches PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_link_libraries(weft-launches PRIVATE OpenCL::OpenCL)
