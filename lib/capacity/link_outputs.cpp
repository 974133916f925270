#include "capacity/link_outputs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "antiphon/limits.hpp"
#include "channel/mixture.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/require.hpp"
#include "numerics/sum.hpp"

namespace antiphon::detail {
namespace {

/// The weight of one row in P₀ and in P₁, and that of the step to the next row in P₁ − P₀.
struct RowWeight {
  double absent = 0;
  double present = 0;
  double step = 0;
};

struct RowWeights {
  Range rows;
  std::vector<RowWeight> values;

  RowWeight& operator[](Count u) { return values[static_cast<std::size_t>(u - rows.first)]; }
};

RowWeights row_weights(const WeightedRows& weighted, InputLaw law) {
  const Weights& v = weighted.weights();
  const Range rows = weighted.channel().shape().rows.clamp(Range{v.counts.first, v.counts.last + 1});
  RowWeights w{rows, std::vector<RowWeight>(static_cast<std::size_t>(rows.size()))};
  if (weighted.stride() == 1) {
    for (Count u = v.counts.first; u <= v.counts.last; ++u) {
      w[u].absent = w[u].step = v[u];
      w[rows.clamp(u + 1)].present += v[u];
    }
    return w;
  }
  // A sample has no row u + 1, but P(V + 1 = u) = P(V = u)·(1 + (u − λ)/(λ − uθ)).
  const auto change = [&](Count j) {
    const auto u = static_cast<double>(j * weighted.stride());
    if (law.is_limit()) return v[j] * (u - law.lambda()) / law.lambda();
    const auto s = static_cast<double>(law.s());
    return v[j] * std::fma(-s, law.theta(), u) / ((s - u) * law.theta());
  };
  for (Count j = v.counts.first; j <= v.counts.last; ++j) w[j] = {v[j], v[j] + change(j)};
  // Summation by parts gives a step the changes above it, or minus those below. The nearer end cannot cancel.
  const Count middle = v.heaviest();
  double sum = 0;
  for (Count j = v.counts.first; j < middle; ++j) w[j].step = sum -= change(j);
  sum = 0;
  for (Count j = v.counts.last; j > middle; --j) w[j - 1].step = sum += change(j);
  return w;
}

LinkOutput output_of(double value, double absent, double present, double rise) {
  return {value, absent, present, rise, std::log(absent), std::log(present)};
}

LinkOutputs whole_rows(const WeightedRows& weighted, InputLaw law) {
  const Model& model = *weighted.channel().model();
  RowWeights w = row_weights(weighted, law);
  LinkOutputs laws{.outputs = {}, .noise = model.shape().kind, .sigma = model.shape().sigma};
  Sum stepping;
  double step_in = 0;
  for (Count u = w.rows.first; u <= w.rows.last; ++u) {
    const double step_out = u < w.rows.last ? w[u].step : 0;
    laws.outputs.push_back(
        output_of(model.mean(u).value_or(0), w[u].absent, w[u].present, step_in - step_out));
    stepping += step_in = step_out;
  }
  laws.mean_rise = stepping.value() * model.mean_step().value_or(0);
  return laws;
}

}  // namespace

std::pair<double, double> LinkOutputs::value_range(const ChannelState& channel) const {
  const auto [least, greatest] = std::ranges::minmax(outputs, {}, &LinkOutput::value);
  return {std::min(least.value, channel.least_value()), std::max(greatest.value, channel.greatest_value())};
}

LinkOutputs LinkOutputs::reversed() const {
  LinkOutputs other = *this;
  other.negated = !negated;
  for (LinkOutput& y : other.outputs)
    y = {-y.value, y.present, y.absent, -y.rise, y.log_present, y.log_absent};
  return other;
}

LinkOutputs link_outputs(const WeightedRows& rows, InputLaw law) {
  RowWeights w = row_weights(rows, law);
  const auto table = rows.table(w.rows);
  LinkOutputs laws;
  for (const Column& y : table->columns(w.rows)) {
    const Range band = y.band.overlap(w.rows);
    Sum absent;
    Sum present;
    Sum rise;
    for (Count u = band.first; u <= band.last; ++u) {
      absent += w[u].absent * y.at(u);
      present += w[u].present * y.at(u);
      rise += w[u].step * y.step_at(u);
    }
    laws.outputs.push_back(output_of(y.value, absent.value(), present.value(), rise.value()));
  }
  Sum mean_rise;
  for (Count u = w.rows.first; u <= w.rows.last; ++u) mean_rise += w[u].step * table->mean_step().at(u);
  laws.mean_rise = mean_rise.value();
  return laws;
}

LimitOutputs::LimitOutputs(const ChannelState& channel, double lambda, double nats)
    : channel_(channel), nats_(nats) {
  // Weights stop at Depth::deep, which leaves their products with the cells room before they underflow.
  Depth depth = Depth::shallow;
  while (depth < Depth::deep && cut_nats(depth) < nats) depth = deeper(depth);
  const InputLaw law = Poisson{lambda};
  const WeightedRows rows(channel, count_law(law), depth);
  static_cast<LinkOutputs&>(*this) =
      channel.shape().has_tails() ? whole_rows(rows, law) : link_outputs(rows, law);
  const Range near{rows.weights().counts.first * rows.stride(), rows.weights().counts.last * rows.stride()};
  has_all_rows_ = near.contains(channel.shape().rows);
  if (nats > cut_nats(depth)) add_far_inputs(count_law(law), near);
}

void LimitOutputs::add_far_inputs(CountLaw law, Range near) {
  const Range classes = channel_.shape().distinct_rows(Depth::deep);
  const auto add_tail = [&](Count u, Count way) {
    for (double log_weight = 0; (log_weight = law.log_probability(u)) > -nats_; u += way) {
      add_far_row(u, log_weight, log_zero);
      add_far_row(u + 1, log_zero, log_weight);
    }
  };
  if (near.first > classes.first) add_tail(near.first - 1, -1);
  if (near.last < classes.last) add_tail(near.last + 1, 1);
  // An end class is whole once the weights have gone a factor e⁻⁶⁰ past its first input.
  const auto is_whole = [&](Count end) {
    return near.contains(end) || law.log_probability(end) > 60 - nats_;
  };
  has_all_rows_ = is_whole(classes.first) && is_whole(classes.last);
}

void LimitOutputs::add_far_row(Count u, double log_absent, double log_present) {
  require_within_limit("the number of probabilities p(y|u) that matter to the tilt",
                       static_cast<double>(outputs.size()), max_inputs);
  u = channel_.shape().rows.clamp(u);
  const auto [values, probabilities] = channel_.shape().has_tails()
                                           ? OutputLaw{{channel_.model()->mean(u).value_or(0)}, {1}}
                                           : channel_.row(u, Depth::shallow);
  for (std::size_t j = 0; j < values.size(); ++j) {
    const double log_p = std::log(probabilities[j]);
    if (log_p > log_zero) outputs.push_back({values[j], 0, 0, 0, log_absent + log_p, log_present + log_p});
  }
}

double LimitOutputs::log_left_out(double t) const {
  if (has_all_rows_) return log_zero;
  // A listed row may hold any value of the list. Otherwise the terms are log-concave in u, so that those
  // beyond the last row are smaller than its own.
  const auto [least, greatest] = value_range(channel_);
  const double extreme = t > 0 ? greatest : least;
  const double from_mean = extreme == 0 ? 0 : extreme * (noise == RowKind::poisson ? std::expm1(t) : t);
  return from_mean + (noise == RowKind::normal ? (t * sigma) * (t * sigma) / 2 : 0) - nats_;
}

}  // namespace antiphon::detail
