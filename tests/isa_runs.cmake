list(GET weft_isas 0 oldest_isa)

# A run of a test executable on one instruction set, skipped where the CPU lacks it. Its label is the set's name.
#   weft_add_isa_test_run(<name> <target> <isa> [ARGS <argument>...] [ENVIRONMENT <NAME=value>...])
function(weft_add_isa_test_run name target isa)
  cmake_parse_arguments(PARSE_ARGV 3 run "" "" "ARGS;ENVIRONMENT")
  weft_add_device_test_run(${name} with-isa ARGS ${isa} $<TARGET_FILE:${target}> ${run_ARGS}
                           ENVIRONMENT ${run_ENVIRONMENT})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS ${isa})
endfunction()
