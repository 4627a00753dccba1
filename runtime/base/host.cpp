#include "runtime/base/host.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <string_view>

namespace weft::host {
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

std::string cpu_name() {
  std::string name = cpu_info("model name");
  if (!name.empty()) return name;
  // Linux has only numbers for Arm's.
  const std::string part = cpu_info("CPU part");
  return part.empty() ? "CPU" : "Arm CPU (implementer " + cpu_info("CPU implementer") + ", part " + part + ")";
}

uint32_t megahertz() {
  const std::string kilohertz = first_word("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq");
  // Virtual machines have no frequency driver.
  const uint32_t known = kilohertz.empty() ? leading_number(cpu_info("cpu MHz")) : leading_number(kilohertz) / 1000;
  // On Arm they tell nothing at all, and programs that rank devices by their clocks would pass over a zero.
  return known != 0 ? known : 1000;
}

uint64_t memory_bytes() { return static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

// Not sysconf, which on some CPUs adds up caches that no one core can reach.
uint64_t last_level_cache_bytes() {
  uint64_t kibibytes = 0;
  for (int index = 0;; ++index) {
    const std::string size = first_word("/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index) + "/size");
    if (size.empty()) return kibibytes * 1024;
    kibibytes = std::max<uint64_t>(kibibytes, leading_number(size));
  }
}

}  // namespace weft::host
