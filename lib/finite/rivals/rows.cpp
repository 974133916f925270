#include "finite/rivals/rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "numerics/log_scale.hpp"
#include "numerics/sums/exponentials.hpp"

namespace antiphon::detail {

void OutputRow::add(const OutputRow& row, double weight) {
  if (row.values.empty()) return;
  double* const sums = &(*this)[row.outputs.first];
  for (std::size_t i = 0; i < row.values.size(); ++i) sums[i] += weight * row.values[i];
}

double OutputRow::sum() const { return std::reduce(values.begin(), values.end()); }

void OutputRow::exponentiate() {
  constexpr double largest_exponent = 708;
  if (std::ranges::all_of(values, [](double x) { return x <= largest_exponent; })) {
    detail::exponentiate(values);
  } else {
    for (double& x : values) x = std::exp(x);
  }
}

void OutputRow::take_logarithms() {
  constexpr double least = std::numeric_limits<double>::min();
  if (std::ranges::all_of(values, [](double x) { return x >= least && x < HUGE_VAL; })) {
    detail::take_logarithms(values);
  } else {
    for (double& x : values) x = x < least ? log_zero : std::log(x);
  }
}

OutputRow operator*(const OutputRow& a, const OutputRow& b) {
  OutputRow product(a.outputs.overlap(b.outputs));
  for (Count y = product.outputs.first; y <= product.outputs.last; ++y) product[y] = a[y] * b[y];
  return product;
}

OutputRow mixture(const Rows& rows, std::span<const Input> inputs) {
  Range outputs;
  for (const Input& input : inputs) outputs = hull(outputs, rows[input.row].outputs);
  OutputRow mixed(outputs);
  for (const Input& input : inputs) mixed.add(rows[input.row], input.chance);
  return mixed;
}

Range hull(Range a, Range b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  return {std::min(a.first, b.first), std::max(a.last, b.last)};
}

}  // namespace antiphon::detail
