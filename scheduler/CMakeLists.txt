find_package(PkgConfig REQUIRED)
find_package(TBB REQUIRED)
if(NOT TARGET PkgConfig::hwloc)
  pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET GLOBAL hwloc)
endif()

add_library(weft_scheduler STATIC
  allowance.cpp
  callback_thread.cpp
  flush_timer.cpp
  helpers.cpp
  placement.cpp
  runners.cpp
  seating.cpp
  shared_range.cpp
  stream.cpp
  team.cpp
  thread.cpp
  topology.cpp
  workload.cpp)
target_link_libraries(weft_scheduler PUBLIC weft_process PRIVATE TBB::tbb PkgConfig::hwloc ${CMAKE_DL_LIBS})
