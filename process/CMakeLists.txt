find_package(Threads REQUIRED)

add_library(weft_process STATIC forks.cpp thread.cpp)
target_link_libraries(weft_process PUBLIC Threads::Threads)
