# Packs the bitcode of builtins/ into one archive, embeds it, and links from it.

find_file(WEFT_LIBCLC nvptx64--.bc PATHS /usr/lib/clc /usr/share/clc ${LLVM_TOOLS_BINARY_DIR}/../share/clc REQUIRED)
find_library(WEFT_SLEEF sleef REQUIRED)

add_executable(weft-pack-builtins pack_builtins.cpp)
llvm_map_components_to_libnames(pack_libraries bitwriter demangle irreader linker transformutils)
target_link_libraries(weft-pack-builtins PRIVATE weft_llvm_headers ${pack_libraries})
set_target_properties(weft-pack-builtins PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

get_target_property(bitcode weft_builtin_bitcode FILES)
set(archive ${CMAKE_CURRENT_BINARY_DIR}/builtins.archive)
add_custom_command(
  OUTPUT ${archive}
  COMMAND weft-pack-builtins ${archive} ${WEFT_LIBCLC} ${bitcode}
  DEPENDS weft-pack-builtins weft_builtin_bitcode ${bitcode} ${WEFT_LIBCLC}
  COMMENT "Packing the built-in functions"
  VERBATIM)

add_library(weft_builtins STATIC archive.cpp host_routines.cpp link_builtins.cpp overloads.cpp signature.cpp
                                 support_routines.cpp wrappers.cpp ${archive})
set_source_files_properties(archive.cpp PROPERTIES COMPILE_DEFINITIONS WEFT_BUILTINS_ARCHIVE="${archive}"
                                                   OBJECT_DEPENDS ${archive})
# Routines are found by name at run time, so the linker sees no use of their libraries.
target_link_libraries(weft_builtins PUBLIC weft_machine
                      PRIVATE "-Wl,--push-state,--no-as-needed,${WEFT_SLEEF},-lmvec,-lm,--pop-state" ${CMAKE_DL_LIBS})
