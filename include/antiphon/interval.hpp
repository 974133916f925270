#pragma once

#include "antiphon/export.hpp"
#include "antiphon/input_law.hpp"

namespace antiphon {

/// The most trials in one run.
inline constexpr Count max_trials = 1'000'000'000'000'000;

/// A 95% confidence interval for a probability.
struct Interval {
  double low = 0;
  double high = 1;
};

/// The exact (Clopper–Pearson) interval from independent trials, for 0 ≤ errors ≤ trials ≤ `max_trials`. Each
/// end misses the truth with a probability of at most 2.5%, and has a relative error of at most 1e-10.
ANTIPHON_API Interval exact_interval(Count errors, Count trials);

}  // namespace antiphon
