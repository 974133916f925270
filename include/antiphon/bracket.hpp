#pragma once

#include "antiphon/export.hpp"
#include "antiphon/input_law.hpp"

namespace antiphon {

/// The most trials in one run.
inline constexpr Count max_trials = 1'000'000'000'000'000;

/// Two ends between which a quantity lies. Where it is returned, the text says whether they are certain
/// bounds or a confidence interval. They are equal where the quantity is known exactly.
struct Bracket {
  double lower = 0;
  double upper = 1;
};

/// The exact 95% (Clopper–Pearson) interval from independent trials, for 0 ≤ errors ≤ trials ≤ `max_trials`.
/// Each end misses the truth with a probability of at most 2.5%, and has a relative error of at most 1e-10.
ANTIPHON_API Bracket exact_interval(Count errors, Count trials);

}  // namespace antiphon
