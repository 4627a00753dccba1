// The atomic functions of OpenCL C 1.x, which are relaxed, and those of C11, with cl_ext_float_atomics.
//
// A memory_order is an int with the values of __ATOMIC_*. Scopes are ignored, since all memory is coherent.
#include "builtins/types.h"

namespace weft::builtins {
namespace {

// Orders between these two would give the same instructions on x86 and nearly so on Arm, but more code to fold away.
template <class T>
bool compare_exchange(T* object, T* expected, T desired, int order) {
  T seen = *expected;
  const bool done = order == __ATOMIC_RELAXED
                        ? __atomic_compare_exchange(object, &seen, &desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)
                        : __atomic_compare_exchange(object, &seen, &desired, false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
  if (!done) *expected = seen;
  return done;
}

}  // namespace

#define WEFT_OLD_UPDATE(prefix, operation)                                \
  static T prefix##operation(T* object, T operand) {                      \
    return __atomic_fetch_##operation(object, operand, __ATOMIC_RELAXED); \
  }

#define WEFT_OLD_ATOMICS(prefix)                                                                             \
  WEFT_OLD_UPDATE(prefix, add)                                                                               \
  WEFT_OLD_UPDATE(prefix, sub)                                                                               \
  WEFT_OLD_UPDATE(prefix, min)                                                                               \
  WEFT_OLD_UPDATE(prefix, max)                                                                               \
  WEFT_OLD_UPDATE(prefix, and)                                                                               \
  WEFT_OLD_UPDATE(prefix, or)                                                                                \
  WEFT_OLD_UPDATE(prefix, xor)                                                                               \
  static T prefix##inc(T* object) { return prefix##add(object, 1); }                                         \
  static T prefix##dec(T* object) { return prefix##sub(object, 1); }                                         \
  static T prefix##xchg(T* object, T value) { return __atomic_exchange_n(object, value, __ATOMIC_RELAXED); } \
  static T prefix##cmpxchg(T* object, T expected, T desired) {                                               \
    __atomic_compare_exchange_n(object, &expected, desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);      \
    return expected;                                                                                         \
  }

template <Integer T>
struct OldAtomics {
  WEFT_OLD_ATOMICS(atomic_)
  WEFT_OLD_ATOMICS(atom_)
};

WEFT_WIDE_INTEGERS(WEFT_INSTANTIATE, OldAtomics);

float atomic_xchg(float* object, float value) {
  return as<float>(__atomic_exchange_n(reinterpret_cast<uint*>(object), bits_of(value), __ATOMIC_RELAXED));
}

#define WEFT_UPDATE(name, builtin)                                                                \
  static T name##_explicit(T* object, Operand operand, int order) {                               \
    auto* word = reinterpret_cast<Word*>(object);                                                 \
    return as<T>(order == __ATOMIC_RELAXED ? builtin(word, as<Word>(operand), __ATOMIC_RELAXED)   \
                                           : builtin(word, as<Word>(operand), __ATOMIC_SEQ_CST)); \
  }                                                                                               \
  static T name##_explicit(T* object, Operand operand, int order, int /*scope*/) {                \
    return name##_explicit(object, operand, order);                                               \
  }                                                                                               \
  static T name(T* object, Operand operand) { return name##_explicit(object, operand, __ATOMIC_SEQ_CST); }

// The order on failure is never the stronger one.
#define WEFT_COMPARE_EXCHANGE(name)                                                                             \
  static bool name(T* object, T* expected, T desired) {                                                         \
    return compare_exchange(object, expected, desired, __ATOMIC_SEQ_CST);                                       \
  }                                                                                                             \
  static bool name##_explicit(T* object, T* expected, T desired, int success, int /*failure*/) {                \
    return compare_exchange(object, expected, desired, success);                                                \
  }                                                                                                             \
  static bool name##_explicit(T* object, T* expected, T desired, int success, int /*failure*/, int /*scope*/) { \
    return compare_exchange(object, expected, desired, success);                                                \
  }

template <class T>
struct Atomics {
  using Operand = T;
  using Word = Unsigned<T>;

  static void atomic_init(T* object, T value) { *object = value; }

  static T atomic_load_explicit(T* object, int order) {
    return as<T>(__atomic_load_n(reinterpret_cast<Word*>(object), order));
  }
  static T atomic_load_explicit(T* object, int order, int /*scope*/) { return atomic_load_explicit(object, order); }
  static T atomic_load(T* object) { return atomic_load_explicit(object, __ATOMIC_SEQ_CST); }

  static void atomic_store_explicit(T* object, T value, int order) {
    __atomic_store_n(reinterpret_cast<Word*>(object), bits_of(value), order);
  }
  static void atomic_store_explicit(T* object, T value, int order, int /*scope*/) {
    atomic_store_explicit(object, value, order);
  }
  static void atomic_store(T* object, T value) { atomic_store_explicit(object, value, __ATOMIC_SEQ_CST); }

  WEFT_UPDATE(atomic_exchange, __atomic_exchange_n)
  WEFT_COMPARE_EXCHANGE(atomic_compare_exchange_strong)
  WEFT_COMPARE_EXCHANGE(atomic_compare_exchange_weak)
};

WEFT_WIDE_INTEGERS(WEFT_INSTANTIATE, Atomics);
WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, Atomics);
template struct Atomics<half>;

template <class T, class Operand = T>
struct AtomicArithmetic {
  using Word = T;

  WEFT_UPDATE(atomic_fetch_add, __atomic_fetch_add)
  WEFT_UPDATE(atomic_fetch_sub, __atomic_fetch_sub)
  WEFT_UPDATE(atomic_fetch_min, __atomic_fetch_min)
  WEFT_UPDATE(atomic_fetch_max, __atomic_fetch_max)
};

WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, AtomicArithmetic);
template struct AtomicArithmetic<half>;

template <Integer T, Integer Operand = T>
struct AtomicBits {
  using Word = T;

  WEFT_UPDATE(atomic_fetch_and, __atomic_fetch_and)
  WEFT_UPDATE(atomic_fetch_or, __atomic_fetch_or)
  WEFT_UPDATE(atomic_fetch_xor, __atomic_fetch_xor)
};

WEFT_WIDE_INTEGERS(WEFT_INSTANTIATE, AtomicArithmetic);
WEFT_WIDE_INTEGERS(WEFT_INSTANTIATE, AtomicBits);
// atomic_uintptr_t and atomic_intptr_t take operands of the other sign.
template struct AtomicArithmetic<ulong, long>;
template struct AtomicArithmetic<long, ulong>;
template struct AtomicBits<ulong, long>;
template struct AtomicBits<long, ulong>;

bool atomic_flag_test_and_set_explicit(int* flag, int order) {
  return Atomics<int>::atomic_exchange_explicit(flag, 1, order) != 0;
}
bool atomic_flag_test_and_set_explicit(int* flag, int order, int /*scope*/) {
  return atomic_flag_test_and_set_explicit(flag, order);
}
bool atomic_flag_test_and_set(int* flag) { return atomic_flag_test_and_set_explicit(flag, __ATOMIC_SEQ_CST); }

void atomic_flag_clear_explicit(int* flag, int order) { Atomics<int>::atomic_store_explicit(flag, 0, order); }
void atomic_flag_clear_explicit(int* flag, int order, int /*scope*/) { atomic_flag_clear_explicit(flag, order); }
void atomic_flag_clear(int* flag) { atomic_flag_clear_explicit(flag, __ATOMIC_SEQ_CST); }

}  // namespace weft::builtins
