# The scheduler's own policy on a simulated clock. The tests count what it does, and weft-model times it.

add_library(weft_model STATIC machines.cpp simulated_team.cpp)
target_link_libraries(weft_model PUBLIC weft_scheduler)

add_executable(weft-model costs.cpp main.cpp)
target_link_libraries(weft-model PRIVATE weft_model)
