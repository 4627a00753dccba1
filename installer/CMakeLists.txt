# What `cmake --install` puts where, and the packages that CPack makes of it. docs/install.md describes both.

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME weft)
# The same on every distribution, since nothing links with these libraries.
set(private lib/weft)
set(manual share/doc/weft)

install(TARGETS weft weft-compiler LIBRARY DESTINATION ${private})
install(TARGETS weftc RUNTIME DESTINATION bin)
set_target_properties(weftc PROPERTIES INSTALL_RPATH $ORIGIN/../${private})
# Packages may bundle libraries here.
set_target_properties(weft weft-compiler PROPERTIES INSTALL_RPATH $ORIGIN)

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${manual})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${manual})
install(FILES ${PROJECT_SOURCE_DIR}/tools/weftc/weftc.1 DESTINATION share/man/man1)
install(SCRIPT register.cmake)

if(WEFT_BUILD_SAMPLES)
  # A program that is built with one MPI runs with no other, so the installed one has none.
  add_executable(shallow_water_alone ${PROJECT_SOURCE_DIR}/samples/shallow_water/ranks_alone.cpp)
  target_link_libraries(shallow_water_alone PRIVATE shallow_water)
  set_target_properties(shallow_water_alone PROPERTIES OUTPUT_NAME ShallowWater RUNTIME_OUTPUT_DIRECTORY .)
  set(samples FirstProgram GodRays MatrixMultiply shallow_water_alone ToneMapping)
  install(TARGETS ${samples} RUNTIME DESTINATION ${private}/samples)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/samples DESTINATION share/weft)
  install(FILES ${STB_INCLUDE_DIR}/stb/stb_image.h ${STB_INCLUDE_DIR}/stb/stb_image_write.h
                ${STB_INCLUDE_DIR}/stb/stb_perlin.h DESTINATION share/weft/samples/include/stb)
endif()

add_custom_target(installed_programs DEPENDS weft weftc ${samples})

include(packages.cmake)
include(python/wheel.cmake)
