// Joins accesses to neighbouring elements, since each lane moves a run faster than its elements one by one. They are
// elements of one vector, or else scattered accesses a constant distance apart.
//
//   v[i].x += a;  v[i].y += b;  v[i].z += c;   =>   one load and one store of <3 x float>
//   a[k[i]] + a[k[i] + 1]                      =>   one load of <2 x float>
//
// It touches no element that the accesses did not.
#pragma once

#include <llvm/IR/PassManager.h>

namespace weft::compiler {

class Remarks;
class Shapes;

// The longest run of scattered accesses. Shuffles are cheap within this.
inline constexpr unsigned kRunBytes = 16;

bool could_join_a_run(const llvm::Instruction& access);

// Sets mark::kScattered. Needs: shapes across a vector.
void mark_scattered_accesses(llvm::Function& function, const Shapes& shapes, unsigned width);
// The same for the fields of structures of two to four elements, on a CPU that moves whole structures best. The mark
// holds their number.
void mark_structure_fields(llvm::Function& function, const Shapes& shapes, unsigned width);
// Says which accesses have been joined.
void explain_element_runs(const llvm::Function& function, Remarks& remarks);

struct JoinElements : llvm::PassInfoMixin<JoinElements> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

}  // namespace weft::compiler
