// Instructions that move the components of vectors and structs. With one vector for each component, most cost nothing.

#include "compiler/vectorizer/instructions.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// Where a member's parts start among those of the whole.
size_t first_part(Type* aggregate, ArrayRef<unsigned> path) {
  size_t first = 0;
  for (const unsigned index : path) {
    for (unsigned before = 0; before < index; ++before) {
      first += part_types(GetElementPtrInst::getTypeAtIndex(aggregate, before)).size();
    }
    aggregate = GetElementPtrInst::getTypeAtIndex(aggregate, index);
  }
  return first;
}

Value* index_is(Lanes& lanes, Value* index, size_t wanted) {
  return lanes.ir.CreateICmpEQ(index, ConstantInt::get(index->getType(), wanted, false, true));
}

// Sub-group shuffles come to this: each lane picks an element of one vector. The code generator knows the pattern.
Value* permute(Lanes& lanes, Value* table, Value* indices) {
  IRBuilderBase& ir = lanes.ir;
  Value* result = PoisonValue::get(lanes.vector_type(table->getType()->getScalarType()));
  for (unsigned lane = 0; lane < lanes.width; ++lane) {
    result =
        ir.CreateInsertElement(result, ir.CreateExtractElement(table, ir.CreateExtractElement(indices, lane)), lane);
  }
  return result;
}

Value* extract(Lanes& lanes, ExtractElementInst& extract) {
  Value* source = extract.getVectorOperand();
  if (lanes.shapes.is_uniform(source)) {
    return permute(lanes, lanes.scalar(source), lanes.vector(extract.getIndexOperand()));
  }
  const Parts parts = lanes.parts(source);
  if (const auto* known = dyn_cast<ConstantInt>(extract.getIndexOperand())) {
    return parts[known->getLimitedValue(parts.size() - 1)];
  }
  Value* index = lanes.vector(extract.getIndexOperand());
  Value* chosen = parts.front();
  for (size_t at = 1; at < parts.size(); ++at)
    chosen = lanes.ir.CreateSelect(index_is(lanes, index, at), parts[at], chosen);
  return chosen;
}

Parts insert(Lanes& lanes, InsertElementInst& insert) {
  Parts parts = lanes.parts(insert.getOperand(0));
  Value* element = lanes.vector(insert.getOperand(1));
  if (const auto* known = dyn_cast<ConstantInt>(insert.getOperand(2))) {
    parts[known->getLimitedValue(parts.size() - 1)] = element;
    return parts;
  }
  Value* index = lanes.vector(insert.getOperand(2));
  for (auto [at, part] : enumerate(parts)) part = lanes.ir.CreateSelect(index_is(lanes, index, at), element, part);
  return parts;
}

Parts shuffle(Lanes& lanes, ShuffleVectorInst& shuffle) {
  Parts sources = lanes.parts(shuffle.getOperand(0));
  sources.append(lanes.parts(shuffle.getOperand(1)));
  Parts parts;
  for (const int index : shuffle.getShuffleMask()) {
    parts.push_back(index < 0 ? PoisonValue::get(sources.front()->getType()) : sources[index]);
  }
  return parts;
}

}  // namespace

Parts reinterpret_parts(Lanes& lanes, const Parts& parts, Type* element) {
  IRBuilderBase& ir = lanes.ir;
  const unsigned from_bits = parts.front()->getType()->getScalarSizeInBits();
  const unsigned to_bits = element->getScalarSizeInBits();
  Type* from_integer = lanes.vector_type(ir.getIntNTy(from_bits));
  Type* to_integer = lanes.vector_type(ir.getIntNTy(to_bits));

  Parts results;
  for (size_t start = 0; start < parts.size() * from_bits; start += to_bits) {
    Value* result = nullptr;
    for (size_t at = start / from_bits * from_bits; at < start + to_bits; at += from_bits) {
      Value* piece = ir.CreateBitCast(parts[at / from_bits], from_integer);
      // The unused fourth part of a 3-vector must not poison its neighbours.
      if (from_bits < to_bits) piece = ir.CreateFreeze(piece);
      if (at < start) piece = ir.CreateLShr(piece, start - at);
      piece = ir.CreateZExtOrTrunc(piece, to_integer);
      if (at > start) piece = ir.CreateShl(piece, at - start);
      result = result ? ir.CreateOr(result, piece) : piece;
    }
    results.push_back(ir.CreateBitCast(result, lanes.vector_type(element)));
  }
  return results;
}

std::optional<Parts> widen_components(Lanes& lanes, Instruction& instruction) {
  if (auto* extraction = dyn_cast<ExtractElementInst>(&instruction)) return Parts{extract(lanes, *extraction)};
  if (auto* insertion = dyn_cast<InsertElementInst>(&instruction)) return insert(lanes, *insertion);
  if (auto* shuffling = dyn_cast<ShuffleVectorInst>(&instruction)) return shuffle(lanes, *shuffling);
  if (isa<BitCastInst>(instruction) && !instruction.getType()->isPtrOrPtrVectorTy()) {
    return reinterpret_parts(lanes, lanes.parts(instruction.getOperand(0)), instruction.getType()->getScalarType());
  }
  if (auto* member = dyn_cast<ExtractValueInst>(&instruction)) {
    const Parts whole = lanes.parts(member->getAggregateOperand());
    const size_t first = first_part(member->getAggregateOperand()->getType(), member->getIndices());
    return Parts(ArrayRef(whole).slice(first, part_types(member->getType()).size()));
  }
  if (auto* member = dyn_cast<InsertValueInst>(&instruction)) {
    Parts whole = lanes.parts(member->getAggregateOperand());
    copy(lanes.parts(member->getInsertedValueOperand()),
         whole.begin() + first_part(member->getType(), member->getIndices()));
    return whole;
  }
  return std::nullopt;
}

}  // namespace weft::compiler
