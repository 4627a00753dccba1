#include "tests/random/runner/variant_log.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <system_error>

namespace weft::random {
namespace {

void require_success(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), "capturing the log");
}

}  // namespace

void VariantHistory::add_line(std::string_view line) {
  constexpr std::string_view kList = "  transformations:";
  if (line.starts_with(kList) && !compiled_.empty()) compiled_.back().transformations = line.substr(kList.size());
  const size_t end = line.find("): ");
  if (!line.starts_with("weft: kernel ") || end == std::string_view::npos) return;
  const std::string_view description = line.substr(0, end);
  const std::string_view event = line.substr(end + 3);
  if (event.starts_with("ready in")) compiled_.push_back({std::string(description)});
  duels_ += event == "chosen" || event == "not chosen" ? 1 : 0;
  wins_ += event == "chosen" ? 1 : 0;
  if (!event.starts_with("runs a launch")) return;
  // A description leaves out some facts, so a specialised variant may have the same as the general one before it.
  for (size_t i = compiled_.size(); i-- > 0;) {
    if (compiled_[i].description != description) continue;
    compiled_[i].has_run = true;
    return;
  }
}

std::vector<std::string> VariantHistory::variants_run() const {
  std::vector<std::string> lists;
  for (const Compiled& variant : compiled_) {
    if (variant.has_run) lists.push_back(variant.transformations);
  }
  return lists;
}

VariantLog::VariantLog() : file_(memfd_create("log", 0)) {
  require_success(file_ >= 0 && fcntl(file_, F_SETFL, O_APPEND) == 0);
}

VariantLog::~VariantLog() { close(file_); }

void VariantLog::capture() const {
  require_success(dup2(file_, STDERR_FILENO) >= 0 && setenv("WEFT_LOG", "vectorizer", 1) == 0);
}

void VariantLog::clear() {
  require_success(ftruncate(file_, 0) == 0);
  parsed_ = 0;
  history_ = {};
}

const VariantHistory& VariantLog::read() {
  const std::string fresh = text(parsed_);
  size_t start = 0;
  for (size_t end = 0; (end = fresh.find('\n', start)) != std::string::npos; start = end + 1) {
    history_.add_line(std::string_view(fresh).substr(start, end - start));
  }
  parsed_ += start;
  return history_;
}

std::string VariantLog::text(size_t start) const {
  std::string all;
  std::array<char, 4096> piece;
  for (ssize_t size = 0; (size = pread(file_, piece.data(), piece.size(), start + all.size())) > 0;) {
    all.append(piece.data(), size);
  }
  return all;
}

}  // namespace weft::random
