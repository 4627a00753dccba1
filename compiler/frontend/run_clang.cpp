#include "compiler/frontend/run_clang.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Decl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "compiler/frontend/clang_arguments.h"
#include "compiler/frontend/limits.h"

namespace weft::compiler {
namespace {

// Sees each declaration before the code generator does.
class DeclarationAdjuster final : public clang::ASTConsumer {
 public:
  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (!function || !function->isInlined()) continue;
      // In both cases C leaves the definition to another file, and Clang would emit none.
      if (function->hasAttr<clang::DeviceKernelAttr>()) function->setInlineSpecified(false);
      function->dropAttr<clang::NoInlineAttr>();
    }
    return true;
  }
};

class ClockWatcher final : public clang::PPCallbacks {
 public:
  explicit ClockWatcher(bool& reads_clock) : reads_clock_(reads_clock) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& macro, clang::SourceRange,
                    const clang::MacroArgs*) override {
    if (macro.getMacroInfo()->isBuiltinMacro() &&
        llvm::is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__"}, name.getIdentifierInfo()->getName()))
      reads_clock_ = true;
  }

 private:
  bool& reads_clock_;
};

// Drives Clang's IR generator directly. EmitLLVMOnlyAction would also set up a back end and verify the module.
class TranslateAction final : public clang::ASTFrontendAction {
 public:
  TranslateAction(llvm::LLVMContext& context, Translation& result) : context_(context), result_(result) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler, llvm::StringRef) override {
    enforce_limits(compiler.getPreprocessor());
    compiler.getPreprocessor().addPPCallbacks(std::make_unique<ClockWatcher>(result_.reads_clock));

    // As if the source began with a #line, so that messages do not show its imaginary folder.
    clang::SourceManager& sources = compiler.getSourceManager();
    sources.AddLineNote(sources.getLocForStartOfFile(sources.getMainFileID()), 2,
                        sources.getLineTableFilenameID(kSourceName), false, false, clang::SrcMgr::C_User);

    std::unique_ptr<clang::CodeGenerator> generator(clang::CreateLLVMCodeGen(
        compiler.getDiagnostics(), kSourceName, compiler.getVirtualFileSystemPtr(), compiler.getHeaderSearchOpts(),
        compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(), context_));
    generator_ = generator.get();
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::make_unique<DeclarationAdjuster>());
    consumers.push_back(std::move(generator));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void EndSourceFileAction() override { result_.module = std::unique_ptr<llvm::Module>(generator_->ReleaseModule()); }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    if (generator_->GetModule()) refuse_reserved_names(*generator_->GetModule());
  }

  // With an assembly label, a declaration can name any intrinsic, under any type.
  void refuse_reserved_names(const llvm::Module& module) {
    clang::DiagnosticsEngine& diagnostics = getCompilerInstance().getDiagnostics();
    for (const llvm::GlobalValue& value : module.global_values()) {
      if (!value.getName().starts_with("llvm.")) continue;
      if (const clang::Decl* declaration = generator_->GetDeclForMangledName(value.getName())) {
        const unsigned id = diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "the name '%0' is reserved");
        diagnostics.Report(declaration->getLocation(), id) << value.getName();
      }
    }
  }

  llvm::LLVMContext& context_;
  Translation& result_;
  clang::CodeGenerator* generator_ = nullptr;
};

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> make_file_system(llvm::StringRef source,
                                                                 std::span<const EmbeddedHeader> headers,
                                                                 IncludedFiles& included_files) {
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  memory->addFile(kEmbeddedFolder + kSourceName, 0, llvm::MemoryBuffer::getMemBufferCopy(source));
  for (const StandardHeader& header : standard_headers())
    memory->addFile(header.path, 0, llvm::MemoryBuffer::getMemBuffer(header.text));
  // Of two headers with one name, the first stays, as the specification asks.
  for (const EmbeddedHeader& header : headers) {
    const llvm::StringRef folder = header.name.starts_with('/') ? "" : kEmbeddedFolder.data();
    memory->addFile(folder + header.name, 0, llvm::MemoryBuffer::getMemBuffer(header.text));
  }

  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(make_recording_disk(included_files));
  files->pushOverlay(memory);
  // An overlay takes the disk's working folder. Relative paths are to reach only the disk, wherever the process is.
  memory->setCurrentWorkingDirectory("/<nowhere>");
  return files;
}

// CompilerInstance::ExecuteAction would do this too. But it prints a count of errors, and has Clang move deep
// recursion to new threads with smaller stacks than this one's.
void run(clang::CompilerInstance& compiler, clang::FrontendAction& action) {
  if (!compiler.createTarget() || !action.BeginSourceFile(compiler, compiler.getFrontendOpts().Inputs.front())) return;
  llvm::cantFail(action.Execute());
  action.EndSourceFile();
}

}  // namespace

Translation run_clang(llvm::LLVMContext& context, llvm::StringRef source, const BuildOptions& options,
                      std::span<const EmbeddedHeader> headers) {
  Translation result;
  const auto is_too_long = [](const EmbeddedHeader& header) { return header.text.size() > kMaxSourceBytes; };
  if (source.size() > kMaxSourceBytes || llvm::any_of(headers, is_too_long)) {
    result.log = "error: the source is longer than the limit of " + std::to_string(kMaxSourceBytes) + " bytes\n";
    return result;
  }

  const std::vector<std::string> arguments = clang_arguments(options);
  const auto pointers = llvm::map_to_vector(arguments, [](const std::string& argument) { return argument.c_str(); });
  llvm::raw_string_ostream log(result.log);
  clang::CompilerInstance compiler;
  clang::TextDiagnosticPrinter printer(log, compiler.getDiagnosticOpts());
  clang::DiagnosticsEngine argument_diagnostics(clang::DiagnosticIDs::create(), compiler.getDiagnosticOpts(), &printer,
                                                /*ShouldOwnClient=*/false);
  if (!clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), pointers, argument_diagnostics))
    return result;
  // Or `#pragma clang __debug crash` would do as it says.
  compiler.getPreprocessorOpts().DisablePragmaDebugCrash = true;

  compiler.setVirtualFileSystem(make_file_system(source, headers, result.included_files));
  compiler.createDiagnostics(&printer, /*ShouldOwnClient=*/false);
  TranslateAction action(context, result);
  run(compiler, action);
  if (compiler.getDiagnostics().hasErrorOccurred()) result.module.reset();
  return result;
}

}  // namespace weft::compiler
