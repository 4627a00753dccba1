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

using target::kPageBytes;

constexpr int64_t kMostVectorsInStructure = 4;

using Addresses = SmallVector<Value*, 16>;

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
    const Parts parts = by_pattern();
    return is_packed() ? reinterpret_parts(lanes_, parts, element_) : parts;
  }

  void store(Value* value) {
    stored_ = lanes_.parts(value);
    if (is_packed()) stored_ = reinterpret_parts(lanes_, stored_, type_);
    by_pattern();
  }

 private:
  bool is_load() const { return isa<LoadInst>(original_); }
  bool is_packed() const { return type_->getScalarType() != element_; }

  // Each way to do the access gives the parts that it has loaded, or none for a store.
  Parts by_pattern() {
    AddressPattern pattern = find_pattern(lanes_.shapes, pointer_, lanes_.width);
    const std::optional<Butterfly> butterfly = butterfly_of(lanes_.shapes, pattern);
    if (butterfly && !lanes_.mask && count_ == 1 && pattern.stride == element_bytes_)
      return swapped_if_aligned(*butterfly);

    if (!pattern.guesses.empty() && is_dense(*pattern.stride)) {
      lanes_.remarks.note(Transformation::guessed_strides);
      lanes_.remarks.add(original_, "whole vectors, where a test finds that work-items are neighbours in memory");
    }
    erase_if(pattern.guesses, [&](const Guess& guess) { return is_contained(lanes_.confirmed, guess); });
    const bool is_certain = pattern.stride && pattern.guesses.empty();
    if (!pattern.stride || !is_dense(*pattern.stride)) {
      lanes_.remarks.add_scattered(original_, lanes_.shapes, is_certain ? pattern.stride : std::nullopt);
      if (!is_certain) return scattered();
    }
    if (is_certain) return strided(*pattern.stride);
    return usually(
        confirm_guesses(lanes_, pattern.guesses), [&] { return strided(*pattern.stride); },
        [&] { return lanes_.mask || lanes_.guessed_wrong ? in_loop() : scattered(); });
  }

  Parts usually(Value* condition, function_ref<Parts()> then, function_ref<Parts()> otherwise) {
    return lanes_.if_else(condition, then, otherwise, MDBuilder(ir_.getContext()).createLikelyBranchWeights());
  }

  Parts in_loop() {
    Parts parts = run_in_loop(lanes_, original_);
    if (is_load() && parts.empty()) return Parts(count_, PoisonValue::get(lanes_.vector_type(type_->getScalarType())));
    return is_load() && is_packed() ? reinterpret_parts(lanes_, parts, type_) : parts;
  }

  Parts scattered() {
    const Addresses addresses = lane_addresses(lanes_, pointer_, original_);
    // A volatile load is usually the start of a compare-exchange.
    if (is_load() && original_.isVolatile()) prefetch_for_atomics(lanes_, addresses);
    return row_by_row(addresses);
  }

  Parts strided(int64_t stride) {
    if (stride == 0) return at_one_address();
    if (!is_dense(stride) || (transposes_in_blocks(lanes_, type_) && !is_structure_move(stride)))
      return row_by_row(strided_addresses(stride));
    const Range range = range_of(stride);
    return is_load() ? load_range(range) : store_range(range);
  }

  Parts swapped_if_aligned(const Butterfly& butterfly) {
    lanes_.remarks.note(Transformation::swapped_lanes);
    lanes_.remarks.add(original_, "lanes swap places within whole vectors");
    Value* first = lanes_.scalar(butterfly.id);
    Value* is_aligned = ir_.CreateIsNull(ir_.CreateAnd(first, lanes_.width - 1));
    return usually(is_aligned, [&] { return swapped(butterfly); }, [&] { return in_loop(); });
  }

  Parts swapped(const Butterfly& butterfly) {
    Value* distance = lanes_.scalar(butterfly.distance);
    const auto number = [&](uint64_t value) { return ConstantInt::get(distance->getType(), value); };
    const unsigned run = std::min(lanes_.width, lanes_.options.target.register_lanes());
    const auto swap = [&](Value* vector) {
      for (unsigned bit = 1; bit < run; bit *= 2) {
        SmallVector<int, 16> order;
        for (unsigned lane = 0; lane < run; ++lane) order.push_back(static_cast<int>(lane ^ bit));
        vector = ir_.CreateSelect(ir_.CreateIsNotNull(ir_.CreateAnd(distance, bit)),
                                  ir_.CreateShuffleVector(vector, order), vector);
      }
      return vector;
    };
    Parts runs;
    for (unsigned lane = 0; lane < lanes_.width; lane += run) {
      Value* index = ir_.CreateXor(ir_.CreateAdd(lanes_.scalar(butterfly.id), number(lane)), distance);
      Value* address = address_with(lanes_, pointer_, butterfly, ir_.CreateAnd(index, ir_.CreateNot(number(run - 1))));
      if (is_load()) {
        runs.push_back(swap(load_at(address, FixedVectorType::get(type_->getScalarType(), run))));
      } else {
        store_at(address, swap(ir_.CreateShuffleVector(stored_.front(), createSequentialMask(lane, run, 0))));
      }
    }
    return runs.size() > 1 ? Parts{concatenateVectors(ir_, runs)} : runs;
  }

  // Whether it is cheaper to touch the whole range than each lane's share.
  bool is_dense(int64_t stride) const {
    if (stride % element_bytes_ != 0) return false;
    const int64_t step = std::abs(stride / element_bytes_);
    if (step == 0 || step == count_) return true;
    return step > count_ && step <= kMaxElementsPerLane * count_ && (is_load() || is_scratch());
  }

  // The code generator then makes one instruction of a range's access and its shuffles.
  bool is_structure_move(int64_t stride) const {
    return lanes_.options.target.has_structure_moves && !lanes_.mask && count_ <= kMostVectorsInStructure &&
           stride == count_ * element_bytes_;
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

  uint64_t bytes_of(const Range& range) const { return original_.getDataLayout().getTypeStoreSize(range.type); }
  bool has_margins(const Range& range) const { return is_scratch() && bytes_of(range) <= abi::kScratchMargin; }

  bool has_masked_moves(const Range& range) const {
    const TargetTransformInfo& costs = lanes_.options.costs;
    const unsigned space = pointer_->getType()->getPointerAddressSpace();
    return is_load() ? costs.isLegalMaskedLoad(range.type, alignment(), space)
                     : costs.isLegalMaskedStore(range.type, alignment(), space);
  }

  Parts load_range(const Range& range) {
    const auto parts_of = [&](Value* all) {
      Parts parts;
      for (int64_t component = 0; component < count_; ++component) {
        SmallVector<int, 16> order;
        for (unsigned lane = 0; lane < lanes_.width; ++lane) order.push_back(range.position(lane, component));
        parts.push_back(ir_.CreateShuffleVector(all, order));
      }
      return parts;
    };
    const auto whole = [&] { return parts_of(load_at(range.start, range.type)); };
    if (!lanes_.mask || has_margins(range)) return whole();
    if (has_masked_moves(range)) {
      return parts_of(annotate(ir_.CreateMaskedLoad(range.type, range.start, alignment(), range_mask(range))));
    }
    // An active lane shows that its page can be read.
    Value* in_page = ir_.CreateAnd(ir_.CreatePtrToInt(range.start, ir_.getInt64Ty()), kPageBytes - 1);
    Value* fits = ir_.CreateICmpULE(ir_.CreateAdd(in_page, ir_.getInt64(bytes_of(range))), ir_.getInt64(kPageBytes));
    return usually(fits, whole, [&] { return in_loop(); });
  }

  Parts store_range(const Range& range) {
    const bool is_whole = !lanes_.mask && std::abs(range.step) == count_;
    const bool blends = has_margins(range) && !lanes_.options.is_interleaved;
    if (!is_whole && !blends && !has_masked_moves(range)) return in_loop();
    const auto in_parts = [&](unsigned lane, int64_t component) { return component * lanes_.width + lane; };
    Value* all = ir_.CreateShuffleVector(count_ == 1 ? stored_.front() : concatenateVectors(ir_, stored_),
                                         memory_order(range, in_parts, PoisonMaskElem));
    if (is_whole) {
      store_at(range.start, all);
    } else if (blends) {
      store_at(range.start, ir_.CreateSelect(range_mask(range), all, load_at(range.start, range.type)));
    } else {
      annotate(ir_.CreateMaskedStore(all, range.start, alignment(), range_mask(range)));
    }
    return {};
  }

  // Of the lanes that store there, the last wins.
  Parts at_one_address() {
    Value* address = first_address(lanes_, pointer_, 0);
    Parts parts;
    if (is_load()) {
      for (Value* scalar : lanes_.take_apart(load_at(address, type_))) parts.push_back(lanes_.splat(scalar));
      return parts;
    }
    store_at(address, lanes_.in_lane(original_.getOperand(0), lanes_.last_active()));
    return {};
  }

  Addresses strided_addresses(int64_t stride) {
    if (lanes_.mask) return lane_addresses(lanes_, pointer_, original_);
    Value* first = first_address(lanes_, pointer_, stride);
    Addresses addresses;
    for (unsigned lane = 0; lane < lanes_.width; ++lane) {
      addresses.push_back(ir_.CreatePtrAdd(first, ir_.getInt64(lane * stride)));
    }
    return addresses;
  }

  Parts row_by_row(Addresses addresses) {
    if (is_load()) {
      for (Value*& row : addresses) row = load_at(row, type_);
      return rows_to_parts(lanes_, addresses);
    }
    if (lanes_.mask) {
      Value* dummy = ir_.CreateAddrSpaceCast(lanes_.new_variable(type_), pointer_->getType());
      Value* active = ir_.CreateZExt(lanes_.bits(lanes_.mask), ir_.getInt64Ty());
      for (auto [lane, address] : enumerate(addresses)) {
        address = ir_.CreateSelect(ir_.CreateIsNotNull(ir_.CreateAnd(active, uint64_t{1} << lane)), address, dummy);
      }
    }
    for (const auto [address, row] : zip_equal(addresses, parts_to_rows(lanes_, stored_, type_)))
      store_at(address, row);
    return {};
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
  Parts stored_;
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
