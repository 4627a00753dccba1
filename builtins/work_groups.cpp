// Work-group collectives. Each work-item posts its value, and between two barriers the first one does all the work.
//
// After the second barrier a work-item reads only its own slot or the total, and before the first it writes only its
// own slot. So one collective may follow another with no third barrier.
#include "builtins/primitives.h"
#include "builtins/reductions.h"

namespace weft::builtins {
namespace {

template <class T>
WEFT_LOCAL T& slot(ulong index) {
  return *reinterpret_cast<WEFT_LOCAL T*>(primitive::group_scratch() + index);
}

enum class Result : uchar { total, inclusive, exclusive };

template <class Operation, Result kResult, class T>
T collect(T value) {
  const ulong own = get_local_linear_id();
  const ulong size = primitive::group_size();
  slot<T>(own) = value;
  primitive::barrier();
  if (own == 0) {
    T total = Operation::template kIdentity<T>;
#pragma nounroll
    for (ulong i = 0; i < size; ++i) {
      const T before = total;
      total = Operation::template combine<T>(total, slot<T>(i));
      if (kResult != Result::total) slot<T>(i) = kResult == Result::inclusive ? total : before;
    }
    if (kResult == Result::total) slot<T>(size) = total;
  }
  primitive::barrier();
  return slot<T>(kResult == Result::total ? size : own);
}

}  // namespace

#define WEFT_COLLECTIVES(name, Operation)                                                             \
  static T work_group_reduce_##name(T x) { return collect<Operation, Result::total>(x); }             \
  static T work_group_scan_inclusive_##name(T x) { return collect<Operation, Result::inclusive>(x); } \
  static T work_group_scan_exclusive_##name(T x) { return collect<Operation, Result::exclusive>(x); }

template <class T>
struct WorkGroupArithmetic {
  WEFT_COLLECTIVES(add, Add)
  WEFT_COLLECTIVES(min, Minimum)
  WEFT_COLLECTIVES(max, Maximum)
};

WEFT_WIDE_INTEGERS(WEFT_INSTANTIATE, WorkGroupArithmetic);
WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, WorkGroupArithmetic);

// These keep every bit, so half has its own: the way through float would quieten a NaN.
template <class T>
struct WorkGroupBroadcasts {
  static T work_group_broadcast(T value, ulong x) {
    const ulong size = primitive::group_size();
    slot<T>(get_local_linear_id()) = value;
    primitive::barrier();
    const T result = slot<T>(lesser(x, size - 1));
    primitive::barrier();
    return result;
  }

  static T work_group_broadcast(T value, ulong x, ulong y) {
    return work_group_broadcast(value, y * get_local_size(0) + x);
  }

  static T work_group_broadcast(T value, ulong x, ulong y, ulong z) {
    return work_group_broadcast(value, x, z * get_local_size(1) + y);
  }
};

WEFT_WIDE_INTEGERS(WEFT_INSTANTIATE, WorkGroupBroadcasts);
WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, WorkGroupBroadcasts);
template struct WorkGroupBroadcasts<half>;

int work_group_all(int predicate) { return collect<And, Result::total>(int{predicate != 0}); }
int work_group_any(int predicate) { return collect<Or, Result::total>(int{predicate != 0}); }

}  // namespace weft::builtins
