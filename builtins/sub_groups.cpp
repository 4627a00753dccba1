// Sub-group functions, Khronos's and Intel's. A sub-group is the lanes of a vector, so each function gathers every
// lane's value, works on that one vector, and picks its own element. Absent lanes hold the operation's identity, which
// makes the non-uniform forms the same as the plain ones.
#include "builtins/primitives.h"
#include "builtins/reductions.h"

namespace weft::builtins {
namespace {

using primitive::lane;
using primitive::sub_group_size;
using Ballot = Vector<uint, 4>;

// The operations on a vector that holds all lanes.
template <class, int... kLane>
struct Lanes {
  static constexpr int kCount = sizeof...(kLane);

  template <class T>
  static Vector<T, kCount> of(T x, T fill) {
    return primitive::Gather<kCount>::all_lanes(x, fill);
  }

  // Gives each lane the result for its cluster of `size` lanes.
  template <class Operation, int kDistance = 1, class V>
  static V reduce_clusters(V lanes, uint size) {
    if constexpr (kDistance < kCount) {
      if (size > kDistance) {
        const V partners = __builtin_shufflevector(lanes, lanes, (kLane ^ kDistance)...);
        return reduce_clusters<Operation, 2 * kDistance>(Operation::combine(lanes, partners), size);
      }
    }
    return lanes;
  }

  template <int kDistance, class V>
  static V shift_up(V lanes, V fill) {
    return __builtin_shufflevector(lanes, fill, (kLane >= kDistance ? kLane - kDistance : kCount)...);
  }

  template <class Operation, int kDistance = 1, class V>
  static V scan(V lanes, V identity) {
    if constexpr (kDistance < kCount) {
      if (sub_group_size() > kDistance)
        return scan<Operation, 2 * kDistance>(Operation::combine(shift_up<kDistance>(lanes, identity), lanes),
                                              identity);
    }
    return lanes;
  }
};

// Calls `work` with the shortest Lanes that hold a sub-group. The size is a constant, so one call remains.
auto with_lanes(auto work) {
  if (sub_group_size() <= 16) return work(__make_integer_seq<Lanes, int, 16>());
  if (sub_group_size() == 32) return work(__make_integer_seq<Lanes, int, 32>());
  return work(__make_integer_seq<Lanes, int, 64>());
}

template <class Operation, class T>
T reduce_cluster(T x, uint size, uint index) {
  return with_lanes([=]<class All>(All) -> T {
    return All::template reduce_clusters<Operation>(All::of(x, Operation::template kIdentity<T>), size)[index];
  });
}

template <class Operation, class T>
T reduce_cluster(T x, uint size) {
  return reduce_cluster<Operation>(x, size, lane());
}

template <class Operation, class T>
T reduce(T x) {
  return reduce_cluster<Operation>(x, sub_group_size(), 0);
}

template <class Operation, bool kInclusive, class T>
T scan(T x) {
  return with_lanes([=]<class All>(All) -> T {
    constexpr T kIdentity = Operation::template kIdentity<T>;
    const Vector<T, All::kCount> identity = kIdentity;
    const auto lanes = All::of(x, kIdentity);
    return All::template scan<Operation>(kInclusive ? lanes : All::template shift_up<1>(lanes, identity),
                                         identity)[lane()];
  });
}

template <class T>
T from_lane(T x, uint index) {
  return with_lanes([=]<class All>(All) -> T { return All::of(x, T(0))[index & (sub_group_size() - 1)]; });
}

half from_lane(half x, uint index) { return as<half>(from_lane(bits_of(x), index)); }

ulong lanes_where(bool predicate) {
  return sub_group_size() <= 32 ? reduce<Or>(uint{predicate} << lane()) : reduce<Or>(ulong{predicate} << lane());
}
uint first_active_lane() { return reduce<Minimum>(lane()); }
ulong lanes_below(uint index) { return (1UL << index) - 1; }
ulong lanes_through(uint index) { return (2UL << index) - 1; }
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

Ballot ballot_of(ulong lanes) { return {uint(lanes), uint(lanes >> 32), 0, 0}; }
ulong present(ulong lanes) { return lanes & lanes_through(get_sub_group_size() - 1); }
// The last sub-group of a work-group may lack some of these.
ulong possible(Ballot value) { return (ulong{value.y} << 32 | value.x) & lanes_through(sub_group_size() - 1); }

}  // namespace

Ballot sub_group_ballot(int predicate) { return ballot_of(lanes_where(predicate != 0)); }
int sub_group_ballot_bit_extract(Ballot value, uint index) { return int(value[index / 32 % 4] >> index % 32 & 1); }
int sub_group_inverse_ballot(Ballot value) { return int(possible(value) >> lane() & 1); }
uint sub_group_ballot_bit_count(Ballot value) { return __builtin_popcountg(possible(value)); }
uint sub_group_ballot_inclusive_scan(Ballot value) {
  return __builtin_popcountg(possible(value) & lanes_through(lane()));
}
uint sub_group_ballot_exclusive_scan(Ballot value) {
  return __builtin_popcountg(possible(value) & lanes_below(lane()));
}
uint sub_group_ballot_find_lsb(Ballot value) { return __builtin_ctzg(possible(value), -1); }
uint sub_group_ballot_find_msb(Ballot value) { return 63 - __builtin_clzg(possible(value), 64); }

Ballot get_sub_group_eq_mask() { return ballot_of(1UL << lane()); }
Ballot get_sub_group_lt_mask() { return ballot_of(lanes_below(lane())); }
Ballot get_sub_group_le_mask() { return ballot_of(lanes_through(lane())); }
Ballot get_sub_group_ge_mask() { return ballot_of(present(~lanes_below(lane()))); }
Ballot get_sub_group_gt_mask() { return ballot_of(present(~lanes_through(lane()))); }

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
  WEFT_REDUCE_AND_SCAN(intel_sub_group_, add, Add)
  WEFT_REDUCE_AND_SCAN(intel_sub_group_, min, Minimum)
  WEFT_REDUCE_AND_SCAN(intel_sub_group_, max, Maximum)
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

  static T intel_sub_group_broadcast(T x, uint index) { return from_lane(x, index); }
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
