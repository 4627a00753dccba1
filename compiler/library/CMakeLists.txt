# Packs the bitcode of builtins/ into one archive, embeds it, and links from it.

find_library(WEFT_SLEEF sleef REQUIRED)

add_executable(weft-pack-builtins pack_builtins.cpp)
llvm_map_components_to_libnames(pack_libraries bitwriter demangle irreader transformutils)
target_link_libraries(weft-pack-builtins PRIVATE weft_llvm_headers ${pack_libraries})
set_target_properties(weft-pack-builtins PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

get_target_property(bitcode weft_builtin_bitcode FILES)
set(archive ${CMAKE_CURRENT_BINARY_DIR}/builtins.archive)
add_custom_command(
  OUTPUT ${archive}
  COMMAND $<TARGET_FILE:weft-pack-builtins> ${archive} ${bitcode}
  DEPENDS weft-pack-builtins weft_builtin_bitcode ${bitcode}
  COMMENT "Packing the built-in functions"
  VERBATIM)

add_library(weft_builtins STATIC archive.cpp host_routines.cpp link_builtins.cpp overloads.cpp signature.cpp
                                 support_routines.cpp wrappers.cpp ${archive})
set_source_files_properties(archive.cpp PROPERTIES COMPILE_DEFINITIONS WEFT_BUILTINS_ARCHIVE="${archive}"
                                                   OBJECT_DEPENDS ${archive})
# Routines are found by name at run time, so the linker sees no use of their libraries.
set(math_libraries ${WEFT_SLEEF},-lm)
if(WEFT_ARCHITECTURE STREQUAL x86)
  set(math_libraries ${WEFT_SLEEF},-lmvec,-lm)
endif()
target_link_libraries(weft_builtins PUBLIC weft_machine
                      PRIVATE "-Wl,--push-state,--no-as-needed,${math_libraries},--pop-state" ${CMAKE_DL_LIBS})
