#include "scaffold/options.h"

#include <CL/opencl.hpp>

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <new>
#include <sstream>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace samples {

Options::Options(std::string summary) : summary_(std::move(summary)) {}

void Options::add(const std::string& name, const std::string& help, std::string& target) {
  options_.push_back({"--" + name, help + (target.empty() ? "" : " (default: " + target + ")"),
                      [&target](const std::string& text) { target = text; }});
}

template <typename Number>
void Options::add_number(const std::string& name, const std::string& help, Number& target, Number least,
                         Number greatest) {
  std::ostringstream range;
  range << least << " to " << greatest;
  std::ostringstream full_help;
  full_help << help << ", " << range.str();
  if (target >= least && target <= greatest) full_help << " (default: " << target << ")";
  const std::string wanted = (std::is_integral_v<Number> ? "a whole number from " : "a number from ") + range.str();
  options_.push_back({"--" + name, full_help.str(), [=, &target](const std::string& text) {
                        std::istringstream stream(text);
                        if (!(stream >> target) || !stream.eof() || target < least || target > greatest) {
                          throw std::runtime_error("--" + name + " takes " + wanted + ", not '" + text + "'");
                        }
                      }});
}

void Options::add(const std::string& name, const std::string& help, float& target, float least, float greatest) {
  add_number(name, help, target, least, greatest);
}

void Options::add(const std::string& name, const std::string& help, int& target, int least, int greatest) {
  add_number(name, help, target, least, greatest);
}

void Options::add_device(std::string& target) {
  add("device", "part of a platform's or device's name (default: the first device)", target);
}

void Options::add_operand(const std::string& name, const std::string& help, std::string& target) {
  operand_ = {name, help, [&target](const std::string& text) { target = text; }};
}

void Options::parse(const std::vector<std::string>& arguments) const {
  bool has_operand = false;
  for (auto argument = arguments.begin(); argument != arguments.end(); ++argument) {
    if (!argument->starts_with('-')) {
      if (!operand_.set || std::exchange(has_operand, true)) {
        throw std::runtime_error("unexpected argument '" + *argument + "'; try --help");
      }
      operand_.set(*argument);
      continue;
    }
    const size_t equals = argument->find('=');
    const std::string name = argument->substr(0, equals);
    const auto option = std::ranges::find(options_, name, &Option::name);
    if (option == options_.end()) throw std::runtime_error("unknown option '" + name + "'; try --help");
    if (equals == std::string::npos && ++argument == arguments.end()) throw std::runtime_error(name + " needs a value");
    option->set(equals == std::string::npos ? *argument : argument->substr(equals + 1));
  }
}

void Options::print_help(const std::string& program) const {
  const auto line = [](const std::string& name, const std::string& help) {
    std::cout << "  " << std::left << std::setw(20) << name << help << '\n';
  };
  std::cout << "usage: " << program << " [OPTION]..." << (operand_.set ? " [" + operand_.name + "]" : "") << "\n\n"
            << summary_ << "\n\n";
  if (operand_.set) line(operand_.name, operand_.help);
  for (const Option& option : options_) line(option.name + " VALUE", option.help);
}

int Options::run(int argc, char** argv, const std::function<void()>& sample) const {
  const std::string program = std::filesystem::path(argv[0]).filename();
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  if (std::ranges::count(arguments, "--help") + std::ranges::count(arguments, "-h") > 0) {
    print_help(program);
    return 0;
  }
  try {
    parse(arguments);
    sample();
    return 0;
  } catch (const cl::BuildError& error) {
    std::cerr << program << ": the kernels did not build\n";
    for (const auto& [device, log] : error.getBuildLog()) std::cerr << log;
  } catch (const cl::Error& error) {
    std::cerr << program << ": " << error.what() << " failed with OpenCL error " << error.err() << '\n';
  } catch (const std::bad_alloc&) {
    std::cerr << program << ": there is not enough memory\n";
  } catch (const std::exception& error) {
    std::cerr << program << ": " << error.what() << '\n';
  }
  return 1;
}

}  // namespace samples
