// Loads and stores. From best to worst: one scalar access, whole vectors, whole vectors and shuffles, one access for
// each lane. None branches on a single lane: an inactive one reads where an active one does, and writes to a dummy.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

#include "abi/launch.h"
#include "compiler/ir_contract.h"
#include "compiler/vectorizer/addresses.h"
#include "compiler/vectorizer/instructions.h"
#include "compiler/vectorizer/transpose.h"

namespace weft::compiler {

using namespace llvm;

namespace {

class Access {
 public:
  Access(Lanes& lanes, Instruction& original)
      : lanes_(lanes),
        ir_(lanes.ir),
        original_(original),
        pointer_(getLoadStorePointerOperand(&original)),
        type_(getLoadStoreType(&original)),
        element_(type_->getScalarType()) {
    // A short vector such as uchar4 moves as one integer.
    const uint64_t bits = type_->getPrimitiveSizeInBits();
    if (type_->isVectorTy() && element_->getScalarSizeInBits() < 32 && bits <= 64 && isPowerOf2_64(bits)) {
      type_ = ir_.getIntNTy(bits);
    }
    count_ = static_cast<int64_t>(part_types(type_).size());
    element_bytes_ = static_cast<int64_t>(original.getDataLayout().getTypeStoreSize(type_->getScalarType()));
  }

  bool can_widen() const {
    const DataLayout& layout = original_.getDataLayout();
    return !type_->isAggregateType() && layout.getTypeSizeInBits(element_) == layout.getTypeAllocSizeInBits(element_);
  }

  Parts load() {
    const Parts parts = by_pattern([&](int64_t stride) { return load_strided(stride); }, [&] { return gather(); });
    return type_->getScalarType() == element_ ? parts : reinterpret_parts(lanes_, parts, element_);
  }

  void store(Value* value) {
    Parts parts = lanes_.parts(value);
    if (type_->getScalarType() != element_) parts = reinterpret_parts(lanes_, parts, type_);
    by_pattern([&](int64_t stride) { return store_strided(parts, stride), Parts(); },
               [&] { return scatter(parts, lane_addresses(lanes_, pointer_, original_)), Parts(); });
  }

 private:
  Parts by_pattern(function_ref<Parts(int64_t)> strided, function_ref<Parts()> scattered) {
    const AddressPattern pattern = find_pattern(lanes_.shapes, pointer_, lanes_.width);
    const std::string kind = isa<LoadInst>(original_) ? "gather" : "scatter";
    if (pattern.stride && pattern.guesses.empty()) {
      if (!is_dense(*pattern.stride)) {
        lanes_.remarks.add(original_,
                           kind + ": neighbouring work-items are " + std::to_string(*pattern.stride) + " bytes apart");
      }
      return strided(*pattern.stride);
    }
    if (!pattern.stride || !is_dense(*pattern.stride)) {
      lanes_.remarks.add(original_, kind + ": the address is not a constant step from one work-item to the next");
      return scattered();
    }
    return lanes_.if_else(
        confirm_guesses(lanes_, pattern), [&] { return strided(*pattern.stride); }, scattered,
        MDBuilder(ir_.getContext()).createLikelyBranchWeights());
  }

  // Whether it is cheaper to touch the whole range than each lane's share.
  bool is_dense(int64_t stride) const {
    if (stride % element_bytes_ != 0) return false;
    const int64_t step = std::abs(stride / element_bytes_);
    if (step == 0 || step == count_) return true;
    return step > count_ && step <= kMaxElementsPerLane * count_ && (isa<LoadInst>(original_) || is_scratch());
  }

  // No other thread sees such memory, and it has margins, so inactive lanes may read it and write it back.
  bool is_scratch() const {
    return pointer_->getType()->getPointerAddressSpace() == kLocalSpace ||
           getUnderlyingObject(pointer_) == lanes_.options.item_memory;
  }

  // The elements from the lowest lane's first to the highest lane's last.
  struct Range {
    Value* start;
    VectorType* type;
    int64_t step;  // From lane to lane, in elements.
    int64_t lane_zero;

    int position(unsigned lane, int64_t component) const {
      return static_cast<int>(lane_zero + lane * step + component);
    }
  };

  Range range_of(int64_t stride) {
    const int64_t step = stride / element_bytes_;
    const int64_t reach = std::abs(step) * (lanes_.width - 1);
    const int64_t lane_zero = step < 0 ? reach : 0;
    Value* start = ir_.CreatePtrAdd(first_address(lanes_, pointer_, stride), ir_.getInt64(-lane_zero * element_bytes_));
    return {start, FixedVectorType::get(type_->getScalarType(), reach + count_), step, lane_zero};
  }

  // Lays vectors of lanes out as in memory. `source` numbers the elements as a shuffle does, and `gap` fills the rest.
  SmallVector<int, 64> memory_order(const Range& range, function_ref<int64_t(unsigned, int64_t)> source,
                                    int gap) const {
    SmallVector<int, 64> order(range.type->getElementCount().getFixedValue(), gap);
    for (unsigned lane = 0; lane < lanes_.width; ++lane) {
      for (int64_t component = 0; component < count_; ++component) {
        order[range.position(lane, component)] = static_cast<int>(source(lane, component));
      }
    }
    return order;
  }

  Value* range_mask(const Range& range) {
    Value* mask = lanes_.mask_vector();
    const auto own_lane = [](unsigned lane, int64_t) { return lane; };
    return ir_.CreateShuffleVector(mask, Constant::getNullValue(mask->getType()),
                                   memory_order(range, own_lane, static_cast<int>(lanes_.width)));
  }

