# What each pass does to small inputs, as weft-opt prints it. `check` says how a file is run.
find_program(WEFT_FILECHECK FileCheck HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)

foreach(file aarch64_instructions.cl aarch64_memory_order.cl)
  add_test(NAME ir.${file} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check $<TARGET_FILE:weft-opt-aarch64> ${WEFT_FILECHECK}
                                   ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endforeach()
add_test(NAME ir.aarch64_float_mode
         COMMAND sh -c [["$0" --target=aarch64 -xc++ -O1 -Wall -Werror -I"$1" -S -o - "$3" | "$2" "$3"]] ${WEFT_CLANG}
                 ${PROJECT_SOURCE_DIR} ${WEFT_FILECHECK} ${CMAKE_CURRENT_SOURCE_DIR}/aarch64_float_mode.txt)

# The others expect x86's widths and instructions.
if(NOT WEFT_ARCHITECTURE STREQUAL x86)
  return()
endif()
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
  half_conversions.cl
  idle_rows.cl
  inline_calls.cl
  instruction_sets.cl
  inner_vectors.cl
  inverse_roots.cl
  item_function.cl
  lane_axis.cl
  local_memory.cl
  locks.cl
  masked_loads.cl
  meeting_points.cl
  merged_groups.cl
  outward_loops.cl
  tile_prefetch.cl
  whole_tests.cl
  private_atomics.cl
  private_memory.cl
  row_blocks.cl
  row_blocks.ll
  row_walks.cl
  shapes.ll
  streaming_stores.cl
  switches.cl
  unrolling.cl
  vector_calls.cl
  wide_masks.ll
  widen.ll
  width.cl
)
  add_test(NAME ir.${file} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check $<TARGET_FILE:weft-opt> ${WEFT_FILECHECK}
                                   ${CMAKE_CURRENT_SOURCE_DIR}/${file})
endforeach()
