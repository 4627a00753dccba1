add_library(weft_machine STATIC target/machine.cpp target/masked_loads.cpp target/${WEFT_ARCHITECTURE}.cpp)
target_link_libraries(weft_machine PUBLIC weft_target weft_llvm)

# Everything that works on IR. The compiler library and weft-opt both link it.
add_library(
  weft_passes STATIC
  contracts.cpp
  analysis/address_patterns.cpp
  analysis/atomics.cpp
  analysis/control_tree.cpp
  analysis/estimate.cpp
  analysis/locks.cpp
  analysis/remarks.cpp
  analysis/retry_loops.cpp
  analysis/shapes.cpp
  analysis/signals.cpp
  analysis/strides.cpp
  analysis/valued_arguments.cpp
  analysis/walks.cpp
  analysis/work.cpp
  check/accesses.cpp
  check/barriers.cpp
  check/bounds.cpp
  check/check_builder.cpp
  check/checks.cpp
  check/components.cpp
  check/flatten.cpp
  check/origins.cpp
  check/pixels.cpp
  check/private_taints.cpp
  check/races.cpp
  check/shadow_plan.cpp
  check/source_places.cpp
  check/sub_groups.cpp
  check/taints.cpp
  check/uninitialized.cpp
  check/unwritten_pattern.cpp
  check/variables.cpp
  passes/address_steps.cpp
  passes/alias_scopes.cpp
  passes/alignment.cpp
  passes/barrier_regions.cpp
  passes/contraction.cpp
  passes/crossings.cpp
  passes/debug_variables.cpp
  passes/defined_results.cpp
  passes/element_runs.cpp
  passes/element_stores.cpp
  passes/entry.cpp
  passes/generic_pointers.cpp
  passes/half_conversions.cpp
  passes/idle_rows.cpp
  passes/inline_calls.cpp
  passes/item_function.cpp
  passes/item_loops.cpp
  passes/lane_axis.cpp
  passes/llvm_passes.cpp
  passes/local_memory.cpp
  passes/long_blocks.cpp
  passes/meeting_points.cpp
  passes/memory_order.cpp
  passes/mixed_wraps.cpp
  passes/outward_loops.cpp
  passes/private_atomics.cpp
  passes/private_memory.cpp
  passes/row_blocks.cpp
  passes/row_walks.cpp
  passes/similar_cases.cpp
  passes/streaming_stores.cpp
  passes/tile_prefetch.cpp
  passes/unrolling.cpp
  passes/untraced_pointers.cpp
  passes/warps.cpp
  pipeline/pipeline.cpp
  vectorizer/addresses.cpp
  vectorizer/arithmetic.cpp
  vectorizer/atomics.cpp
  vectorizer/components.cpp
  vectorizer/guards.cpp
  vectorizer/guesses.cpp
  vectorizer/instructions.cpp
  vectorizer/lane_loop.cpp
  vectorizer/lanes.cpp
  vectorizer/memory.cpp
  vectorizer/transpose.cpp
  vectorizer/whole_tests.cpp
  vectorizer/wide_masks.cpp
  vectorizer/widen.cpp
  vectorizer/width.cpp)
add_subdirectory(library)
target_link_libraries(weft_passes PUBLIC weft_builtins weft_llvm)
target_precompile_headers(weft_passes PRIVATE ${llvm_headers})

# The rest of the compiler, from source to loaded code.
add_library(
  weft_compiler_core STATIC
  frontend/blocks.cpp
  frontend/checks.cpp
  frontend/clang_arguments.cpp
  frontend/defined_operations.cpp
  frontend/describe.cpp
  frontend/frontend.cpp
  frontend/included_files.cpp
  frontend/initialisers.cpp
  frontend/intel_functions.cpp
  frontend/intrinsics.cpp
  frontend/limits.cpp
  frontend/needless_calls.cpp
  frontend/normalise.cpp
  frontend/opaque_types.cpp
  frontend/opaque_values.cpp
  frontend/options.cpp
  frontend/printf_calls.cpp
  frontend/program_scope.cpp
  frontend/references.cpp
  frontend/run_clang.cpp
  frontend/source_files.cpp
  frontend/variable_names.cpp
  frontend/width_hints.cpp
  host_calls/device_calls.cpp
  host_calls/host_calls.cpp
  host_calls/pipes.cpp
  host_calls/printf.cpp
  jit/compiler_thread.cpp
  jit/debug_image.cpp
  jit/diagnostics.cpp
  jit/held_locks.cpp
  jit/loader.cpp
  jit/object_code.cpp
  jit/source_lines.cpp
  program/binary.cpp
  program/builder.cpp
  program/disk_cache.cpp
  program/listing.cpp
  program/modules.cpp
  program/program.cpp
  spirv/built_in_variables.cpp
  spirv/child_process.cpp
  spirv/complete_shims.cpp
  spirv/constants.cpp
  spirv/conventions.cpp
  spirv/hints.cpp
  spirv/host_names.cpp
  spirv/layout.cpp
  spirv/make_shims.cpp
  spirv/module.cpp
  spirv/names.cpp
  spirv/quirks.cpp
  spirv/spirv.cpp)
target_link_libraries(weft_compiler_core PUBLIC weft_passes weft_process weft_clang)
target_precompile_headers(weft_compiler_core PRIVATE ${llvm_headers})
# frontend/initialisers.cpp says why.
foreach(member ActOnInitList BuildInitList)
  set(symbol _ZN5clang4Sema13${member}ENS_14SourceLocationEN4llvm15MutableArrayRefIPNS_4ExprEEES1_)
  target_link_options(weft_compiler_core INTERFACE LINKER:--wrap=${symbol})
endforeach()
# jit/held_locks.h says why.
foreach(symbol pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock pthread_rwlock_rdlock pthread_rwlock_wrlock
               pthread_rwlock_unlock pthread_once __cxa_guard_acquire __cxa_guard_release)
  target_link_options(weft_compiler_core INTERFACE LINKER:--wrap=${symbol})
endforeach()

set(opencl_base_header ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include/opencl-c-base.h)
set_source_files_properties(
  frontend/clang_arguments.cpp PROPERTIES COMPILE_DEFINITIONS WEFT_OPENCL_BASE_HEADER="${opencl_base_header}"
                                          OBJECT_DEPENDS ${opencl_base_header})

# The build id keys the disk cache. library_entry.cpp says why operator new is wrapped.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/program/exports.map)
add_library(weft-compiler MODULE program/library_entry.cpp)
target_link_libraries(weft-compiler PRIVATE weft_compiler_core)
target_link_options(weft-compiler PRIVATE LINKER:--version-script=${exports},--build-id,--wrap=_Znwm,-z,defs,-z,nodelete)
# A debugger finds generated code through two of the exports. A host's own LLVM has the same two.
target_link_options(weft-compiler PRIVATE LINKER:-Bsymbolic)
set_target_properties(weft-compiler PROPERTIES LINK_DEPENDS ${exports})
