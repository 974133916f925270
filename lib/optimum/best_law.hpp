#pragma once

#include <vector>

#include "antiphon/execution.hpp"
#include "capacity/chosen_rows.hpp"

namespace antiphon::detail {

/// A law on some rows with the bounds that it gives: I ≤ C ≤ max D.
struct BoundedLaw {
  BoundedLaw(const ChosenRows& rows, std::vector<double> probabilities);

  /// Whether the bounds agree to this relative tolerance, or are too small for anyone to tell.
  bool is_within(double tolerance) const { return upper - lower <= tolerance * lower || upper < 1e-250; }

  std::vector<double> law;
  ChosenRows::Mixture mixture;
  std::vector<double> divergences;
  double lower;
  double upper;
};

/// About how many multiplications one step of `best_law` takes.
double newton_work(const ChosenRows& rows);

/// The law of greatest mutual information on these rows, by a primal-dual interior-point method, to a
/// relative gap of 1e-10. Its few dozen Newton steps do not depend on how weak the channel or how sparse the
/// law is, which are what make the Blahut–Arimoto iteration crawl. Throws NotConverged at its cap.
BoundedLaw best_law(const ChosenRows& rows, const Execution& execution);

}  // namespace antiphon::detail
