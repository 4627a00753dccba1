#include "compiler/passes/debug_variables.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <array>

#include "compiler/analysis/calls.h"
#include "compiler/analysis/item_parameters.h"
#include "compiler/passes/counting.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// void (ptr): the work-item with this memory runs from here on.
constexpr StringLiteral kMark = "__weft_current_item";

struct Id {
  const char* name;
  const char* function;
};

constexpr auto kIds = std::to_array<Id>(
    {{"global_id", "_Z13get_global_idj"}, {"local_id", "_Z12get_local_idj"}, {"group_id", "_Z12get_group_idj"}});
constexpr uint64_t kWordBytes = 8;
constexpr uint64_t kIdBytes = 3 * kWordBytes;

void for_each_record(Function& function, function_ref<void(DbgVariableRecord&)> visit) {
  for (Instruction& instruction : instructions(function))
    for_each(filterDbgVars(instruction.getDbgRecordRange()), visit);
}

DIType* work_item_type(DIBuilder& builder) {
  DIType* word = builder.createBasicType("size_t", 8 * kWordBytes, dwarf::DW_ATE_unsigned);
  DIType* id =
      builder.createArrayType(8 * kIdBytes, 0, word, builder.getOrCreateArray({builder.getOrCreateSubrange(0, 3)}));
  SmallVector<Metadata*> members;
  for (const auto [index, member] : enumerate(kIds)) {
    members.push_back(builder.createMemberType(nullptr, member.name, nullptr, 0, 8 * kIdBytes, 0, 8 * kIdBytes * index,
                                               DINode::FlagZero, id));
  }
  return builder.createStructType(nullptr, "work_item", nullptr, 0, 8 * kIdBytes * kIds.size(), 0, DINode::FlagZero,
                                  nullptr, builder.getOrCreateArray(members));
}

// A record in the work-item's memory: its ids, and then the address of each variable that is not private.
class Surroundings {
 public:
  explicit Surroundings(Module& module) : builder_(module), work_item_(work_item_type(builder_)) {
    for (GlobalVariable& global : module.globals()) {
      if (auto* described = cast_or_null<DIGlobalVariableExpression>(global.getMetadata(LLVMContext::MD_dbg)))
        globals_.emplace_back(&global, described->getVariable());
    }
  }

  Value* fill(Function& kernel) const {
    IRBuilder<> ir(&kernel.getEntryBlock().front());
    Value* record = ir.CreateAlloca(ArrayType::get(ir.getInt64Ty(), 3 * kIds.size() + globals_.size()));
    uint64_t words = 0;
    const auto append = [&](Value* value) { ir.CreateStore(value, byte_at(ir, record, kWordBytes * words++)); };
    for (const Id& id : kIds) {
      const FunctionCallee query =
          kernel.getParent()->getOrInsertFunction(id.function, ir.getInt64Ty(), ir.getInt32Ty());
      for (unsigned dimension = 0; dimension < 3; ++dimension) append(ir.CreateCall(query, ir.getInt32(dimension)));
    }
    for (const auto& [global, variable] : globals_) append(global);
    return record;
  }

  // In the function itself, and in each that was inlined into it.
  void declare(Function& function, Value* record) {
    IRBuilder<> ir(function.getContext());
    const auto start = function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    auto* filled = dyn_cast<Instruction>(record);
    ir.SetInsertPoint(filled ? std::next(filled->getIterator()) : start);
    ir.SetCurrentDebugLocation({});
    Value* slot = ir.CreateAlloca(ir.getPtrTy());
    const auto place = ir.CreateStore(record, slot)->getIterator();

    SetVector<std::pair<DISubprogram*, DILocation*>> frames;
    for (const Instruction& instruction : instructions(function)) {
      for (const DILocation* at = instruction.getDebugLoc(); at; at = at->getInlinedAt())
        frames.insert({at->getScope()->getSubprogram(), at->getInlinedAt()});
    }
    for (const auto& frame : frames) {
      DISubprogram* scope = frame.first;
      const auto add = [&](StringRef name, DIType* type, ArrayRef<uint64_t> steps) {
        builder_.insertDeclare(slot, builder_.createAutoVariable(scope, name, scope->getFile(), scope->getLine(), type),
                               builder_.createExpression(steps),
                               DILocation::get(function.getContext(), 0, 0, scope, frame.second), place);
      };
      StringSet<> own_names;
      for (const DINode* node : scope->getRetainedNodes())
        if (const auto* own = dyn_cast<DILocalVariable>(node); own && own->getScope() == scope)
          own_names.insert(own->getName());
      if (!own_names.contains("work_item")) add("work_item", work_item_, {dwarf::DW_OP_deref});
      for (const auto [index, global] : enumerate(globals_)) {
        const DIGlobalVariable& variable = *global.second;
        const auto* owner = dyn_cast_or_null<DILocalScope>(variable.getScope());
        if (variable.getName().empty() || own_names.contains(variable.getName()) ||
            (owner && owner->getSubprogram() != scope))
          continue;
        const uint64_t offset = kIdBytes * kIds.size() + kWordBytes * index;
        add(variable.getName(), variable.getType(),
            {dwarf::DW_OP_deref, dwarf::DW_OP_plus_uconst, offset, dwarf::DW_OP_deref});
      }
    }
  }

