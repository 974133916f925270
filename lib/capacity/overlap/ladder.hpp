#pragma once

#include <vector>

#include "antiphon/execution.hpp"
#include "antiphon/overlap.hpp"
#include "capacity/overlap/rung.hpp"
#include "channel/state.hpp"
#include "numerics/weights.hpp"

namespace antiphon::detail {

/// Climbs through increasing r. Forgetting d more of the excited nodes mixes the output laws Qᵣ(·|v) over a
/// Binomial(d, θ) shift of v, and by the chain rule adds the divergences of that mixture to the information.
/// So a step to the next r costs one pass over the likely (v, y), and no term is ever negative.
class Ladder {
 public:
  /// Starts at r = 0, where Q is the channel itself.
  Ladder(const ChannelState& channel, Binomial law, Depth depth);

  /// Goes up to r. Throws LimitExceeded, before the work, if with `further` small steps it would be too much.
  Overlap climb(Count r, Count further, const Execution& execution);

 private:
  /// The cells of one output that matter: those of the inputs in `band` lie from `start` on.
  struct Strip {
    Range band;
    std::size_t start;
  };

  /// The inputs v + k that a step reads from a strip.
  Range reach(const Strip& strip, Range known, Range forgotten) const;
  std::vector<Strip> plan(Range known, Range forgotten, Count further);
  void gather(const Strip& strip, Range inputs, Cells& padded) const;
  void trim();
  Overlap totals(const Weights& known) const;

  const ChannelState& channel_;
  Binomial law_;
  Depth depth_;
  Count r_ = 0;
  double terms_ = 0;
  Range window_;  ///< the likely values of the known input
  std::vector<Strip> strips_;
  Cells cells_;
  Cells spare_;
};

}  // namespace antiphon::detail
