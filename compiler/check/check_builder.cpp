#include "compiler/check/check_builder.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/launch.h"
#include "compiler/analysis/calls.h"
#include "compiler/analysis/marks.h"
#include "compiler/ir_contract.h"
#include "compiler/target/machine.h"

namespace weft::compiler {

using namespace llvm;

namespace {

constexpr size_t kReportParameters = 8;
constexpr uint64_t kFrameItself = ~uint64_t{0};

// What the runtime does to the kernel's memory as it takes a report.
MemoryEffects effects_of(abi::Fault fault) {
  using enum abi::Fault;
  if (fault == unwritten_update) return MemoryEffects::unknown();
  return is_contained({divergent_barrier, pattern_read, block_copied}, fault) ? MemoryEffects::readOnly()
                                                                              : MemoryEffects::none();
}

}  // namespace

void trust(Instruction& instruction) { set_mark(instruction, mark::kTrusted); }

bool is_trusted(const Instruction& instruction) { return instruction.hasMetadata(mark::kTrusted); }

uint32_t CheckBuilder::site_of(const Instruction& instruction, CheckSite site) {
  const DILocation* location = instruction.getDebugLoc();
  const void* identity = site.operation == Operation::barrier ? static_cast<const void*>(&instruction) : location;
  const auto [entry, is_new] = sites_.try_emplace(
      {identity, site.operation, site.bytes, site.alignment, site.element_bytes, site.may_leave_objects},
      table.sites.size());
  if (is_new) {
    site.places = places_.leading_to(location);
    table.sites.push_back(std::move(site));
  }
  return entry->second;
}

void CheckBuilder::when(Value* condition, function_ref<void()> body, MDNode* weights) {
  if (condition == getTrue()) return body();
  if (condition == getFalse()) return;
  Instruction* next = &*GetInsertPoint();
  SetInsertPoint(SplitBlockAndInsertIfThen(condition, next->getIterator(), false, weights));
  body();
  SetInsertPoint(next);
}

void CheckBuilder::rarely(Value* condition, function_ref<void()> body) {
  when(condition, body, MDBuilder(getContext()).createUnlikelyBranchWeights());
}

Value* CheckBuilder::zero_unless(Value* condition, function_ref<Value*()> body, bool is_rare) {
  if (condition == getTrue()) return body();
  Instruction* next = &*GetInsertPoint();
  BasicBlock* before = GetInsertBlock();
  MDNode* weights = is_rare ? MDBuilder(getContext()).createUnlikelyBranchWeights() : nullptr;
  SetInsertPoint(SplitBlockAndInsertIfThen(condition, next->getIterator(), false, weights));
  Value* value = body();
  BasicBlock* last = GetInsertBlock();
  SetInsertPoint(next);
  PHINode* result = CreatePHI(value->getType(), 2);
  result->addIncoming(Constant::getNullValue(value->getType()), before);
  result->addIncoming(value, last);
  return result;
}

void CheckBuilder::repeat(Value* count, function_ref<void(Value*)> body) {
  when(CreateIsNotNull(count), [&] {
    Instruction* next = &*GetInsertPoint();
    const auto [start, turn] = SplitBlockAndInsertSimpleForLoop(count, next->getIterator());
    SetInsertPoint(start);
    body(turn);
    SetInsertPoint(next);
  });
}

// It keeps every register, so that the kernel need not spill any on its usual path.
Function* CheckBuilder::reporter(ArrayRef<Value*> arguments) {
  if (reporter_) return reporter_;
  const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
  FunctionType* type = FunctionType::get(getInt32Ty(), types, false);
  reporter_ = Function::Create(type, GlobalValue::InternalLinkage, "report", kernel.getParent());
  preserve_all_registers(*reporter_);
  reporter_->addFnAttr(mark::kReport);
  for (const auto fact : {Attribute::Cold, Attribute::NoUnwind, Attribute::WillReturn}) reporter_->addFnAttr(fact);
  reporter_->addFnAttr(Attribute::NoInline);

  IRBuilder<> ir(BasicBlock::Create(getContext(), "", reporter_));
  SmallVector<Value*> passed(make_pointer_range(reporter_->args()));
  passed[0] = ir.CreateLoad(getPtrTy(), ir.CreatePtrAdd(passed[0], getInt64(offsetof(abi::Launch, checks))));
  Value* host = ir.CreateLoad(getPtrTy(), ir.CreatePtrAdd(passed[0], getInt64(offsetof(abi::CheckFrame, report))));
  ir.CreateRet(ir.CreateCall(type, host, passed));
  return reporter_;
}

Value* CheckBuilder::report(abi::Fault fault, uint32_t site, ArrayRef<Value*> values) {
  SmallVector<Value*> arguments = {launch(), getInt32(static_cast<uint32_t>(fault)), getInt32(site), group(), item()};
  append_range(arguments, values);
  arguments.resize(kReportParameters, getInt64(0));
  CallInst* call = CreateCall(reporter(arguments), arguments);
  call->setCallingConv(CallingConv::PreserveAll);
  call->setMemoryEffects(effects_of(fault) | MemoryEffects::inaccessibleMemOnly());
  trust(*call);
  return call;
}

Value* CheckBuilder::load_fixed(Type* type, Value* base, uint64_t offset) {
  LoadInst* load = CreateLoad(type, CreatePtrAdd(base, getInt64(offset)));
  load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(getContext(), {}));
  trust(*load);
  return load;
}

