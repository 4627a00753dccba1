#include "compiler/passes/item_function.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/analysis/calls.h"
#include "compiler/ir_contract.h"
#include "target/capabilities.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr uint64_t kGroupScratchBytes = 8 * target::kMaxGroupSize + 128;

struct Parameter {
  std::string name;
  Type* type;
  std::optional<ConstantRange> range = std::nullopt;
};

SmallVector<Parameter> added_parameters(LLVMContext& context, const KernelInfo& info, const Variant& variant) {
  SmallVector<Parameter> parameters = {{"launch", PointerType::get(context, kPrivateSpace)}};
  const auto add_memory = [&](const std::string& name, AddressSpace space) {
    parameters.push_back({name, PointerType::get(context, space)});
    parameters.push_back({name + ".bytes", Type::getInt64Ty(context)});
  };
  add_memory("local_memory", kLocalSpace);
  add_memory("local_arguments", kLocalSpace);
  add_memory("item_memory", kPrivateSpace);

  const auto add = [&](const Twine& name, unsigned bits, uint64_t least, uint64_t end) {
    parameters.push_back({name.str(), Type::getIntNTy(context, bits)});
    if (bits == 32) parameters.back().range.emplace(APInt(bits, least), APInt(bits, end));
  };
  // The runtime regroups a kernel that cannot tell, into groups of any size.
  const uint64_t most_items = info.observes_group ? target::kMaxGroupSize : kLimitOf32Bits - 1;
  const auto or_most = [&](uint64_t known) { return known != 0 ? known : most_items; };
  const auto [along, across, beyond] = dimension_order(variant.choices.lane_axis);
  add("lane", 32, 0, kMaxWidth);
  add("along", 32, 0, or_most(variant.known_row_length()));
  add("across", 32, 0, or_most(variant.facts.local_size[across]));
  add("beyond", 32, 0, or_most(variant.facts.local_size[beyond]));
  add("row_length", 32, 1, most_items + 1);
  add("dimensions", 32, 1, 4);

  const auto add_three = [&](StringRef name, unsigned bits, uint64_t least, uint64_t end) {
    for (const char* suffix : {".x", ".y", ".z"}) add(name + suffix, bits, least, end);
  };
  const unsigned index_bits = variant.facts.fits_32_bits ? 32 : 64;
  add_three("group_id", index_bits, 0, kLimitOf32Bits);
  add_three("group_size", 32, 1, most_items + 1);
  add_three("origin", index_bits, 0, kLimitOf32Bits);
  add_three("group_count", index_bits, 1, kLimitOf32Bits);
  add_three("enqueued_size", 32, 1, most_items + 1);
  add_three("global_size", index_bits, 1, kLimitOf32Bits);
  add_three("global_offset", index_bits, 0, kLimitOf32Bits);
  return parameters;
}

class Queries {
 public:
  Queries(Function& item, const KernelInfo& info, const Variant& variant, uint32_t merged_size)
      : item_(item), info_(info), variant_(variant), merged_size_(merged_size), ir_(item.getContext()) {}

  // Null if the call is not to a query.
  Value* answer(CallInst& call) {
    ir_.SetInsertPoint(&call);
    const StringRef name = callee_name(call);
    if (name == primitive::kLaunch) return ir_.CreateAddrSpaceCast(item_.getArg(kLaunchRecord), call.getType());
    if (name == primitive::kLane) return item_.getArg(kLane);
    if (name == primitive::kSubGroupSize) return ir_.getInt32(std::max(info_.sub_group_size, 1U));
    if (name == primitive::kGroupScratch) return group_scratch();
    if (name == "_Z12get_work_dimv") return item_.getArg(kDimensions);
    if (name == "_Z19get_local_linear_idv") return widened(merged_size_ != 0 ? seen_local_id(0) : local_linear_id());
    if (name == "_Z20get_global_linear_idv") return global_linear_id();
    if (name == "_Z12get_local_idj") return by_dimension(call, 0, [&](unsigned at) { return seen_local_id(at); });
    if (name == "_Z13get_global_idj") return by_dimension(call, 0, [&](unsigned at) { return global_id(at); });

    const auto [first, otherwise] = StringSwitch<std::pair<unsigned, uint64_t>>(name)
                                        .Case("_Z12get_group_idj", {kGroupId, 0})
                                        .Case("_Z14get_local_sizej", {kGroupSize, 1})
                                        .Case("_Z14get_num_groupsj", {kGroupCount, 1})
                                        .Case("_Z23get_enqueued_local_sizej", {kEnqueuedSize, 1})
                                        .Case("_Z15get_global_sizej", {kGlobalSize, 1})
                                        .Case("_Z17get_global_offsetj", {kGlobalOffset, 0})
                                        .Default({kFirstArgument, 0});
    if (first == kFirstArgument) return nullptr;
    return by_dimension(call, otherwise, [this, first = first](unsigned at) { return seen_parameter(first, at); });
  }

