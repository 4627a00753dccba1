# CPack runs this on each package's files before it packs them.

include(${CMAKE_CURRENT_LIST_DIR}/bundle.cmake)

set(root "${CPACK_TEMPORARY_DIRECTORY}")
if(CPACK_GENERATOR STREQUAL DEB)
  string(APPEND root /weft/usr)
elseif(CPACK_GENERATOR STREQUAL RPM)
  string(APPEND root /usr)
endif()

add_common_licences("${root}")
add_licences("${root}" stb libstb-dev opencl-cpp-headers opencl-clhpp-headers)
if(CPACK_GENERATOR STREQUAL DEB)
  include(${CMAKE_CURRENT_LIST_DIR}/debian/finish.cmake)
else()
  add_private_libraries("${root}")
endif()

if(CPACK_GENERATOR STREQUAL TGZ)
  # weft.icd would name the folder where the tarball was made. env.sh writes one for where it is.
  file(REMOVE_RECURSE "${root}/etc")
  copy_library("${CPACK_WEFT_OLDEST_SYSTEM}/lib/libOpenCL.so.1" "${root}/lib/libOpenCL.so.1")
  file(CREATE_LINK libOpenCL.so.1 "${root}/lib/libOpenCL.so" SYMBOLIC)
  file(COPY /usr/include/CL DESTINATION "${root}/include")
  add_licences("${root}" ocl-icd ocl-icd-libopencl1)
endif()
