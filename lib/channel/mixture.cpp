// The law of a β-node's input, and the laws of its output that follow.
#include "channel/mixture.hpp"

#include <cmath>

#include "channel/state.hpp"
#include "numerics/sum.hpp"

namespace antiphon::detail {

CountLaw count_law(InputLaw law, Count left_out) {
  return {law.is_limit() ? HUGE_VAL : static_cast<double>(law.s() - left_out), law.load()};
}

LinkLaws link_laws(const Channel& channel, InputLaw law, Count chosen, Depth depth) {
  const ChannelState& state = state_of(channel);
  state.require_rows_up_to(law.s());
  const Range rows = state.shape().rows;
  const Weights others =
      weights(count_law(law, chosen), {std::max<Count>(rows.first - chosen, 0), rows.last}, cut(depth));
  const Range needed = rows.clamp(Range{others.counts.first, others.counts.last + chosen});
  const auto table = state.table(needed, depth);

  LinkLaws laws{{}, std::vector<std::vector<double>>(chosen + 1)};
  for (const Column& column : table->columns(needed)) {
    laws.values.push_back(column.value);
    for (Count k = 0; k <= chosen; ++k) {
      // A band that touches an end of the rows also takes the inputs clamped to it.
      const Range terms =
          others.counts.overlap({column.band.first == rows.first ? 0 : column.band.first - k,
                                 column.band.last == rows.last ? rows.last : column.band.last - k});
      Sum sum;
      for (Count w = terms.first; w <= terms.last; ++w) {
        sum += others[w] * column.at(rows.clamp(w + k));
      }
      laws.given[k].push_back(sum.value());
    }
  }
  return laws;
}

}  // namespace antiphon::detail
