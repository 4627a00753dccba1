#include "compiler/frontend/intel_functions.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Sema/ExternalSemaSource.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

#include <vector>

namespace weft::compiler {
namespace {

using clang::QualType;
using llvm::StringRef;

constexpr llvm::StringLiteral kPrefix = "intel_sub_group_";

// The result, and then the parameters.
using Signature = std::vector<QualType>;

std::vector<QualType> scalar_types(const clang::ASTContext& context) {
  return {context.CharTy, context.UnsignedCharTy, context.ShortTy, context.UnsignedShortTy,
          context.IntTy,  context.UnsignedIntTy,  context.LongTy,  context.UnsignedLongTy,
          context.HalfTy, context.FloatTy,        context.DoubleTy};
}

// They take `count` values and a lane.
std::vector<Signature> moves(clang::ASTContext& context, unsigned count) {
  std::vector<Signature> signatures;
  for (const QualType element : scalar_types(context)) {
    for (const unsigned width : {1, 2, 3, 4, 8, 16})
      signatures.emplace_back(count + 1, width == 1 ? element : context.getExtVectorType(element, width))
          .push_back(context.UnsignedIntTy);
  }
  return signatures;
}

std::vector<Signature> block_accesses(clang::ASTContext& context, QualType element, unsigned width, bool writes) {
  const QualType data = width == 1 ? element : context.getExtVectorType(element, width);
  std::vector<Signature> signatures;
  const auto add = [&](Signature place) {
    place.insert(place.begin(), writes ? QualType(context.VoidTy) : data);
    if (writes) place.push_back(data);
    signatures.push_back(std::move(place));
  };
  for (const clang::LangAS space : {clang::LangAS::opencl_global, clang::LangAS::opencl_local})
    add({context.getPointerType(context.getAddrSpaceQualType(writes ? element : element.withConst(), space))});
  const QualType coordinates = context.getExtVectorType(context.IntTy, 2);
  add({writes ? context.OCLImage2dWOTy : context.OCLImage2dROTy, coordinates});
  if (context.getLangOpts().getOpenCLCompatibleVersion() >= 200) add({context.OCLImage2dRWTy, coordinates});
  return signatures;
}

using Overloads = llvm::function_ref<std::vector<Signature>()>;

// Names lack the prefix.
void for_each_function(clang::ASTContext& context, llvm::function_ref<void(const llvm::Twine&, Overloads)> visit) {
  for (const char* name : {"broadcast", "shuffle", "shuffle_xor"}) visit(name, [&] { return moves(context, 1); });
  for (const char* name : {"shuffle_up", "shuffle_down"}) visit(name, [&] { return moves(context, 2); });
  const auto of_one_scalar = [&] {
    std::vector<Signature> signatures;
    for (const QualType type : scalar_types(context)) signatures.emplace_back(2, type);
    return signatures;
  };
  for (const StringRef kind : {"reduce_", "scan_inclusive_", "scan_exclusive_"})
    for (const char* operation : {"add", "min", "max"}) visit(kind + operation, of_one_scalar);
  for (const auto& [suffix, element] : {std::pair{"", context.UnsignedIntTy},
                                        {"_uc", context.UnsignedCharTy},
                                        {"_us", context.UnsignedShortTy},
                                        {"_ui", context.UnsignedIntTy},
                                        {"_ul", context.UnsignedLongTy}}) {
    for (const unsigned width : {1, 2, 4, 8, 16}) {
      const std::string form = suffix + (width == 1 ? "" : std::to_string(width));
      visit("block_read" + form, [&] { return block_accesses(context, element, width, /*writes=*/false); });
      visit("block_write" + form, [&] { return block_accesses(context, element, width, /*writes=*/true); });
    }
  }
}

clang::FunctionDecl* declare(clang::ASTContext& context, clang::IdentifierInfo* name,
                             llvm::ArrayRef<QualType> signature, clang::SourceLocation place) {
  const clang::FunctionProtoType::ExtProtoInfo convention(context.getDefaultCallingConvention(false, false));
  const QualType type = context.getFunctionType(signature.front(), signature.drop_front(), convention);
  auto* function = clang::FunctionDecl::Create(context, context.getTranslationUnitDecl(), place, place, name, type,
                                               nullptr, clang::SC_Extern);
  std::vector<clang::ParmVarDecl*> parameters;
  for (const QualType parameter : signature.drop_front()) {
    auto* added =
        clang::ParmVarDecl::Create(context, function, {}, {}, nullptr, parameter, nullptr, clang::SC_None, nullptr);
    added->setScopeInfo(0, parameters.size());
    parameters.push_back(added);
  }
  function->setParams(parameters);
  function->setImplicit();
  function->addAttr(clang::OverloadableAttr::CreateImplicit(context));
  context.getTranslationUnitDecl()->addDecl(function);
  return function;
}

class IntelFunctions final : public clang::ExternalSemaSource {
 public:
  // Clang calls this for a name that it has not found.
  bool LookupUnqualified(clang::LookupResult& result, clang::Scope* /*scope*/) override {
    clang::IdentifierInfo* identifier = result.getLookupName().getAsIdentifierInfo();
    StringRef name = identifier ? identifier->getName() : "";
    if (result.getLookupKind() != clang::Sema::LookupOrdinaryName || !name.consume_front(kPrefix)) return false;
    clang::Sema& sema = result.getSema();
    for_each_function(sema.Context, [&](const llvm::Twine& known, Overloads overloads) {
      if (known.str() != name) return;
      for (const Signature& signature : overloads()) {
        clang::FunctionDecl* function = declare(sema.Context, identifier, signature, result.getNameLoc());
        sema.TUScope->AddDecl(function);
        sema.IdResolver.AddDecl(function);
        result.addDecl(function);
      }
    });
    result.resolveKind();
    return !result.empty();
  }
};

}  // namespace

void offer_intel_functions(clang::Sema& sema) {
  if (!sema.getLangOpts().CPlusPlus) return sema.addExternalSource(llvm::makeIntrusiveRefCnt<IntelFunctions>());
  // Clang does not ask for a qualified name.
  for_each_function(sema.Context, [&](const llvm::Twine& name, Overloads overloads) {
    clang::IdentifierInfo& identifier = sema.Context.Idents.get((kPrefix + name).str());
    for (const Signature& signature : overloads()) declare(sema.Context, &identifier, signature, {});
  });
}

}  // namespace weft::compiler
