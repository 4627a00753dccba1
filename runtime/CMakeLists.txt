find_package(OpenCL REQUIRED)

add_custom_command(
  OUTPUT compiler_build_id.cpp
  COMMAND ${CMAKE_COMMAND} -DREADELF=${CMAKE_READELF} -DLIBRARY=$<TARGET_FILE:weft-compiler>
          -DSOURCE=compiler_build_id.cpp -P ${PROJECT_SOURCE_DIR}/cmake/compiler_build_id.cmake
  DEPENDS $<TARGET_FILE:weft-compiler> ${PROJECT_SOURCE_DIR}/cmake/compiler_build_id.cmake
  VERBATIM)

# Everything but the entry points. Tests of its pure parts link it too.
add_library(weft_runtime STATIC
  compiler_build_id.cpp
  base/host.cpp
  base/report.cpp
  base/settings.cpp
  base/text.cpp
  check/allocations.cpp
  check/checker.cpp
  check/command_graph.cpp
  check/contents.cpp
  check/findings.cpp
  check/findings_file.cpp
  check/launch_check.cpp
  check/objects.cpp
  check/reports.cpp
  check/shadow_memory.cpp
  check/stray_pointers.cpp
  check/transfers.cpp
  check/unwritten_memory.cpp
  core/allocation.cpp
  core/command_buffer.cpp
  core/compiler_library.cpp
  core/event.cpp
  core/executables.cpp
  core/image.cpp
  core/image_format.cpp
  core/kernel.cpp
  core/kernel_command.cpp
  core/memory.cpp
  core/pending_commands.cpp
  core/platform.cpp
  core/program.cpp
  core/queue.cpp
  core/replay.cpp
  core/shared_allocation.cpp
  core/transfer.cpp
  launch/budget.cpp
  launch/candidates.cpp
  launch/child_calls.cpp
  launch/child_graph.cpp
  launch/code.cpp
  launch/code_store.cpp
  launch/compile_queue.cpp
  launch/duel.cpp
  launch/facts.cpp
  launch/family.cpp
  launch/first_touch.cpp
  launch/forced_variant.cpp
  launch/history.cpp
  launch/kernel_launch.cpp
  launch/plan.cpp
  launch/printf_buffer.cpp
  launch/program_scope.cpp
  launch/ranges.cpp
  launch/routines.cpp
  launch/slices.cpp
  launch/tuner.cpp
  launch/tuner_code.cpp
  launch/workspace.cpp
  trace/commands.cpp
  trace/events.cpp
  trace/summary.cpp
  trace/timeline.cpp
  trace/trace_file.cpp
  watch/footprint.cpp
  watch/observer.cpp
  watch/span.cpp)
target_include_directories(weft_runtime SYSTEM PUBLIC ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(weft_runtime PUBLIC
  WEFT_VERSION="${PROJECT_VERSION}"
  CL_TARGET_OPENCL_VERSION=300
  CL_USE_DEPRECATED_OPENCL_1_0_APIS
  CL_USE_DEPRECATED_OPENCL_1_1_APIS
  CL_USE_DEPRECATED_OPENCL_1_2_APIS)
target_link_libraries(weft_runtime PUBLIC weft_scheduler weft_target ${CMAKE_DL_LIBS})
target_precompile_headers(weft_runtime PRIVATE ${standard_headers})

add_library(weft MODULE
  api/boxes.cpp
  api/buffer_commands.cpp
  api/command_buffer.cpp
  api/context.cpp
  api/device_info.cpp
  api/device_queue.cpp
  api/dispatch.cpp
  api/event.cpp
  api/image.cpp
  api/image_commands.cpp
  api/kernel.cpp
  api/kernel_commands.cpp
  api/kernel_info.cpp
  api/kernel_pointers.cpp
  api/memory.cpp
  api/memory_flags.cpp
  api/pipe.cpp
  api/platform.cpp
  api/pointers.cpp
  api/program.cpp
  api/program_info.cpp
  api/queue.cpp
  api/recorded_launches.cpp
  api/recorder.cpp
  api/sampler.cpp
  api/spirv.cpp
  api/start.cpp
  api/sub_devices.cpp
  api/submission.cpp
  api/svm.cpp
  api/usm.cpp
  api/variables.cpp)
target_link_libraries(weft PRIVATE weft_runtime)
target_precompile_headers(weft PRIVATE ${standard_headers})
# Threads outlive a dlclose, hence nodelete. The loader defines the exported names too, hence -Bsymbolic.
target_link_options(weft PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map,-z,nodelete,-Bsymbolic)
set_target_properties(weft PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# OCL_ICD_VENDORS=<build>/vendors selects this build.
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/vendors/weft.icd CONTENT "$<TARGET_FILE:weft>\n")
