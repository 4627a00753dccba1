#include "compiler/frontend/run_clang.h"

#include <clang/AST/Attr.h>
#include <clang/AST/Decl.h>
#include <clang/AST/Expr.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <clang/Parse/ParseAST.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <tuple>

#include "compiler/frontend/clang_arguments.h"
#include "compiler/frontend/initialisers.h"
#include "compiler/frontend/intel_functions.h"
#include "compiler/frontend/limits.h"
#include "compiler/frontend/opaque_values.h"
#include "compiler/frontend/source_files.h"
#include "compiler/frontend/variable_names.h"
#include "target/capabilities.h"

namespace weft::compiler {
namespace {

void report_error(clang::DiagnosticsEngine& diagnostics, const clang::Decl& place, const llvm::Twine& message) {
  diagnostics.Report(place.getLocation(), diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0"))
      << message.str();
}

// Keeps functions from the IR generator until the source is parsed, when changing them can cause no warning.
class FunctionAdjuster final : public clang::MultiplexConsumer {
 public:
  FunctionAdjuster(std::unique_ptr<clang::ASTConsumer> generator, bool is_whole_program)
      : MultiplexConsumer(std::move(generator)), is_whole_program_(is_whole_program) {}

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      check_string_padding(*declaration);
      mend_opaque_values(*declaration);
    }
    auto* function = group.isSingleDecl() ? llvm::dyn_cast<clang::FunctionDecl>(group.getSingleDecl()) : nullptr;
    if (!function || !function->doesThisDeclarationHaveABody()) return MultiplexConsumer::HandleTopLevelDecl(group);
    functions_.push_back(function);
    return true;
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    for (clang::FunctionDecl* function : functions_) {
      adjust(*function);
      // C++ has linkage rules of its own, and libraries of inline functions, which are generated only if used.
      if (is_whole_program_ && !context.getLangOpts().CPlusPlus && !function->hasAttr<clang::DeviceKernelAttr>())
        make_internal(*function);
    }
    for (clang::FunctionDecl* function : functions_)
      MultiplexConsumer::HandleTopLevelDecl(clang::DeclGroupRef(function));
    MultiplexConsumer::HandleTranslationUnit(context);
  }

 private:
  // Clang generates an internal function only if it is used, and programs include large libraries.
  static void make_internal(clang::FunctionDecl& function) {
    for (clang::FunctionDecl* declaration : function.redecls()) {
      declaration->addAttr(clang::InternalLinkageAttr::CreateImplicit(function.getASTContext()));
      declaration->invalidateCachedLinkage();
    }
  }

  static void adjust(clang::FunctionDecl& function) {
    // For an `inline` function of either kind, Clang would leave the definition to another file.
    if (function.isInlined()) function.dropAttr<clang::NoInlineAttr>();
    if (function.hasAttr<clang::DeviceKernelAttr>()) function.setInlineSpecified(false);

    // Clang 22 refuses `event_t events[2] = {0, 0}` without saying so, and then crashes on it.
    clang::DiagnosticsEngine& diagnostics = function.getASTContext().getDiagnostics();
    for (const clang::Decl* local : function.decls()) {
      const auto* variable = llvm::dyn_cast<clang::VarDecl>(local);
      if (variable && variable->hasInit() && variable->getInit()->containsErrors() && !diagnostics.hasErrorOccurred())
        report_error(diagnostics, *variable, "this initialiser is not supported; assign the elements one by one");
    }
  }

  bool is_whole_program_;
  std::vector<clang::FunctionDecl*> functions_;
};

class PreprocessorWatcher final : public clang::PPCallbacks {
 public:
  PreprocessorWatcher(clang::DiagnosticsEngine& diagnostics, bool& reads_clock)
      : diagnostics_(diagnostics), reads_clock_(reads_clock) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& macro, clang::SourceRange,
                    const clang::MacroArgs*) override {
    if (macro.getMacroInfo()->isBuiltinMacro() &&
        llvm::is_contained({"__DATE__", "__TIME__", "__TIMESTAMP__"}, name.getIdentifierInfo()->getName()))
      reads_clock_ = true;
  }

  // A program may enable any of the device's extensions, but Clang warns of those for which it needs no pragma.
  void PragmaOpenCLExtension(clang::SourceLocation name_place, const clang::IdentifierInfo* name,
                             clang::SourceLocation state_place, unsigned) override {
    const auto is_named = [&](const target::Capability& extension) {
      return name->isStr(llvm::StringRef(extension.name));
    };
    if (llvm::none_of(target::kExtensions, is_named)) return;
    diagnostics_.pushMappings(name_place);
    diagnostics_.setSeverityForGroup(clang::diag::Flavor::WarningOrError, "ignored-pragmas",
                                     clang::diag::Severity::Ignored, name_place);
    diagnostics_.popMappings(state_place);
  }

 private:
  clang::DiagnosticsEngine& diagnostics_;
  bool& reads_clock_;
};

