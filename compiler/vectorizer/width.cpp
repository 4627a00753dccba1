#include "compiler/vectorizer/width.h"

#include "compiler/passes/item_function.h"
#include "compiler/passes/private_memory.h"
#include "compiler/vectorizer/locks.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// Each lane has its own copy, so beyond this the copies no longer fit in a cache.
constexpr uint64_t kMaxPrivateBytes = 64 << 10;

}  // namespace

WidthChoice choose_width(Function& item, const KernelInfo& kernel, const Variant& variant) {
  if (kernel.sub_group_size != 0) return {kernel.sub_group_size, "the kernel's sub-group size"};
  if (variant.width == 1) return {1, "as requested"};
  if (item.hasOptNone()) return {1, "optimisation is off"};
  const Shapes shapes(item, across_lanes(item, variant));
  if (find_spin_wait(shapes)) return {1, "a loop may wait for another work-item"};
  if (variant.width != 0) return {variant.width, "as requested"};
  if (private_bytes(item) > kMaxPrivateBytes) return {1, "its private arrays are large"};
  return {abi::vector_bytes(variant.isa) / 4, "one register"};
}

}  // namespace weft::compiler
