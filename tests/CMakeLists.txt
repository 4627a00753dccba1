find_package(GTest REQUIRED)
find_package(OpenCL REQUIRED)
include(GoogleTest)
include(isa_runs.cmake)

add_subdirectory(harness)
add_subdirectory(random)
add_subdirectory(kernels)
