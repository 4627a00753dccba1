#include "compiler/check/unwritten_pattern.h"

#include "compiler/check/taints.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// A report answers with a bit for each.
constexpr unsigned kMaxElements = 32;
constexpr uint64_t kPatternBytes = sizeof abi::kUnwrittenPattern;

uint64_t element_bytes(const DataLayout& layout, Type* type) { return layout.getTypeStoreSize(type->getScalarType()); }

Value* address_of(CheckBuilder& ir, const Access& access) {
  return ir.CreatePtrToInt(access.pointer(), ir.getInt64Ty());
}

// Whether any element has the bits that unwritten memory has at its place.
Value* shows_pattern(CheckBuilder& ir, const Access& access, Value* value, Value* within) {
  const uint64_t bytes = element_bytes(ir.kernel.getDataLayout(), value->getType());
  Type* bits = ir.getIntNTy(8 * bytes);
  Value* pattern = ir.getInt(APInt::getSplat(64, APInt(32, abi::kUnwrittenPattern)));
  // Buffers start at whole words.
  Value* start = access.alignment >= kPatternBytes ? within : ir.CreateAdd(access.offset, within);
  Value* any = ir.getFalse();
  for (const auto [index, element] : enumerate(elements_of(ir, value))) {
    Value* expected = pattern;
    if (bytes < kPatternBytes) {
      Value* place = ir.CreateAnd(ir.CreateAdd(start, ir.getInt64(index * bytes)), kPatternBytes - 1);
      expected =
          ir.CreateLShr(ir.getInt32(abi::kUnwrittenPattern), ir.CreateTrunc(ir.CreateShl(place, 3), ir.getInt32Ty()));
    }
    // The padding of a float3 is poison.
    Value* found = ir.CreateFreeze(ir.CreateBitOrPointerCast(element, bits));
    any = ir.CreateOr(ir.CreateICmpEQ(found, ir.CreateTrunc(expected, bits)), any);
  }
  return any;
}

}  // namespace

bool may_reach_buffer(const CheckTable& table, const Access& access) {
  return access.sources.may_leave_objects || any_of(access.sources.objects, [&](uint32_t index) {
           return table.objects[index].kind == CheckObject::Kind::buffer_argument;
         });
}

bool can_show_pattern(const DataLayout& layout, Type* type) {
  return can_be_tainted(type) && element_count(type) <= kMaxElements &&
         is_contained({8U, 16U, 32U, 64U}, layout.getTypeSizeInBits(type->getScalarType()).getFixedValue());
}

Sifted sift_read(CheckBuilder& ir, const Access& access, Value* value, Value* within) {
  Type* type = value->getType();
  const uint64_t count = element_count(type);
  const auto ask = [&] {
    const uint64_t shape = count << 32 | element_bytes(ir.kernel.getDataLayout(), type);
    return ir.report(abi::Fault::pattern_read, access.site,
                     {access.object, ir.CreateAdd(address_of(ir, access), within), ir.getInt64(shape)});
  };
  Value* answer = ir.zero_unless(shows_pattern(ir, access, value, within), ask, true);
  Elements values = elements_of(ir, value);
  Elements taints;
  for (auto [index, element] : enumerate(values)) {
    Value* is_unwritten = ir.CreateIsNotNull(count == 1 ? answer : ir.CreateAnd(answer, uint64_t{1} << index));
    element = ir.CreateSelect(is_unwritten, Constant::getNullValue(element->getType()), element);
    taints.push_back(ir.CreateSelect(is_unwritten, ir.getInt32(taint_of_site(access.site)), ir.getInt32(0)));
  }
  return {from_elements(ir, type, values), from_elements(ir, taint_type(type), taints)};
}

void note_write(CheckBuilder& ir, const Access& access, Value* value) {
  if (!can_show_pattern(ir.kernel.getDataLayout(), value->getType())) return;
  ir.rarely(shows_pattern(ir, access, value, ir.getInt64(0)),
            [&] { ir.report(abi::Fault::pattern_written, access.site, {address_of(ir, access), access.bytes()}); });
}

void note_copy(CheckBuilder& ir, const Access& target, const Access* source) {
  Value* from = source && may_reach_buffer(ir.table, *source) ? address_of(ir, *source) : ir.getInt64(0);
  ir.report(abi::Fault::block_copied, target.site,
            {address_of(ir, target), from, ir.CreateZExt(target.bytes(), ir.getInt64Ty())});
}

void require_written(CheckBuilder& ir, const Access& access) {
  Type* type = access.instruction->getAccessType();
  if (!can_show_pattern(ir.kernel.getDataLayout(), type)) return;
  // Only the runtime can tell whether memory outside the kernel's objects may be read.
  Value* is_written = ir.zero_unless(access.fits, [&] {
    Value* held = ir.CreateAlignedLoad(type, access.pointer(), access.alignment);
    return ir.CreateNot(shows_pattern(ir, access, held, ir.getInt64(0)));
  });
  Value* is_in_doubt = ir.CreateNot(is_written);
  if (!access.sources.may_leave_objects) is_in_doubt = ir.CreateAnd(is_in_doubt, access.fits);
  ir.rarely(is_in_doubt, [&] {
    ir.report(abi::Fault::unwritten_update, access.site, {access.object, address_of(ir, access), access.bytes()});
  });
}

}  // namespace weft::compiler
