# CPack's settings. finish_package.cmake adds to each package what `cmake --install` leaves out.

# The .deb uses the system's libraries. The others are for any distribution, and need a build for the oldest.
if(WEFT_OLDEST_SYSTEM)
  set(CPACK_GENERATOR RPM TGZ)
else()
  set(CPACK_GENERATOR DEB)
endif()
set(CPACK_WEFT_OLDEST_SYSTEM ${WEFT_OLDEST_SYSTEM})
set(CPACK_WEFT_SLEEF ${WEFT_SLEEF})
set(CPACK_WEFT_SYSROOT ${CMAKE_SYSROOT})
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_PACKAGE_NAME weft)
set(CPACK_PACKAGE_VENDOR Weft)
set(CPACK_PACKAGE_CONTACT "Weft maintainers <maintainers@weft.example>")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL platform for CPUs")
set(CPACK_PACKAGE_DESCRIPTION "Weft runs OpenCL kernels in the SIMD lanes of all cores of a CPU.
This package has the platform, the offline compiler weftc, samples and the
manual.")
set(CPACK_PACKAGE_FILE_NAME weft-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/finish_package.cmake)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_THREADS 0)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_WEFT_PACKAGE_NAME weft)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${debian_architecture})
set(CPACK_DEBIAN_WEFT_PACKAGE_RECOMMENDS "clinfo, opencl-headers")
set(CPACK_DEBIAN_WEFT_PACKAGE_SUGGESTS "ocl-icd-opencl-dev, weft-spirv")
set(CPACK_DEBIAN_WEFT_PACKAGE_PROVIDES opencl-icd)
set(CPACK_DEBIAN_WEFT_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_DEBIAN_WEFT_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/debian/conffiles)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# This one only brings in the programs that Weft reads SPIR-V with.
install(FILES debian/copyright DESTINATION ${manual}-spirv COMPONENT spirv EXCLUDE_FROM_ALL)
set(CPACK_COMPONENTS_ALL weft spirv)
set(CPACK_DEBIAN_SPIRV_PACKAGE_DEPENDS "weft, llvm-spirv-15, spirv-tools")
set(CPACK_DEBIAN_SPIRV_DESCRIPTION "This metapackage brings in the translator and the validator with which Weft
reads programs in SPIR-V, such as those of SYCL compilers.")

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_LICENSE "Apache-2.0 AND Apache-2.0 WITH LLVM-exception AND BSD-3-Clause AND BSL-1.0 AND MIT \
AND GPL-3.0-or-later WITH GCC-exception-3.1")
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
