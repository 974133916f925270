#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "numerics/random/binomial_tables.hpp"
#include "simulate/in_law/response.hpp"
#include "simulate/trial.hpp"

namespace antiphon::detail {

/// Draws one step from counts of β-nodes alone, in a time that does not grow with N.
///
/// First come the numbers of β-nodes with each weight. Then each excited node in turn takes a binomial share
/// of those that have a given weight and a given input so far, with the chance of a link given both.
class LinkCounts {
 public:
  /// Nothing if the outputs are not listed, or if drawing each β-node would be quicker.
  static std::optional<LinkCounts> prepare(const TrialSetup& setup);

  /// The weights but 0, each with the probability that a β-node has it.
  struct Kind {
    double weight;
    double probability;
  };
  const std::vector<Kind>& kinds() const { return kinds_; }

  /// Sets `groups` to one for each kind.
  void draw_groups(Random& random, std::vector<Group>& groups) const;

  /// The β-nodes of each kind by their input so far, and the next excited node.
  struct Progress {
    std::vector<Count> nodes;
    std::size_t excited = 0;
  };

  void begin(std::span<const Group> groups, Progress& progress) const;

  /// The score of the next excited node.
  double draw_score(std::span<const Group> groups, Progress& progress, Random& random) const {
    double score = 0;
    const std::size_t highest = std::min(progress.excited, inputs_ - 1);
    for (std::size_t g = 0; g < groups.size(); ++g) {
      if (groups[g].size == 0) continue;
      Count* const nodes = &progress.nodes[g * inputs_];
      const BinomialTables::Law* const laws = &link_laws_[(g * excited_ + progress.excited) * inputs_];
      Count links = 0;
      for (std::size_t u = highest + 1; u-- > 0;) {
        if (nodes[u] == 0) continue;
        const Count linked = tables_.draw(laws[u], nodes[u], random);
        links += linked;
        nodes[u] -= linked;
        nodes[std::min(u + 1, inputs_ - 1)] += linked;
      }
      score += groups[g].score(static_cast<double>(links));
    }
    ++progress.excited;
    return score;
  }

  /// About how long a step takes.
  double seconds() const { return 2e-8 * static_cast<double>(link_laws_.size()) + 1e-7; }

 private:
  explicit LinkCounts(const TrialSetup& setup);

  void add_link_laws(std::span<const double> given_input, double theta);

  Count nodes_;
  std::size_t excited_;
  std::size_t inputs_;  ///< the last stands for all larger ones
  std::vector<Kind> kinds_;
  BinomialTables tables_;
  std::vector<BinomialTables::Law> size_laws_;
  std::vector<BinomialTables::Law> link_laws_;
};

}  // namespace antiphon::detail
