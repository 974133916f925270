#pragma once

#include <vector>

#include "antiphon/optimum.hpp"
#include "optimum/peak.hpp"

namespace antiphon::detail {

/// A non-negative curve at increasing points, close enough that every peak shows as a local maximum of at
/// least half its height.
struct Samples {
  std::vector<double> x;
  std::vector<double> y;
};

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
