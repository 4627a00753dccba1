// Control flow. Walks the control tree: a uniform branch stays a branch, and a divergent one runs both sides in turn.
// Each edge leaves its lanes and its phis' values in variables, which become SSA values at the end.

#include "compiler/vectorizer/widen.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Support/SaveAndRestore.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/analysis/calls.h"
#include "compiler/analysis/marks.h"
#include "compiler/contracts.h"
#include "compiler/ir_contract.h"
#include "compiler/vectorizer/guards.h"
#include "compiler/vectorizer/guesses.h"
#include "compiler/vectorizer/instructions.h"
#include "compiler/vectorizer/whole_tests.h"

namespace weft::compiler {

using namespace llvm;

namespace {

// A block this short is cheaper to run with no lanes than to branch around.
constexpr unsigned kMaxSpeculatedInstructions = 16;
constexpr unsigned kMaxSpeculatedIfRare = 5;
// Copies without masks may add this many instructions, beyond twice the function's own.
constexpr unsigned kCopyAllowance = 200;

class Linearizer {
 public:
  Linearizer(Lanes& lanes, const BlockGuesses& guesses)
      : lanes_(lanes),
        guesses_(guesses),
        ir_(lanes.ir),
        shapes_(lanes.shapes),
        tree_(shapes_.tree()),
        copy_budget_(2 * tree_.root().instruction_count + kCopyAllowance) {}

  // The wide function returns the parts of the original's result.
  void run(Value* mask) {
    auto* result_type = dyn_cast<StructType>(ir_.getCurrentFunctionReturnType());
    if (result_type)
      append_range(results_, map_range(result_type->elements(), [&](Type* part) { return new_variable(part); }));
    enter(tree_.root(), mask);
    if (result_type) {
      const Parts parts = map_to_vector<4>(results_, [&](AllocaInst* variable) { return read(variable); });
      ir_.CreateAggregateRet(parts.data(), parts.size());
    } else {
      ir_.CreateRetVoid();
    }
    DominatorTree dominators(*ir_.GetInsertBlock()->getParent());
    PromoteMemToReg(variables_, dominators);
  }

 private:
  struct PhiVariables {
    AllocaInst* scalar = nullptr;
    SmallVector<AllocaInst*, 1> parts;
  };

  struct LoopBlocks {
    BasicBlock* head;
    BasicBlock* done;
  };

  AllocaInst* new_variable(Type* type) { return variables_.emplace_back(lanes_.new_variable(type)); }
  Value* read(AllocaInst* variable) { return ir_.CreateLoad(variable->getAllocatedType(), variable); }

  const PhiVariables& variables_of(const PHINode& phi) {
    const auto [entry, is_new] = phis_.try_emplace(&phi);
    if (!is_new) return entry->second;
    if (shapes_.stride(&phi)) entry->second.scalar = new_variable(phi.getType());
    if (!shapes_.is_uniform(&phi)) {
      for (Type* type : part_types(phi.getType()))
        entry->second.parts.push_back(new_variable(lanes_.vector_type(type)));
    }
    return entry->second;
  }

  // A loop's body is entered by the back edge.
  bool arrives_by_lane(const ControlNode& node) const {
    return node.parent->body == &node ? shapes_.loop_diverges(node.block) : shapes_.has_own_mask(node);
  }

  // The lanes that have taken an edge to the node; or, where they all come together, whether they have.
  AllocaInst* arrivals(const ControlNode& node) {
    AllocaInst*& variable = arrivals_[&node];
    Type* flag = ir_.getInt1Ty();
    if (!variable) variable = new_variable(arrives_by_lane(node) ? lanes_.vector_type(flag) : flag);
    return variable;
  }

  // Also keeps the phis' values from seeming to live on from an earlier iteration.
  void forget_arrivals(const ControlNode& node) {
    AllocaInst* arrived = arrivals(node);
    ir_.CreateStore(Constant::getNullValue(arrived->getAllocatedType()), arrived);
    for (const PHINode& phi : node.block->phis()) {
      const PhiVariables& variables = variables_of(phi);
      if (variables.scalar) ir_.CreateStore(PoisonValue::get(phi.getType()), variables.scalar);
      for (AllocaInst* part : variables.parts) ir_.CreateStore(PoisonValue::get(part->getAllocatedType()), part);
    }
  }

