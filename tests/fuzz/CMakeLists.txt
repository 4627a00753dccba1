# An instrumented copy of the parsers. It is kept from clang-tidy, which would check them twice.
set(parsers frontend/options.cpp host_calls/printf.cpp program/binary.cpp program/disk_cache.cpp
            spirv/constants.cpp spirv/hints.cpp spirv/host_names.cpp spirv/layout.cpp spirv/module.cpp spirv/quirks.cpp)
list(TRANSFORM parsers PREPEND ${PROJECT_SOURCE_DIR}/compiler/)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
add_library(weft_fuzzed_parsers STATIC ${parsers})
target_compile_options(weft_fuzzed_parsers PUBLIC ${sanitizers} -O1 -g1)
target_link_options(weft_fuzzed_parsers PUBLIC ${sanitizers})
target_link_libraries(weft_fuzzed_parsers PUBLIC weft_llvm_headers LLVMSupport)
set_target_properties(weft_fuzzed_parsers PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# A libFuzzer program, and a short seeded run of it with these arguments.
function(add_fuzzer name)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE weft_fuzzed_parsers)
  add_test(NAME ${name} COMMAND ${name} -seed=1 ${ARGN})
endfunction()

add_fuzzer(binary_fuzzer -runs=10000 -seed_inputs=${PROJECT_SOURCE_DIR}/tests/compiler/program/format-1.bin)
add_fuzzer(cache_fuzzer -runs=1000)
add_fuzzer(options_fuzzer -runs=20000)
add_fuzzer(printf_fuzzer -runs=20000)
add_fuzzer(spirv_fuzzer -runs=10000)
