#include "network/decoder/likelihood.hpp"

#include <cmath>
#include <utility>

#include "network/values.hpp"

namespace antiphon::detail {
namespace {

/// −log 1e-6. With this floor under its weights, belief propagation can recover from a wrong certainty.
constexpr double most_weight_nats = 13.8;

/// Weights that are this close to the last one, relatively, count as equal to it.
constexpr double settled = 1e-3;

/// Gives each infinite cost `penalty` times its distance from a finite one, which guides a search to those.
void replace_infinities(std::span<double> row, double penalty) {
  const auto fill = [&](auto first, const auto& last) {
    for (double next = HUGE_VAL; first != last; ++first) {
      if (*first >= penalty) *first = std::min(*first, next);
      next = *first >= penalty ? *first + penalty : penalty;
    }
  };
  fill(row.begin(), row.end());
  fill(row.rbegin(), row.rend());
  if (row.front() == HUGE_VAL) std::ranges::fill(row, penalty);
}

}  // namespace

Likelihood::Likelihood(const OutputSampler& sampler, std::span<const double> outcomes, std::size_t top,
                       Prior prior, std::size_t alpha_nodes)
    : prior_(prior), top_(std::max<std::size_t>(top, 1)), price_(prior.size ? 0 : -std::log(prior.odds)) {
  DistinctValues distinct = distinct_values(outcomes);
  kind_of_ = std::move(distinct.places);
  for (const double outcome : distinct.values) add_kind(sampler, outcome);
  make_sums_exact(alpha_nodes);
}

double Likelihood::set_cost(std::span<const Count> inputs, std::size_t members) const {
  double sum = price_ * static_cast<double>(members);
  for (std::size_t k = 0; k < inputs.size(); ++k) sum += cost(k, inputs[k]);
  return sum;
}

void Likelihood::add_kind(const OutputSampler& sampler, double outcome) {
  costs_.resize(costs_.size() + top_ + 1);
  const std::span<double> row = std::span(costs_).last(top_ + 1);
  for (std::size_t u = 0; u <= top_; ++u) row[u] = -sampler.log_likelihood(outcome, static_cast<Count>(u));
  if (const double least = std::ranges::min(row); least < HUGE_VAL) {
    for (double& cost : row) cost -= least;
  }
  const auto floored = [&](std::size_t u) { return std::min(row[u], most_weight_nats); };
  std::size_t last = top_;
  while (last > 1 && std::abs(floored(last - 1) - floored(top_)) < settled) --last;
  for (std::size_t u = 0; u <= last; ++u) weights_.push_back(std::exp(-floored(u)));
  weight_starts_.push_back(weights_.size());
}

void Likelihood::make_sums_exact(std::size_t alpha_nodes) {
  const auto row = [&](std::size_t kind) { return std::span(costs_).subspan(kind * (top_ + 1), top_ + 1); };
  const auto largest_finite_sum = [&] {
    std::vector<double> largest(kind_count());
    for (std::size_t kind = 0; kind < largest.size(); ++kind) {
      for (const double cost : row(kind)) largest[kind] = std::max(largest[kind], cost < HUGE_VAL ? cost : 0);
    }
    double sum = std::abs(price_) * static_cast<double>(alpha_nodes);
    for (const Node kind : kind_of_) sum += largest[kind];
    return sum > 0 ? sum : 1;
  };
  double largest = largest_finite_sum();
  most_possible_ = 2 * largest;
  if (std::ranges::count(costs_, HUGE_VAL) > 0) {
    for (std::size_t kind = 0; kind < kind_count(); ++kind) replace_infinities(row(kind), 2 * most_possible_);
    largest = largest_finite_sum();
  }
  // Adding this rounds to its last place. It leaves room for the sums and differences of a few sets' costs.
  const double rounder = std::ldexp(1.5, std::ilogb(largest) + 3);
  for (double& cost : costs_) cost = cost + rounder - rounder;
  price_ = price_ + rounder - rounder;
  // Each cost is off by up to half a place, and errors of either sign mostly cancel.
  tolerance_ = std::ldexp(16, std::ilogb(rounder) - 52);
}

}  // namespace antiphon::detail
