# Runs at install time, when the prefix is known, and makes the platform visible to OpenCL loaders.
#
# Loaders read only /etc/OpenCL/vendors, so a system prefix registers there. Any other keeps to its own folder, and gets
# env.sh.

get_filename_component(prefix "${CMAKE_INSTALL_PREFIX}/" ABSOLUTE)
if(prefix MATCHES "^/(usr|usr/local)?$")
  set(icd /etc/OpenCL/vendors/weft.icd)
else()
  set(icd "${prefix}/etc/OpenCL/vendors/weft.icd")
  file(INSTALL "${CMAKE_CURRENT_LIST_DIR}/env.sh" DESTINATION "${prefix}" TYPE FILE)
  file(INSTALL "${CMAKE_CURRENT_LIST_DIR}/gather-vendors" DESTINATION "${prefix}/lib/weft" TYPE PROGRAM)
endif()

cmake_path(APPEND prefix lib/weft/libweft.so OUTPUT_VARIABLE library)
cmake_path(GET icd PARENT_PATH vendors)
message(STATUS "Installing: $ENV{DESTDIR}${icd}")
file(INSTALL DESTINATION "${vendors}" TYPE DIRECTORY FILES "")
file(WRITE "$ENV{DESTDIR}${icd}" "${library}\n")
file(CHMOD "$ENV{DESTDIR}${icd}" PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${icd}")
