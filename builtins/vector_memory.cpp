// vload and vstore, with their half forms.
#include "builtins/conversions.h"

namespace weft::builtins {
namespace {

template <class T, int N>
struct [[gnu::packed, gnu::aligned(sizeof(T))]] Unaligned {
  Vector<T, N> value;
};

// A 3-vector has the size of four elements, so it goes by element.
template <int N, class T>
Vector<T, N> load(const T* address) {
  if constexpr (N == 3) {
    return {address[0], address[1], address[2]};
  } else {
    return reinterpret_cast<const Unaligned<T, N>*>(address)->value;
  }
}

template <int N, class T>
void store(Vector<T, N> data, T* address) {
  if constexpr (N == 3) {
    address[0] = data.x;
    address[1] = data.y;
    address[2] = data.z;
  } else {
    reinterpret_cast<Unaligned<T, N>*>(address)->value = data;
  }
}

template <int N, Rounding kMode, Real T>
void store_halves(Vector<T, N> data, half* address) {
  Vector<half, N> halves = 0;
#pragma unroll
  for (int i = 0; i < N; ++i) halves[i] = convert<half, kMode, T>(data[i]);
  store<N>(halves, address);
}

constexpr ulong aligned_width(ulong width) { return width == 3 ? 4 : width; }

}  // namespace

#define WEFT_LOAD_AND_STORE(N)                                                                       \
  static Vector<T, N> vload##N(ulong offset, const T* base) { return load<N>(base + offset * (N)); } \
  static void vstore##N(Vector<T, N> data, ulong offset, T* base) { store<N>(data, base + offset * (N)); }

template <class T>
struct VectorMemory {
  WEFT_WIDTHS(WEFT_LOAD_AND_STORE);
};

WEFT_SCALARS(WEFT_INSTANTIATE, VectorMemory);

float vload_half(ulong offset, const half* base) { return base[offset]; }

#define WEFT_HALF_LOADS(N)                                                          \
  Vector<float, N> vload_half##N(ulong offset, const half* base) {                  \
    return __builtin_convertvector(load<N>(base + offset * (N)), Vector<float, N>); \
  }                                                                                 \
  Vector<float, N> vloada_half##N(ulong offset, const half* base) {                 \
    return vload_half##N(0, base + offset * aligned_width(N));                      \
  }

WEFT_WIDTHS(WEFT_HALF_LOADS);

#define WEFT_VECTOR_HALF_STORES(suffix, mode, N)                                     \
  static void vstore_half##N##suffix(Vector<T, N> data, ulong offset, half* base) {  \
    store_halves<N, mode, T>(data, base + offset * (N));                             \
  }                                                                                  \
  static void vstorea_half##N##suffix(Vector<T, N> data, ulong offset, half* base) { \
    store_halves<N, mode, T>(data, base + offset * aligned_width(N));                \
  }
#define WEFT_HALF_STORES(To, name, suffix, mode)                                                         \
  static void name##suffix(T data, ulong offset, half* base) { base[offset] = convert<To, mode>(data); } \
  WEFT_WIDTHS(WEFT_VECTOR_HALF_STORES, suffix, mode);

template <Real T>
struct HalfStores {
  WEFT_ROUNDINGS(WEFT_HALF_STORES, half, vstore_half)
};

WEFT_FLOAT_AND_DOUBLE(WEFT_INSTANTIATE, HalfStores);

}  // namespace weft::builtins