  void read_phis(const BasicBlock& block) {
    for (const PHINode& phi : block.phis()) {
      const PhiVariables& variables = variables_of(phi);
      if (variables.scalar) lanes_.define_scalar(&phi, read(variables.scalar));
      Parts parts;
      for (AllocaInst* part : variables.parts) parts.push_back(read(part));
      lanes_.define(&phi, parts);
    }
  }

  // `taking` are the lanes that arrive, or null for all that are active.
  void arrive(const ControlNode& node, Value* taking) {
    AllocaInst* arrived = arrivals(node);
    Value* now = ir_.getTrue();
    if (arrives_by_lane(node)) now = ir_.CreateOr(read(arrived), taking ? taking : lanes_.mask_vector());
    ir_.CreateStore(now, arrived);
  }

  void write_parts(const PHINode& phi, const Parts& parts) {
    for (const auto [variable, part] : zip_equal(variables_of(phi).parts, parts)) {
      ir_.CreateStore(shapes_.is_join(phi.getParent()) ? lanes_.where_active(part, read(variable)) : part, variable);
    }
  }

  void take_edge(const BasicBlock* from, const BasicBlock* to, Value* taking) {
    const ControlNode& target = tree_.target(to);
    const bool goes_back = target.is_loop() && tree_.loops()[to]->contains(from);
    arrive(goes_back ? *target.body : target, taking);

    // Active lanes that go elsewhere may write too: they come here later, and write again, or never.
    for (const PHINode& phi : to->phis()) {
      const PhiVariables& variables = variables_of(phi);
      Value* incoming = phi.getIncomingValueForBlock(from);
      if (variables.scalar) ir_.CreateStore(lanes_.scalar(incoming), variables.scalar);
      if (!variables.parts.empty()) write_parts(phi, lanes_.parts(incoming));
    }
  }

  void only_if(
      Value* condition, function_ref<void()> then, function_ref<void()> otherwise = [] {}, MDNode* weights = nullptr) {
    lanes_.if_else(condition, [&] { return then(), Parts(); }, [&] { return otherwise(), Parts(); }, weights);
  }

  void enter(const ControlNode& node, Value* mask) {
    for (const ControlNode* child : node.children) forget_arrivals(*child);
    if (!node.is_loop()) {
      emit_block(node, mask);
    } else if (shapes_.loop_diverges(node.block)) {
      emit_divergent_loop(*node.body, mask);
    } else {
      emit_uniform_loop(*node.body, mask);
    }
    const std::optional<Guard> guard = guard_of(shapes_, node);
    for (const ControlNode* child : node.children) {
      const bool is_arm_of_guard = guard && (child == guard->usual || child == guard->rare);
      if (!is_arm_of_guard && !is_arm_of_uniform_branch(*child)) enter_if_reached(*child, mask);
    }
  }

  bool is_arm_of_uniform_branch(const ControlNode& node) const {
    const BasicBlock* from = node.block->getSinglePredecessor();
    return from && !node.parent->is_loop() && succ_size(from) == 2 && !shapes_.branch_diverges(from);
  }

  void emit_block(const ControlNode& node, Value* mask) {
    BasicBlock* block = node.block;
    lanes_.mask = mask;
    read_phis(*block);
    if (node.parent && node.parent->body == &node) forget_arrivals(node);
    for (Instruction& instruction : make_range(block->getFirstNonPHIIt(), block->getTerminator()->getIterator())) {
      widen_instruction(lanes_, instruction);
    }

    if (auto* last = dyn_cast<ReturnInst>(block->getTerminator()); last && !results_.empty()) {
      for (const auto [variable, part] : zip_equal(results_, lanes_.parts(last->getReturnValue())))
        ir_.CreateStore(lanes_.where_active(part, read(variable)), variable);
    }
    auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (!branch) return;
    ir_.SetCurrentDebugLocation(branch->getDebugLoc());
    if (branch->isUnconditional()) {
      take_edge(block, branch->getSuccessor(0), nullptr);
      jump_if_together(block, branch->getSuccessor(0));
    } else if (const std::optional<Guard> guard = guard_of(shapes_, node)) {
      emit_guard(*guard, mask);
    } else if (shapes_.branch_diverges(block)) {
      lanes_.remarks.add_divergent(*branch, shapes_);
      note_whole_tests(node, *branch);
      Value* condition = lanes_.vector(branch->getCondition());
      take_edge(block, branch->getSuccessor(0), lanes_.active_where(condition));
      take_edge(block, branch->getSuccessor(1), lanes_.active_where(ir_.CreateNot(condition)));
    } else {
      const auto arm = [&](unsigned index) {
        const ControlNode& target = tree_.target(branch->getSuccessor(index));
        lanes_.mask = mask;
        take_edge(block, target.block, nullptr);
        jump_if_together(block, target.block);
        if (target.parent == &node && is_arm_of_uniform_branch(target)) enter(target, mask);
      };
      only_if(
          lanes_.scalar(branch->getCondition()), [&] { arm(0); }, [&] { arm(1); },
          branch->getMetadata(LLVMContext::MD_prof));
    }
  }

