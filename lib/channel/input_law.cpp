#include "antiphon/input_law.hpp"

#include <cmath>

#include "numerics/require.hpp"

namespace antiphon {

InputLaw::InputLaw(Binomial law) : InputLaw(law.s, law.theta) {
  detail::require(!is_limit(), "s = inf takes lambda, not theta");
}

InputLaw::InputLaw(Poisson law) : InputLaw(infinite, law.lambda) {}

InputLaw::InputLaw(Count s, double load) : s_(s), load_(load) {
  if (is_limit()) {
    detail::require(load >= 0 && std::isfinite(load), "lambda = {} must be finite and at least 0", load);
    return;
  }
  detail::require(s >= 1, "s = {} must be at least 1", s);
  if (s > max_excited) throw LimitExceeded(fmt::format("s = {} is above the limit of 1e18; use inf", s));
  detail::require_probability("theta", load);
}

}  // namespace antiphon