 private:
  DIBuilder builder_;
  DIType* work_item_;
  SmallVector<std::pair<GlobalVariable*, DIGlobalVariable*>> globals_;
};

// Leaves the calls as they were, with the old type.
Function* with_pointer_parameter(Function& original) {
  SmallVector<Type*> types(original.getFunctionType()->params());
  types.push_back(PointerType::getUnqual(original.getContext()));
  Function* function = Function::Create(FunctionType::get(original.getReturnType(), types, false),
                                        original.getLinkage(), "", original.getParent());
  function->copyAttributesFrom(&original);
  function->setSubprogram(original.getSubprogram());
  function->takeName(&original);
  // Without it, gdb steps in before the arguments are in their places.
  function->addFnAttr("frame-pointer", "all");
  function->splice(function->end(), &original);
  for (auto [old, argument] : zip_first(original.args(), function->args())) old.replaceAllUsesWith(&argument);
  original.replaceAllUsesWith(function);
  original.eraseFromParent();
  return function;
}

void append_argument(CallInst& call, Function& callee, Value* argument) {
  SmallVector<Value*> arguments(call.args());
  arguments.push_back(argument);
  CallInst* longer = IRBuilder<>(&call).CreateCall(&callee, arguments);
  longer->setAttributes(call.getAttributes());
  call.replaceAllUsesWith(longer);
  call.eraseFromParent();
}

void describe_outer_function(Function& function, const DISubprogram& kernel) {
  DIBuilder builder(*function.getParent(), true, kernel.getUnit());
  DISubprogram* outer =
      builder.createFunction(kernel.getFile(), function.getName(), "", kernel.getFile(), kernel.getLine(),
                             builder.createSubroutineType(builder.getOrCreateTypeArray({})), kernel.getLine(),
                             DINode::FlagArtificial, DISubprogram::SPFlagDefinition);
  function.setSubprogram(outer);
  LLVMContext& context = function.getContext();
  DILocation* site = DILocation::getDistinct(context, kernel.getLine(), 0, outer);
  DenseMap<const MDNode*, MDNode*> chains;
  const auto within_outer = [&](const DebugLoc& at) {
    return DILocation::get(context, at.getLine(), at.getCol(), at.getScope(),
                           DebugLoc::appendInlinedAt(at, site, context, chains));
  };
  for (Instruction& instruction : instructions(function)) {
    instruction.setMetadata(LLVMContext::MD_loop, nullptr);
    if (instruction.getDebugLoc()) instruction.setDebugLoc(within_outer(instruction.getDebugLoc()));
    for (DbgRecord& record : instruction.getDbgRecordRange()) record.setDebugLoc(within_outer(record.getDebugLoc()));
  }
}

}  // namespace

// Work-items of a sub-group run in step, so no one of them is the current one.
DebugVariables::DebugVariables(const Function& kernel, const KernelInfo& info)
    : are_shown_(kernel.hasOptNone() && info.sub_group_size == 0 && kernel.getSubprogram() &&
                 kernel.getSubprogram()->getUnit()->getEmissionKind() == DICompileUnit::FullDebug) {}

void DebugVariables::keep_call_sites(Module& module) const {
  if (!are_shown_) return;
  for (Function& function : module) {
    AllocaInst* unread = nullptr;
    for (Instruction& instruction : instructions(function)) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      if (!call || !call->getCalledFunction() || !call->getCalledFunction()->getSubprogram()) continue;
      IRBuilder<> ir(&instruction);
      if (!unread) unread = IRBuilder<>(&function.getEntryBlock().front()).CreateAlloca(ir.getInt8Ty());
      ir.CreateStore(ir.getInt8(0), unread);
    }
  }
}