Value* CheckBuilder::launch() {
  return CreateCall(kernel.getParent()->getOrInsertFunction(primitive::kLaunch, getPtrTy()));
}

Value* CheckBuilder::frame() { return load_fixed(getPtrTy(), launch(), offsetof(abi::Launch, checks)); }

Value* CheckBuilder::ask(StringRef function, unsigned dimension) {
  return CreateCall(kernel.getParent()->getOrInsertFunction(function, getInt64Ty(), getInt32Ty()), getInt32(dimension));
}

Value* CheckBuilder::item() {
  return once(item_, [&] {
    return CreateCall(kernel.getParent()->getOrInsertFunction("_Z19get_local_linear_idv", getInt64Ty()));
  });
}

Value* CheckBuilder::group() {
  return once(group_, [&] {
    Value* id = ask("_Z12get_group_idj", 2);
    for (const unsigned dimension : {1, 0}) {
      id = CreateMul(id, ask("_Z14get_num_groupsj", dimension));
      id = CreateAdd(id, ask("_Z12get_group_idj", dimension));
    }
    return id;
  });
}

Value* CheckBuilder::group_size() {
  Value* size = getInt64(1);
  for (const unsigned dimension : {0, 1, 2}) size = CreateMul(size, ask("_Z14get_local_sizej", dimension));
  return size;
}

void CheckBuilder::start_kernel() {
  BasicBlock& entry = kernel.getEntryBlock();
  for (Instruction& instruction : make_early_inc_range(entry)) {
    if (isa<AllocaInst>(instruction) && &instruction != &entry.front()) instruction.moveBefore(entry.begin());
  }
  entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  has_started_ = true;
  barriers_ = calls_to(kernel, primitive::kBarrier);
  for (CallInst* barrier : reverse(barriers_)) barrier->getParent()->splitBasicBlock(barrier->getNextNode());
}

Value* CheckBuilder::barriers_passed() {
  if (barriers_.empty()) return getInt64(0);
  if (!barriers_passed_) {
    const InsertPointGuard back(*this);
    SetInsertPoint(&kernel.getEntryBlock().front());
    barriers_passed_ = CreateAlloca(getInt64Ty());
    SetInsertPoint(kernel.getEntryBlock().getTerminator());
    CreateStore(getInt64(0), barriers_passed_);
    for (CallInst* barrier : barriers_) {
      SetInsertPoint(barrier->getNextNode());
      CreateStore(CreateAdd(CreateLoad(getInt64Ty(), barriers_passed_), getInt64(1)), barriers_passed_);
    }
  }
  return CreateLoad(getInt64Ty(), barriers_passed_);
}

// Copies on the rare sides of branches would be joined by phis, which hide that a value is the same in all lanes.
Value* CheckBuilder::once(Value*& value, function_ref<Value*()> emit) {
  if (!has_started_) return emit();
  if (!value) {
    const InsertPointGuard back(*this);
    SetInsertPoint(kernel.getEntryBlock().getTerminator());
    value = emit();
  }
  return value;
}

Value* CheckBuilder::frame_field(size_t offset) {
  return once(fields_[{kFrameItself, offset}], [&] { return load_fixed(getInt64Ty(), frame(), offset); });
}

Value* CheckBuilder::object_field(Value* object, size_t offset) {
  const auto load = [&] {
    Value* objects = load_fixed(getPtrTy(), frame(), offsetof(abi::CheckFrame, objects));
    Value* record = CreatePtrAdd(objects, CreateMul(object, getInt64(sizeof(abi::CheckedObject))));
    return load_fixed(getInt64Ty(), record, offset);
  };
  const auto* known = dyn_cast<ConstantInt>(object);
  return known ? once(fields_[{known->getZExtValue(), offset}], load) : load();
}

}  // namespace weft::compiler
