#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

namespace antiphon::detail {

/// A sum that keeps what each addition rounds away (Knuth's two-sum), and so has about twice the digits of a
/// double. Its terms must be finite.
class Sum {
 public:
  Sum& operator+=(double term) {
    const double rounded = rounded_ + term;
    const double added = rounded - rounded_;
    lost_ += (rounded_ - (rounded - added)) + (term - added);
    rounded_ = rounded;
    return *this;
  }

  /// Adds a·b without rounding it first.
  Sum& add_product(double a, double b) {
    const double product = a * b;
    lost_ += std::fma(a, b, -product);
    return *this += product;
  }

  double value() const { return rounded_ + lost_; }

  /// The sum less a number near it, with the digits that `value` cannot hold.
  double minus(double near) const { return (rounded_ - near) + lost_; }

 private:
  double rounded_ = 0;
  double lost_ = 0;
};

inline double accurate_sum(std::span<const double> terms) {
  Sum sum;
  for (const double term : terms) sum += term;
  return sum.value();
}

/// Σ law[i]·value(i). Two sums run at once, and in short stretches, which keeps their rounding small.
template <class Value>
double expectation(std::span<const double> law, Value value) {
  constexpr std::size_t stretch = 256;
  double total = 0;
  for (std::size_t i = 0; i < law.size();) {
    double sum = 0;
    double other = 0;
    for (const std::size_t end = std::min(i + stretch, law.size()); i < end; ++i) {
      sum = std::exchange(other, sum + law[i] * value(i));
    }
    total += sum + other;
  }
  return total;
}

inline double mean_under(std::span<const double> law, std::span<const double> values) {
  return expectation(law, [values](std::size_t i) { return values[i]; });
}

}  // namespace antiphon::detail
