// A sample's command line, its --help, and how its failures reach the user.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace samples {

class Options {
 public:
  explicit Options(std::string summary);

  // Each takes `--name VALUE` or `--name=VALUE`. What `target` holds now is the default; a number outside
  // its range stands for none.
  void add(const std::string& name, const std::string& help, std::string& target);
  void add(const std::string& name, const std::string& help, float& target, float least, float greatest);
  void add(const std::string& name, const std::string& help, int& target, int least, int greatest);
  // --device, for choose_device.
  void add_device(std::string& target);
  // The one argument that may come without a name.
  void add_operand(const std::string& name, const std::string& help, std::string& target);

  // Reads the command line and calls `sample`. Returns the exit status, having explained any failure.
  int run(int argc, char** argv, const std::function<void()>& sample) const;

 private:
  struct Option {
    std::string name;
    std::string help;
    std::function<void(const std::string&)> set;
  };

  template <typename Number>
  void add_number(const std::string& name, const std::string& help, Number& target, Number least, Number greatest);
  void parse(const std::vector<std::string>& arguments) const;
  void print_help(const std::string& program) const;

  std::string summary_;
  std::vector<Option> options_;
  Option operand_;
};

}  // namespace samples
