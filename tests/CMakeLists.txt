find_package(GTest REQUIRED)
find_package(OpenCL REQUIRED)
include(GoogleTest)
