// The math that kernels call in SLEEF, glibc's libmvec and libm.
//
//   __weft_lanewise_tan_f32.v16(x)   =>   on AVX2, Sleef_finz_tanf8_u35avx2 on each half of x
//
// On one instruction set every width calls the same routine, a scalar call included, and no routine lets one lane's
// input change another's result. So every width gives the same bits.
#include <dlfcn.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <array>
#include <map>
#include <string>
#include <vector>

#include "compiler/ir_contract.h"
#include "compiler/library/library.h"
#include "compiler/library/support_routines.h"
#include "compiler/target/machine.h"

namespace weft::compiler {

namespace {

// SLEEF's routines come with error bounds of 1.0 and 3.5 ulp.
enum class Source : uint8_t { sleef_u10, sleef_u35, libmvec, libm };

struct Routine {
  llvm::StringLiteral name;
  Source source;
  unsigned parameters = 1;
};

// The fastest source that is right on all inputs. builtins/host_routines.h declares these.
constexpr auto kRoutines = std::to_array<Routine>({
    {"cbrt", Source::sleef_u10},
    {"cos", Source::sleef_u35},
    {"exp10", Source::sleef_u10},
    {"expm1", Source::sleef_u10},
    {"fmod", Source::libm, 2},
    {"hypot", Source::sleef_u35, 2},
    {"ldexp", Source::libm, 2},
    {"lgamma", Source::sleef_u10},
    {"log", Source::sleef_u10},
    {"log10", Source::sleef_u10},
    {"log2", Source::sleef_u10},
    {"pow", Source::libmvec, 2},
    {"remainder", Source::libm, 2},
    {"sin", Source::sleef_u35},
    {"tan", Source::sleef_u35},
    {"tgamma", Source::libm},
});

// Keeps LLVM from recognising libm's functions and folding calls of them.
constexpr llvm::StringLiteral kHostPrefix = "host.";

// One function of a host library.
struct Entry {
  std::string symbol;
  unsigned lanes;  // 0 if it takes scalars.
};

const void* find_host_function(const std::string& symbol) { return dlsym(RTLD_DEFAULT, symbol.c_str()); }

Entry entry_for(const Routine& routine, unsigned element_bytes, const target::Target& target) {
  const std::string name = routine.name.str();
  const bool is_float = element_bytes == sizeof(float);
  const std::string c_name = is_float ? name + "f" : name;
  if (routine.source == Source::libm || (routine.source == Source::libmvec && target.libmvec.bytes == 0))
    return {.symbol = c_name, .lanes = 0};

  if (routine.source == Source::libmvec) {
    const unsigned lanes = target.libmvec.bytes / element_bytes;
    const std::string symbol = std::string(target.libmvec.prefix) + std::to_string(lanes) +
                               std::string(routine.parameters, 'v') + "_" + c_name;
    return {.symbol = symbol, .lanes = lanes};
  }

  const unsigned lanes = target.sleef.bytes / element_bytes;
  return {.symbol = std::string(target.sleef.prefix) + name + (is_float ? "f" : "d") + std::to_string(lanes) +
                    (routine.source == Source::sleef_u10 ? "_u10" : "_u35") + std::string(target.sleef.suffix),
          .lanes = lanes};
}

unsigned lanes_of(const llvm::Type* type) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector == nullptr ? 1 : vector->getNumElements();
}

// `count` lanes from `first` on, or one scalar if `count` is 0. Repeats lanes where `value` has too few.
llvm::Value* slice(llvm::IRBuilderBase& builder, llvm::Value* value, unsigned first, unsigned count) {
  if (!value->getType()->isVectorTy()) return count == 0 ? value : builder.CreateVectorSplat(count, value);
  if (count == 0) return builder.CreateExtractElement(value, first);
  llvm::SmallVector<int, 16> mask;
  for (unsigned lane = first; lane < first + count; ++lane)
    mask.push_back(static_cast<int>(lane % lanes_of(value->getType())));
  return builder.CreateShuffleVector(value, mask);
}

// The value of `type` that the parts' leading lanes make.
llvm::Value* join(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> parts, llvm::Type* type) {
  if (!type->isVectorTy()) return slice(builder, parts.front(), 0, 0);
  if (parts.front()->getType()->isVectorTy()) {
    return parts.size() == 1 ? slice(builder, parts.front(), 0, lanes_of(type))
                             : llvm::concatenateVectors(builder, parts);
  }
  llvm::Value* result = llvm::PoisonValue::get(type);
  for (const auto [lane, part] : llvm::enumerate(parts)) result = builder.CreateInsertElement(result, part, lane);
  return result;
}

// Replaces `call` by as many uses of `part` as its lanes need. A part of no lanes takes scalars.
void replace_call(llvm::CallInst& call, const LanewiseInstruction& part) {
  llvm::IRBuilder<> builder(&call);
  // Inactive lanes may hold poison, and the routines branch on their inputs.
  llvm::SmallVector<llvm::Value*, 2> inputs;
  for (llvm::Value* input : call.args()) inputs.push_back(builder.CreateFreeze(input));
  llvm::SmallVector<llvm::Value*, 8> parts;
  for (unsigned first = 0; first < lanes_of(call.getType()); first += std::max(part.lanes, 1U)) {
    llvm::SmallVector<llvm::Value*, 2> arguments;
    for (llvm::Value* input : inputs) arguments.push_back(slice(builder, input, first, part.lanes));
    parts.push_back(part.emit(builder, arguments));
  }
  llvm::AttributeFuncs::updateMinLegalVectorWidthAttr(*call.getFunction(),
                                                      parts.front()->getType()->getPrimitiveSizeInBits());
  call.replaceAllUsesWith(join(builder, parts, call.getType()));
  call.eraseFromParent();
}

LanewiseInstruction declare_routine(llvm::Function& lanewise, const Routine& routine, const target::Target& target) {
  const llvm::Type* result = lanewise.getReturnType();
  const unsigned element_bytes = result->getScalarSizeInBits() / 8;
  // Not a narrower routine for fewer lanes: SLEEF's AVX-512 forms give other NaNs than its AVX2 forms.
  const Entry entry = entry_for(routine, element_bytes, target);

  const auto part_of = [&](llvm::Type* type) -> llvm::Type* {
    return entry.lanes == 0 ? type->getScalarType() : llvm::FixedVectorType::get(type->getScalarType(), entry.lanes);
  };
  const auto parameters = llvm::to_vector(llvm::map_range(lanewise.getFunctionType()->params(), part_of));
  auto* type = llvm::FunctionType::get(part_of(lanewise.getReturnType()), parameters, false);
  llvm::FunctionCallee callee = lanewise.getParent()->getOrInsertFunction((kHostPrefix + entry.symbol).str(), type);
  auto* function = llvm::cast<llvm::Function>(callee.getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  return {entry.lanes, [callee](llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::Value*> arguments) {
            return builder.CreateCall(callee, arguments);
          }};
}

llvm::StringRef routine_name(const llvm::Function& lanewise) {
  return lanewise.getName().drop_front(primitive::kLanewisePrefix.size()).rsplit('_').first;
}

const Routine* find_routine(const llvm::Function& lanewise) {
  const auto* routine = std::ranges::find(kRoutines, routine_name(lanewise), &Routine::name);
  return routine == kRoutines.end() ? nullptr : routine;
}

std::optional<LanewiseInstruction> find_implementation(llvm::Function& lanewise, const target::Target& target) {
  if (const Routine* routine = find_routine(lanewise)) return declare_routine(lanewise, *routine, target);
  return find_instruction(routine_name(lanewise), *lanewise.getReturnType(), target);
}

struct HostSymbols {
  HostSymbols() {
    for (const Routine& routine : kRoutines) {
      for (const target::Target& target : target::all()) {
        add_routine(entry_for(routine, sizeof(float), target).symbol);
        add_routine(entry_for(routine, sizeof(double), target).symbol);
      }
    }
    for (const auto& [name, address] : addresses) list.push_back({.name = name, .address = address});
  }

  // SLEEF can be built without some instruction sets. A kernel that needs one then fails to load, naming the routine.
  void add_routine(const std::string& symbol) {
    if (const void* address = find_host_function(symbol)) addresses[(kHostPrefix + symbol).str()] = address;
  }

  std::map<std::string, const void*> addresses = support_routines();
  std::vector<HostSymbol> list;
};

}  // namespace

void lower_lanewise_calls(llvm::Module& module, const target::Target& target) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (!function.getName().starts_with(primitive::kLanewisePrefix)) continue;
    const std::optional<LanewiseInstruction> part = find_implementation(function, target);
    if (!part) continue;
    while (!function.use_empty()) replace_call(*llvm::cast<llvm::CallInst>(function.user_back()), *part);
    function.eraseFromParent();
  }
}

bool takes_only_scalars(const llvm::Function& lanewise, const target::Target& target) {
  const Routine* routine = find_routine(lanewise);
  return routine != nullptr &&
         entry_for(*routine, lanewise.getReturnType()->getScalarSizeInBits() / 8, target).lanes == 0;
}

std::span<const HostSymbol> host_symbols() {
  static const HostSymbols kSymbols;
  return kSymbols.list;
}

}  // namespace weft::compiler
