#include "antiphon/scaling.hpp"

#include <cmath>

#include "capacity/equations.hpp"
#include "numerics/parallel.hpp"
#include "numerics/require.hpp"
#include "optimum/search.hpp"

namespace antiphon {

using namespace detail;

namespace {

void require_growth(const Channel& channel, double alpha) {
  require(alpha >= 0 && alpha <= 1, "alpha = {} must lie between 0 and 1, since s = M^alpha", alpha);
  state_of(channel).require_rows_up_to(infinite);
}

}  // namespace

Scaling scaling(const Channel& channel, double alpha, double lambda) {
  require_growth(channel, alpha);
  const auto [nominal, level, t] = growth_rate(state_of(channel), alpha, InputLaw(Poisson{lambda}).lambda());
  return {.lambda = lambda, .level = level, .nominal = nominal, .rate = nominal * (1 - alpha)};
}

Scaling best_scaling(const Channel& channel, double alpha) {
  require_growth(channel, alpha);
  const auto evaluate = [&](std::span<const double> lambdas, std::span<double> rates, double scale) {
    for (std::size_t i = 0; i < rates.size(); ++i)
      rates[i] = growth_rate(state_of(channel), alpha, lambdas[i], scale).nominal;
  };
  const Top top = search_loads(state_of(channel), infinite, {evaluate, Rule::neuronal});
  Scaling best = top.status == Status::zero ? Scaling{.lambda = no_value, .level = no_value}
                                            : scaling(channel, alpha, top.x);
  best.status = top.status;
  return best;
}

void scaling(const Channel& channel, std::span<const double> alpha, std::span<const double> lambda,
             std::span<Scaling> results, const Execution& execution) {
  require_same_length("alpha", alpha.size(), results.size());
  require_same_length("lambda", lambda.size(), results.size());
  for_each_task(results.size(), execution, [&](std::size_t i) {
    results[i] = naming_item("lambda", lambda[i], [&] { return scaling(channel, alpha[i], lambda[i]); });
  });
}

void best_scaling(const Channel& channel, std::span<const double> alpha, std::span<Scaling> results,
                  const Execution& execution) {
  require_same_length("alpha", alpha.size(), results.size());
  for_each_task(results.size(), execution,
                [&](std::size_t i) { results[i] = best_scaling(channel, alpha[i]); });
}

}  // namespace antiphon
