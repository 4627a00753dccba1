set(weft_isas sse4.1 avx avx2 avx512)

# A run of a test executable on one instruction set, skipped where the CPU lacks it.
#   weft_add_isa_test_run(<name> <target> <isa> [ARGS <argument>...] [ENVIRONMENT <NAME=value>...])
function(weft_add_isa_test_run name target isa)
  cmake_parse_arguments(PARSE_ARGV 3 run "" "" "ARGS;ENVIRONMENT")
  weft_add_device_test_run(${name} ${PROJECT_SOURCE_DIR}/tests/with-isa ARGS ${isa} $<TARGET_FILE:${target}> ${run_ARGS}
                           ENVIRONMENT ${run_ENVIRONMENT})
  set_property(TEST ${name} PROPERTY SKIP_RETURN_CODE 77)
endfunction()
