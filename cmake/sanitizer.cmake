# A build of the runtime, the scheduler and their tests under WEFT_SANITIZER; CMakePresets.json has one for each.
#
# The compiler library is that of the ordinary build. Nearly all of it is Debian's LLVM, which is not instrumented, and
# mixing that with instrumented copies of its inline functions gives false reports.

set(compiler_library ${PROJECT_SOURCE_DIR}/build/lib/libweft-compiler.so)
if(NOT EXISTS ${compiler_library})
  message(FATAL_ERROR "A sanitizer build needs ${compiler_library}. Run ./run-tests first.")
endif()
add_library(weft-compiler MODULE IMPORTED)
set_target_properties(weft-compiler PROPERTIES IMPORTED_LOCATION ${compiler_library})
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
file(CREATE_LINK ${compiler_library} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libweft-compiler.so SYMBOLIC)

add_compile_options(-fsanitize=${WEFT_SANITIZER} -fno-sanitize-recover=all)
# That check reads a signature from before a function's first byte, and a kernel starts its page.
add_compile_options(-fno-sanitize=function)
add_link_options(-fsanitize=${WEFT_SANITIZER})

add_subdirectory(target)
add_subdirectory(process)
add_subdirectory(scheduler)
# oneTBB's headers share objects with its library, whose side of them ThreadSanitizer cannot see.
file(CONFIGURE OUTPUT uninstrumented.txt CONTENT "[thread]\nsrc:*/oneapi/tbb/*\n")
target_compile_options(weft_scheduler PRIVATE -fsanitize-ignorelist=${PROJECT_BINARY_DIR}/uninstrumented.txt)
add_subdirectory(runtime)
add_subdirectory(benchmarks/model)
enable_testing()
add_subdirectory(tests)
