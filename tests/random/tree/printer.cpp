#include "tests/random/tree/printer.h"

#include <map>
#include <set>
#include <sstream>

#include "tests/random/tree/atomic_text.h"

namespace weft::random {
namespace {

using std::string;
using std::to_string;

constexpr std::array kScalarNames = {"char", "uchar", "short", "ushort", "int",
                                     "uint", "long",  "ulong", "float",  "double"};
constexpr std::array kSpaceNames = {"", "", "local ", "global ", "constant "};
constexpr std::array kQueryNames = {"get_global_id",  "get_global_size", "get_global_offset", "get_local_id",
                                    "get_local_size", "get_group_id",    "get_num_groups"};

const std::map<Op, string> kInfix = {
    {Op::add, "+"},         {Op::subtract, "-"},     {Op::multiply, "*"},       {Op::divide, "/"},
    {Op::remainder, "%"},   {Op::bit_and, "&"},      {Op::bit_or, "|"},         {Op::bit_xor, "^"},
    {Op::shift_left, "<<"}, {Op::shift_right, ">>"}, {Op::less, "<"},           {Op::less_equal, "<="},
    {Op::greater, ">"},     {Op::equal, "=="},       {Op::greater_equal, ">="}, {Op::not_equal, "!="},
    {Op::offset, "+"},      {Op::logical_or, "||"},  {Op::logical_and, "&&"},   {Op::difference, "-"}};
const std::map<Op, string> kBuiltIns = {{Op::min, "min"},           {Op::max, "max"},       {Op::clamp, "clamp"},
                                        {Op::popcount, "popcount"}, {Op::rotate, "rotate"}, {Op::mul_hi, "mul_hi"},
                                        {Op::fabs, "fabs"},         {Op::floor, "floor"},   {Op::fma, "fma"},
                                        {Op::any, "any"},           {Op::all, "all"}};

template <typename Table, typename Enum>
string name_in(const Table& table, Enum value) {
  return table.at(static_cast<size_t>(value));
}

string value_type(Type type) {
  return name_in(kScalarNames, type.scalar) + (type.width > 1 ? to_string(type.width) : "");
}

string full_type(Type type) {
  if (!type.is_pointer()) return value_type(type);
  return name_in(kSpaceNames, type.space) + (type.read_only ? "const " : "") + value_type(type) + "*";
}

string join(const std::vector<string>& parts) {
  string text;
  for (const string& part : parts) text += (text.empty() ? "" : ", ") + part;
  return text;
}

string literal(Type type, Bits bits) {
  constexpr std::array kSuffixes = {"", "", "", "", "", "u", "L", "UL", "f", ""};
  const Scalar scalar = type.scalar;
  const string suffix = name_in(kSuffixes, scalar);
  string text = print_number(scalar, bits) + suffix;
  // The least value has no literal.
  if (is_signed(scalar) && bits == ~Bits{0} << (bits_of(scalar) - 1)) {
    text = print_number(scalar, bits + 1) + suffix + " - 1";
  }
  if (text[0] == '-') text = "(" + text + ")";
  if (bytes_of(scalar) < 4) text = "(" + value_type({scalar}) + ")" + text;
  return type.width == 1 ? text : "((" + value_type(type) + ")(" + text + "))";
}

class FunctionPrinter {
 public:
  FunctionPrinter(const Program& program, int number, std::set<int>& called)
      : function_(program.functions[number]),
        number_(number),
        is_kernel_(&function_ == &program.kernel()),
        called_(called) {}

  string print() {
    const string body = block(function_.body, 1);
    std::vector<string> parameters;
    string members;
    string declarations;
    for (size_t i = 0; i < function_.variables.size(); ++i) {
      const Variable& variable = function_.variables[i];
      if (variable.is_parameter) {
        parameters.push_back(declaration(i));
      } else if (variable.record == 0 && (used_.contains(i) || used_.contains(i + 1) || copies_record_)) {
        members += " " + declaration(i) + ";";
      } else if (variable.record == kNoRecord && used_.contains(i)) {
        declarations += "  " + declaration(i) + ";\n";
      }
    }
    if (!members.empty()) declarations += "  struct {" + members + " } s0, s1;\n";
    string head = string(function_.noinline ? "__attribute__((noinline)) " : "") + value_type(function_.result) + " f" +
                  to_string(number_);
    if (is_kernel_) head = string("kernel void ") + kKernelName;
    return "\n" + head + "(" + (parameters.empty() ? "void" : join(parameters)) + ") {\n" + declarations + body + "}\n";
  }

