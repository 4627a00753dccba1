# Open MPI must be told that root may run it, that ranks may outnumber cores, and to stay on this machine.
weft_add_device_test(sample_tests SOURCES samples_test.cpp
  ENVIRONMENT OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
              OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_plm=isolated)
target_include_directories(sample_tests SYSTEM PRIVATE ${STB_INCLUDE_DIR})
target_compile_definitions(sample_tests PRIVATE WEFT_BUILD_FOLDER="${PROJECT_BINARY_DIR}")
add_dependencies(sample_tests FirstProgram GodRays MatrixMultiply ShallowWater ToneMapping)

get_directory_property(has_mpi DIRECTORY ${PROJECT_SOURCE_DIR}/samples DEFINITION MPI_FOUND)
if(has_mpi)
  target_compile_definitions(sample_tests PRIVATE MPIEXEC="${MPIEXEC_EXECUTABLE}")
endif()
