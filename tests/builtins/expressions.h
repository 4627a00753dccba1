// Evaluates many OpenCL C expressions on many inputs with one kernel, since compiling is what takes the time.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "tests/harness/device_test.h"

namespace weft::test {

using Half = _Float16;

template <class T>
std::string type_name() {
  if constexpr (std::is_integral_v<T>) {
    constexpr std::array kNames = {"char", "short", "int", "long"};
    return std::string(std::is_signed_v<T> ? "" : "u") + kNames.at(std::countr_zero(sizeof(T)));
  } else {
    return std::array{"half", "float", "double"}.at(std::countr_zero(sizeof(T)) - 1);
  }
}

template <class T>
using Bits = std::tuple_element_t<std::countr_zero(sizeof(T)), std::tuple<uint8_t, uint16_t, uint32_t, uint64_t>>;

template <class T>
Bits<T> bits_of(T value) {
  return std::bit_cast<Bits<T>>(value);
}

template <class T>
T from_bits(uint64_t bits) {
  return std::bit_cast<T>(static_cast<Bits<T>>(bits));
}

// std::numeric_limits does not know half.
template <class T>
inline constexpr int kDigits = sizeof(T) == 2 ? 11 : std::numeric_limits<T>::digits;
template <class T>
inline constexpr int kMaxExponent = sizeof(T) == 2 ? 16 : std::numeric_limits<T>::max_exponent;

// The error in units of the last place. Zeros, infinities and NaNs must be exact, sign included.
template <class T>
long double ulp_error(T result, long double exact) {
  const auto got = static_cast<long double>(result);
  if (std::isnan(exact) || std::isnan(got)) return std::isnan(exact) && std::isnan(got) ? 0 : INFINITY;
  if (exact == 0 || std::isinf(exact)) return got == exact && std::signbit(got) == std::signbit(exact) ? 0 : INFINITY;
  const long double overflow = std::ldexp(1.0L, kMaxExponent<T>);
  const int exponent = std::clamp(std::ilogb(exact), 2 - kMaxExponent<T>, kMaxExponent<T> - 1);
  const long double distance = std::clamp(got, -overflow, overflow) - std::clamp(exact, -overflow, overflow);
  return std::ldexp(std::abs(distance), kDigits<T> - 1 - exponent);
}

// The values of `x`, `y` and `z` in each work-item.
template <class T>
struct Inputs {
  void add(T first, T second = 0, T third = 0) {
    x.push_back(first);
    y.push_back(second);
    z.push_back(third);
  }
  [[nodiscard]] size_t size() const { return x.size(); }

  std::vector<T> x;
  std::vector<T> y;
  std::vector<T> z;
};

struct Evaluation {
  std::vector<std::string> expressions{};
  std::string statements{};  // These come before the expressions.
  std::string attributes{};  // The kernel's.
  std::string options = "-cl-std=CL3.0";
  std::vector<size_t> global{};  // By default, one dimension.
  std::vector<size_t> local{};
  bool in_one_work_item = false;  // Then it loops over the inputs, and nothing is a vector.
};

class ExpressionTest : public DeviceTest {
 protected:
  // results[e][i] is expression e on input i. The kernel calls the inputs' type T, with vectors T2 to T16.
  template <class Result, class T>
  std::vector<std::vector<Result>> evaluate(const Evaluation& job, const Inputs<T>& inputs) const {
    std::string source = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
    for (const char* width : {"", "2", "3", "4", "8", "16"})
      source += "typedef " + type_name<T>() + width + " T" + width + ";\n";
    source += job.attributes + " kernel void k(global " + type_name<Result>() +
              "* out, global T* xs, global T* ys, global T* zs, ulong count) {\n";
    source +=
        job.in_one_work_item ? "for (size_t i = 0; i < count; ++i) {\n" : "size_t i = get_global_linear_id(); {\n";
    source += "T x = xs[i], y = ys[i], z = zs[i];\n" + job.statements + "\n";
    for (size_t e = 0; e < job.expressions.size(); ++e) {
      source += "out[" + std::to_string(e) + " * count + i] = " + job.expressions[e] + ";\n";
    }
    const Memory out = zeros<Result>(job.expressions.size() * inputs.size());
    const std::vector<size_t> global =
        job.global.empty() ? std::vector{job.in_one_work_item ? 1 : inputs.size()} : job.global;
    run(kernel(source + "}}", job.options), {.global = global, .local = job.local}, out, buffer(inputs.x),
        buffer(inputs.y), buffer(inputs.z), cl_ulong{inputs.size()});

    const std::vector<Result> all = read<Result>(out);
    std::vector<std::vector<Result>> results;
    for (auto row = all.begin(); row != all.end(); row += inputs.size()) results.emplace_back(row, row + inputs.size());
    return results;
  }

  template <class Case>
  static std::vector<std::string> expressions_of(const std::vector<Case>& cases) {
    std::vector<std::string> expressions(cases.size());
    std::ranges::transform(cases, expressions.begin(), &Case::expression);
    return expressions;
  }

  std::mt19937_64 random_{1};
};

}  // namespace weft::test
