// The math that kernels call in SLEEF, glibc's libmvec and libm.
//
//   __weft_lanewise_tan_f32.v16(x)   =>   on AVX2, Sleef_finz_tanf8_u35avx2 on each half of x
//
// On one instruction set every width calls the same routine, a scalar call included, and no routine lets one lane's
// input change another's result. So every width gives the same bits.
#include <dlfcn.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/Module.h>

#include <array>
#include <map>
#include <string>
#include <vector>

#include "compiler/ir_contract.h"
#include "compiler/library/library.h"
#include "compiler/library/support_routines.h"

namespace weft::compiler {

namespace {

using abi::Isa;

// SLEEF's routines come with error bounds of 1.0 and 3.5 ulp.
enum class Source : uint8_t { sleef_u10, sleef_u35, libmvec, libm };

struct Routine {
  llvm::StringLiteral name;
  Source source;
  unsigned parameters = 1;
};

// The fastest source that is right on all inputs. builtins/host_routines.h declares these.
constexpr auto kRoutines = std::to_array<Routine>({
    {"acos", Source::libmvec},       {"acosh", Source::libmvec},   {"asin", Source::libmvec},
    {"asinh", Source::libmvec},      {"atan", Source::libmvec},    {"atan2", Source::libmvec, 2},
    {"atanh", Source::libmvec},      {"cbrt", Source::sleef_u10},  {"cos", Source::sleef_u35},
    {"cosh", Source::libmvec},       {"erf", Source::libmvec},     {"erfc", Source::libmvec},
    {"exp10", Source::sleef_u10},    {"expm1", Source::sleef_u10}, {"fmod", Source::libm, 2},
    {"hypot", Source::sleef_u35, 2}, {"ldexp", Source::libm, 2},   {"lgamma", Source::sleef_u10},
    {"log", Source::sleef_u10},      {"log10", Source::sleef_u10}, {"log1p", Source::sleef_u10},
    {"log2", Source::sleef_u10},     {"pow", Source::libmvec, 2},  {"remainder", Source::libm, 2},
    {"sin", Source::sleef_u35},      {"sinh", Source::libmvec},    {"tan", Source::sleef_u35},
    {"tanh", Source::libmvec},       {"tgamma", Source::libm},
});

// Keeps LLVM from recognising libm's functions and folding calls of them.
constexpr llvm::StringLiteral kHostPrefix = "host.";

// One function of a host library.
struct Entry {
  std::string symbol;
  unsigned lanes;  // 0 if it takes scalars.
};

const void* find_host_function(const std::string& symbol) { return dlsym(RTLD_DEFAULT, symbol.c_str()); }

Entry entry_for(const Routine& routine, unsigned element_bytes, Isa isa) {
  const std::string name = routine.name.str();
  const bool is_float = element_bytes == sizeof(float);
  const std::string c_name = is_float ? name + "f" : name;
  if (routine.source == Source::libm) return {.symbol = c_name, .lanes = 0};

  if (routine.source == Source::libmvec) {
    // Its AVX forms only call the SSE ones twice, and its AVX-512 forms are other algorithms, of untested accuracy.
    const unsigned lanes = (abi::has_fma(isa) ? 32 : 16) / element_bytes;
    const std::string symbol = std::string(abi::has_fma(isa) ? "_ZGVdN" : "_ZGVbN") + std::to_string(lanes) +
                               std::string(routine.parameters, 'v') + "_" + c_name;
    // Before glibc 2.35 it has only pow.
    if (find_host_function(symbol) == nullptr) return {.symbol = c_name, .lanes = 0};
    return {.symbol = symbol, .lanes = lanes};
  }

  // The deterministic forms, in which lanes are independent.
  constexpr std::array kTargets = {"sse4", "avx", "avx2", "avx512f"};
  const unsigned lanes = abi::vector_bytes(isa) / element_bytes;
  return {.symbol = (abi::has_fma(isa) ? "Sleef_finz_" : "Sleef_cinz_") + name + (is_float ? "f" : "d") +
                    std::to_string(lanes) + (routine.source == Source::sleef_u10 ? "_u10" : "_u35") +
                    kTargets.at(static_cast<size_t>(isa)),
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

// Replaces `call` by as many calls of `callee` as its lanes need.
void replace_call(llvm::CallInst& call, llvm::FunctionCallee callee) {
  llvm::IRBuilder<> builder(&call);
  llvm::Type* part_type = callee.getFunctionType()->getReturnType();
  const unsigned count = part_type->isVectorTy() ? lanes_of(part_type) : 0;
  // Inactive lanes may hold poison, and the routines branch on their inputs.
  llvm::SmallVector<llvm::Value*, 2> inputs;
  for (llvm::Value* input : call.args()) inputs.push_back(builder.CreateFreeze(input));
  llvm::SmallVector<llvm::Value*, 8> parts;
  for (unsigned first = 0; first < lanes_of(call.getType()); first += lanes_of(part_type)) {
    llvm::SmallVector<llvm::Value*, 2> arguments;
    for (llvm::Value* input : inputs) arguments.push_back(slice(builder, input, first, count));
    parts.push_back(builder.CreateCall(callee, arguments));
  }
  llvm::AttributeFuncs::updateMinLegalVectorWidthAttr(*call.getFunction(), part_type->getPrimitiveSizeInBits());
  call.replaceAllUsesWith(join(builder, parts, call.getType()));
  call.eraseFromParent();
}

llvm::FunctionCallee declare_routine(llvm::Function& lanewise, const Routine& routine, Isa isa) {
  const llvm::Type* result = lanewise.getReturnType();
  const unsigned element_bytes = result->getScalarSizeInBits() / 8;
  // Not a narrower routine for fewer lanes: SLEEF's AVX-512 forms give other NaNs than its AVX2 forms.
  const Entry entry = entry_for(routine, element_bytes, isa);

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
  return callee;
}

llvm::StringRef routine_name(const llvm::Function& lanewise) {
  return lanewise.getName().drop_front(primitive::kLanewisePrefix.size()).rsplit('_').first;
}

const Routine* find_routine(const llvm::Function& lanewise) {
  const auto* routine = std::ranges::find(kRoutines, routine_name(lanewise), &Routine::name);
  return routine == kRoutines.end() ? nullptr : routine;
}

llvm::FunctionCallee declare_implementation(llvm::Function& lanewise, Isa isa) {
  if (routine_name(lanewise) == "rsqrt_estimate") {
    const bool wide = isa >= Isa::avx && lanes_of(lanewise.getReturnType()) > 4;
    return llvm::Intrinsic::getOrInsertDeclaration(
        lanewise.getParent(), wide ? llvm::Intrinsic::x86_avx_rsqrt_ps_256 : llvm::Intrinsic::x86_sse_rsqrt_ps);
  }
  const Routine* routine = find_routine(lanewise);
  return routine == nullptr ? llvm::FunctionCallee() : declare_routine(lanewise, *routine, isa);
}

struct HostSymbols {
  HostSymbols() {
    for (const Routine& routine : kRoutines) {
      for (const Isa isa : {Isa::sse41, Isa::avx, Isa::avx2, Isa::avx512}) {
        add_routine(entry_for(routine, sizeof(float), isa).symbol);
        add_routine(entry_for(routine, sizeof(double), isa).symbol);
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

void lower_lanewise_calls(llvm::Module& module, abi::Isa isa) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (!function.getName().starts_with(primitive::kLanewisePrefix)) continue;
    llvm::FunctionCallee callee = declare_implementation(function, isa);
    if (!callee) continue;
    while (!function.use_empty()) replace_call(*llvm::cast<llvm::CallInst>(function.user_back()), callee);
    function.eraseFromParent();
  }
}

bool takes_only_scalars(const llvm::Function& lanewise, abi::Isa isa) {
  const Routine* routine = find_routine(lanewise);
  return routine != nullptr && entry_for(*routine, lanewise.getReturnType()->getScalarSizeInBits() / 8, isa).lanes == 0;
}

std::span<const HostSymbol> host_symbols() {
  static const HostSymbols kSymbols;
  return kSymbols.list;
}

}  // namespace weft::compiler
