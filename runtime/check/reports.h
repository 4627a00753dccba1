// Tells the application of the bugs that a command has shown.
#pragma once

#include <memory>
#include <span>
#include <string>

namespace weft::check {

struct Report {
  std::string identity;  // The same for every report of the same bug.
  std::string text;      // Whole lines.
};

// A program's text must not steer the terminal.
std::string printable(std::string text);
std::string in_quotes(const std::string& name);

// Prints the line unless it has been printed for `owner`.
void say_once(const std::shared_ptr<const void>& owner, const std::string& line);

// Unless there are none, prints the reports that are new to `owner`, which is a program or a context, and throws them
// for the context's callback.
void fail_if_any(const std::shared_ptr<const void>& owner, std::span<const Report> reports);

}  // namespace weft::check
