# CPack runs this on each package's files before it packs them. It takes libraries and licences from Debian's packages.

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(copy_library name target)
  file(REAL_PATH /usr/lib/x86_64-linux-gnu/${name} library)
  configure_file(${library} "${target}" COPYONLY NO_SOURCE_PERMISSIONS)
endfunction()

# Under a name of our own, so that it never takes the place of a newer copy that the application loads later.
function(bundle name user)
  string(REGEX REPLACE "^lib" libweft- own_name ${name})
  copy_library(${name} "${root}/lib/weft/${own_name}")
  run(patchelf --set-soname ${own_name} "${root}/lib/weft/${own_name}")
  run(patchelf --replace-needed ${name} ${own_name} "${root}/lib/weft/${user}")
endfunction()

function(add_licence name debian_package)
  configure_file(/usr/share/doc/${debian_package}/copyright "${root}/share/doc/weft/licences/${name}" COPYONLY)
endfunction()

set(root "${CPACK_TEMPORARY_DIRECTORY}")
if(CPACK_GENERATOR STREQUAL DEB)
  string(APPEND root /weft/usr)
  file(COPY_FILE "${root}/share/doc/weft/LICENSE" "${root}/share/doc/weft/copyright")
elseif(CPACK_GENERATOR STREQUAL RPM)
  string(APPEND root /usr)
endif()

# These are compiled in, in whole or in part.
add_licence(llvm-and-clang llvm-22-dev)
add_licence(libclc libclc-22)
add_licence(onetbb libtbb12)
add_licence(hwloc libhwloc15)
add_licence(libgcc libgcc-s1)
add_licence(stb libstb-dev)
add_licence(opencl-headers opencl-c-headers)
add_licence(opencl-cpp-headers opencl-clhpp-headers)

# Other distributions lack these libraries, or have other versions of them.
if(NOT CPACK_GENERATOR STREQUAL DEB)
  bundle(libtbb.so.12 libweft.so)
  bundle(libhwloc.so.15 libweft.so)
  bundle(libsleef.so.3 libweft-compiler.so)
  add_licence(sleef libsleef3)
endif()

if(NOT CPACK_GENERATOR MATCHES "DEB|RPM")
  # weft.icd would name the folder where the tarball was made. env.sh writes one for where it is.
  file(REMOVE_RECURSE "${root}/etc")
  copy_library(libOpenCL.so.1 "${root}/lib/libOpenCL.so.1")
  file(CREATE_LINK libOpenCL.so.1 "${root}/lib/libOpenCL.so" SYMBOLIC)
  file(COPY /usr/include/CL DESTINATION "${root}/include")
  add_licence(ocl-icd ocl-icd-libopencl1)
endif()
