# CPack's settings. finish_package.cmake adds to each package what `cmake --install` leaves out.

set(CPACK_GENERATOR DEB RPM TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME weft)
set(CPACK_PACKAGE_VENDOR Weft)
set(CPACK_PACKAGE_CONTACT "The Weft project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL platform for CPUs")
set(CPACK_PACKAGE_DESCRIPTION "Weft runs OpenCL kernels in the SIMD lanes of all cores of an x86-64 CPU.
This package has the platform, the offline compiler weftc, samples and the
manual.")
set(CPACK_PACKAGE_FILE_NAME weft-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/finish_package.cmake)

# weft.icd is no configuration file to either package manager, so that removing the package removes it.
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_WEFT_PACKAGE_NAME weft)
set(CPACK_DEBIAN_WEFT_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_WEFT_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_WEFT_PACKAGE_RECOMMENDS "clinfo, opencl-headers")
set(CPACK_DEBIAN_WEFT_PACKAGE_SUGGESTS "ocl-icd-opencl-dev, weft-spirv")
set(CPACK_DEBIAN_WEFT_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_WEFT_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
# CPack would write scripts that run ldconfig, which Weft does not need, and dpkg keeps a record of a removed package
# that has them. Naming scripts that do not exist leaves them out.
set(CPACK_DEBIAN_WEFT_PACKAGE_CONTROL_EXTRA not-needed/postinst not-needed/postrm)

# This one only brings in the programs that Weft reads SPIR-V with.
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${manual}-spirv RENAME copyright COMPONENT spirv
        EXCLUDE_FROM_ALL)
set(CPACK_COMPONENTS_ALL weft spirv)
set(CPACK_DEBIAN_SPIRV_PACKAGE_DEPENDS "weft, llvm-spirv-15, spirv-tools")
set(CPACK_DEBIAN_SPIRV_DESCRIPTION "This package lets Weft take programs in SPIR-V.")

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_LICENSE "Apache-2.0 AND Apache-2.0 WITH LLVM-exception AND BSD-3-Clause AND BSL-1.0 AND MIT")
set(CPACK_RPM_PACKAGE_GROUP Development/Libraries)
set(CPACK_RPM_PACKAGE_RELOCATABLE OFF)
set(CPACK_PACKAGE_RELOCATABLE OFF)
set(CPACK_RPM_SPEC_MORE_DEFINE [[
%define _binary_payload w7.zstdio
%define _buildhost localhost
%define _build_id_links none
%define __os_install_post %{nil}
%define __provides_exclude_from ^/usr/lib/weft/
%define __requires_exclude ^libweft-
Recommends: clinfo, opencl-headers]])

include(CPack)
