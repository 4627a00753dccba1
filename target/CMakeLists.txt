add_library(weft_target STATIC target.cpp x86.cpp)
