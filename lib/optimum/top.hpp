#pragma once

#include <functional>
#include <span>
#include <vector>

#include "antiphon/optimum.hpp"

namespace antiphon::detail {

/// A function that is evaluated many points at a time: it sets y[i] = f(x[i]).
using Curve = std::function<void(std::span<const double> x, std::span<double> y)>;

/// A non-negative curve at increasing points, close enough that every peak shows as a local maximum of at
/// least half its height.
struct Samples {
  std::vector<double> x;
  std::vector<double> y;
};

/// Heights that differ by less than this share count as equal.
inline constexpr double same_height = 1e-10;

struct Top {
  Status status = Status::zero;
  double x = 0;
  double value = 0;
  std::vector<double> ties{};
};

/// The global maximum of a sampled curve, which knows nothing of capacities. The first sample must not be the
/// highest; if the last is, the curve is `rising`.
Top find_top(const Curve& curve, const Samples& samples);

}  // namespace antiphon::detail
