// Finds data races, and reads of local memory that nobody wrote. Each access leaves a stamp in shadow memory (see
// abi/checks.h), after looking there for the stamp of one that is not ordered with it.
//
//   a[i] = x;   =>   if (conflicts(shadow[i])) report(...);
//                    a[i] = x;  shadow[i] = own;
//                    if (conflicts(shadow[i])) report(...);
//
// The second look is for lanes of one vector, which all take the first before any has left its stamp.
#pragma once

#include "compiler/check/accesses.h"
#include "compiler/check/shadow_plan.h"

namespace weft::compiler {

class RaceChecks {
 public:
  // Needs: no guards yet.
  RaceChecks(CheckBuilder& ir, const KernelAccesses& accesses, const KernelInfo& info, const Variant& variant);

  // Needs: the access under its guard.
  void add(const Access& access);

 private:
  CheckBuilder& ir_;
  ShadowPlan plan_;
  uint64_t items_in_step_;  // So many neighbours count as one work-item.
  bool needs_fences_;
};

}  // namespace weft::compiler
