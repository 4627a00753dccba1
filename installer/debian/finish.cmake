# What Debian's policy asks of the two .deb packages, whose files are under ${root}.

set(here ${CMAKE_CURRENT_LIST_DIR})
set(documents "${root}/share/doc/weft" "${CPACK_TEMPORARY_DIRECTORY}/spirv/usr/share/doc/weft-spirv")
foreach(folder IN LISTS documents)
  file(COPY ${here}/changelog ${here}/copyright DESTINATION "${folder}" NO_SOURCE_PERMISSIONS)
  run(gzip -9n "${folder}/changelog")
endforeach()
file(REMOVE "${root}/share/doc/weft/LICENSE")
run(gzip -9n "${root}/share/man/man1/weftc.1")

# Not through CPack, which would then add scripts that run ldconfig. No program links with Weft's libraries.
if(CPACK_WEFT_SYSROOT)
  # Only a system of the package's own architecture can tell. These are Debian 12's.
  set(libraries "libc6 (>= 2.36), libgcc-s1 (>= 12), libhwloc15 (>= 2.9), libsleef3, libstdc++6 (>= 12)")
  string(APPEND libraries ", libtbb12 (>= 2021.8), libzstd1, zlib1g")
else()
  set(source "${CPACK_TOPLEVEL_DIRECTORY}/source")
  file(WRITE "${source}/debian/control" "")
  # By this folder it knows the package's root.
  file(MAKE_DIRECTORY "${root}/../DEBIAN")
  file(GLOB programs "${root}/bin/*" "${root}/lib/weft/*.so" "${root}/lib/weft/samples/*")
  execute_process(COMMAND dpkg-shlibdeps -O --warnings=0 ${programs} WORKING_DIRECTORY "${source}"
                  OUTPUT_VARIABLE libraries OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(REMOVE_RECURSE "${root}/../DEBIAN")
  string(REPLACE "shlibs:Depends=" "" libraries "${libraries}")
endif()
if(NOT libraries MATCHES libopencl1)
  string(APPEND libraries ", ocl-icd-libopencl1 | libopencl1")
endif()
set(CPACK_DEBIAN_WEFT_PACKAGE_DEPENDS "${libraries}")
