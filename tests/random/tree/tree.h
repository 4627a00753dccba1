// A random kernel and its launch, as plain values. The generator builds one; the printer, the interpreter and the
// shrinker read it.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tests/random/tree/type.h"

namespace weft::random {

// clang-format off
enum class Op : uint8_t {
  constant,     // immediate: the bits of every component
  variable,     // immediate: its place among the function's variables
  query,        // immediate: 4 * Query + dimension
  load,         // pointer[index]
  vector_load,  // vloadN(index, pointer)
  volatile_load, atomic_load,  // Of pointer[index].
  offset,       // pointer + index
  difference,   // pointer - pointer
  compose,      // (typeN)(a, b, ...), or one scalar for all
  swizzle,      // immediate: a component's number in each four bits
  element,      // vector[index]
  select, logical_and, logical_or, any, all,
  // The rest work on each component alone.
  convert, saturate, reinterpret,
  add, subtract, multiply, divide, remainder, bit_and, bit_or, bit_xor, shift_left, shift_right,
  less, less_equal, greater, greater_equal, equal, not_equal,
  negate, complement,
  min, max, clamp, popcount, rotate, mul_hi, fabs, floor, fma,
};

enum class Query : uint8_t { global_id, global_size, global_offset, local_id, local_size, group_id, group_count };

// The ways in which work-items may write to one place without a barrier between them.
enum class Update : uint8_t {
  add, subtract, increment, decrement, min, max, bit_and, bit_or, bit_xor, exchange,
  ticket,  // Adds what atomic_inc returns to the next element: the sum is the same in any order.
  agree,   // A plain store, of the value that all others store.
};

enum class Lock : uint8_t {
  exchange,
  compare_exchange,  // From 0 to 1.
  test_first,        // The same, but only tried when a read finds it free.
  inside_loop,       // The guarded code is in the loop that tries, as is usual on GPUs.
  bit,               // The lowest bit of a word whose other bits stay.
  semaphore,         // Counts down from 1.
};
// clang-format on

// Ways to write a statement, which all mean the same.
struct Spelling {
  bool compound = false;  // `x += y` or `++x`, for an assignment that has that form.
  bool c11 = false;       // The atomics of OpenCL C 3.0.
  // An update as a compare-exchange loop, which reads again after a failure or takes the value that the failure saw.
  enum class Retry : uint8_t { none, reads_again, takes_result } retry = Retry::none;
};

constexpr bool is_comparison(Op op) { return op >= Op::less && op <= Op::not_equal; }

struct Expression {
  Op op = Op::constant;
  Type type;
  Bits immediate = 0;
  std::vector<Expression> operands = {};

  bool operator==(const Expression&) const = default;
};

enum class Kind : uint8_t {
  assign,       // operands: a variable or a load, or a swizzle or element of either; the value
  update,       // number: the Update. operands: a load; the value; perhaps a variable for the old value
  call,         // number: the function. operands: a variable for the result; the arguments
  copy_record,  // number: the record to overwrite with the other
  barrier,
  locked,      // number: the Lock. operands: a load, of the lock's word. blocks: what it guards
  branch,      // operands: the condition. blocks: then, else
  for_loop,    // operands: the condition. blocks: the body, assignments that step
  while_loop,  // operands: the condition. blocks: the body
  do_loop,
  choice,      // A switch. operands: the selector. blocks: the body
  case_label,  // number: its value
  default_label,
  label,  // number: its name
  jump,   // number: the label
  break_out,
  next_iteration,
  leave,  // operands: a helper's result
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  Kind kind = Kind::barrier;
  std::vector<Expression> operands = {};
  std::vector<Block> blocks = {};
  int number = 0;
  Spelling spelling = {};
};

inline constexpr int kNoRecord = -1;

// All variables are declared at the top of their function, so that any jump is legal.
struct Variable {
  Type type;
  int length = 0;  // Of an array, whose type is that of a pointer into it.
  bool zeroed = false;
  bool is_parameter = false;
  bool is_restrict = false;
  // A function may have two structs of one type, 0 and 1. A member of 0 is followed by its twin in 1.
  int record = kNoRecord;
  // What a kernel's parameter is given: a value, a buffer's number or a count of local elements.
  Value argument = {};
};

struct Function {
  Type result;
  bool noinline = false;
  std::vector<Variable> variables;
  Block body;
};

// A buffer has no set size: it ends `spare` elements after the last that the interpreter sees used.
struct Buffer {
  Type type;
  uint64_t seed = 0;
  bool guard_start = false;       // Which end touches an inaccessible page.
  std::optional<Bits> fill = {};  // What every cell starts as, in place of noise from the seed.
  int spare = 0;
};

using Sizes = std::array<uint64_t, 3>;

constexpr int64_t volume(const Sizes& sizes) { return static_cast<int64_t>(sizes[0] * sizes[1] * sizes[2]); }

struct Launch {
  int dimensions = 1;
  Sizes offset = {0, 0, 0};
  Sizes local = {1, 1, 1};
  Sizes groups = {1, 1, 1};
  bool gives_local_size = true;

  Sizes global() const { return {local[0] * groups[0], local[1] * groups[1], local[2] * groups[2]}; }
};

struct Program {
  std::vector<Function> functions;  // Each calls only earlier ones; the last is the kernel.
  std::vector<Buffer> buffers;
  Launch launch;
  std::string build_options;
  bool is_version_3 = false;  // Of OpenCL C.
  // Otherwise it may do what OpenCL leaves undefined and Weft does not: return while others go on to a barrier,
  // overflow signed integers, point just outside an array, and share a vector's elements out among work-items.
  bool portable = true;

  const Function& kernel() const { return functions.back(); }
};

}  // namespace weft::random
