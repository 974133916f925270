#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "antiphon/debiased.hpp"

/// What counts can show about the channel that they came from. docs/few-trials.md has the methods.
namespace antiphon::detail {

/// The trials behind a measured channel.
struct CountTable {
  /// `cells[u][j]` trials at input u gave output j.
  std::vector<std::vector<double>> cells;
  /// As in `Matrix`.
  std::vector<double> values;
  bool saturates;
  std::string name;

  /// Throws InvalidInput for a channel without counts.
  static CountTable of(const Channel& channel);

  double trials(std::size_t u) const;

  /// The channel whose probabilities are these frequencies.
  Channel channel() const;

  /// Neighbouring outputs are joined until a level that gives them at all typically has a few trials there.
  /// Joining outputs never adds information. The values of the outputs are lost.
  CountTable pooled() const;

  /// Each level gets up to one more trial, shared among the outputs that it never gave. An output at a
  /// distance of j columns from the nearest one that it did give has a share in proportion to 2^−j.
  CountTable smoothed() const;
};

/// Fills one measure of information, which is never negative, for each of some points.
using Statistic = std::function<void(const Channel&, std::span<double>, const Execution&)>;

/// Whether a rule gives each output a weight of its own, so that noise in any cell looks like information.
/// The other rules only add up the outputs' values.
inline bool tells_outputs_apart(Rule rule) { return rule == Rule::efficient || rule == Rule::separate; }

/// The statistic less the part of its bias that falls as 1/trials. That is nearly all of the bias if the
/// table is pooled, or if the statistic does not tell outputs apart.
void jackknife(const CountTable& counts, const Statistic& statistic, std::span<Estimate> estimates,
               const Execution& execution);

/// The estimate for any table, of a statistic that belongs to this rule.
void debias(const CountTable& counts, Rule rule, const Statistic& statistic, std::span<Estimate> estimates,
            const Execution& execution);

/// The share of experiments in which the true neuron's error lies between those of its two extreme channels.
inline constexpr double confidence_from_counts = 0.95;

enum class Favour { least, most };

/// The channel that is as bad, or as good, for this rule and input law as the counts allow, at every N, M and
/// threshold. Empty if they allow one that the rule can learn nothing from, or a noiseless one.
std::optional<Channel> extreme_channel(CountTable counts, Rule rule, Binomial law, Favour side,
                                       const Execution& execution);

}  // namespace antiphon::detail
