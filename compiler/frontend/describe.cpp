#include "compiler/frontend/describe.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/FormatVariadic.h>

#include "compiler/frontend/checks.h"
#include "compiler/frontend/limits.h"
#include "compiler/frontend/normalise.h"
#include "compiler/frontend/printf_calls.h"
#include "compiler/frontend/source_files.h"
#include "compiler/frontend/width_hints.h"
#include "compiler/ir_contract.h"
#include "compiler/library/library.h"
#include "target/capabilities.h"

namespace weft::compiler {
namespace {

using llvm::StringRef;

constexpr auto kHintedWidths = std::to_array<uint64_t>({0, 1, 4, 8, 16, 32, 64});

uint64_t integer_at(const llvm::MDNode& node, unsigned index) {
  return llvm::mdconst::extract<llvm::ConstantInt>(node.getOperand(index))->getZExtValue();
}

StringRef property(const llvm::Argument& argument, StringRef name) {
  const llvm::MDNode* node = argument.getParent()->getMetadata(name);
  return node ? llvm::cast<llvm::MDString>(node->getOperand(argument.getArgNo()))->getString() : "";
}

// "float __attribute__((ext_vector_type(3)))*"  =>  "float3*"
std::string with_vector_name(StringRef type) {
  const auto [element, rest] = type.split(" __attribute__((ext_vector_type(");
  const auto [count, suffix] = rest.split(")))");
  return (element + count + suffix).str();
}

ArgumentKind kind_of(const llvm::Argument& argument, const ArgumentInfo& info) {
  if (!argument.getType()->isPointerTy() || argument.hasByValAttr()) return ArgumentKind::value;
  if (property(argument, "kernel_arg_type_qual").contains("pipe")) return ArgumentKind::pipe;
  if (info.base_type == "queue_t") return ArgumentKind::queue;
  if (info.base_type == "sampler_t") return ArgumentKind::sampler;
  if (info.access != ImageAccess::none) return ArgumentKind::image;
  const unsigned space = argument.getType()->getPointerAddressSpace();
  if (space == kLocalSpace) return ArgumentKind::local_pointer;
  return space == kConstantSpace ? ArgumentKind::constant_pointer : ArgumentKind::global_pointer;
}

ArgumentInfo describe_argument(const llvm::Argument& argument) {
  ArgumentInfo info;
  info.name = property(argument, "kernel_arg_name");
  info.type_name = with_vector_name(property(argument, "kernel_arg_type"));
  info.base_type = with_vector_name(property(argument, "kernel_arg_base_type"));
  info.access = llvm::StringSwitch<ImageAccess>(property(argument, "kernel_arg_access_qual"))
                    .Case("read_only", ImageAccess::read_only)
                    .Case("write_only", ImageAccess::write_only)
                    .Case("read_write", ImageAccess::read_write)
                    .Default(ImageAccess::none);
  info.kind = kind_of(argument, info);
  const StringRef qualifiers = property(argument, "kernel_arg_type_qual");
  info.is_const = qualifiers.contains("const");
  info.is_restrict = qualifiers.contains("restrict");
  info.is_volatile = qualifiers.contains("volatile");
  return info;
}

llvm::Error describe_arguments(const llvm::Function& kernel, KernelInfo& info) {
  if (kernel.arg_size() > kMaxArguments)
    return error_at(kernel, "the kernel has more than " + llvm::Twine(kMaxArguments) + " arguments");
  const llvm::DataLayout& layout = kernel.getDataLayout();
  for (const llvm::Argument& argument : kernel.args()) {
    ArgumentInfo& described = info.arguments.emplace_back(describe_argument(argument));
    llvm::Type* type = argument.hasByValAttr() ? argument.getParamByValType() : argument.getType();
    llvm::Align alignment = layout.getABITypeAlign(type);
    if (argument.hasByValAttr()) alignment = argument.getParamAlign().value_or(alignment);
    const uint64_t offset = llvm::alignTo(info.argument_bytes, std::min(alignment.value(), abi::kMaxAlignment));
    const uint64_t size = layout.getTypeAllocSize(type);
    if (offset + size > kMaxArgumentBytes)
      return error_at(kernel, "the arguments take more than " + llvm::Twine(kMaxArgumentBytes) + " bytes");
    described.offset = offset;
    described.size = size;
    info.argument_bytes = offset + size;
  }
  return llvm::Error::success();
}

std::string hinted_type_name(const llvm::MDNode& hint) {
  const llvm::Type* type = llvm::cast<llvm::ValueAsMetadata>(hint.getOperand(0))->getType();
  const unsigned size = llvm::Log2_32(std::clamp(type->getScalarSizeInBits(), 8U, 64U) / 8);
  std::string name = std::array{"", "half", "float", "double"}[size];
  if (type->isIntOrIntVectorTy())
    name = std::string(integer_at(hint, 1) ? "" : "u") + std::array{"char", "short", "int", "long"}[size];
  if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type))
    name += std::to_string(vector->getNumElements());
  return name;
}

