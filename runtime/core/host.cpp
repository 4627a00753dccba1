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

std::string first_word(const std::string& path) {
  std::string word;
  std::ifstream(path) >> word;
  return word;
}

uint32_t leading_number(const std::string& text) { return std::strtoul(text.c_str(), nullptr, 10); }

}  // namespace

std::optional<abi::Isa> best_isa() {
  if (!__builtin_cpu_supports("sse4.1")) return std::nullopt;
  if (!__builtin_cpu_supports("avx") || !__builtin_cpu_supports("popcnt")) return abi::Isa::sse41;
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
  const std::string kilohertz = first_word("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq");
  // Virtual machines have no frequency driver.
  return kilohertz.empty() ? leading_number(cpu_info("cpu MHz")) : leading_number(kilohertz) / 1000;
}

uint64_t memory_bytes() { return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * kPageBytes; }

// Not sysconf, which on some CPUs adds up caches that no one core can reach.
uint64_t last_level_cache_bytes() {
  uint64_t kibibytes = 0;
  for (int index = 0;; ++index) {
    const std::string size = first_word("/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index) + "/size");
    if (size.empty()) return kibibytes * 1024;
    kibibytes = std::max<uint64_t>(kibibytes, leading_number(size));
  }
}

}  // namespace weft::core::host