  bool moves_range(int64_t stride) const {
    if (!is_dense(stride) || transposes_in_blocks(lanes_, type_)) return false;
    if (is_scratch()) return std::abs(stride) * lanes_.width <= static_cast<int64_t>(abi::kScratchMargin);
    const bool has_masked_moves =
        lanes_.options.isa == abi::Isa::avx512 || (lanes_.options.isa >= abi::Isa::avx && element_bytes_ >= 4);
    return !lanes_.mask || has_masked_moves;
  }

  SmallVector<Value*, 16> strided_addresses(int64_t stride) {
    if (lanes_.mask) return lane_addresses(lanes_, pointer_, original_);
    Value* first = first_address(lanes_, pointer_, stride);
    SmallVector<Value*, 16> addresses;
    for (unsigned lane = 0; lane < lanes_.width; ++lane)
      addresses.push_back(ir_.CreatePtrAdd(first, ir_.getInt64(lane * stride)));
    return addresses;
  }

  Parts load_strided(int64_t stride) {
    if (stride == 0) {
      Parts parts = lanes_.take_apart(load_at(first_address(lanes_, pointer_, 0), type_));
      for (Value*& part : parts) part = lanes_.splat(part);
      return parts;
    }
    if (!moves_range(stride)) return load_rows(strided_addresses(stride));

    const Range range = range_of(stride);
    Value* all = lanes_.mask && !is_scratch()
                     ? annotate(ir_.CreateMaskedLoad(range.type, range.start, alignment(), range_mask(range)))
                     : load_at(range.start, range.type);
    Parts parts;
    for (int64_t component = 0; component < count_; ++component) {
      SmallVector<int, 16> order;
      for (unsigned lane = 0; lane < lanes_.width; ++lane) order.push_back(range.position(lane, component));
      parts.push_back(ir_.CreateShuffleVector(all, order));
    }
    return parts;
  }

  void store_strided(const Parts& parts, int64_t stride) {
    if (stride == 0) {
      Value* last = lanes_.last_active();
      Parts scalars;
      for (Value* part : parts) scalars.push_back(ir_.CreateExtractElement(part, last));
      store_at(first_address(lanes_, pointer_, 0), lanes_.put_together(type_, scalars));
      return;
    }
    if (!moves_range(stride)) {
      scatter(parts, strided_addresses(stride));
      return;
    }
    const Range range = range_of(stride);
    const auto in_parts = [&](unsigned lane, int64_t component) { return component * lanes_.width + lane; };
    Value* all = ir_.CreateShuffleVector(count_ == 1 ? parts.front() : concatenateVectors(ir_, parts),
                                         memory_order(range, in_parts, PoisonMaskElem));
    if (!lanes_.mask && std::abs(range.step) == count_) {
      store_at(range.start, all);
    } else if (is_scratch()) {
      store_at(range.start, ir_.CreateSelect(range_mask(range), all, load_at(range.start, range.type)));
    } else {
      annotate(ir_.CreateMaskedStore(all, range.start, alignment(), range_mask(range)));
    }
  }

  Parts gather() { return load_rows(lane_addresses(lanes_, pointer_, original_)); }

  Parts load_rows(ArrayRef<Value*> addresses) {
    SmallVector<Value*, 16> rows;
    for (Value* address : addresses) rows.push_back(load_at(address, type_));
    return rows_to_parts(lanes_, rows);
  }

  void scatter(const Parts& parts, SmallVector<Value*, 16> addresses) {
    if (lanes_.mask) {
      AllocaInst* dummy = lanes_.new_variable(type_);
      Value* unused = ir_.CreateAddrSpaceCast(dummy, pointer_->getType());
      Value* active = ir_.CreateZExt(lanes_.bits(lanes_.mask), ir_.getInt64Ty());
      for (auto [lane, address] : enumerate(addresses)) {
        address = ir_.CreateSelect(ir_.CreateIsNotNull(ir_.CreateAnd(active, uint64_t{1} << lane)), address, unused);
      }
    }
    for (const auto [address, row] : zip_equal(addresses, parts_to_rows(lanes_, parts, type_))) store_at(address, row);
  }

  Align alignment() const { return commonAlignment(getLoadStoreAlignment(&original_), element_bytes_); }

  Instruction* annotate(Instruction* access) const {
    access->copyMetadata(original_, {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias});
    return access;
  }

  Value* load_at(Value* address, Type* type) {
    return annotate(ir_.CreateAlignedLoad(type, address, alignment(), original_.isVolatile()));
  }

  void store_at(Value* address, Value* value) {
    annotate(ir_.CreateAlignedStore(value, address, alignment(), original_.isVolatile()));
  }

  Lanes& lanes_;
  IRBuilderBase& ir_;
  Instruction& original_;
  Value* pointer_;
  Type* type_;     // What each lane moves.
  Type* element_;  // Of the original's type.
  int64_t count_ = 0;
  int64_t element_bytes_ = 0;
};

}  // namespace

std::optional<Parts> widen_load(Lanes& lanes, LoadInst& load) {
  Access access(lanes, load);
  if (load.isAtomic() || !access.can_widen()) return std::nullopt;
  return access.load();
}

std::optional<Parts> widen_store(Lanes& lanes, StoreInst& store) {
  Access access(lanes, store);
  if (store.isAtomic() || !access.can_widen()) return std::nullopt;
  access.store(store.getValueOperand());
  return Parts();
}

}  // namespace weft::compiler
