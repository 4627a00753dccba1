#include "runtime/launch/workspace.h"

#include <pthread.h>
#include <ucontext.h>

#include <memory>

#include "runtime/base/arithmetic.h"
#include "runtime/base/error.h"
#include "runtime/base/limits.h"
#include "runtime/base/pages.h"
#include "target/float_mode.h"
#include "target/target.h"

namespace weft::launch {
namespace {

// What may be taken from the stack of a thread, if it has that much left. Other kernels get a stack of their own.
constexpr size_t kBorrowedStackBytes = 64 * kKiB;
// For the host functions that kernels call, and for the host's signal handlers.
constexpr size_t kStackReserveBytes = 256 * kKiB;
// A thread keeps this much between launches.
constexpr size_t kKeptBytes = 64 * kMiB;

static_assert(abi::kScratchMargin % target::kPageBytes == 0);

// Not thread_local: exit() destroys those first, and a static object's destructor may still run a kernel.
Pages& own_pages() {
  static const pthread_key_t kKey = [] {
    pthread_key_t key{};
    const int error = pthread_key_create(&key, [](void* pages) { delete static_cast<Pages*>(pages); });
    require(error == 0, CL_OUT_OF_RESOURCES, "the process has no thread-specific key left");
    return key;
  }();
  auto* pages = static_cast<Pages*>(pthread_getspecific(kKey));
  if (pages == nullptr) {
    pages = new Pages;
    pthread_setspecific(kKey, pages);
  }
  return *pages;
}

struct Stack {
  uintptr_t bottom = 0;
  size_t bytes = 0;
};

Stack find_own_stack() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return {};
  void* bottom = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &bottom, &bytes);
  pthread_attr_destroy(&attributes);
  return {.bottom = reinterpret_cast<uintptr_t>(bottom), .bytes = bytes};
}

// A fiber's stack is not the thread's, and nothing tells how large it is.
bool can_borrow_stack(size_t bytes) {
  static thread_local const Stack kOwn = find_own_stack();
  const uintptr_t left = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - kOwn.bottom;
  return bytes <= kBorrowedStackBytes && bytes <= left && left < kOwn.bytes;
}

// A switch of stacks costs a few microseconds.
template <class Body>
void call_on_stack(std::byte* stack, size_t bytes, const Body& body) {
  static thread_local const Body* pending = nullptr;
  pending = &body;
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack.ss_sp = stack;
  callee.uc_stack.ss_size = bytes;
  callee.uc_link = &caller;
  makecontext(&callee, [] { (*pending)(); }, 0);
  swapcontext(&caller, &callee);
  pending = nullptr;
}

}  // namespace

// The pages hold: stack, margin, local arguments, margin, scratch, margin.
void run_groups(const KernelCall& call, abi::Chunks& groups) {
  const size_t stack_bytes =
      can_borrow_stack(call.stack_bytes) ? 0 : round_up(call.stack_bytes + kStackReserveBytes, target::kPageBytes);
  const size_t local_offset = stack_bytes + abi::kScratchMargin;
  const size_t scratch_offset =
      local_offset + round_up(call.launch->local_argument_bytes, target::kPageBytes) + abi::kScratchMargin;
  const size_t total = scratch_offset + call.scratch_bytes + abi::kScratchMargin;

  Pages passing;
  Pages& pages = total > kKeptBytes ? passing : own_pages();
  if (pages.size() < total) pages = Pages(total);
  require(pages.data() != nullptr, CL_OUT_OF_RESOURCES, "there is no room for ", total,
          " bytes of private and local memory");

  // A masked load is very slow where its idle lanes lie in a page that has never been touched.
  for (const size_t margin : {local_offset - 1, scratch_offset - 1, total - 1}) pages.data()[margin] = {};

  const auto body = [&] {
    target::see_new_code();
    const target::FloatMode mode(call.flushes_denormals);
    do {
      call.entry(call.launch, pages.data() + local_offset, pages.data() + scratch_offset, &groups);
    } while (groups.next());
  };
  if (stack_bytes == 0) {
    body();
  } else {
    call_on_stack(pages.data(), stack_bytes, body);
  }
}

}  // namespace weft::launch
