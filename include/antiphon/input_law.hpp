#pragma once

#include <cstdint>
#include <limits>

#include "antiphon/export.hpp"

namespace antiphon {

/// A number of nodes, links or trials.
using Count = std::int64_t;

/// The value of s that stands for the Poisson limit, s → ∞ with sθ = λ.
inline constexpr Count infinite = std::numeric_limits<Count>::max();

/// The value of a θ, a λ or a level ℓ that is not given or has no meaning. Anything else that may be absent
/// is a `std::optional`.
inline constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

/// The seed of every random call that is not given one.
inline constexpr std::uint64_t default_seed = 1;

/// The largest finite s.
inline constexpr Count max_excited = 1'000'000'000'000'000'000;

/// s nodes are excited (1 ≤ s ≤ 1e18) and each link is present with probability θ, so U ~ Binomial(s, θ).
struct Binomial {
  Count s = 1;
  double theta = no_value;
};

/// The limit of many excited nodes: U ~ Poisson(λ), with finite λ ≥ 0.
struct Poisson {
  double lambda = no_value;
};

/// The law of the input U of one β-node. Construction throws InvalidInput outside the domains above.
class ANTIPHON_API InputLaw {
 public:
  InputLaw(Binomial law);
  InputLaw(Poisson law);

  /// The form that batch calls take: `load` is θ for finite s, and λ for s = `infinite`.
  InputLaw(Count s, double load);

  Count s() const noexcept { return s_; }
  bool is_limit() const noexcept { return s_ == infinite; }
  double load() const noexcept { return load_; }

  /// The probability of a link; 0 in the limit.
  double theta() const noexcept { return is_limit() ? 0 : load_; }

  /// The mean input, sθ.
  double lambda() const noexcept { return is_limit() ? load_ : static_cast<double>(s_) * load_; }

 private:
  Count s_;
  double load_;
};

}  // namespace antiphon
