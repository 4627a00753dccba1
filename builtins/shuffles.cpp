// shuffle and shuffle2. With a constant mask, they fold into one vector shuffle.
#include "builtins/types.h"

namespace weft::builtins {

template <class T, int kInputs, int kOutputs>
struct Shuffles {
  using Input = Vector<T, kInputs>;
  using Output = Vector<T, kOutputs>;
  using Mask = Vector<Unsigned<T>, kOutputs>;

  static Output shuffle(Input x, Mask mask) {
    Output result = 0;
#pragma unroll
    for (int i = 0; i < kOutputs; ++i) result[i] = x[mask[i] % kInputs];
    return result;
  }

  static Output shuffle2(Input x, Input y, Mask mask) {
    return (mask & Unsigned<T>{kInputs}) == 0 ? shuffle(x, mask) : shuffle(y, mask);
  }
};

#define WEFT_SHUFFLES_FROM(T, inputs)     \
  template struct Shuffles<T, inputs, 2>; \
  template struct Shuffles<T, inputs, 4>; \
  template struct Shuffles<T, inputs, 8>; \
  template struct Shuffles<T, inputs, 16>

#define WEFT_SHUFFLES(T)    \
  WEFT_SHUFFLES_FROM(T, 2); \
  WEFT_SHUFFLES_FROM(T, 4); \
  WEFT_SHUFFLES_FROM(T, 8); \
  WEFT_SHUFFLES_FROM(T, 16)

WEFT_SCALARS(WEFT_SHUFFLES);

}  // namespace weft::builtins
