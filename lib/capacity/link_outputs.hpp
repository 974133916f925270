#pragma once

#include <utility>
#include <vector>

#include "channel/sampling.hpp"

namespace antiphon::detail {

/// One output's probabilities when a given excited node's link is absent and when it is present.
struct LinkOutput {
  double value;    ///< y
  double absent;   ///< P₀(y) = E p(y|V)
  double present;  ///< P₁(y) = E p(y|V+1)
  double rise;     ///< P₁(y) − P₀(y), with the digits that their difference would lose
  /// These hold where the probabilities underflow, since e^{ty} can raise them as far.
  double log_absent;
  double log_present;
};

/// P₀ and P₁, which stand for p(·|0) and p(·|1) when (17) and (18) are applied to one of s excited nodes.
struct LinkOutputs {
  std::vector<LinkOutput> outputs;
  double mean_rise = 0;  ///< E₁y − E₀y
  /// If Poisson or normal, each "output" is a whole row of that kind, and its value is the row's mean.
  RowKind noise = RowKind::listed;
  double sigma = 0;
  bool negated = false;  ///< whether the values are those of −y

  /// The ends of a range that holds 0, these values and any others that the channel lists.
  std::pair<double, double> value_range(const ChannelState& channel) const;

  /// The laws of −y, with the link's presence and absence exchanged.
  LinkOutputs reversed() const;
};

/// P₀ and P₁ output by output, from rows that are weighted by the law of V.
LinkOutputs link_outputs(const WeightedRows& rows, InputLaw law);

/// P₀ and P₁ in the Poisson limit, from the inputs whose weight is above e^−nats, which may be far below the
/// range of a double. Poisson and normal rows stay whole, since the limit needs only E e^{ty} of each.
class LimitOutputs : public LinkOutputs {
 public:
  LimitOutputs(const ChannelState& channel, double lambda, double nats);

  /// The logarithm of the most that the other inputs could add to E e^{ty}.
  double log_left_out(double t) const;

 private:
  void add_far_inputs(CountLaw law, Range near);
  void add_far_row(Count u, double log_absent, double log_present);

  const ChannelState& channel_;
  double nats_;
  bool has_all_rows_ = false;
};

}  // namespace antiphon::detail
