# What each pass does to small inputs, as weft-opt prints it. `check` says how a file is run.
find_program(WEFT_FILECHECK FileCheck HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
foreach(
  file
  accesses.cl
  address_steps.cl
  alias_scopes.cl
  alignment.cl
  atomics.cl
  barrier_regions.cl
  contraction.ll
  element_runs.cl
  entry.cl
  fences.cl
  generic_pointers.cl
  idle_rows.cl
  inline_calls.cl
  instruction_sets.cl
  item_function.cl
  local_memory.cl
  locks.cl
  masked_loads.cl
  meeting_points.cl
  outward_loops.cl
  private_atomics.cl
  private_memory.cl
  row_blocks.cl
  shapes.ll
  streaming_stores.cl
  unrolling.cl
  wide_masks.ll
  widen.ll
  width.cl
)
  add_test(NAME ir.${file} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check $<TARGET_FILE:weft-opt> ${WEFT_FILECHECK}
                                   ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endforeach()
