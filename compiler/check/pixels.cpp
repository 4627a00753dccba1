#include "compiler/check/pixels.h"

#include <llvm/IR/Module.h>

#include <array>

#include "abi/image.h"
#include "compiler/library/signature.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr std::array kSizeFields = {offsetof(abi::Image, width), offsetof(abi::Image, height),
                                    offsetof(abi::Image, depth)};
constexpr unsigned kLayerAxis = 2;

void check_call(CheckBuilder& ir, CallInst& call, StringRef image_type, bool writes) {
  ir.SetInsertPoint(&call);
  Value* image = call.getArgOperand(0);
  const bool is_sampled = call.getArgOperand(1)->getType()->isPointerTy();
  Value* sampler = is_sampled ? ir.CreatePtrToInt(call.getArgOperand(1), ir.getInt32Ty()) : ir.getInt32(0);
  Value* coordinates = call.getArgOperand(is_sampled ? 2 : 1);

  std::array<Value*, 3> pixel;
  pixel.fill(ir.getInt64(0));
  Value* outside = ir.getFalse();
  const auto test = [&](unsigned component, unsigned axis) {
    Value* size = ir.load_fixed(ir.getInt32Ty(), image, kSizeFields[axis]);
    Value* at = coordinates->getType()->isVectorTy() ? ir.CreateExtractElement(coordinates, component) : coordinates;
    if (Type* real = at->getType(); real->isFloatingPointTy()) {
      Value* is_normalized = ir.CreateIsNotNull(ir.CreateAnd(sampler, abi::kNormalizedCoordinates));
      at = ir.CreateSelect(is_normalized, ir.CreateFMul(at, ir.CreateSIToFP(size, real)), at);
      at = ir.CreateIntrinsic(ir.getInt32Ty(), Intrinsic::fptosi_sat, {ir.CreateUnaryIntrinsic(Intrinsic::floor, at)});
    }
    pixel[axis] = ir.CreateZExt(at, ir.getInt64Ty());
    outside = ir.CreateOr(outside, ir.CreateICmpUGE(at, size));
  };
  const unsigned dimensions = image_type.contains("3d") ? 3 : image_type.contains("2d") ? 2 : 1;
  for (unsigned axis = 0; axis < dimensions; ++axis) test(axis, axis);
  // A read takes the nearest layer.
  if (writes && image_type.contains("Array")) test(dimensions, kLayerAxis);

  Value* has_no_mode = ir.CreateIsNull(ir.CreateAnd(sampler, abi::kAddressMask));
  ir.rarely(ir.CreateLogicalAnd(has_no_mode, outside), [&] {
    Value* within_layer = ir.CreateOr(pixel[0], ir.CreateShl(pixel[1], 32));
    ir.report(abi::Fault::bad_pixel, ir.site_of(call, {{}, writes ? Operation::write : Operation::read}),
              {ir.CreatePtrToInt(image, ir.getInt64Ty()), within_layer, pixel[2]});
  });
}

}  // namespace

void check_pixels(CheckBuilder& ir) {
  for (Function* function : to_vector(make_pointer_range(*ir.kernel.getParent()))) {
    const std::optional<Signature> signature = parse_signature(function->getName());
    if (!signature || !function->isDeclaration() || function->arg_size() < 2) continue;
    const bool writes = signature->name.starts_with("write_image");
    if (!writes && !signature->name.starts_with("read_image")) continue;
    for (User* call : function->users()) {
      check_call(ir, *cast<CallInst>(call), signature->parameters.front().scalar, writes);
    }
  }
}

}  // namespace weft::compiler