// Drives Clang's IR generator directly. EmitLLVMOnlyAction would also set up a back end and verify the module.
class TranslateAction final : public clang::ASTFrontendAction {
 public:
  TranslateAction(llvm::LLVMContext& context, const BuildOptions& options, Translation& result)
      : context_(context), options_(options), result_(result) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler, llvm::StringRef) override {
    enforce_limits(compiler.getPreprocessor());
    reset_initialiser_limits();
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<PreprocessorWatcher>(compiler.getDiagnostics(), result_.reads_clock));

    // As if the source began with a #line, so that messages do not show its imaginary folder.
    clang::SourceManager& sources = compiler.getSourceManager();
    sources.AddLineNote(sources.getLocForStartOfFile(sources.getMainFileID()), 2,
                        sources.getLineTableFilenameID(source_name()), false, false, clang::SrcMgr::C_User);

    std::unique_ptr<clang::CodeGenerator> generator(clang::CreateLLVMCodeGen(
        compiler.getDiagnostics(), kSourceName, compiler.getVirtualFileSystemPtr(), compiler.getHeaderSearchOpts(),
        compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(), context_));
    generator_ = generator.get();
    return std::make_unique<FunctionAdjuster>(std::move(generator), options_.is_whole_program);
  }

  llvm::StringRef source_name() const {
    return options_.source_name.empty() ? llvm::StringRef(kSourceName) : options_.source_name;
  }

  void EndSourceFileAction() override {
    result_.module = std::unique_ptr<llvm::Module>(generator_->ReleaseModule());
    if (!result_.module || !options_.embeds_source) return;
    name_variables(*result_.module, getCompilerInstance().getASTContext());
    embed_source(*result_.module);
  }

  // Clang's own option for this leaves out the source, whose name is that of no file.
  void embed_source(llvm::Module& module) {
    const clang::SourceManager& sources = getCompilerInstance().getSourceManager();
    llvm::StringMap<llvm::StringRef> texts;
    for (const auto& [file, contents] : llvm::make_range(sources.fileinfo_begin(), sources.fileinfo_end()))
      texts[file.getName()] = contents->getBufferDataIfLoaded().value_or("");
    for (const StandardHeader& header : standard_headers()) texts.erase(header.path);
    texts.erase((kEmbeddedFolder + kSourceName).str());
    texts[source_name()] = sources.getBufferData(sources.getMainFileID());
    replace_source_files(module, [&](llvm::DIFile& file) {
      const llvm::StringRef text = texts.lookup(file.getFilename());
      return text.empty() ? &file : llvm::DIFile::get(context_, file.getFilename(), file.getDirectory(), {}, text);
    });
  }

  // The inherited version would have Clang move deep recursion to new threads, whose stacks are smaller than ours.
  void ExecuteAction() override {
    getCompilerInstance().createSema(getTranslationUnitKind(), nullptr);
    offer_intel_functions(getCompilerInstance().getSema());
    clang::ParseAST(getCompilerInstance().getSema());
    if (generator_->GetModule()) refuse_reserved_names(*generator_->GetModule());
  }

  // With an assembly label, a declaration can name any intrinsic, under any type.
  void refuse_reserved_names(const llvm::Module& module) {
    clang::DiagnosticsEngine& diagnostics = getCompilerInstance().getDiagnostics();
    for (const llvm::GlobalValue& value : module.global_values()) {
      if (!value.getName().starts_with("llvm.")) continue;
      if (const clang::Decl* declaration = generator_->GetDeclForMangledName(value.getName()))
        report_error(diagnostics, *declaration, "the name '" + value.getName() + "' is reserved");
    }
  }

  llvm::LLVMContext& context_;
  const BuildOptions& options_;
  Translation& result_;
  clang::CodeGenerator* generator_ = nullptr;
};

// On a last line with no newline, Clang finds each column by counting, and some programs are one long line.
std::unique_ptr<llvm::MemoryBuffer> with_final_newline(llvm::StringRef text) {
  auto buffer = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(text.size() + 1);
  if (!buffer) llvm::report_bad_alloc_error("no memory for the source");
  *llvm::copy(text, buffer->getBufferStart()) = '\n';
  return buffer;
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> make_file_system(llvm::StringRef source,
                                                                 std::span<const EmbeddedHeader> headers,
                                                                 IncludedFiles& included_files) {
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  memory->addFile(kEmbeddedFolder + kSourceName, 0, with_final_newline(source));
  for (const StandardHeader& header : standard_headers())
    memory->addFile(header.path, 0, llvm::MemoryBuffer::getMemBuffer(header.text));
  // Of two headers with one name, the first stays, as the specification asks.
  for (const EmbeddedHeader& header : headers) {
    const llvm::StringRef folder = header.name.starts_with('/') ? "" : kEmbeddedFolder.data();
    memory->addFile(folder + header.name, 0, with_final_newline(header.text));
  }

  auto files = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(make_recording_disk(included_files));
  files->pushOverlay(memory);
  // An overlay takes the disk's working folder. Relative paths are to reach only the disk, wherever the process is.
  std::ignore = memory->setCurrentWorkingDirectory("/<nowhere>");
  return files;
}

// CompilerInstance::ExecuteAction would do this too. But it prints a count of errors, and also moves recursion.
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
  // Under any other ABI, Clang has a program-scope variable's destructor called on a null pointer. Layouts and mangled
  // names follow the target, and not this setting.
  compiler.getLangOpts().CXXABI = clang::TargetCXXABI::WebAssembly;
  compiler.getCodeGenOpts().EmitDeclMetadata = options.embeds_source;

  compiler.setVirtualFileSystem(make_file_system(source, headers, result.included_files));
  compiler.createDiagnostics(&printer, /*ShouldOwnClient=*/false);
  TranslateAction action(context, options, result);
  run(compiler, action);
  if (compiler.getDiagnostics().hasErrorOccurred()) result.module.reset();
  return result;
}

}  // namespace weft::compiler
