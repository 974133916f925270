#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/network.hpp"
#include "antiphon/rule.hpp"

/// Names the excited α-nodes of a network from the outputs of its β-nodes.
namespace antiphon {

/// Up to this many sets of α-nodes, the efficient rule always finds a likeliest one, provided that N times
/// their number is at most `max_search_work`. Past them its search does a fixed amount of work.
inline constexpr Count max_searched_sets = 100'000'000;
inline constexpr Count max_search_work = 100'000'000'000;

/// The most links in a network under the efficient rule, where dense links count as N × M. With endless
/// outputs it is also the most for N times the largest input. It also limits that input times the likely
/// nodes of one β-node, which are the fewer of M·θ and 51·s·θ.
inline constexpr Count max_decoded_links = 100'000'000;

/// What is known beforehand, and the rule to apply. Give either `s` or `prevalence`.
struct Decoding {
  std::optional<Count> s{};            ///< exactly so many α-nodes are excited, from 0 to M
  std::optional<double> prevalence{};  ///< each is excited independently with this chance
  Rule rule = Rule::efficient;
  /// For the neuronal and separate rules. Empty means the one that `simulate` chooses for this network.
  std::optional<double> threshold{};
};

/// What the search has shown about its answer.
enum class Certainty {
  proved,      ///< no other set is as likely
  tie,         ///< another set is as likely, and none was found to be likelier
  best_found,  ///< the search ran out of work before it could tell
};

/// "proved", "tie" or "best found".
ANTIPHON_API std::string_view name(Certainty certainty) noexcept;

struct Decoded {
  /// The rule's answer, in increasing order. Under the efficient rule it is the likeliest set, and with a
  /// prevalence the likeliest under that prior.
  std::vector<Count> excited{};
  /// For each α-node, an estimate of the chance that it is excited, whatever the rule. It is a sum over all
  /// the sets that matter where those can be listed, and otherwise comes from belief propagation.
  std::vector<double> posteriors{};
  std::optional<Certainty> status{};  ///< under the efficient rule
  std::optional<double> threshold{};  ///< under the neuronal and separate rules
};

/// Decodes one value y for each β-node, where NaN is a missing observation. The answer is the same on every
/// call. Throws InvalidInput for a value that the channel never gives, and for outputs that no set gives.
ANTIPHON_API Decoded decode(const Channel& channel, const Network& network, std::span<const double> outputs,
                            const Decoding& decoding, const Execution& execution = {});

}  // namespace antiphon
