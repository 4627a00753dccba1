// Emits what all checks need: the fields of the abi::CheckFrame, the work-item's ids, and reports.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <map>
#include <tuple>

#include "abi/checks.h"
#include "compiler/check/source_places.h"
#include "compiler/check_table.h"

namespace weft::compiler {

// Marks an instruction whose memory is Weft's own, so that no check looks at it or at the pointer that it gives.
void trust(llvm::Instruction& instruction);
bool is_trusted(const llvm::Instruction& instruction);

// Every number that it takes or gives has 64 bits. It always inserts before an instruction.
class CheckBuilder : public llvm::IRBuilder<> {
 public:
  CheckBuilder(llvm::Function& kernel, CheckTable& table)
      : IRBuilder(kernel.getContext()), kernel(kernel), table(table) {}

  llvm::Function& kernel;
  CheckTable& table;

  // Adds the site, at the instruction's place in the source, unless the table has it. No two barriers share a site.
  uint32_t site_of(const llvm::Instruction& instruction, CheckSite site);

  // Emits `body` under a condition, and goes on after it.
  void when(llvm::Value* condition, llvm::function_ref<void()> body, llvm::MDNode* weights = nullptr);
  void rarely(llvm::Value* condition, llvm::function_ref<void()> body);
  // Gives the value of `body` where the condition holds, and zero elsewhere.
  llvm::Value* zero_unless(llvm::Value* condition, llvm::function_ref<llvm::Value*()> body, bool is_rare = false);
  // Emits a loop of `count` turns, which may be none.
  void repeat(llvm::Value* count, llvm::function_ref<void(llvm::Value* turn)> body);

  llvm::Value* report(abi::Fault fault, uint32_t site, llvm::ArrayRef<llvm::Value*> values);

  // A load of something that does not change while the kernel runs.
  llvm::Value* load_fixed(llvm::Type* type, llvm::Value* base, uint64_t offset);
  llvm::Value* item();  // The linear local id.
  llvm::Value* group();
  llvm::Value* group_size();

  // Once the kernel is flat: ends a block after each barrier, and makes room at the start. The rest need this.
  void start_kernel();
  llvm::ArrayRef<llvm::CallInst*> barriers() const { return barriers_; }
  llvm::Value* barriers_passed();
  llvm::Value* frame_field(size_t offset);
  llvm::Value* object_field(llvm::Value* object, size_t offset);

 private:
  llvm::Function* reporter(llvm::ArrayRef<llvm::Value*> arguments);
  llvm::Value* launch();
  llvm::Value* frame();
  llvm::Value* ask(llvm::StringRef function, unsigned dimension);
  llvm::Value* once(llvm::Value*& value, llvm::function_ref<llvm::Value*()> emit);

  SourcePlaces places_;
  std::map<std::tuple<const void*, Operation, uint64_t, uint64_t, uint64_t, bool>, uint32_t> sites_;
  std::map<std::pair<uint64_t, size_t>, llvm::Value*> fields_;  // By object and offset.
  llvm::SmallVector<llvm::CallInst*> barriers_;
  bool has_started_ = false;
  llvm::Value* item_ = nullptr;
  llvm::Value* group_ = nullptr;
  llvm::Function* reporter_ = nullptr;
  llvm::AllocaInst* barriers_passed_ = nullptr;
};

}  // namespace weft::compiler