 private:
  string declaration(size_t number) const {
    const Variable& variable = function_.variables[number];
    const string name = " v" + to_string(number);
    if (variable.length == 0) return full_type(variable.type) + (variable.is_restrict ? " restrict" : "") + name;
    return name_in(kSpaceNames, variable.type.space) + value_type(variable.type) + name + "[" +
           to_string(variable.length) + "]" + (variable.zeroed ? " = {0}" : "");
  }

  string variable_name(size_t number) {
    used_.insert(number);
    const int record = function_.variables[number].record;
    return record == kNoRecord ? "v" + to_string(number) : "s" + to_string(record) + ".v" + to_string(number - record);
  }

  string list(const std::vector<Expression>& operands, size_t first = 0) {
    std::vector<string> parts;
    for (size_t i = first; i < operands.size(); ++i) parts.push_back(text(operands[i]));
    return "(" + join(parts) + ")";
  }

  string text(const Expression& node) {
    const auto operand = [&](int i) { return text(node.operands[i]); };
    const string type = value_type(node.type);
    // C promotes narrow scalars to int; the tree does not.
    const string narrowed = node.type.cells() == 1 && !node.type.is_pointer() && bytes_of(node.type.scalar) < 4
                                ? "(" + type + ")"
                                : string();
    switch (node.op) {
      case Op::constant:
        return literal(node.type, node.immediate);
      case Op::variable:
        return variable_name(node.immediate);
      case Op::query:
        return name_in(kQueryNames, node.immediate / 4) + "(" + to_string(node.immediate % 4) + ")";
      case Op::load:
      case Op::element:
        return operand(0) + "[" + operand(1) + "]";
      case Op::volatile_load:
      case Op::atomic_load:
        return print_read(word(node, node.op == Op::atomic_load));
      case Op::vector_load:
        return "vload" + to_string(node.type.width) + "(" + operand(1) + ", " + operand(0) + ")";
      case Op::compose:
        return "((" + type + ")" + list(node.operands) + ")";
      case Op::swizzle: {
        string result = operand(0) + ".s";
        for (int i = 0; i < node.type.width; ++i) result += to_string(node.immediate >> (4 * i) & 15);
        return result;
      }
      case Op::select:
        return narrowed + "(" + operand(0) + " ? " + operand(1) + " : " + operand(2) + ")";
      case Op::convert:
        return node.type.width == 1 ? "(" + type + ")" + operand(0) : "convert_" + type + list(node.operands);
      case Op::saturate:
        return "convert_" + type + "_sat" + list(node.operands);
      case Op::reinterpret:
        return "as_" + type + list(node.operands);
      case Op::negate:
        return "(-" + operand(0) + ")";
      case Op::complement:
        return narrowed + "(~" + operand(0) + ")";
      default:
        if (kBuiltIns.contains(node.op)) return kBuiltIns.at(node.op) + list(node.operands);
        return narrowed + "(" + operand(0) + " " + kInfix.at(node.op) + " " + operand(1) + ")";
    }
  }

  string assignment(const Statement& node) {
    const Expression& place = node.operands[0];
    const Expression& value = node.operands[1];
    if (place.op == Op::vector_load) {
      return "vstore" + to_string(place.type.width) + list({value, place.operands[1], place.operands[0]});
    }
    const bool adds = (value.op == Op::add || value.op == Op::offset) && value.operands[0] == place;
    if (!adds || !node.spelling.compound) return text(place) + " = " + text(value);
    const string step = text(value.operands[1]);
    if (step == "1" || step == "1L") return "++" + text(place);
    return step == "(-1)" || step == "(-1L)" ? text(place) + "--" : text(place) + " += " + step;
  }

  Word word(const Expression& place, bool c11) {
    return {"&" + text(place.operands[0]) + "[" + text(place.operands[1]) + "]",
            name_in(kSpaceNames, place.operands[0].type.space), value_type(place.type), c11};
  }

  string update(const Statement& node) {
    const auto how = static_cast<Update>(node.number);
    if (how == Update::agree) return assignment(node) + ";";
    const string result = node.operands.size() > 2 ? text(node.operands[2]) : "";
    return print_update(word(node.operands[0], node.spelling.c11), how, node.spelling.retry, text(node.operands[1]),
                        result);
  }

