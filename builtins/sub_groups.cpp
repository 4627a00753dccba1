// Sub-group functions, Khronos's and Intel's. A sub-group is the lanes of a vector, so each function gathers every
// lane's value, works on that one vector, and picks its own element. Absent lanes hold the operation's identity, which
// makes the non-uniform forms the same as the plain ones.
#include "builtins/primitives.h"
#include "builtins/reductions.h"

namespace weft::builtins {
namespace {

using primitive::all_lanes;
using primitive::kMaxLanes;
using primitive::lane;
using primitive::Lanes;
using primitive::sub_group_size;
using Ballot = Vector<uint, 4>;

#define WEFT_EACH_LANE(f) \
  f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), f(15)
#define WEFT_PARTNER(i) ((i) ^ kDistance)
#define WEFT_EARLIER(i) ((i) >= kDistance ? (i) - kDistance : kMaxLanes)

// Gives each lane the result for its cluster of `size` lanes.
template <class Operation, int kDistance = 1, class V>
V reduce_clusters(V lanes, uint size) {
  if constexpr (kDistance < kMaxLanes) {
    if (size > kDistance) {
      const V partners = __builtin_shufflevector(lanes, lanes, WEFT_EACH_LANE(WEFT_PARTNER));
      return reduce_clusters<Operation, 2 * kDistance>(Operation::combine(lanes, partners), size);
    }
  }
  return lanes;
}

template <int kDistance, class V>
V shift_up(V lanes, V fill) {
  return __builtin_shufflevector(lanes, fill, WEFT_EACH_LANE(WEFT_EARLIER));
}

template <class Operation, int kDistance = 1, class V>
V scan_lanes(V lanes, V identity) {
  if constexpr (kDistance < kMaxLanes) {
    if (sub_group_size() > kDistance) {
      const V combined = Operation::combine(shift_up<kDistance>(lanes, identity), lanes);
      return scan_lanes<Operation, 2 * kDistance>(combined, identity);
    }
  }
  return lanes;
}

template <class Operation, class T>
T reduce(T x) {
  return reduce_clusters<Operation>(all_lanes(x, Operation::template kIdentity<T>), sub_group_size())[0];
}

template <class Operation, class T>
T reduce_cluster(T x, uint size) {
  return reduce_clusters<Operation>(all_lanes(x, Operation::template kIdentity<T>), size)[lane()];
}

template <class Operation, bool kInclusive, class T>
T scan(T x) {
  constexpr T kIdentity = Operation::template kIdentity<T>;
  const Lanes<T> identity = kIdentity;
  const Lanes<T> lanes = all_lanes(x, kIdentity);
  return scan_lanes<Operation>(kInclusive ? lanes : shift_up<1>(lanes, identity), identity)[lane()];
}

template <class T>
T from_lane(T x, uint index) {
  return all_lanes(x, T(0))[index & (sub_group_size() - 1)];
}

half from_lane(half x, uint index) { return as<half>(from_lane(bits_of(x), index)); }

uint lanes_where(bool predicate) { return reduce<Or>(uint{predicate} << lane()); }
uint first_active_lane() { return reduce<Minimum>(lane()); }
uint lanes_below(uint index) { return (1U << index) - 1; }
uint count_sub_groups(uint work_items) { return (work_items + sub_group_size() - 1) / sub_group_size(); }

}  // namespace

uint get_max_sub_group_size() { return sub_group_size(); }
uint get_sub_group_local_id() { return lane(); }
uint get_sub_group_id() { return uint(get_local_linear_id()) / sub_group_size(); }
uint get_num_sub_groups() { return count_sub_groups(primitive::group_size()); }

uint get_enqueued_num_sub_groups() {
  return count_sub_groups(get_enqueued_local_size(0) * get_enqueued_local_size(1) * get_enqueued_local_size(2));
}

uint get_sub_group_size() {
  return lesser(sub_group_size(), primitive::group_size() - get_sub_group_id() * sub_group_size());
}

