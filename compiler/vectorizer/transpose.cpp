#include "compiler/vectorizer/transpose.h"

#include <llvm/Analysis/VectorUtils.h>

namespace weft::compiler {

using namespace llvm;

namespace {

// The work is done on square blocks within which shuffles are cheap. In 16 bytes, that is 4 x 4 for 32-bit elements.
unsigned block_side(const Lanes& lanes, Type* type) {
  return 8 * lanes.options.target.shuffle_block_bytes / type->getScalarSizeInBits();
}

// Interleaves runs of `run` elements from the low or high half of each block of two vectors.
Value* unpack(Lanes& lanes, Value* first, Value* second, unsigned run, bool high) {
  const unsigned side = block_side(lanes, first->getType());
  SmallVector<int, 16> order;
  for (unsigned index = 0; index < lanes.width; ++index) {
    const unsigned at = index % side;
    const unsigned source = index - at + (high ? side / 2 : 0) + at / (2 * run) * run + at % run;
    order.push_back(static_cast<int>(source + (at / run % 2) * lanes.width));
  }
  return lanes.ir.CreateShuffleVector(first, second, order);
}

Parts transpose_blocks(Lanes& lanes, ArrayRef<Value*> vectors) {
  Value* low = unpack(lanes, vectors[0], vectors[1], 1, false);
  Value* high = unpack(lanes, vectors[0], vectors[1], 1, true);
  if (vectors.size() == 2) return {low, high};
  Value* other_low = unpack(lanes, vectors[2], vectors[3], 1, false);
  Value* other_high = unpack(lanes, vectors[2], vectors[3], 1, true);
  return {unpack(lanes, low, other_low, 2, false), unpack(lanes, low, other_low, 2, true),
          unpack(lanes, high, other_high, 2, false), unpack(lanes, high, other_high, 2, true)};
}

// `count` elements from `start` on; those past the end are poison.
Value* slice(Lanes& lanes, Value* vector, unsigned start, unsigned count) {
  const unsigned present = std::min(count, cast<FixedVectorType>(vector->getType())->getNumElements() - start);
  return lanes.ir.CreateShuffleVector(vector, createSequentialMask(start, present, count - present));
}

Value* concatenate(Lanes& lanes, ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors.front() : concatenateVectors(lanes.ir, vectors);
}

}  // namespace

bool transposes_in_blocks(const Lanes& lanes, Type* type) {
  const unsigned bits = type->getScalarSizeInBits();
  return type->isVectorTy() && (bits == 32 || bits == 64) && type->getPrimitiveSizeInBits() > 64 &&
         lanes.width >= block_side(lanes, type);
}

Parts rows_to_parts(Lanes& lanes, ArrayRef<Value*> rows) {
  Type* type = rows.front()->getType();
  const size_t count = part_types(type).size();
  Parts parts;
  if (!transposes_in_blocks(lanes, type)) {
    parts.assign(count, PoisonValue::get(lanes.vector_type(type->getScalarType())));
    for (const auto [lane, row] : enumerate(rows)) {
      for (auto [part, scalar] : zip_equal(parts, lanes.take_apart(row))) {
        part = lanes.ir.CreateInsertElement(part, scalar, lane);
      }
    }
    return parts;
  }
  const unsigned side = block_side(lanes, type);
  for (unsigned start = 0; start < count; start += side) {
    Parts vectors;
    for (unsigned first = 0; first < side; ++first) {
      Parts pieces;
      for (unsigned lane = first; lane < lanes.width; lane += side)
        pieces.push_back(slice(lanes, rows[lane], start, side));
      vectors.push_back(concatenate(lanes, pieces));
    }
    parts.append(transpose_blocks(lanes, vectors));
  }
  parts.truncate(count);
  return parts;
}

SmallVector<Value*, 16> parts_to_rows(Lanes& lanes, const Parts& parts, Type* type) {
  SmallVector<Value*, 16> rows;
  if (!transposes_in_blocks(lanes, type)) {
    for (unsigned lane = 0; lane < lanes.width; ++lane) {
      Parts scalars;
      for (Value* part : parts) scalars.push_back(lanes.ir.CreateExtractElement(part, lane));
      rows.push_back(lanes.put_together(type, scalars));
    }
    return rows;
  }
  const unsigned side = block_side(lanes, type);
  Parts padded = parts;
  padded.resize(alignTo(parts.size(), side), PoisonValue::get(parts.front()->getType()));
  SmallVector<Parts, 4> blocks;
  for (unsigned start = 0; start < padded.size(); start += side) {
    blocks.push_back(transpose_blocks(lanes, ArrayRef(padded).slice(start, side)));
  }
  for (unsigned lane = 0; lane < lanes.width; ++lane) {
    Parts pieces;
    for (const Parts& block : blocks) pieces.push_back(slice(lanes, block[lane % side], lane / side * side, side));
    rows.push_back(slice(lanes, concatenate(lanes, pieces), 0, parts.size()));
  }
  return rows;
}

}  // namespace weft::compiler
