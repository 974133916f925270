#pragma once

#include <memory>
#include <optional>

#include "antiphon/error.hpp"
#include "finite/least_risk.hpp"
#include "numerics/effort.hpp"

namespace antiphon::detail {

/// The least upper bound that is reported for an error that is not 0. Below it, terms of the sums underflow.
inline constexpr double negligible_error = 1e-280;

/// The upper bound with this logarithm, within the range that is reported.
double reported_upper(double log_upper);

/// The Dawson–Sankoff lower bound on the chance that some of n alike events happen, from the chance of one
/// and (an upper bound on) that of two together.
double some_happen_at_least(double n, double one, double two);

/// The one-step error of the neuronal rule for one N, M, s and θ, at any threshold.
class NeuronalError {
 public:
  NeuronalError(const NeuronalError&) = delete;
  NeuronalError& operator=(const NeuronalError&) = delete;
  virtual ~NeuronalError() = default;

  virtual ErrorProbability at(double threshold) const = 0;

  /// The upper bound alone. With precise effort it is that of `at`.
  virtual double upper(double threshold, Effort effort) const = 0;

  /// The threshold with the least upper bound, and the logarithm of that bound with rough effort.
  struct Best {
    double threshold;
    double log_upper;
  };
  Best best() const;

  /// The spacing of the values of x_j, if they lie on a lattice.
  std::optional<double> unit() const { return grid_.is_lattice ? std::optional(grid_.unit) : std::nullopt; }

 protected:
  /// The thresholds worth trying are the multiples of `unit` by the integers of `range`.
  struct Grid {
    double unit;
    bool is_lattice;
    Range range;
  };

  /// The mean and standard deviation of x_j.
  struct Moments {
    double mean;
    double spread;
  };

  explicit NeuronalError(const Setting& setting);

  /// log miss and log false alarm.
  struct NodeErrors {
    double miss;
    double false_alarm;
  };
  virtual NodeErrors log_node_errors(double threshold) const = 0;

  /// The bound s·miss + (M − s)·false alarm, which is cheap and never underflows.
  Risk union_risk(NodeErrors logs) const;

  /// The bound that is reported, with rough effort.
  virtual Risk risk(double threshold) const = 0;

  Count beta_nodes_;
  double excited_;
  double unexcited_;
  /// Where the union bound is below this, its best threshold is as good as any.
  double union_suffices_ = negligible_error;
  Grid grid_{};
  Moments of_excited_{};
  Moments of_unexcited_{};
};

/// Picks the method that suits the channel's outputs.
std::unique_ptr<const NeuronalError> neuronal_error(const Channel& channel, const Setting& setting);

}  // namespace antiphon::detail
