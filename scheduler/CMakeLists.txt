find_package(PkgConfig REQUIRED)
find_package(TBB REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET GLOBAL hwloc)

add_library(weft_scheduler STATIC
  allowance.cpp
  callback_thread.cpp
  placement.cpp
  runners.cpp
  stream.cpp
  team.cpp
  thread.cpp
  topology.cpp
  watchman.cpp)
target_link_libraries(weft_scheduler PUBLIC Threads::Threads PRIVATE TBB::tbb PkgConfig::hwloc)
