#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <vector>

#include "antiphon/setting.hpp"
#include "channel/model.hpp"
#include "numerics/weights.hpp"

namespace antiphon::detail {

/// A function of a β-node's output that is 0 outside a range of the outputs, which are numbered.
struct OutputRow {
  Range outputs;
  std::vector<double> values;

  OutputRow() = default;
  explicit OutputRow(Range range)
      : outputs(range), values(range.empty() ? 0 : static_cast<std::size_t>(range.size())) {}

  double operator[](Count y) const { return values[static_cast<std::size_t>(y - outputs.first)]; }
  double& operator[](Count y) { return values[static_cast<std::size_t>(y - outputs.first)]; }

  /// Adds weight·row, whose outputs must lie among these.
  void add(const OutputRow& row, double weight);
  double sum() const;
};

OutputRow operator*(const OutputRow& a, const OutputRow& b);

/// One function of the output for each input.
using Rows = std::vector<OutputRow>;

/// The index of a row, with its probability.
struct Input {
  std::size_t row;
  double chance;
};

/// Σ chance·row over these inputs.
OutputRow mixture(const Rows& rows, std::span<const Input> inputs);

/// How far a continuous output lies from the value that stands for its cell: within `radius` always, and
/// within `bias` on average.
struct CellError {
  double bias = 0;
  double radius = 0;
};

/// One β-node as a rule sees it: for each input u, the law p(y|u) of the output and the score q(u, y) that a
/// set with this input earns. The input counts the links from `nodes` excited nodes.
struct ScoredOutputs {
  Count nodes;
  double theta;
  /// Numbers of links that are too rare for this depth are left out.
  Depth depth;
  /// An input outside this range has the row of its nearer end.
  Range distinct;
  /// The inputs that have rows. The others are too rare for this depth.
  Range held;
  Rows log_chances{};
  Rows scores{};
  /// Whether q is log p(y|u). Otherwise it is u·y, and `scale` times it serves as a log-likelihood.
  bool is_likelihood = true;
  double scale = 1;
  /// If it is not 0, the scores of each output differ by whole multiples of this.
  double lattice_step = 0;
  /// For each output, if q = u·y and y is continuous.
  std::vector<CellError> cell_errors{};

  /// The law of the input from n of the nodes.
  Weights links(Count n) const;

  /// The rows for the input `known` + `added`, each row once.
  std::vector<Input> inputs(Count known, const Weights& added) const;

  /// Calls visit(v, its chance, the rows for v + w) for each number v of links from the nodes that a swap of
  /// r keeps, where w counts those from the r others.
  template <class Visit>
  void for_each_kept(Count r, Visit visit) const {
    const Weights kept = links(nodes - r);
    const Weights swapped = links(r);
    for (Count v = kept.counts.first; v <= kept.counts.last; ++v) visit(v, kept[v], inputs(v, swapped));
  }

  /// About how many terms a sum has that runs over the outputs and the links from groups of these sizes.
  double terms(std::initializer_list<Count> groups) const;

  /// The same for the links from r nodes and from the others: the values of an information density.
  double density_values(Count r) const { return terms({nodes - r, r}); }

  /// The logarithm of a bound on the chance that the input or output of some β-node has no place in the rows.
  double log_left_out(Count beta_nodes) const;
};

/// A bound on the chance that one β-node has no place in the rows. A tail of terms below the cut adds up to
/// less than a thousand of them, at every size that the bounds can afford.
constexpr double left_out(Depth depth) { return 1000 * cut(depth); }

/// The least depth at which N β-nodes leave out less than 1e-4 of a probability with this logarithm.
Depth depth_for(double log_chance, Count beta_nodes);

/// What stands in for a continuous output.
struct Resolution {
  enum Kind {
    quadrature,  ///< the nodes of the channel's quadrature rule, exact for smooth functions of the output
    coarser,     ///< a less informative channel, so that an upper bound on the error stays one
    finer,       ///< a more informative channel, so that a lower bound stays one
  };
  Kind kind = quadrature;
  /// The share of the information that may be lost or gained.
  double tolerance = 0;
};

/// The excited nodes that matter to a swap of r. The kept ones do not if the input only shifts the output.
Binomial relevant_law(const Channel& channel, const Setting& setting, Count r);

/// The efficient rule's view of a β-node. The resolution applies to a normal output.
ScoredOutputs likelihoods(const Channel& channel, Binomial law, Depth depth, Resolution resolution = {});

/// The winner rule's view of a β-node. Only the links to two chosen excited nodes count as its input, since
/// the others add the same to every score that is compared.
ScoredOutputs winner_outputs(const Channel& channel, const Setting& setting, Depth depth);

// The rest gives finitely many outputs that stand in for a continuous one, in ways that keep a bound a bound.

/// The rows of a channel for a range of inputs, and the value of each output.
struct OutputRows {
  Rows chances;
  std::vector<double> values;
  /// Empty unless the outputs are cells of a continuous one.
  std::vector<CellError> cell_errors;
};

/// The rows of a less or more informative channel than the normal one with this σ.
Rows normal_rows(double sigma, Range inputs, Depth depth, Resolution resolution);

/// Whether the output is normal, or a user's density.
bool has_density(const Channel& channel);

/// The output of such a channel in cells that are narrow beside its size at this input.
OutputRows narrow_cells(const Channel& channel, Range inputs, double typical_input, Depth depth);

/// For a user's density, a less or more informative channel with discrete outputs, for inputs up to s.
/// Any other channel is returned as it is.
Channel without_density(const Channel& channel, Count s, Resolution::Kind kind);

}  // namespace antiphon::detail
