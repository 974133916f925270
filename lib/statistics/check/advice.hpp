#pragma once

#include <optional>
#include <string>

#include "antiphon/execution.hpp"
#include "statistics/check/samples.hpp"

namespace antiphon::detail {

/// Writes the hints of inconclusive samples whose settings differ in their thresholds alone.
class Advisor {
 public:
  /// `level` is the p-value that rejects one sample.
  Advisor(double level, Execution execution) : level_(level), execution_(std::move(execution)) {}

  std::string what_would_decide(const Sample& sample);

 private:
  /// A threshold at which neither errors nor successes are rare.
  struct Telling {
    double threshold;
    double error;
  };

  std::optional<Telling> find_telling(const Sample& sample) const;
  std::string other_threshold(const Sample& sample);

  double level_;
  Execution execution_;
  bool has_searched_ = false;
  std::optional<Telling> telling_;
};

}  // namespace antiphon::detail
