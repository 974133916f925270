#include "finite/node_outputs.hpp"

#include <algorithm>

#include "antiphon/error.hpp"
#include "channel/mixture.hpp"
#include "channel/state.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {
namespace {

using Given = std::array<std::vector<Atom>, 3>;

constexpr Depth depth = Depth::deepest;

Given normal_outputs(const ChannelState& state, Binomial law, Count chosen) {
  const Shape& shape = state.shape();
  const Weights others = weights(count_law(law, chosen), {0, shape.rows.last}, cut(depth));
  Given given;
  for (Count links = 0; links <= chosen; ++links) {
    for (Count u = others.counts.first; u <= others.counts.last; ++u) {
      const double mean = state.model()->mean(shape.rows.clamp(u + links)).value_or(0);
      given[links].push_back({mean, others.values[u - others.counts.first], shape.sigma * shape.sigma});
    }
  }
  return given;
}

Given discrete_outputs(const Channel& channel, Binomial law, Count chosen) {
  const LinkLaws laws = link_laws(channel, law, chosen, depth);
  Given given;
  for (Count links = 0; links <= chosen; ++links) {
    for (std::size_t j = 0; j < laws.values.size(); ++j) {
      if (laws.given[links][j] > 0) given[links].push_back({laws.values[j], laws.given[links][j]});
    }
  }
  return given;
}

}  // namespace

void add_scaled(std::vector<Atom>& law, const std::vector<Atom>& outputs, double weight, double factor) {
  for (const Atom& y : outputs) {
    if (weight * y.mass > 0) law.push_back({factor * y.value, weight * y.mass, factor * factor * y.variance});
  }
}

NodeOutputs node_outputs(const Channel& channel, const Setting& setting) {
  const Binomial law{setting.s, setting.theta};
  const Count chosen = std::min<Count>(setting.s, 2);
  NodeOutputs outputs;
  outputs.given = state_of(channel).shape().kind == RowKind::normal
                      ? normal_outputs(state_of(channel), law, chosen)
                      : discrete_outputs(channel, law, chosen);
  require_within_limit("the number of output values that matter",
                       static_cast<double>(outputs.given[0].size()), max_node_outputs);
  const double theta = setting.theta;
  const double other = chosen == 2 ? theta : 0;
  add_scaled(outputs.linked, outputs.given[1], 1 - other);
  add_scaled(outputs.linked, outputs.given[2], other);
  add_scaled(outputs.any, outputs.given[0], (1 - theta) * (1 - other));
  add_scaled(outputs.any, outputs.given[1], (1 - theta) * other);
  add_scaled(outputs.any, outputs.linked, theta);
  outputs.left_out = cut(depth) * static_cast<double>(outputs.any.size());
  return outputs;
}

}  // namespace antiphon::detail