  // For the sides that only this branch leads to.
  void note_whole_tests(const ControlNode& node, const BranchInst& branch) {
    const std::optional<WholeTest> test = lanes_.mask ? std::nullopt : test_whole_vector(lanes_, branch.getCondition());
    for (const unsigned side : {0, 1}) {
      const ControlNode& target = tree_.target(branch.getSuccessor(side));
      if (target.parent != &node || target.block->getSinglePredecessor() != node.block) continue;
      whole_tests_[&target] = test && side == 1 ? test->inverse() : test;
      if (!test) continue;
      lanes_.remarks.note(Transformation::whole_tests);
      lanes_.remarks.add(branch, "it compares ids, so one test decides this for most vectors");
    }
  }

  void emit_guard(const Guard& guard, Value* mask) {
    const auto by_lane = [&] {
      const SmallVector<Parts, 1> results = run_by_lane(lanes_, guard);
      arrive(tree_.target(guard.end), nullptr);
      for (const auto [phi, parts] : zip_equal(guard.end->phis(), results)) write_parts(phi, parts);
    };
    const auto together = [&] {
      take_edge(guard.branch->getParent(), guard.usual->block, nullptr);
      enter(*guard.usual, mask);
    };
    only_if(may_fail(lanes_, guard), by_lane, together, MDBuilder(ir_.getContext()).createUnlikelyBranchWeights());
  }

  void enter_if_reached(const ControlNode& node, Value* parent_mask) {
    if (node.always_reached) {
      enter_with_guesses(node, parent_mask);
      return;
    }
    Value* arrived = read(arrivals(node));
    if (!shapes_.has_own_mask(node)) {
      only_if(arrived, [&] { enter(node, parent_mask); });
      return;
    }
    MDNode* if_rare = is_rare(*node.block) ? MDBuilder(ir_.getContext()).createUnlikelyBranchWeights() : nullptr;
    const std::optional<WholeTest> test = whole_tests_.lookup(&node);
    const auto if_any = [&] { only_if(lanes_.any(arrived), [&] { enter(node, arrived); }, [] {}, if_rare); };
    const auto masked = [&] { test ? only_if(test->never, [] {}, if_any) : if_any(); };
    if (is_harmless_without_lanes(node)) {
      enter(node, arrived);
    } else if (!parent_mask && !if_rare && afford_unmasked_copy(node)) {
      only_if(test ? test->always : lanes_.all(arrived), [&] { enter(node, nullptr); }, masked);
    } else {
      masked();
    }
  }

  void enter_with_guesses(const ControlNode& node, Value* mask) {
    const auto guesses = guesses_.find(node.block);
    if (guesses == guesses_.end() || mask || lanes_.guessed_wrong || !afford_unmasked_copy(node)) {
      enter(node, mask);
      return;
    }
    lanes_.mask = nullptr;
    const auto confirmed = [&] {
      const SaveAndRestore outer(lanes_.confirmed);
      lanes_.confirmed.append(guesses->second);
      enter(node, nullptr);
    };
    const auto doubted = [&] {
      const SaveAndRestore outer(lanes_.guessed_wrong, true);
      enter(node, nullptr);
    };
    only_if(confirm_guesses(lanes_, guesses->second), confirmed, doubted,
            MDBuilder(ir_.getContext()).createLikelyBranchWeights());
  }

