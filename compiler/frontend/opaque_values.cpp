#include "compiler/frontend/opaque_values.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/Diagnostic.h>

namespace weft::compiler {
namespace {

class Mender final : public clang::DynamicRecursiveASTVisitor {
 public:
  explicit Mender(clang::ASTContext& context) : context_(context), diagnostics_(context.getDiagnostics()) {
    ShouldVisitImplicitCode = true;
  }

  bool VisitCastExpr(clang::CastExpr* cast) override {
    if (cast->getCastKind() == clang::CK_NullToPointer && cast->getType()->isQueueT())
      cast->setCastKind(clang::CK_ZeroToOCLOpaqueType);
    return true;
  }

  bool VisitBinaryOperator(clang::BinaryOperator* comparison) override {
    if (!comparison->isEqualityOp() || !is_handle(*comparison->getLHS()) || !is_handle(*comparison->getRHS()))
      return true;
    comparison->setLHS(as_integer(comparison->getLHS()));
    comparison->setRHS(as_integer(comparison->getRHS()));
    return true;
  }

  bool VisitAsTypeExpr(clang::AsTypeExpr* cast) override {
    for (const clang::QualType type : {cast->getType(), cast->getSrcExpr()->getType()}) {
      if (!type->isOpenCLSpecificType()) continue;
      diagnostics_.Report(cast->getExprLoc(), diagnostics_.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                                                           "%0 has no bits to reinterpret"))
          << type.getUnqualifiedType();
    }
    return true;
  }

 private:
  static bool is_handle(const clang::Expr& value) {
    return value.getType()->isQueueT() || value.getType()->isClkEventT();
  }

  clang::Expr* as_integer(clang::Expr* handle) const {
    return clang::ImplicitCastExpr::Create(context_, context_.getUIntPtrType(), clang::CK_PointerToIntegral, handle,
                                           nullptr, clang::VK_PRValue, {});
  }

  clang::ASTContext& context_;
  clang::DiagnosticsEngine& diagnostics_;
};

}  // namespace

void mend_opaque_values(clang::Decl& declaration) {
  // Languages without blocks have none of these types.
  if (declaration.getLangOpts().Blocks) Mender(declaration.getASTContext()).TraverseDecl(&declaration);
}

}  // namespace weft::compiler
