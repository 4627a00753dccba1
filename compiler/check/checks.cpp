#include "compiler/check/checks.h"

#include "compiler/check/accesses.h"
#include "compiler/check/barriers.h"
#include "compiler/check/bounds.h"
#include "compiler/check/check_builder.h"
#include "compiler/check/flatten.h"
#include "compiler/check/pixels.h"
#include "compiler/check/races.h"
#include "compiler/check/sub_groups.h"
#include "compiler/check/uninitialized.h"
#include "compiler/check/variables.h"

namespace weft::compiler {

using namespace llvm;

Expected<std::shared_ptr<CheckTable>> add_checks(Function& kernel, const KernelInfo& info, const Variant& variant,
                                                 LlvmPasses& llvm_passes) {
  const Checks& checks = variant.checks;
  if (!checks.any()) return nullptr;
  auto table = std::make_shared<CheckTable>();
  table->objects.emplace_back();
  CheckBuilder ir(kernel, *table);

  if (checks.bounds) check_pixels(ir);
  if (checks.barriers && info.sub_group_size != 0) mark_sub_group_functions(*kernel.getParent());
  if (checks.uninitialized) {
    mark_new_variables(*kernel.getParent());
    mark_passed_values(*kernel.getParent());
  }
  if (Error error = flatten_for_checks(kernel, variant, llvm_passes)) return error;
  ir.start_kernel();

  if (checks.bounds || checks.races || checks.uninitialized) {
    KernelAccesses accesses = find_accesses(ir, info);
    std::optional<RaceChecks> races;
    if (checks.races) races.emplace(ir, accesses, info, variant);
    // After races are planned, since it adds accesses and uses of its own.
    if (checks.uninitialized) check_unwritten_values(ir, accesses);
    // From the end, so that splitting a block moves few instructions.
    for (const Access& access : reverse(accesses.all)) {
      if (checks.bounds || races) guard_access(ir, access, checks.bounds);
      if (races) races->add(access);
    }
  }
  if (checks.barriers) {
    check_sub_group_functions(ir);
    check_barriers(ir);
  }
  return table;
}

}  // namespace weft::compiler
