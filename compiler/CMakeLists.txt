# Everything that works on IR. The compiler library and weft-opt both link it.
add_library(weft_passes STATIC pipeline.cpp)
target_link_libraries(weft_passes PUBLIC weft_llvm)
