#include <llvm/ADT/STLExtras.h>

#include <array>
#include <map>
#include <tuple>
#include <unordered_set>

#include "compiler/spirv/quirks.h"
#include "compiler/spirv/shims.h"

namespace weft::compiler::spirv {
namespace {

using llvm::ArrayRef;

class ShimMaker {
 public:
  explicit ShimMaker(Module& module) : module_(module), definitions_(module) {}

  void run() {
    for (const Instruction& instruction : module_.instructions)
      if (instruction.decorates_with(spv::DecorationBuiltIn)) built_ins_.insert(instruction[0]);
    for (const Instruction& instruction : module_.instructions) {
      if (instruction.op == spv::OpFunction) output_ = &functions_;
      if (!rewrite_declaration(instruction) && !rewrite_operation(instruction)) emit(instruction);
    }
    llvm::append_range(globals_, functions_);
    module_.instructions = std::move(globals_);
  }

 private:
  // False if the instruction can stay as it is.
  bool rewrite_declaration(const Instruction& instruction) {
    switch (instruction.op) {
      // The translator reads the instructions of all extensions that it knows, and refuses the names of others.
      case spv::OpExtension:
        return true;
      case spv::OpCapability:
        return instruction[0] == spv::CapabilityShaderClockKHR || instruction[0] == spv::CapabilityAtomicFloat16AddEXT;
      case spv::OpExecutionModeId:
        emit({spv::OpExecutionMode, 0, 0, with_literals(instruction, literal_mode(instruction[1]))});
        return true;
      case spv::OpDecorateId:
        emit({spv::OpDecorate, 0, 0, with_literals(instruction, spv::DecorationAlignment)});
        return true;
      case spv::OpDecorate:
        if (instruction[1] == spv::DecorationBuiltIn) emit(import(instruction[0], instruction[2], {}));
        return built_ins_.contains(instruction[0]);
      case spv::OpVariable:
        // All work-items would share a private variable that has an initialiser.
        if (output_ != &functions_ || instruction.operands.size() < 2) return false;
        emit({spv::OpVariable, instruction.type, instruction.result, {instruction[0]}});
        emit({spv::OpStore, 0, 0, {instruction.result, instruction[1]}});
        return true;
      default:
        return false;
    }
  }

  bool rewrite_operation(const Instruction& instruction) {
    const size_t all = instruction.operands.size();
    switch (instruction.op) {
      case spv::OpCopyLogical:
      case spv::OpCompositeConstruct:
      case spv::OpPtrEqual:
      case spv::OpPtrNotEqual:
      case spv::OpIAddCarry:
      case spv::OpISubBorrow:
      case spv::OpUMulExtended:
      case spv::OpSMulExtended:
      case spv::OpBitFieldInsert:
      case spv::OpBitFieldSExtract:
      case spv::OpBitFieldUExtract:
      case spv::OpReadClockKHR:
        return call(instruction, all);
      case spv::OpSizeOf:
      case spv::OpPtrDiff:
        return call(instruction, all, sample_of_pointee(instruction[0]));
      case spv::OpCopyMemory:
        return call(instruction, 2, sample_of_pointee(instruction[0]));
      case spv::OpCopyMemorySized:
      case spv::OpSDotAccSat:
      case spv::OpUDotAccSat:
      case spv::OpSUDotAccSat:
        return call(instruction, 3);
      case spv::OpSDot:
      case spv::OpUDot:
      case spv::OpSUDot:
        return call(instruction, 2);
      // It cannot go from a struct or an array on into a vector.
      case spv::OpCompositeExtract:
        return all > 2 && call(instruction, 1);
      case spv::OpCompositeInsert:
        return all > 3 && call(instruction, 2);
      case spv::OpVectorShuffle:
        return type_of(instruction[0]) != type_of(instruction[1]) && call(instruction, 2);
      case spv::OpShiftLeftLogical:
      case spv::OpShiftRightLogical:
      case spv::OpShiftRightArithmetic:
        return type_of(instruction[1]) != instruction.type && call(instruction, all);
      case spv::OpBitCount:
        return type_of(instruction[0]) != instruction.type && call(instruction, all);
      case spv::OpBitcast:
        return is_pointer(instruction.type) != is_pointer(type_of(instruction[0])) && call(instruction, all);
      case spv::OpAny:
      case spv::OpAll:
        return tests_integers(instruction, definitions_) && call(instruction, 1);
      case spv::OpExtInst:
        return is_printf(instruction, definitions_) && call_printf(instruction);
      case spv::OpGroupAsyncCopy:
        return widen_counts(instruction);
      case spv::OpControlBarrier:
      case spv::OpMemoryBarrier:
        return fix_ordering(instruction);
      default:
        return false;
    }
  }

  static Word literal_mode(Word mode) {
    if (mode == spv::ExecutionModeLocalSizeId) return spv::ExecutionModeLocalSize;
    return mode == spv::ExecutionModeLocalSizeHintId ? spv::ExecutionModeLocalSizeHint
                                                     : spv::ExecutionModeSubgroupsPerWorkgroup;
  }

