add_library(weft_target STATIC target.cpp ${WEFT_ARCHITECTURE}.cpp)
