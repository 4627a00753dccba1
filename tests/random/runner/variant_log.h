// Learns from WEFT_LOG=vectorizer which variants ran.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft::random {

// What the log of one kernel says so far.
class VariantHistory {
 public:
  void add_line(std::string_view line);

  // The transformations of each variant that ran a launch, as the log lists them.
  std::vector<std::string> variants_run() const;
  // Tuned variants that were timed on launches, and those of them that took over.
  int duels() const { return duels_; }
  int wins() const { return wins_; }

 private:
  struct Compiled {
    std::string description;
    std::string transformations = {};
    bool has_run = false;
  };

  std::vector<Compiled> compiled_;
  int duels_ = 0;
  int wins_ = 0;
};

// A file that stands in for a child's stderr. The parent can still read it after the child has crashed.
class VariantLog {
 public:
  VariantLog();
  VariantLog(const VariantLog&) = delete;
  VariantLog& operator=(const VariantLog&) = delete;
  ~VariantLog();

  // For the child, before it loads the platform.
  void capture() const;
  void clear();
  // Takes in the lines that have come since the last call.
  const VariantHistory& read();
  std::string text(size_t start = 0) const;

 private:
  int file_;
  size_t parsed_ = 0;
  VariantHistory history_;
};

}  // namespace weft::random
