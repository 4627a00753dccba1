// A fork does not wait for a compile that nobody needs yet. But LLVM has a few locks of its own, and static variables
// that are set up at first use, and a child must find none of them held by a thread that it lacks. So the linker sends
// the library's locking calls through here, and a fork waits for the moment that such a compile holds nothing.
#pragma once

namespace weft::compiler {

// From now on, the calling thread's locks count, or no longer do. It holds none, or never runs again.
void start_counting_locks();
void stop_counting_locks();

// Between these two, no thread whose locks count holds one.
void hold_off_locks();
void allow_locks(bool is_child);

}  // namespace weft::compiler
