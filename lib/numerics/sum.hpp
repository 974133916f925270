#pragma once

#include <cmath>
#include <span>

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

}  // namespace antiphon::detail
