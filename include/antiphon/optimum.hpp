#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/input_law.hpp"
#include "antiphon/rule.hpp"

namespace antiphon {

/// The shape of the capacity curve at its top.
enum class Status {
  ok,    ///< one highest peak
  tie,   ///< peaks equal within 1e-10 relative: the first is reported, and `ties` lists the others
  flat,  ///< a plateau: the reported point lies on it, and `ties` gives its two ends
  zero,  ///< no information anywhere: θ and λ are NaN
  /// No λ reaches the top. If λ is infinite, the capacity is its limit, which may be infinite too. Otherwise
  /// it is a lower bound, and was still growing at that λ, where the search ended.
  rising,
};

/// The status's name as it is spelt above.
ANTIPHON_API std::string_view name(Status status) noexcept;

/// The top of a capacity curve.
struct Optimum {
  double capacity = 0;       ///< in nats per β-node
  double theta = no_value;   ///< NaN in the Poisson limit
  double lambda = no_value;  ///< sθ
  Status status = Status::zero;
  std::vector<double> ties{};  ///< values of θ, or of λ in the limit
};

/// The global maximum of `capacity` over 0 ≤ θ ≤ 1, or over λ ≥ 0 when s is `infinite`.
/// In the limit, a callable without a cap is searched only up to a λ of about 1e5, or 1e6 if it still rises.
/// The value has a relative error of at most 1e-10, and the position of a peak at most 1e-8.
ANTIPHON_API Optimum optimum(const Channel& channel, Count s, Rule rule = Rule::efficient);

/// The optimum for each s; the two spans have the same length.
ANTIPHON_API void optimum(const Channel& channel, std::span<const Count> s, std::span<Optimum> optima,
                          Rule rule = Rule::efficient, const Execution& execution = {});

}  // namespace antiphon
