find_package(GTest REQUIRED)
find_package(OpenCL REQUIRED)
include(GoogleTest)

add_subdirectory(harness)
