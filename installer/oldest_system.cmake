# Links everything so that it runs wherever there is glibc 2.28, with that system's C++ library or none.
#
# The code is compiled as usual, and has Debian's LLVM, which is the one that is tested. The conda environment
# WEFT_OLDEST_SYSTEM gives the C library to link with, and oneTBB and a loader that were built for it.

set(TBB_DIR ${WEFT_OLDEST_SYSTEM}/lib/cmake/TBB CACHE PATH "")
set(OpenCL_LIBRARY ${WEFT_OLDEST_SYSTEM}/lib/libOpenCL.so CACHE FILEPATH "")

execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-libgcc-file-name OUTPUT_VARIABLE libgcc
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET libgcc PARENT_PATH gcc_folder)
add_link_options(--sysroot=${WEFT_OLDEST_SYSTEM}/${CMAKE_SYSTEM_PROCESSOR}-conda-linux-gnu/sysroot
                 --gcc-install-dir=${gcc_folder} -L${WEFT_OLDEST_SYSTEM}/lib -static-libstdc++ -pthread
                 LINKER:--allow-shlib-undefined)

add_library(weft_older_systems STATIC installer/older_systems.cpp)
# libgcc.a comes before the shared one, which has half conversions only since GCC 12.
link_libraries(weft_older_systems ${libgcc} dl)

# Not every system has zstd or hwloc.
find_library(WEFT_STATIC_ZSTD libzstd.a REQUIRED)
set_target_properties(zstd::libzstd_shared PROPERTIES IMPORTED_LOCATION ${WEFT_STATIC_ZSTD} IMPORTED_CONFIGURATIONS "")

# hwloc loads plug-ins and asks udev only about devices, so both are told that there is nothing.
find_library(WEFT_STATIC_HWLOC libhwloc.a REQUIRED)
set(absent dlopen udev_new udev_unref udev_device_get_property_value udev_device_new_from_subsystem_sysname
           udev_device_unref)
list(TRANSFORM absent REPLACE ".+" "--redefine-sym=\\0=weft_nothing")
set(copied stderr stdout program_invocation_name)
list(TRANSFORM copied REPLACE ".+" "--redefine-sym=\\0=weft_\\0")
execute_process(COMMAND ${LLVM_TOOLS_BINARY_DIR}/llvm-objcopy ${absent} ${copied} ${WEFT_STATIC_HWLOC}
                        ${PROJECT_BINARY_DIR}/libhwloc.a COMMAND_ERROR_IS_FATAL ANY)
add_library(PkgConfig::hwloc STATIC IMPORTED GLOBAL)
set_target_properties(PkgConfig::hwloc PROPERTIES IMPORTED_LOCATION ${PROJECT_BINARY_DIR}/libhwloc.a)
