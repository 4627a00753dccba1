// Reading and writing a program's variables from the host, as Intel's SYCL runtime does for device_global. Debian's
// headers lack these functions.
#pragma once

#include <CL/cl.h>

namespace weft::api {

cl_int enqueue_read_variable(cl_command_queue queue, cl_program program, const char* name, cl_bool blocking,
                             size_t bytes, size_t offset, void* target, cl_uint wait_count, const cl_event* waits,
                             cl_event* event);
cl_int enqueue_write_variable(cl_command_queue queue, cl_program program, const char* name, cl_bool blocking,
                              size_t bytes, size_t offset, const void* source, cl_uint wait_count,
                              const cl_event* waits, cl_event* event);

}  // namespace weft::api
