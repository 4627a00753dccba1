#include "tools/weftc/diagnose.h"

#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <iostream>
#include <limits>
#include <optional>
#include <system_error>

#include "compiler/spirv_tools.h"
#include "runtime/base/error.h"
#include "runtime/base/host.h"
#include "runtime/base/settings.h"
#include "runtime/core/platform.h"
#include "scheduler/allowance.h"
#include "tools/weftc/loader.h"
#include "tools/weftc/trial.h"

namespace weft::weftc {
namespace {

namespace fs = std::filesystem;

constexpr const char* kPlatformLibrary = "libweft.so";

std::string shell_word(const std::string& text) {
  std::string word = "'";
  for (const char c : text) word.append(c == '\'' ? "'\\''" : std::string(1, c));
  return word + "'";
}

// A stray carriage return in a vendor's file is then there to see.
std::string printable(std::string_view text) {
  std::string shown;
  for (const unsigned char c : text)
    shown.append(c < ' ' ? std::string{'^', static_cast<char>(c + '@')} : std::string(1, static_cast<char>(c)));
  return shown;
}

// Each line is out before the next step begins, which may crash.
class Report {
 public:
  static void detail(std::string_view text) { print("", text); }
  static void good(std::string_view text) { print("ok", text); }

  static void note(std::string_view text, std::string_view remedy) {
    print("note", text);
    detail(join("Remedy: ", remedy));
  }

  void fail(std::string_view text, std::string_view remedy) {
    print("FAILED", text);
    detail(join("Remedy: ", remedy));
    is_clean_ = false;
  }

  bool is_clean() const { return is_clean_; }

 private:
  static void print(std::string label, std::string_view text) {
    label.resize(8, ' ');
    std::cout << label << printable(text) << '\n' << std::flush;
  }

  bool is_clean_ = true;
};

class Diagnosis {
 public:
  bool run(const std::string& loader_name) {
    const std::optional<Library> own = load_own_library();
    cl_platform_id platform = find_through_loader(loader_name, own);
    if (platform == nullptr && own) {
      for (cl_platform_id own_platform : own->platforms("clIcdGetPlatformIDsKHR")) platform = own_platform;
    }
    if (platform != nullptr) examine(platform);
    return report_.is_clean();
  }

 private:
  // The executable's run path leads to it.
  std::optional<Library> load_own_library() try {
    const Library own(kPlatformLibrary);
    Report::good(join("Weft " WEFT_VERSION " loads: ", own.path().string()));
    return own;
  } catch (const std::runtime_error& error) {
    report_.fail(join("Weft does not load: ", error.what()),
                 "install the library that is missing. If a version of glibc is, or a file of Weft's own, install the "
                 "tarball or the wheel, which need only glibc 2.28.");
    return std::nullopt;
  }

  cl_platform_id find_through_loader(const std::string& name, const std::optional<Library>& own) {
    std::optional<Library> loader;
    try {
      loader.emplace(name);
    } catch (const std::runtime_error& error) {
      report_.fail(join("There is no OpenCL loader: ", error.what()),
                   "install one: ocl-icd-libopencl1 with apt, ocl-icd with dnf or conda, or pyopencl with pip. The "
                   "tarball has its own: source its env.sh.");
      return nullptr;
    }
    Report::good(join("Loader: ", loader->path().string()));
    const Vendors vendors = find_vendors(*loader);
    Report::good(join("Vendors: ", vendors.place.string(), ", chosen by ",
                      vendors.variable.empty() ? "the loader" : vendors.variable));
    for (const Vendor& vendor : vendors.all)
      Report::detail(join(vendor.named_by, ": ", vendor.library.empty() ? "(empty or unreadable)" : vendor.library));

    cl_platform_id weft = nullptr;
    std::string names;
    for (cl_platform_id platform : loader->platforms("clGetPlatformIDs")) {
      const std::string platform_name = platform_text(platform, CL_PLATFORM_NAME);
      names += join(names.empty() ? "" : ", ", platform_name);
      if (platform_name == core::kVendor && weft == nullptr) weft = platform;
    }
    if (weft == nullptr) {
      explain_absence(names.empty() ? "none" : names, vendors, own);
    } else {
      Report::good(join("Platforms: ", names));
      if (own) compare_libraries(weft, *own, vendors);
    }
    return weft;
  }

  void explain_absence(const std::string& names, const Vendors& vendors, const std::optional<Library>& own) {
    const std::string finding = join("Weft is not among the loader's platforms: ", names);
    if (!own) return report_.fail(finding, "first mend Weft's library, as above.");
    for (const Vendor& vendor : vendors.all) {
      if (vendor.library.find(kPlatformLibrary) == std::string::npos) continue;
      try {
        const Library named(vendor.library);
      } catch (const std::runtime_error& error) {
        return report_.fail(join(finding, ". ", vendor.named_by, " names a library that does not load: ", error.what()),
                            join("make it name ", own->path().string(), ", with nothing else on the line."));
      }
    }
    report_.fail(finding, way_to_register(vendors, *own));
  }