 private:
  Value* widened(Value* value) { return ir_.CreateZExt(value, ir_.getInt64Ty(), "", true); }

  Value* by_dimension(CallInst& call, uint64_t otherwise, function_ref<Value*(unsigned)> value) {
    Value* dimension = call.getArgOperand(0);
    Value* result = ir_.getInt64(otherwise);
    if (const auto* known = dyn_cast<ConstantInt>(dimension)) {
      return known->getZExtValue() < 3 ? widened(value(known->getZExtValue())) : result;
    }
    for (unsigned at = 0; at < 3; ++at) {
      Value* candidate = widened(value(at));
      result = ir_.CreateSelect(ir_.CreateICmpEQ(dimension, ir_.getInt32(at)), candidate, result);
    }
    return result;
  }

  Value* parameter(unsigned first, unsigned dimension) {
    const uint64_t known = variant_.facts.local_size[dimension];
    if (known != 0 && (first == kGroupSize || first == kEnqueuedSize)) return ir_.getInt32(known);
    return item_.getArg(first + dimension);
  }

  Value* local_id(unsigned dimension) {
    if (variant_.facts.local_size[dimension] == 1) return ir_.getInt32(0);
    if (variant_.choices.lane_axis != LaneAxis::linear) {
      const std::array<unsigned, 3> order = dimension_order(variant_.choices.lane_axis);
      return item_.getArg(kAlong + (find(order, dimension) - order.begin()));
    }
    Value* id = item_.getArg(kAlong);
    for (unsigned lower = 0; lower < dimension; ++lower) id = ir_.CreateUDiv(id, parameter(kGroupSize, lower));
    return dimension == 2 ? id : ir_.CreateURem(id, parameter(kGroupSize, dimension));
  }

  Value* global_id(unsigned dimension) {
    Value* origin = parameter(kGroupOrigin, dimension);
    return ir_.CreateAdd(origin, ir_.CreateZExt(local_id(dimension), origin->getType()), "", true,
                         variant_.facts.fits_32_bits);
  }

  Value* place_in_range(unsigned dimension) {
    return ir_.CreateNUWSub(global_id(dimension), parameter(kGlobalOffset, dimension));
  }

  // These two are what the kernel is told, which differs from the truth where groups are merged.
  Value* seen_local_id(unsigned dimension) {
    if (merged_size_ == 0) return local_id(dimension);
    return ir_.CreateAnd(place_in_range(dimension), dimension == 0 ? merged_size_ - 1 : 0);
  }

  Value* seen_parameter(unsigned first, unsigned dimension) {
    if (merged_size_ == 0) return parameter(first, dimension);
    const uint32_t size = dimension == 0 ? merged_size_ : 1;
    if (first == kGroupSize || first == kEnqueuedSize) return ir_.getInt32(size);
    if (first != kGroupId && first != kGroupCount) return parameter(first, dimension);
    Value* items = first == kGroupId ? place_in_range(dimension) : parameter(kGlobalSize, dimension);
    return size == 1 ? items : ir_.CreateLShr(items, Log2_32(size));
  }

  Value* local_linear_id() {
    if (variant_.choices.lane_axis == LaneAxis::linear) return item_.getArg(kAlong);
    Value* id = local_id(2);
    for (const unsigned dimension : {1, 0}) {
      Value* rows = ir_.CreateMul(id, parameter(kGroupSize, dimension), "", true, true);
      id = ir_.CreateAdd(rows, local_id(dimension), "", true, true);
    }
    return id;
  }