  void emit_uniform_loop(const ControlNode& body, Value* mask) {
    const LoopBlocks blocks = {lanes_.new_block("loop"), lanes_.new_block("loop.done")};
    uniform_loops_[body.block] = blocks;
    ir_.CreateBr(blocks.head);
    ir_.SetInsertPoint(blocks.head);
    enter(body, mask);
    ir_.CreateUnreachable();
    ir_.SetInsertPoint(blocks.done);
  }

  // All lanes of a uniform loop go back or leave together, so nothing else in its body is waiting to run.
  void jump_if_together(const BasicBlock* from, const BasicBlock* to) {
    BasicBlock* target = nullptr;
    const Loop* loop = tree_.loops()[from];
    for (; loop && !shapes_.loop_diverges(loop->getHeader()); loop = loop->getParentLoop()) {
      if (loop->getHeader() == to) target = uniform_loops_[to].head;
      if (loop->contains(to)) break;
      target = uniform_loops_[loop->getHeader()].done;
    }
    if (!target) return;
    ir_.CreateBr(target);
    ir_.SetInsertPoint(lanes_.new_block("dead"));
  }

  void emit_divergent_loop(const ControlNode& body, Value* mask) {
    const auto repeat = [&](function_ref<Value*()> iteration) {
      BasicBlock* head = lanes_.new_block("loop");
      ir_.CreateBr(head);
      ir_.SetInsertPoint(head);
      Value* again = iteration();
      BasicBlock* after = lanes_.new_block("loop.done");
      ir_.CreateCondBr(again, head, after);
      ir_.SetInsertPoint(after);
    };
    AllocaInst* looping = arrivals(body);

    const auto masked = [&] { repeat([&] { return enter(body, read(looping)), lanes_.any(read(looping)); }); };
    if (!mask && afford_unmasked_copy(body)) {
      repeat([&] { return enter(body, nullptr), lanes_.all(read(looping)); });
      only_if(lanes_.any(read(looping)), masked);
    } else {
      ir_.CreateStore(mask ? mask : lanes_.splat(ir_.getTrue()), looping);
      masked();
    }
  }

  bool is_harmless_without_lanes(const ControlNode& node) const {
    if (node.is_loop() || !node.children.empty() || node.instruction_count > kMaxSpeculatedInstructions) return false;
    if (succ_size(node.block) == 2 && !shapes_.branch_diverges(node.block)) return false;
    const auto divides = [](const Instruction& instruction) { return instruction.getOpcode() == Instruction::FDiv; };
    if (is_rare(*node.block) && (node.instruction_count > kMaxSpeculatedIfRare || any_of(*node.block, divides)))
      return false;
    const Loop* loop = tree_.loops()[node.block];
    if (loop && loop->isLoopLatch(node.block) && !shapes_.loop_diverges(loop->getHeader())) return false;
    return all_of(*node.block, [](const Instruction& instruction) {
      if (isa<PHINode>(instruction) || instruction.isTerminator()) return true;
      const auto* call = dyn_cast<CallInst>(&instruction);
      return !instruction.mayReadOrWriteMemory() && (!call || call->getIntrinsicID() != Intrinsic::not_intrinsic) &&
             isSafeToSpeculativelyExecute(&instruction);
    });
  }

  // Arithmetic ignores the mask; only memory accesses gain from knowing that it is full.
  bool touches_memory(const ControlNode& node) {
    if (const auto known = touches_memory_.find(&node); known != touches_memory_.end()) return known->second;
    const auto is_wide_access = [&](const Instruction& instruction) {
      return instruction.mayReadOrWriteMemory() && !shapes_.is_uniform(&instruction);
    };
    const bool touches = (node.is_loop() ? touches_memory(*node.body) : any_of(*node.block, is_wide_access)) ||
                         any_of(node.children, [&](const ControlNode* child) { return touches_memory(*child); });
    return touches_memory_[&node] = touches;
  }

  bool afford_unmasked_copy(const ControlNode& node) {
    if (node.instruction_count > copy_budget_ || !touches_memory(node)) return false;
    copy_budget_ -= node.instruction_count;
    return true;
  }

