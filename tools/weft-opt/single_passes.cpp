#include "tools/weft-opt/single_passes.h"

#include <llvm/IR/AssemblyAnnotationWriter.h>
#include <llvm/Support/FormattedStream.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/analysis/locks.h"
#include "compiler/analysis/remarks.h"
#include "compiler/analysis/shapes.h"
#include "compiler/passes/contraction.h"
#include "compiler/passes/local_memory.h"
#include "compiler/passes/row_blocks.h"
#include "compiler/target/machine.h"
#include "compiler/vectorizer/wide_masks.h"
#include "compiler/vectorizer/widen.h"

namespace weft::compiler {

using namespace llvm;

namespace {

class ShapeComments : public AssemblyAnnotationWriter {
 public:
  ShapeComments(Function& function, const Shapes& shapes) : shapes_(shapes), wait_(find_spin_wait(function, shapes)) {}

  void printInfoComment(const Value& value, formatted_raw_ostream& out) override {
    if (const auto* branch = dyn_cast<BranchInst>(&value)) {
      out << (shapes_.branch_diverges(branch->getParent()) ? " ; divergent" : " ; uniform");
    } else if (const Stride stride = shapes_.stride(&value); !stride) {
      out << " ; varying";
    } else {
      out << (*stride == 0 ? " ; uniform" : " ; stride " + std::to_string(*stride));
    }
    if (&value == wait_.read) out << (wait_.blocks_lanes ? ", spin wait" : ", all lanes wait");
  }

 private:
  const Shapes& shapes_;
  SpinWait wait_;
};

ShapeQuestion question_for(const Function& function, const Variant& variant) {
  ShapeQuestion question{Scope::vector, {}, variant.facts.fits_32_bits};
  for (const Argument& argument : function.args())
    question.arguments.emplace_back(argument.getName().starts_with("id"));
  return question;
}

}  // namespace

Error run_single_pass(StringRef name, Module& module, const Variant& variant) {
  SmallVector<Function*> functions;
  for (Function& function : module) {
    if (!function.isDeclaration()) functions.push_back(&function);
  }
  if (name == "shapes") {
    for (Function* function : functions) {
      const Shapes shapes(*function, question_for(*function, variant));
      ShapeComments comments(*function, shapes);
      function->print(outs(), &comments);
    }
    return Error::success();
  }

  if (name == "widen") {
    const auto machine = make_target_machine(*variant.target);
    for (Function* function : functions) {
      Remarks remarks;
      const TargetTransformInfo costs = machine->getTargetTransformInfo(*function);
      widen(*function, question_for(*function, variant), {variant.choices.width, *variant.target, costs}, remarks);
      function->eraseFromParent();
    }
  } else if (name == "row-blocks") {
    Remarks remarks;
    for (Function* function : functions) make_row_block(*function, variant.choices.rows, remarks);
  } else if (name == "contraction") {
    resolve_contraction(module, *variant.target);
  } else if (name == "unlock-local-atomics") {
    for (Function* function : functions) unlock_local_atomics(*function);
  } else if (name == "wide-masks") {
    for (Function* function : functions) widen_masks(*function, *variant.target);
  } else {
    return createStringError("there is no pass called " + name);
  }
  outs() << module;
  return Error::success();
}

}  // namespace weft::compiler
