# What packages have beyond the files of `cmake --install`: other projects' libraries and licences. packages.cmake sets
# the CPACK_WEFT_* variables.

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(copy_library path target)
  file(REAL_PATH "${path}" library)
  configure_file("${library}" "${target}" COPYONLY NO_SOURCE_PERMISSIONS)
endfunction()

# Under a name of our own, so that it never takes the place of a newer copy that the application loads later.
function(bundle root path user)
  execute_process(COMMAND patchelf --print-soname "${path}" OUTPUT_VARIABLE name OUTPUT_STRIP_TRAILING_WHITESPACE
                  COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX REPLACE "^lib" libweft- own_name ${name})
  copy_library("${path}" "${root}/lib/weft/${own_name}")
  run(patchelf --set-soname ${own_name} "${root}/lib/weft/${own_name}")
  run(patchelf --replace-needed ${name} ${own_name} "${root}/lib/weft/${user}")
endfunction()

# add_licences(<root> <name> <Debian package>...)
function(add_licences root)
  while(ARGN)
    list(POP_FRONT ARGN name package)
    configure_file("${CPACK_WEFT_SYSROOT}/usr/share/doc/${package}/copyright" "${root}/share/doc/weft/licences/${name}"
                   COPYONLY)
  endwhile()
endfunction()

# These are compiled in, in whole or in part.
function(add_common_licences root)
  add_licences("${root}" llvm-and-clang llvm-22-dev onetbb libtbb12 hwloc libhwloc15 gcc-libraries libgcc-s1
               opencl-headers opencl-c-headers spirv-headers spirv-headers)
endfunction()

# Other distributions lack these libraries, or have other versions of them.
function(add_private_libraries root)
  bundle("${root}" "${CPACK_WEFT_OLDEST_SYSTEM}/lib/libtbb.so" libweft.so)
  bundle("${root}" "${CPACK_WEFT_SLEEF}" libweft-compiler.so)
  add_licences("${root}" sleef libsleef3 zstd libzstd1)
  # Debian's notices point to these.
  foreach(licence Apache-2.0 GPL-3)
    configure_file(/usr/share/common-licenses/${licence} "${root}/share/doc/weft/licences/${licence}" COPYONLY)
  endforeach()
endfunction()
