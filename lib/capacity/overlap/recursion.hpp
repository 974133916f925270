#pragma once

#include <optional>
#include <vector>

#include "antiphon/execution.hpp"
#include "antiphon/overlap.hpp"
#include "capacity/overlap/cells.hpp"
#include "channel/state.hpp"
#include "numerics/weights.hpp"

namespace antiphon::detail {

/// Goes through increasing r. When d more of the excited nodes are unknown, the output laws Qᵣ(·|v) are mixed
/// over a Binomial(d, θ) shift of v, and by the chain rule the divergences of that mixture add to the
/// information. So a step to the next r costs one pass over the likely (v, y), and no term is ever negative.
class OverlapRecursion {
 public:
  /// Starts at r = 0, where Q is the channel itself.
  OverlapRecursion(const ChannelState& channel, Binomial law, Depth depth);

  /// Goes up to r. Throws LimitExceeded, before the work, if with `further` small steps it would be too much.
  Overlap advance_to(Count r, Count further, const Execution& execution);

 private:
  /// The cells of one output that matter: those of the inputs in `band` lie from `start` on.
  struct Output {
    Range band;
    std::size_t start;
  };

  /// The inputs v + k that a step reads from an output.
  Range reach(const Output& output, Range known, Range unknown) const;
  std::vector<Output> plan(Range known, Range unknown, Count further);
  void gather(const Output& output, Range inputs, OverlapCells& padded) const;
  void trim();
  Overlap totals(const Weights& known) const;

  const ChannelState& channel_;
  Binomial law_;
  Depth depth_;
  Count r_ = 0;
  double terms_ = 0;
  Range window_;  ///< the likely values of the known input
  std::vector<Output> outputs_;
  std::optional<UnknownInput> unknown_;  ///< of the last step, which the next often repeats
  OverlapCells cells_;
  OverlapCells spare_;
};

}  // namespace antiphon::detail
