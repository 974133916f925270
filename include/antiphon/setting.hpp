#pragma once

#include <optional>

#include "antiphon/channel.hpp"
#include "antiphon/export.hpp"
#include "antiphon/input_law.hpp"
#include "antiphon/rule.hpp"

namespace antiphon {

/// The largest M and the most steps.
inline constexpr Count max_alpha_nodes = 1'000'000'000'000'000'000;
inline constexpr Count max_steps = 1'000'000'000'000'000'000;

/// The largest N.
inline constexpr Count max_beta_nodes = 1'000'000'000;

/// A finite random network and the way its pattern is recovered.
struct Setting {
  Count N = 1;              ///< β-nodes, or pooled tests: at least 1
  Count M = 1;              ///< α-nodes, or items: at least s
  Count s = 1;              ///< excited α-nodes, or positive items: at least 1
  double theta = no_value;  ///< the probability of each link
  /// The d of the neuronal and separate rules, under which node j fires when x_j ≥ d; empty means the best
  /// one. It is any finite number, and the other rules take none.
  std::optional<double> threshold{};
  Rule rule = Rule::neuronal;  ///< `separate` needs discrete outputs
  Count steps = 1;             ///< for how many steps one network has to hold the pattern: at least 1
  /// In place of θ: each α-node has exactly this many links, from 0 to N, to distinct uniform β-nodes.
  std::optional<Count> links{};
  /// With `links`: the β-nodes' numbers of links differ by at most one.
  bool balanced = false;
  /// In place of s, which then plays no part: each α-node is excited independently with this chance.
  std::optional<double> prevalence{};

  /// Two values of θ that are both left out are equal.
  ANTIPHON_API bool operator==(const Setting& other) const;
};

/// Whether the rule judges each node alone, against a threshold.
constexpr bool has_threshold(Rule rule) noexcept { return rule == Rule::neuronal || rule == Rule::separate; }

/// Throws InvalidInput unless the setting lies in the domains above and the channel has a row for every input
/// up to s, and LimitExceeded past the limits above.
ANTIPHON_API void validate(const Channel& channel, const Setting& setting);

/// log C(M, s) / N: the information stored, in nats per β-node, to a relative error of 1e-14. With a
/// prevalence p the information is M·H(p).
ANTIPHON_API double rate(const Setting& setting);

/// The least N at which the setting's `rate` is at most `nats` > 0. Its own N plays no part.
ANTIPHON_API Count beta_nodes_at_rate(const Setting& setting, double nats);

}  // namespace antiphon