int sub_group_all(int predicate) { return int{lanes_where(predicate == 0) == 0}; }
int sub_group_any(int predicate) { return int{lanes_where(predicate != 0) != 0}; }
int sub_group_non_uniform_all(int predicate) { return sub_group_all(predicate); }
int sub_group_non_uniform_any(int predicate) { return sub_group_any(predicate); }
int sub_group_elect() { return int{first_active_lane() == lane()}; }

namespace {

Ballot ballot_of(uint lanes) { return {lanes, 0, 0, 0}; }
uint present(uint lanes) { return lanes & lanes_below(get_sub_group_size()); }
// The last sub-group of a work-group may lack some of these.
uint possible(uint lanes) { return lanes & lanes_below(sub_group_size()); }

}  // namespace

Ballot sub_group_ballot(int predicate) { return ballot_of(lanes_where(predicate != 0)); }
int sub_group_ballot_bit_extract(Ballot value, uint index) { return int(value[index / 32 % 4] >> index % 32 & 1); }
int sub_group_inverse_ballot(Ballot value) { return int(value.x >> lane() & 1); }
uint sub_group_ballot_bit_count(Ballot value) { return __builtin_popcount(possible(value.x)); }
uint sub_group_ballot_inclusive_scan(Ballot value) { return __builtin_popcount(value.x & lanes_below(lane() + 1)); }
uint sub_group_ballot_exclusive_scan(Ballot value) { return __builtin_popcount(value.x & lanes_below(lane())); }
uint sub_group_ballot_find_lsb(Ballot value) { return __builtin_ctzg(possible(value.x), -1); }
uint sub_group_ballot_find_msb(Ballot value) { return 31 - __builtin_clzg(possible(value.x), 32); }

Ballot get_sub_group_eq_mask() { return ballot_of(1U << lane()); }
Ballot get_sub_group_lt_mask() { return ballot_of(lanes_below(lane())); }
Ballot get_sub_group_le_mask() { return ballot_of(lanes_below(lane() + 1)); }
Ballot get_sub_group_ge_mask() { return ballot_of(present(~lanes_below(lane()))); }
Ballot get_sub_group_gt_mask() { return ballot_of(present(~lanes_below(lane() + 1))); }

#define WEFT_REDUCE_AND_SCAN(prefix, name, Operation)                              \
  static T prefix##reduce_##name(T x) { return reduce<Operation>(x); }             \
  static T prefix##scan_inclusive_##name(T x) { return scan<Operation, true>(x); } \
  static T prefix##scan_exclusive_##name(T x) { return scan<Operation, false>(x); }
#define WEFT_NON_UNIFORM(name, Operation)                       \
  WEFT_REDUCE_AND_SCAN(sub_group_non_uniform_, name, Operation) \
  static T sub_group_clustered_reduce_##name(T x, uint size) { return reduce_cluster<Operation>(x, size); }

template <class T>
struct SubGroupArithmetic {
  WEFT_REDUCE_AND_SCAN(sub_group_, add, Add)
  WEFT_REDUCE_AND_SCAN(sub_group_, min, Minimum)
  WEFT_REDUCE_AND_SCAN(sub_group_, max, Maximum)
  WEFT_NON_UNIFORM(add, Add)
  WEFT_NON_UNIFORM(mul, Multiply)
  WEFT_NON_UNIFORM(min, Minimum)
  WEFT_NON_UNIFORM(max, Maximum)

  static int sub_group_non_uniform_all_equal(T x) { return sub_group_all(int{x == from_lane(x, first_active_lane())}); }
};

WEFT_INTEGERS(WEFT_INSTANTIATE, SubGroupArithmetic);
WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, SubGroupArithmetic);

// These keep every bit, so half has its own: the way through float would quieten a NaN.
template <class T>
struct SubGroupMoves {
  static T sub_group_broadcast(T x, uint index) { return from_lane(x, index); }
  static T sub_group_non_uniform_broadcast(T x, uint index) { return from_lane(x, index); }
  static T sub_group_broadcast_first(T x) { return from_lane(x, first_active_lane()); }