  Words with_literals(const Instruction& instruction, Word kind) const {
    Words operands = {instruction[0], kind};
    for (size_t index = 2; index < instruction.operands.size(); ++index)
      operands.push_back(definitions_[instruction[index]][0]);
    return operands;
  }

  bool is_pointer(Word type) const { return definitions_[type].op == spv::OpTypePointer; }

  Word type_of(Word value) const {
    const auto sample = sample_types_.find(value);
    return sample == sample_types_.end() ? definitions_[value].type : sample->second;
  }

  // LLVM's pointers do not say what they point to, so the call also gets a value of that type.
  Word sample_of_pointee(Word pointer) {
    const Word type = definitions_.type_of(pointer)[1];
    const Word sample = declare(spv::OpUndef, type, {});
    sample_types_[sample] = type;
    return sample;
  }

  // Adds a type or constant, the first time that it is asked for.
  Word declare(spv::Op op, Word type, const Words& operands) {
    Word& id = declared_[{op, type, operands}];
    if (id == 0) globals_.push_back({op, type, id = module_.new_id(), operands});
    return id;
  }

  static Instruction import(Word id, Word kind, ArrayRef<Word> literals) {
    std::string name = (kShimPrefix + llvm::Twine(id) + "." + llvm::Twine(kind)).str();
    for (const Word literal : literals) name += "." + std::to_string(literal);
    Instruction linkage{spv::OpDecorate, 0, 0, {id, spv::DecorationLinkageAttributes}};
    append_text(linkage.operands, name);
    linkage.operands.push_back(spv::LinkageTypeImport);
    return linkage;
  }

  // The first `value_count` operands are values, and the others literals.
  bool call(const Instruction& instruction, size_t value_count, Word sample = 0) {
    Words arguments(ArrayRef(instruction.operands).take_front(value_count));
    const ArrayRef<Word> literals = ArrayRef(instruction.operands).drop_front(arguments.size());
    if (sample != 0) arguments.push_back(sample);

    const Word result_type = instruction.type != 0 ? instruction.type : declare(spv::OpTypeVoid, 0, {});
    Words signature = {result_type};
    for (const Word argument : arguments) signature.push_back(type_of(argument));
    const Word function_type = declare(spv::OpTypeFunction, 0, signature);
    const Word function = module_.new_id();
    globals_.push_back(import(function, instruction.op, literals));
    globals_.push_back({spv::OpFunction, result_type, function, {spv::FunctionControlMaskNone, function_type}});
    for (const Word type : llvm::drop_begin(signature))
      globals_.push_back({spv::OpFunctionParameter, type, module_.new_id(), {}});
    globals_.push_back({spv::OpFunctionEnd, 0, 0, {}});

    arguments.insert(arguments.begin(), function);
    emit(
        {spv::OpFunctionCall, result_type, instruction.result != 0 ? instruction.result : module_.new_id(), arguments});
    return true;
  }

  // The translator takes only a format in constant memory, and one list of argument types for each module.
  bool call_printf(Instruction instruction) {
    instruction.operands.erase(instruction.operands.begin(), instruction.operands.begin() + 2);
    return call(instruction, instruction.operands.size());
  }

  // The translator itself writes 32-bit strides, which OpenCL C's function does not take.
  bool widen_counts(Instruction copy) {
    for (Word& count : llvm::MutableArrayRef(copy.operands).take_front(5).take_back(2)) {
      if (definitions_.type_of(count)[0] == 64) continue;
      const Word wide = module_.new_id();
      emit({spv::OpUConvert, declare(spv::OpTypeInt, 0, {64, 0}), wide, {count}});
      count = wide;
    }
    emit(std::move(copy));
    return true;
  }

  // Unoptimised code works out a barrier's last two operands as it runs. The strongest ordering serves for any.
  bool fix_ordering(Instruction barrier) {
    constexpr Word kStrongest = Word{spv::MemorySemanticsSequentiallyConsistentMask} |
                                spv::MemorySemanticsWorkgroupMemoryMask | spv::MemorySemanticsCrossWorkgroupMemoryMask;
    for (auto [operand, strongest] : llvm::zip(llvm::MutableArrayRef(barrier.operands).take_back(2),
                                               std::array<Word, 2>{spv::ScopeCrossDevice, kStrongest})) {
      if (definitions_[operand].op != spv::OpConstant)
        operand = declare(spv::OpConstant, type_of(operand), {strongest});
    }
    emit(std::move(barrier));
    return true;
  }

  void emit(Instruction instruction) { output_->push_back(std::move(instruction)); }

  Module& module_;
  const Definitions definitions_;
  std::unordered_set<Word> built_ins_;
  std::map<std::tuple<spv::Op, Word, Words>, Word> declared_;
  std::unordered_map<Word, Word> sample_types_;
  std::vector<Instruction> globals_;
  std::vector<Instruction> functions_;
  std::vector<Instruction>* output_ = &globals_;
};

}  // namespace

void make_shims(Module& module) { ShimMaker(module).run(); }

}  // namespace weft::compiler::spirv