  Lanes& lanes_;
  const BlockGuesses& guesses_;
  IRBuilderBase& ir_;
  const Shapes& shapes_;
  const ControlTree& tree_;
  unsigned copy_budget_;
  SmallVector<AllocaInst*> variables_;
  SmallVector<AllocaInst*> results_;
  DenseMap<const PHINode*, PhiVariables> phis_;
  DenseMap<const ControlNode*, AllocaInst*> arrivals_;
  DenseMap<const ControlNode*, std::optional<WholeTest>> whole_tests_;  // Of the lanes that arrive.
  DenseMap<const ControlNode*, bool> touches_memory_;
  DenseMap<const BasicBlock*, LoopBlocks> uniform_loops_;
};

}  // namespace

Function* widen(Function& function, const ShapeQuestion& question, const WidenOptions& options, Remarks& remarks) {
  ensure(question.scope == Scope::vector, "code is widened by the shapes of a vector");
  ensure(all_of(question.arguments, [](Stride stride) { return stride.has_value(); }), "no parameter is varying");
  verify_none(
      function,
      [](const Instruction& instruction) {
        return isa<AllocaInst>(instruction) || callee_name(instruction) == primitive::kBarrier;
      },
      "code to be widened has no private variable or barrier");

  const BlockGuesses guesses = hoist_guesses(function, question, options.width);
  const Shapes shapes(function, question);
  Function* wide = Function::Create(function.getFunctionType(), function.getLinkage(), function.getName() + ".wide",
                                    function.getParent());
  Lanes lanes(*wide, shapes, options, remarks);
  for (const auto [original, argument] : zip_equal(function.args(), wide->args())) {
    argument.setName(original.getName());
    lanes.define_scalar(&original, &argument);
    if (const int64_t stride = shapes.stride(&original).value_or(0)) {
      lanes.define(&original, {lanes.sequence(&argument, stride)});
    }
  }
  Linearizer(lanes, guesses).run(nullptr);
  return wide;
}

// The copy takes a mask, and then each argument: itself if it is uniform, and otherwise its parts.
Parts call_vector_form(Lanes& lanes, CallInst& call) {
  Function& function = *call.getCalledFunction();
  // Nothing is known of the pointers that it follows.
  ShapeQuestion question{Scope::vector, {}};
  std::string name = (function.getName() + (lanes.mask ? ".masked." : ".wide.")).str();
  SmallVector<Value*> arguments = {lanes.mask_vector()};
  for (Value* argument : call.args()) {
    const bool is_uniform = lanes.shapes.is_uniform(argument);
    question.arguments.push_back(is_uniform ? Stride(0) : std::nullopt);
    name += is_uniform ? 'u' : 'v';
    append_range(arguments, is_uniform ? Parts{lanes.scalar(argument)} : lanes.parts(argument));
  }
  const auto results =
      map_to_vector(part_types(call.getType()), [&](Type* part) -> Type* { return lanes.vector_type(part); });

  Function* wide = function.getParent()->getFunction(name);
  if (!wide) {
    Type* result = results.empty() ? lanes.ir.getVoidTy() : StructType::get(call.getContext(), results);
    const auto types = map_to_vector(arguments, [](const Value* argument) { return argument->getType(); });
    wide = Function::Create(FunctionType::get(result, types, false), GlobalValue::InternalLinkage, name,
                            function.getParent());
    wide->setDoesNotThrow();
    const BlockGuesses no_guesses;
    const Shapes shapes(function, question);
    Lanes inner(*wide, shapes, lanes.options, lanes.remarks);
    Argument* next = wide->getArg(0) + 1;
    for (Argument& original : function.args()) {
      if (shapes.is_uniform(&original)) {
        inner.define_scalar(&original, next++);
      } else {
        Parts parts(part_types(original.getType()).size());
        for (Value*& part : parts) part = next++;
        inner.define(&original, parts);
      }
    }
    Linearizer(inner, no_guesses).run(lanes.mask ? wide->getArg(0) : nullptr);
  }
  lanes.remarks.note(Transformation::vector_calls);
  Value* all = lanes.ir.CreateCall(wide, arguments);
  Parts parts;
  for (unsigned index = 0; index < results.size(); ++index) parts.push_back(lanes.ir.CreateExtractValue(all, index));
  return parts;
}

}  // namespace weft::compiler
