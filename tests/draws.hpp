#pragma once

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <random>
#include <string>

#include "antiphon/input_law.hpp"

/// Seeded random arguments for property tests.
class Draws {
 public:
  explicit Draws(std::uint64_t seed) : bits_(seed) {}

  double uniform(double low = 0, double high = 1) {
    return low + (high - low) * static_cast<double>(bits_() >> 11) * 0x1p-53;
  }
  double spread(double low, double high) { return std::exp(uniform(std::log(low), std::log(high))); }
  int integer(int low, int high) {
    return low + static_cast<int>(bits_() % static_cast<unsigned>(high - low + 1));
  }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[bits_() % choices.size()];
  }

  std::string binary_spec(int rows) {
    std::string spec = "binary:";
    for (int u = 0; u < rows; ++u) spec += fmt::format("{}{:.3f}", u == 0 ? "" : ",", uniform());
    return spec;
  }

  /// An ordinary member of any family.
  std::string spec() {
    const double low = uniform(0, 0.3);
    const double high = uniform(0.5, 1);
    const double size = spread(0.05, 4);
    const int level = integer(1, 12);
    return std::array{binary_spec(level + 1),
                      fmt::format("threshold:level={},p0={},p1={}", level, low, high),
                      fmt::format("or:p0={},p1={}", level > 6 ? low : 0, high),
                      fmt::format("bsc:flip={}", low),
                      fmt::format("dilution:miss={},p0={}", high - low, low),
                      fmt::format("logistic:gain={},level={}", size, level),
                      fmt::format("erasure:prob={},level={}", low, level),
                      level > 6 ? std::string("adder") : fmt::format("adder:cap={}", 3 * level),
                      fmt::format("poisson:base={},gain={},cap={}", 10 * low, size, level),
                      fmt::format("gaussian:sigma={},cap={}", size, level)}[integer(0, 9)];
  }

  antiphon::Count excited() {
    return one_of<antiphon::Count>({1, 2, 3, 7, 20, 24, 25, 100, 3000, 1'000'000'000, antiphon::infinite});
  }

  /// A θ or λ whose mean input lies between the two given, if s allows.
  double load(antiphon::Count s, double least_mean, double largest_mean) {
    const double mean = spread(least_mean, largest_mean);
    if (s == antiphon::infinite) return mean;
    return mean < static_cast<double>(s) ? mean / static_cast<double>(s) : 1 - spread(1e-9, 1);
  }

  double extreme() {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    return one_of({0.0,   -0.0,    5e-324, 1e-310,    1e-200,   1e-120,    1e-18,       1e-9, 0.1,
                   0.3,   0.5,     0.9,    1 - 1e-16, 1.0,      2.0,       7.0,         40.0, 1e18,
                   1e100, 1.7e308, -1.0,   -1e18,     infinity, -infinity, std::nan("")});
  }

  antiphon::Count extreme_count() {
    return one_of<antiphon::Count>({std::numeric_limits<antiphon::Count>::min(), -1, 0, 1, 1, 2, 2, 3, 5, 30,
                                    antiphon::max_excited, antiphon::max_excited + 1, antiphon::infinite});
  }

 private:
  std::mt19937_64 bits_;
};