  static T sub_group_shuffle(T x, uint index) { return from_lane(x, index); }
  static T sub_group_shuffle_xor(T x, uint mask) { return from_lane(x, lane() ^ mask); }
  static T sub_group_shuffle_up(T x, uint delta) { return from_lane(x, lane() - delta); }
  static T sub_group_shuffle_down(T x, uint delta) { return from_lane(x, lane() + delta); }
  static T sub_group_rotate(T x, int delta) { return from_lane(x, lane() + delta); }

  static T sub_group_clustered_rotate(T x, int delta, uint size) {
    return from_lane(x, (lane() & -size) | ((lane() + delta) & (size - 1)));
  }

  static T intel_sub_group_shuffle(T x, uint index) { return from_lane(x, index); }
  static T intel_sub_group_shuffle_xor(T x, uint mask) { return sub_group_shuffle_xor(x, mask); }

  static T intel_sub_group_shuffle_down(T current, T next, uint delta) {
    const T from_current = sub_group_shuffle_down(current, delta);
    const T from_next = sub_group_shuffle_down(next, delta);
    return lane() + delta < sub_group_size() ? from_current : from_next;
  }

  static T intel_sub_group_shuffle_up(T previous, T current, uint delta) {
    const T from_previous = sub_group_shuffle_up(previous, delta);
    const T from_current = sub_group_shuffle_up(current, delta);
    return delta <= lane() ? from_current : from_previous;
  }
};

WEFT_SCALARS(WEFT_INSTANTIATE, SubGroupMoves);

// Source reaches the plain functions through macros, but SPIR-V modules import these names.
template <Integer T>
struct NarrowSubGroupFunctions {
  WEFT_REDUCE_AND_SCAN(intel_sub_group_, add, Add)
  WEFT_REDUCE_AND_SCAN(intel_sub_group_, min, Minimum)
  WEFT_REDUCE_AND_SCAN(intel_sub_group_, max, Maximum)
  static T intel_sub_group_broadcast(T x, uint index) { return from_lane(x, index); }
};

WEFT_NARROW_INTEGERS(WEFT_INSTANTIATE, NarrowSubGroupFunctions);

template <Integer T>
struct SubGroupBits {
  WEFT_NON_UNIFORM(and, And)
  WEFT_NON_UNIFORM(or, Or)
  WEFT_NON_UNIFORM(xor, Xor)
};

WEFT_INTEGERS(WEFT_INSTANTIATE, SubGroupBits);

#define WEFT_LOGICAL(name, Operation)                                                                                \
  int sub_group_non_uniform_reduce_logical_##name(int x) { return reduce<Operation>(int{x != 0}); }                  \
  int sub_group_non_uniform_scan_inclusive_logical_##name(int x) { return scan<Operation, true>(int{x != 0}); }      \
  int sub_group_non_uniform_scan_exclusive_logical_##name(int x) { return scan<Operation, false>(int{x != 0}) & 1; } \
  int sub_group_clustered_reduce_logical_##name(int x, uint size) {                                                  \
    return reduce_cluster<Operation>(int{x != 0}, size);                                                             \
  }

WEFT_LOGICAL(and, And)
WEFT_LOGICAL(or, Or)
WEFT_LOGICAL(xor, Xor)

#define WEFT_BLOCK(suffix, T)                                                    \
  T intel_sub_group_block_read##suffix(const T* block) { return block[lane()]; } \
  void intel_sub_group_block_write##suffix(T block[], T data) { block[lane()] = data; }

#define WEFT_BLOCKS(suffix, T, N)                                                                     \
  Vector<T, N> intel_sub_group_block_read##suffix##N(const T* block) {                                \
    Vector<T, N> data = 0;                                                                            \
    _Pragma("unroll") for (ulong i = 0; i < (N); ++i) data[i] = block[i * sub_group_size() + lane()]; \
    return data;                                                                                      \
  }                                                                                                   \
  void intel_sub_group_block_write##suffix##N(T block[], Vector<T, N> data) {                         \
    _Pragma("unroll") for (ulong i = 0; i < (N); ++i) block[i * sub_group_size() + lane()] = data[i]; \
  }

WEFT_BLOCK_FORMS(WEFT_BLOCK, WEFT_BLOCKS)

}  // namespace weft::builtins
