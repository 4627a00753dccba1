#include "runtime/core/host.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string_view>

namespace weft::core::host {
namespace {

// What the first CPU in /proc/cpuinfo has for `key`.
std::string cpu_info(std::string_view key) {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line) && !line.empty();) {
    const size_t colon = line.find(": ");
    if (line.starts_with(key) && colon != std::string::npos) return line.substr(colon + 2);
  }
  return {};
}

uint32_t leading_number(const std::string& text) { return std::strtoul(text.c_str(), nullptr, 10); }

}  // namespace

std::optional<abi::Isa> best_isa() {
  if (!__builtin_cpu_supports("sse4.1")) return std::nullopt;
  if (!__builtin_cpu_supports("avx")) return abi::Isa::sse41;
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("f16c") &&
                    __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2");
  if (!avx2) return abi::Isa::avx;
  const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512cd");
  return avx512 ? abi::Isa::avx512 : abi::Isa::avx2;
}

std::string cpu_name() {
  const std::string name = cpu_info("model name");
  return name.empty() ? "x86-64" : name;
}

uint32_t megahertz() {
  std::string kilohertz;
  std::ifstream("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq") >> kilohertz;
  // Virtual machines have no frequency driver.
  return kilohertz.empty() ? leading_number(cpu_info("cpu MHz")) : leading_number(kilohertz) / 1000;
}

uint64_t memory_bytes() { return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * kPageBytes; }

uint64_t last_level_cache_bytes() {
  return std::max({sysconf(_SC_LEVEL3_CACHE_SIZE), sysconf(_SC_LEVEL2_CACHE_SIZE), 0L});
}

}  // namespace weft::core::host