  Value* global_linear_id() {
    Value* id = ir_.getInt64(0);
    for (const unsigned dimension : {2, 1, 0}) {
      Value* place = widened(place_in_range(dimension));
      id = ir_.CreateAdd(ir_.CreateMul(id, widened(parameter(kGlobalSize, dimension))), place);
    }
    return id;
  }

  Value* group_scratch() {
    if (!group_scratch_) {
      Type* type = ArrayType::get(ir_.getInt8Ty(), kGroupScratchBytes);
      group_scratch_ =
          new GlobalVariable(*item_.getParent(), type, false, GlobalValue::InternalLinkage, UndefValue::get(type),
                             "group_scratch", nullptr, GlobalValue::NotThreadLocal, kLocalSpace);
      group_scratch_->setAlignment(Align(abi::kMaxAlignment));
    }
    return group_scratch_;
  }

  Function& item_;
  const KernelInfo& info_;
  const Variant& variant_;
  uint32_t merged_size_;
  IRBuilder<> ir_;
  GlobalVariable* group_scratch_ = nullptr;
};

// A struct stays in the argument block. Each work-item may change its own copy, which goes away if none does.
Value* private_copy(Argument& original, Argument& shared) {
  Function& item = *shared.getParent();
  Type* type = original.getParamByValType();
  const Align alignment = std::max(original.getParamAlign().valueOrOne(), item.getDataLayout().getABITypeAlign(type));
  const uint64_t bytes = item.getDataLayout().getTypeAllocSize(type);
  AttrBuilder facts(item.getContext());
  facts.addAttribute(Attribute::NoAlias).addAttribute(Attribute::ReadOnly);
  shared.addAttrs(facts.addAlignmentAttr(alignment).addDereferenceableAttr(bytes));

  IRBuilder<> ir(&item.getEntryBlock(), item.getEntryBlock().begin());
  AllocaInst* copy = ir.CreateAlloca(type);
  copy->setAlignment(alignment);
  ir.CreateMemCpy(copy, alignment, &shared, alignment, bytes);
  return copy;
}

}  // namespace

void bind_known_arguments(Function& kernel, const KernelInfo& info, const Facts& facts) {
  for (const auto [index, bits] : facts.values) {
    Argument* argument = kernel.getArg(index);
    Type* type = argument->getType();
    Constant* integer = ConstantInt::get(Type::getIntNTy(kernel.getContext(), 8 * info.arguments[index].size), bits);
    argument->replaceAllUsesWith(type->isPointerTy() ? ConstantExpr::getIntToPtr(integer, type)
                                                     : ConstantExpr::getBitCast(integer, type));
  }
}

Function* make_item_function(Function& kernel, const KernelInfo& info, const Variant& variant, uint32_t merged_size) {
  LLVMContext& context = kernel.getContext();
  SmallVector<Parameter> parameters = added_parameters(context, info, variant);
  for (const Argument& argument : kernel.args()) {
    parameters.push_back({info.arguments[argument.getArgNo()].name,
                          argument.hasByValAttr() ? PointerType::get(context, kConstantSpace) : argument.getType()});
  }
  const auto types = map_to_vector(parameters, [](const Parameter& parameter) { return parameter.type; });
  Function* item = Function::Create(FunctionType::get(Type::getVoidTy(context), types, false),
                                    GlobalValue::InternalLinkage, "item", kernel.getParent());
  item->setAttributes(AttributeList::get(context, kernel.getAttributes().getFnAttrs(), {}, {}));
  item->setSubprogram(kernel.getSubprogram());
  item->splice(item->end(), &kernel);
  for (auto [argument, parameter] : zip_equal(item->args(), parameters)) {
    argument.setName(parameter.name);
    if (parameter.range) argument.addAttr(Attribute::get(context, Attribute::Range, *parameter.range));
  }
  for (Argument& original : kernel.args()) {
    Argument* argument = item->getArg(kFirstArgument + original.getArgNo());
    original.replaceAllUsesWith(original.hasByValAttr() ? private_copy(original, *argument) : argument);
  }
  kernel.eraseFromParent();

  Queries queries(*item, info, variant, merged_size);
  for (Instruction& instruction : make_early_inc_range(instructions(*item))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (Value* answer = call ? queries.answer(*call) : nullptr) {
      call->replaceAllUsesWith(answer);
      call->eraseFromParent();
    }
  }
  return item;
}

}  // namespace weft::compiler
