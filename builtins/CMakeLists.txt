# The OpenCL C library: C++ that Clang compiles to portable bitcode. compiler/library/ packs and embeds it.

set(sources
    async_copies.cpp
    atomics.cpp
    clocks.cpp
    conversions.cpp
    device_enqueue.cpp
    exponentials.cpp
    exponents.cpp
    fast_math.cpp
    geometry.cpp
    half_math.cpp
    hyperbolic.cpp
    images.cpp
    integers.cpp
    interpolation.cpp
    inverse_trigonometry.cpp
    math.cpp
    pipes.cpp
    relations.cpp
    roots.cpp
    shuffles.cpp
    special_functions.cpp
    static_guards.cpp
    sub_groups.cpp
    synchronization.cpp
    trigonometry.cpp
    vector_memory.cpp
    work_groups.cpp)

find_program(WEFT_CLANG clang PATHS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH REQUIRED)

set(flags ${CMAKE_CURRENT_SOURCE_DIR}/compile_flags.txt)
foreach(source IN LISTS sources)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${source}.bc)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${WEFT_CLANG} @${flags} $<$<BOOL:${CMAKE_COMPILE_WARNING_AS_ERROR}>:-Werror> -I${PROJECT_SOURCE_DIR} -MD -MF
            ${output}.d -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output}
    DEPENDS ${source} ${flags}
    DEPFILE ${output}.d
    COMMENT "Building built-in functions from ${source}"
    COMMAND_EXPAND_LISTS VERBATIM)
  list(APPEND bitcode ${output})
endforeach()

add_custom_target(weft_builtin_bitcode DEPENDS ${bitcode})
set_target_properties(weft_builtin_bitcode PROPERTIES FILES "${bitcode}")