void DebugVariables::add_surroundings(Function& kernel) const {
  if (!are_shown_) return;
  Surroundings surroundings(*kernel.getParent());
  MapVector<Function*, Value*> records;
  for (Function* function : to_vector(make_pointer_range(*kernel.getParent()))) {
    if (function == &kernel || !function->getSubprogram() || function->isDeclaration() || function->hasAddressTaken())
      continue;
    Function* changed = with_pointer_parameter(*function);
    records[changed] = changed->arg_end() - 1;
  }
  records[&kernel] = surroundings.fill(kernel);
  Value* none = ConstantPointerNull::get(PointerType::getUnqual(kernel.getContext()));
  for (const auto [function, record] : records) {
    surroundings.declare(*function, record);
    for (User* user : to_vector(function->users())) {
      auto* call = dyn_cast<CallInst>(user);
      if (!call || function == &kernel) continue;
      Value* own = records.lookup(call->getFunction());
      append_argument(*call, *function, own ? own : none);
    }
  }
}

void DebugVariables::collect(Function& item) {
  if (!are_shown_) return;
  for_each_record(item, [&](DbgVariableRecord& record) {
    if (!record.isDbgDeclare() || record.isKillLocation()) return;
    APInt offset(64, 0);
    if (record.getAddress()->stripAndAccumulateConstantOffsets(item.getDataLayout(), offset, true) !=
        item.getArg(kItemMemory))
      return;
    variables_.push_back(
        {record.getVariable(),
         DIExpression::prepend(record.getExpression(), DIExpression::DerefBefore, offset.getSExtValue()),
         record.getDebugLoc()});
  });
}

void DebugVariables::mark(const Regions& regions) const {
  if (!are_shown_) return;
  for (const Region& region : regions.all) {
    Function& function = *region.function;
    const auto mark_before = [&](Instruction& place) {
      IRBuilder<> ir(&place);
      return ir.CreateCall(function.getParent()->getOrInsertFunction(kMark, ir.getVoidTy(), ir.getPtrTy()),
                           function.getArg(kItemMemory));
    };
    mark_before(function.getEntryBlock().front())->setDebugLoc({});
    // This gives the kernel's closing brace an instruction to stop at.
    for (BasicBlock& block : function)
      if (isa<ReturnInst>(block.getTerminator())) mark_before(*block.getTerminator());
  }
}

void DebugVariables::declare(Module& module) const {
  if (!are_shown_) return;
  DIBuilder builder(module);
  for (Function& function : module) {
    const SmallVector<CallInst*> marks = calls_to(function, kMark);
    if (marks.empty()) continue;
    // The code generator, too, is to keep to the source's order.
    function.addFnAttr(Attribute::OptimizeNone);
    function.addFnAttr(Attribute::NoInline);
    IRBuilder<> ir(&function.getEntryBlock().front());
    AllocaInst* slot = ir.CreateAlloca(ir.getPtrTy());
    for (const auto& [variable, expression, location] : variables_)
      builder.insertDeclare(slot, variable, expression, location, ir.GetInsertPoint());
    for (CallInst* mark : marks) {
      IRBuilder<>(mark).CreateStore(mark->getArgOperand(0), slot);
      mark->eraseFromParent();
    }
  }
  if (Function* mark = module.getFunction(kMark)) mark->eraseFromParent();
}

void remove_device_descriptions(Module& module) {
  for (DICompileUnit* unit : module.debug_compile_units()) unit->replaceGlobalVariables(nullptr);
  for (GlobalVariable& global : module.globals()) global.eraseMetadata(LLVMContext::MD_dbg);
  for (Function& function : module) {
    for_each_record(function, [&](DbgVariableRecord& record) {
      unsigned space = 0;
      const DIExpression* rest = DIExpression::extractAddressClass(record.getExpression(), space);
      record.setExpression(DIExpression::get(module.getContext(), rest ? rest->getElements() : ArrayRef<uint64_t>()));
    });
  }
}

void describe_outer_functions(Module& module) {
  const DISubprogram* kernel = nullptr;
  for (Function& function : module) {
    const auto all = instructions(function);
    const auto located = find_if(all, [](const Instruction& instruction) { return bool(instruction.getDebugLoc()); });
    if (function.getSubprogram() || located == all.end()) continue;
    kernel = located->getDebugLoc()->getInlinedAtScope()->getSubprogram();
    describe_outer_function(function, *kernel);
  }
  if (!kernel) return;
  // LLVM requires a location on each call from one described function to another.
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      const auto* call = dyn_cast<CallInst>(&instruction);
      const Function* callee = call ? call->getCalledFunction() : nullptr;
      if (callee && callee->getSubprogram() && function.getSubprogram() && !call->getDebugLoc())
        instruction.setDebugLoc(DILocation::get(module.getContext(), 0, 0, function.getSubprogram()));
    }
  }
}

}  // namespace weft::compiler