  static std::string way_to_register(const Vendors& vendors, const Library& own) {
    const fs::path script = (own.path() / "../../../env.sh").lexically_normal();
    if (fs::exists(script)) return join("in each shell, run: . ", shell_word(script));
    const std::string library = shell_word(own.path());
    const std::string alone = join("to use Weft alone, run: export OCL_ICD_VENDORS=", library);
    if (!vendors.variable.empty()) return join("unset ", vendors.variable, ", which hides other vendors; or, ", alone);
    return join("as the folder's owner, run: mkdir -p ", shell_word(vendors.place), " && echo ", library, " > ",
                shell_word(vendors.place / "weft.icd"), "; or, ", alone);
  }

  static void compare_libraries(cl_platform_id platform, const Library& own, const Vendors& vendors) {
    Dl_info listed{};
    dladdr(&functions_of(platform), &listed);
    if (fs::weakly_canonical(listed.dli_fname) == own.path()) return;
    Report::note(join("Applications get another Weft, which the next lines are about: ", listed.dli_fname),
                 join("remove that one, or ", way_to_register(vendors, own)));
  }

  void examine(cl_platform_id platform) {
    cl_device_id device = nullptr;
    if (functions_of(platform).clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) != CL_SUCCESS) {
      return report_.fail(join("CPU: ", host::cpu_name(), ". ", core::kNoDeviceReason),
                          "in a virtual machine, pass the host's CPU type through; otherwise use a newer machine.");
    }
    Report::good(join("CPU: ", host::cpu_name(), ", with ", target::best_for_host(settings().last_target)->name));
    show_threads(device);
    show_cache();
    if (const std::string versions = device_text(device, CL_DEVICE_IL_VERSION); !versions.empty()) {
      Report::good(join("SPIR-V: ", versions));
    } else {
      Report::note("SPIR-V is off, so SYCL programs do not run; OpenCL C does",
                   join(compiler::spirv::kToolsAdvice, ". Weft's conda package and weft-spirv bring them."));
    }
    try {
      run_trial_kernel(device);
      Report::good("A kernel runs, and its results are right");
    } catch (const std::runtime_error& error) {
      report_.fail(join("A kernel does not run: ", error.what()),
                   "unset any WEFT_* variables, and install Weft again. With WEFT_LOG=errors, it says more.");
    }
  }

  static void show_threads(cl_device_id device) {
    cl_uint threads = 0;
    functions_of(device).clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof threads, &threads, nullptr);
    const size_t allowed = scheduler::allowed_cpus().size();
    const auto online = static_cast<size_t>(sysconf(_SC_NPROCESSORS_ONLN));
    const std::string finding = join("Threads: ", threads, ", on a machine of ", online, " CPUs");
    if (threads >= online) {
      Report::good(finding);
    } else if (threads == settings().max_threads) {
      Report::note(finding, "for more, unset WEFT_THREADS.");
    } else if (threads == allowed) {
      Report::note(finding, "for more, widen the affinity mask that taskset, mpirun or the job scheduler has set.");
    } else {
      Report::note(finding, "for more, raise the CPU quota of the container or the job.");
    }
  }

  static void show_cache() {
    const std::string& folder = settings().cache_folder;
    const char* remedy = "unset WEFT_CACHE, and set WEFT_CACHE_DIR to a folder that you may write to.";
    if (folder.empty()) return Report::note("The kernel cache is off, so every run compiles again", remedy);
    std::error_code error;
    fs::create_directories(folder, error);
    if (!error && access(folder.c_str(), W_OK | X_OK) != 0) error.assign(errno, std::generic_category());
    if (!error) return Report::good(join("Kernel cache: ", folder));
    Report::note(
        join("The kernel cache cannot be written, so every run compiles again: ", folder, ": ", error.message()),
        remedy);
  }

  Report report_;
};

}  // namespace

// In a child, since the loader runs the code of every vendor.
bool diagnose(const std::string& loader) {
  const pid_t child = fork();
  if (child == 0) return Diagnosis().run(loader);
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) < 0) throw std::system_error(errno, std::generic_category(), "fork");
  if (WIFSIGNALED(status)) {
    Report().fail(join("The next step crashed: ", strsignal(WTERMSIG(status))),
                  "set OCL_ICD_VENDORS to each vendor's file in turn, and remove the file of the one that crashes.");
  }
  return status == 0;
}

}  // namespace weft::weftc
