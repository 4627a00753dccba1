#include "compiler/frontend/initialisers.h"

#include <clang/AST/Expr.h>
#include <clang/Sema/Sema.h>

#include <map>
#include <string>
#include <vector>

#include "compiler/frontend/limits.h"

namespace weft::compiler {
namespace {

using llvm::SaturatingAdd;
using llvm::SaturatingMultiply;
using llvm::SaturatingMultiplyAdd;

thread_local uint64_t filled_elements = 0;
thread_local uint64_t padding_bytes = 0;

// Fatal, since whatever follows from the missing initialiser is noise.
void refuse(const clang::ASTContext& context, clang::SourceLocation place, const std::string& reason) {
  clang::DiagnosticsEngine& diagnostics = context.getDiagnostics();
  diagnostics.Report(place, diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Fatal, "%0")) << reason;
}

// An index that depends on a template's parameter is seen again when that is known.
uint64_t index_of(const clang::Expr& index, const clang::ASTContext& context) {
  if (index.isValueDependent() || index.isTypeDependent()) return 0;
  clang::Expr::EvalResult result;
  return index.EvaluateAsInt(result, context) ? result.Val.getInt().getLimitedValue(UINT64_MAX - 1) : 0;
}

uint64_t elements_within(const clang::Stmt* statement, const clang::ASTContext& context);

// The elements that a list's designators skip or repeat, but not those that its inner lists have been charged for.
uint64_t filled_by(llvm::ArrayRef<clang::Expr*> list, const clang::ASTContext& context) {
  std::map<std::vector<uint64_t>, uint64_t> lengths;  // Of each array, by the path to it.
  uint64_t elements = 0;
  uint64_t written = 0;
  for (const clang::Expr* element : list) {
    const auto* designated = llvm::dyn_cast_or_null<clang::DesignatedInitExpr>(element);
    if (!designated) continue;
    std::vector<uint64_t> path;
    uint64_t copies = 1;
    for (const clang::DesignatedInitExpr::Designator& step : designated->designators()) {
      if (step.isFieldDesignator()) {
        path.push_back(reinterpret_cast<uintptr_t>(step.getFieldName()));
        continue;
      }
      const bool is_range = step.isArrayRangeDesignator();
      const uint64_t first =
          index_of(is_range ? *designated->getArrayRangeStart(step) : *designated->getArrayIndex(step), context);
      const uint64_t last = is_range ? std::max(first, index_of(*designated->getArrayRangeEnd(step), context)) : first;
      // Each copy that a range makes has an array of its own.
      uint64_t& length = lengths[path];
      const uint64_t known = copies == 1 ? std::exchange(length, std::max(length, last + 1)) : 0;
      elements = SaturatingMultiplyAdd(last + 1 - std::min(known, last + 1), copies, elements);
      copies = SaturatingMultiply(copies, last - first + 1);
      path.push_back(first);
      ++written;
    }
    if (copies > 1)
      elements = SaturatingMultiplyAdd(copies - 1, elements_within(designated->getInit(), context), elements);
  }
  return elements - std::min(elements, written);
}

// Of all the lists in an expression.
uint64_t elements_within(const clang::Stmt* statement, const clang::ASTContext& context) {
  if (!statement) return 0;
  uint64_t elements = 0;
  if (const auto* list = llvm::dyn_cast<clang::InitListExpr>(statement))
    elements = SaturatingAdd<uint64_t>(list->getNumInits(), filled_by(list->inits(), context));
  for (const clang::Stmt* child : statement->children())
    elements = SaturatingAdd(elements, elements_within(child, context));
  return elements;
}

bool admit(const clang::Sema& sema, clang::SourceLocation place, llvm::ArrayRef<clang::Expr*> list) {
  const uint64_t weight = sema.CurContext->isFunctionOrMethod() ? kFunctionElementWeight : 1;
  filled_elements = SaturatingMultiplyAdd(filled_by(list, sema.Context), weight, filled_elements);
  if (filled_elements <= kMaxFilledElements) return true;
  refuse(sema.Context, place,
         "designated initialisers skip or repeat more than the limit of " + std::to_string(kMaxFilledElements) +
             " elements, or " + std::to_string(kMaxFilledElements / kFunctionElementWeight) + " in functions");
  return false;
}

// A string that initialises an array has the array's type.
void check_strings(const clang::Stmt* statement, const clang::ASTContext& context) {
  if (!statement) return;
  for (const clang::Stmt* child : statement->children()) check_strings(child, context);
  const auto* text = llvm::dyn_cast<clang::StringLiteral>(statement);
  const auto* array = text && !text->getType().isNull() ? context.getAsConstantArrayType(text->getType()) : nullptr;
  if (!array || array->getLimitedSize() <= text->getLength() + uint64_t{1}) return;
  padding_bytes = SaturatingMultiplyAdd<uint64_t>(array->getLimitedSize() - text->getLength() - 1,
                                                  text->getCharByteWidth(), padding_bytes);
  if (padding_bytes > kMaxStringPaddingBytes)
    refuse(context, text->getBeginLoc(),
           "strings are padded with more than the limit of " + std::to_string(kMaxStringPaddingBytes) + " bytes");
}

}  // namespace

void reset_initialiser_limits() { filled_elements = padding_bytes = 0; }

void check_string_padding(const clang::Decl& declaration) {
  const clang::ASTContext& context = declaration.getASTContext();
  if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) {
    check_strings(variable->getInit(), context);
  } else if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
    if (function->doesThisDeclarationHaveABody()) check_strings(function->getBody(), context);
  } else if (const auto* scope = llvm::dyn_cast<clang::DeclContext>(&declaration)) {
    for (const clang::Decl* member : scope->decls()) check_string_padding(*member);
  }
}

// Clang has no hook between parsing a list and filling it in. So the linker wraps the two members of Sema that make
// one, for the parser and for templates.
#define WEFT_SEMA(member) "_ZN5clang4Sema13" member "ENS_14SourceLocationEN4llvm15MutableArrayRefIPNS_4ExprEEES1_"
using MakeList = clang::ExprResult(clang::Sema&, clang::SourceLocation, clang::MultiExprArg, clang::SourceLocation);
MakeList clang_parse_list asm("__real_" WEFT_SEMA("ActOnInitList"));
MakeList clang_build_list asm("__real_" WEFT_SEMA("BuildInitList"));
MakeList checked_parse_list asm("__wrap_" WEFT_SEMA("ActOnInitList"));
MakeList checked_build_list asm("__wrap_" WEFT_SEMA("BuildInitList"));

clang::ExprResult checked_parse_list(clang::Sema& sema, clang::SourceLocation start, clang::MultiExprArg list,
                                     clang::SourceLocation end) {
  return admit(sema, start, list) ? clang_parse_list(sema, start, list, end) : clang::ExprError();
}

clang::ExprResult checked_build_list(clang::Sema& sema, clang::SourceLocation start, clang::MultiExprArg list,
                                     clang::SourceLocation end) {
  return admit(sema, start, list) ? clang_build_list(sema, start, list, end) : clang::ExprError();
}

}  // namespace weft::compiler