  string statement(const Statement& node, int depth) {
    const auto braced = [&](int i) { return " {\n" + block(node.blocks[i], depth + 1) + indent(depth) + "}"; };
    const string number = to_string(node.number);
    switch (node.kind) {
      case Kind::assign:
        return assignment(node) + ";";
      case Kind::update:
        return update(node);
      case Kind::call:
        called_.insert(node.number);
        return text(node.operands[0]) + " = f" + number + list(node.operands, 1) + ";";
      case Kind::copy_record:
        copies_record_ = true;
        return "s" + number + " = s" + to_string(1 - node.number) + ";";
      case Kind::barrier:
        return "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);";
      case Kind::locked:
        return print_locked(word(node.operands[0], node.spelling.c11), static_cast<Lock>(node.number), braced(0));
      case Kind::branch:
        return "if " + list(node.operands) + braced(0) + (node.blocks[1].empty() ? "" : " else" + braced(1));
      case Kind::for_loop: {
        std::vector<string> steps;
        for (const Statement& step : node.blocks[1]) steps.push_back(assignment(step));
        return "for (; " + text(node.operands[0]) + "; " + join(steps) + ")" + braced(0);
      }
      case Kind::while_loop:
        return "while " + list(node.operands) + braced(0);
      case Kind::do_loop:
        return "do" + braced(0) + " while " + list(node.operands) + ";";
      case Kind::choice:
        return "switch " + list(node.operands) + braced(0);
      case Kind::case_label:
        return "case " + number + ":;";
      case Kind::default_label:
        return "default:;";
      case Kind::label:
        return "label" + number + ":;";
      case Kind::jump:
        return "goto label" + number + ";";
      case Kind::break_out:
        return "break;";
      case Kind::next_iteration:
        return "continue;";
      case Kind::leave:
        return is_kernel_ ? "return;" : "return " + text(node.operands[0]) + ";";
    }
    return {};
  }

  string block(const Block& statements, int depth) {
    string result;
    for (const Statement& node : statements) result += indent(depth) + statement(node, depth) + "\n";
    return result;
  }

  static string indent(int depth) { return string().append(2 * static_cast<size_t>(depth), ' '); }

  const Function& function_;
  int number_;
  bool is_kernel_;
  std::set<int>& called_;
  std::set<size_t> used_;
  bool copies_record_ = false;
};

}  // namespace

string print_number(Scalar scalar, Bits bits) {
  if (!is_float(scalar)) return is_signed(scalar) ? to_string(static_cast<int64_t>(bits)) : to_string(bits);
  std::ostringstream text;
  text << std::hexfloat << to_real(scalar, bits);
  return text.str();
}

string print_source(const Program& program) {
  const int kernel = static_cast<int>(program.functions.size()) - 1;
  std::set<int> called = {kernel};
  string source;
  for (int number = kernel; number >= 0; --number) {
    if (called.contains(number)) source.insert(0, FunctionPrinter(program, number, called).print());
  }
  return "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#pragma OPENCL FP_CONTRACT OFF\n" + source;
}

string print_options(const Program& program) {
  return (program.is_version_3 ? "-cl-std=CL3.0 " : "") + program.build_options;
}

string print_launch(const Program& program) {
  const Launch& launch = program.launch;
  const auto sizes = [&](const Sizes& values) {
    std::vector<string> parts(launch.dimensions);
    for (int d = 0; d < launch.dimensions; ++d) parts[d] = to_string(values[d]);
    return "(" + join(parts) + ")";
  };
  string text = "// global " + sizes(launch.global()) + ", local " +
                (launch.gives_local_size ? sizes(launch.local) : "not given") + ", offset " + sizes(launch.offset) +
                ", options \"" + print_options(program) + "\"\n";
  const std::vector<Variable>& variables = program.kernel().variables;
  for (size_t i = 0; i < variables.size(); ++i) {
    const Variable& variable = variables[i];
    if (!variable.is_parameter) continue;
    text += "// v" + to_string(i) + " = ";
    if (variable.type.space == Space::local_memory) {
      text += to_string(variable.argument[0]) + " local elements\n";
    } else if (variable.type.is_pointer()) {
      const Buffer& buffer = program.buffers[variable.argument[0]];
      text += "buffer " + to_string(variable.argument[0]) +
              (buffer.fill ? ", filled with " + print_number(buffer.type.scalar, *buffer.fill) : "") +
              (buffer.spare > 0 ? ", with " + to_string(buffer.spare) + " spare elements" : "") + "\n";
    } else {
      std::vector<string> parts(variable.type.width);
      for (size_t c = 0; c < parts.size(); ++c) parts[c] = print_number(variable.type.scalar, variable.argument[c]);
      text += join(parts) + "\n";
    }
  }
  return text;
}

}  // namespace weft::random
