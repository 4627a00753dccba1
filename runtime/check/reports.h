// Tells the application of the bugs that a command has shown.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "compiler/check_table.h"

namespace weft::check {

struct Report {
  std::string identity;  // The same for every report of the same bug.
  std::string text;      // Whole lines.
  // The rest is for findings_file.h.
  std::string check;  // As WEFT_CHECK names it.
  std::string problem;
  std::string kernel{};
  compiler::SourcePlace place{};
};

// A program's text must not steer the terminal.
std::string printable(std::string text);
std::string in_quotes(const std::string& name);

// Prints the line unless it has been printed for `owner`.
void say_once(const std::shared_ptr<const void>& owner, const std::string& line);

// Prints and files the reports that are new to `owner`, which is a program or a context. Unless there are none, or
// WEFT_CHECK_MODE says not to, it then throws them for the context's callback.
void publish(const std::shared_ptr<const void>& owner, std::span<const Report> reports);

}  // namespace weft::check
