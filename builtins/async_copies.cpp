// Copies between global and local memory. Each work-item does its share at once, so waiting is a barrier.
#include "builtins/primitives.h"

namespace weft::builtins {
namespace {

template <class Target, class Source>
void copy(Target* target, ulong target_stride, Source* source, ulong source_stride, ulong count) {
  const ulong own = get_local_linear_id();
  // Every work-item takes the same number of turns, which keeps the loop uniform.
#pragma nounroll
  for (ulong first = 0; first < count; first += primitive::group_size()) {
    const ulong i = first + own;
    if (i < count) target[i * target_stride] = source[i * source_stride];
  }
}

}  // namespace

using Event = void*;

template <class T>
struct AsyncCopies {
  static Event async_work_group_strided_copy(WEFT_LOCAL T* target, const WEFT_GLOBAL T* source, ulong count,
                                             ulong stride, Event event) {
    copy(target, 1, source, stride, count);
    return event;
  }

  static Event async_work_group_strided_copy(WEFT_GLOBAL T* target, const WEFT_LOCAL T* source, ulong count,
                                             ulong stride, Event event) {
    copy(target, stride, source, 1, count);
    return event;
  }

  static Event async_work_group_copy(T* target, const T* source, ulong count, Event event) {
    copy(target, 1, source, 1, count);
    return event;
  }

  // The CPU's own prefetcher does better than a hint from each work-item.
  static void prefetch(const T* /*address*/, ulong /*count*/) {}
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): template arguments.
#define WEFT_VECTOR_COPIES(T, N) template struct AsyncCopies<Vector<T, N>>
#define WEFT_COPIES(T)            \
  template struct AsyncCopies<T>; \
  WEFT_WIDTHS(WEFT_VECTOR_COPIES, T)

WEFT_SCALARS(WEFT_COPIES);

void wait_group_events(int /*count*/, Event* /*events*/) { primitive::barrier(); }

}  // namespace weft::builtins