std::string attribute_text(const llvm::Function& kernel) {
  std::vector<std::string> attributes;
  for (const StringRef name :
       {"reqd_work_group_size", "work_group_size_hint", "intel_reqd_sub_group_size", kWidthHint.data()}) {
    const llvm::MDNode* node = kernel.getMetadata(name);
    if (!node) continue;
    std::vector<std::string> values(node->getNumOperands());
    for (unsigned i = 0; i < values.size(); ++i) values[i] = std::to_string(integer_at(*node, i));
    attributes.push_back(name.str() + "(" + llvm::join(values, ",") + ")");
  }
  if (const llvm::MDNode* hint = kernel.getMetadata("vec_type_hint"))
    attributes.push_back("vec_type_hint(" + hinted_type_name(*hint) + ")");
  return llvm::join(attributes, " ");
}

llvm::Error describe_attributes(const llvm::Function& kernel, KernelInfo& info) {
  info.attributes = attribute_text(kernel);
  info.requires_uniform_groups = kernel.getFnAttribute("uniform-work-group-size").getValueAsString() != "false";
  info.flushes_denormals = kernel.hasFnAttribute(kFlushDenormalsAttribute);
  if (const llvm::MDNode* size = kernel.getMetadata("reqd_work_group_size"))
    info.required_local_size = {integer_at(*size, 0), integer_at(*size, 1), integer_at(*size, 2)};
  if (const llvm::MDNode* size = kernel.getMetadata("intel_reqd_sub_group_size")) {
    info.sub_group_size = integer_at(*size, 0);
    if (!llvm::is_contained(target::kSubGroupSizes, info.sub_group_size))
      return error_at(kernel, llvm::formatv("the sub-group size {0} is not one of {1}", info.sub_group_size,
                                            llvm::iterator_range(target::kSubGroupSizes)));
  }
  if (const llvm::MDNode* hint = kernel.getMetadata(kWidthHint);
      hint && !llvm::is_contained(kHintedWidths, integer_at(*hint, 0))) {
    return error_at(kernel, llvm::formatv("{0} must be one of {1}", kWidthHint, llvm::iterator_range(kHintedWidths)));
  }
  return llvm::Error::success();
}

void describe_body(const GlobalSet& reached, KernelInfo& info) {
  for (const llvm::GlobalValue* value : reached) {
    if (value->getAddressSpace() == kLocalSpace) {
      const uint64_t bytes = value->getDataLayout().getTypeAllocSize(value->getValueType());
      info.local_bytes = llvm::SaturatingAdd(info.local_bytes, bytes);
      info.observes_group = true;
    } else if (value->getName() == kPrintfFunction) {
      info.uses_printf = true;
    } else if (const auto builtin = value->isDeclaration() ? find_builtin(value->getName()) : std::nullopt) {
      info.uses_barriers |= builtin->reaches_barrier;
      info.observes_group |= builtin->observes_group;
      info.uses_device_enqueue |= builtin->uses_device_enqueue;
      if (builtin->uses_sub_groups && info.sub_group_size == 0) info.sub_group_size = target::kDefaultSubGroupSize;
    }
  }
}

}  // namespace

llvm::Expected<KernelInfo> KernelDescriber::describe(llvm::Function& kernel) {
  KernelInfo info;
  info.name = kernel.getName().drop_front(kProgramPrefix.size());
  if (auto error = describe_arguments(kernel, info)) return error;
  if (auto error = describe_attributes(kernel, info)) return error;
  const GlobalSet reached = references_.reached_from({&kernel});
  describe_body(reached, info);
  // The lanes that wait for a constructor would keep the one that runs it from going on.
  const auto guards_static = [](const llvm::GlobalValue* value) { return value->getName() == "__cxa_guard_acquire"; };
  if (info.sub_group_size != 0 && llvm::any_of(reached, guards_static))
    return error_at(kernel, "a kernel with sub-groups cannot construct a function's static variable");
  info.private_bytes = private_bytes(kernel);
  info.observes_group |= llvm::any_of(
      info.arguments, [](const ArgumentInfo& argument) { return argument.kind == ArgumentKind::local_pointer; });
  // A debugger shows the work-item's place in its group.
  info.observes_group |= kernel.hasOptNone() && describes_variables(*kernel.getParent());
  return info;
}

// The function's own variables and those of its costliest chain of calls.
uint64_t KernelDescriber::private_bytes(llvm::Function& function) {
  if (function.isDeclaration()) return 0;
  if (const auto known = private_bytes_.find(&function); known != private_bytes_.end()) return known->second;

  uint64_t bytes = 0;
  for (llvm::GlobalValue* value : references_.direct(function).vec())
    if (auto* callee = llvm::dyn_cast<llvm::Function>(value); callee && callee != &function)
      bytes = std::max(bytes, private_bytes(*callee));
  for (const llvm::Instruction& instruction : function.getEntryBlock())
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      bytes = llvm::SaturatingAdd<uint64_t>(bytes, *variable->getAllocationSize(function.getDataLayout()));
  return private_bytes_[&function] = bytes;
}

}  // namespace weft::compiler
