#include "channel/sampling.hpp"

#include <cmath>
#include <utility>

#include "antiphon/limits.hpp"
#include "numerics/sum.hpp"

namespace antiphon::detail {
namespace {

/// A count's law is a bell only when it is wide: its error is exp(−σ²(1 − cos 2π/h)), or e⁻⁶⁴ at h = σ/2 = 4.
Count stride_for(double width) { return width >= 8 ? to_count(width / 2) : 1; }

class SampledModel final : public Model {
 public:
  SampledModel(std::shared_ptr<const Model> whole, Stride stride)
      : Model(shape_of(whole->shape(), stride)), whole_(std::move(whole)), stride_(stride) {}

  Range support(Count u, Depth depth) const override { return thinned(whole_->support(input(u), depth)); }
  Range bulk(Count u, Depth depth) const override { return thinned(whole_->bulk(input(u), depth)); }
  double value(Count output, Depth depth) const override {
    return whole_->value(output * stride_.outputs, depth);
  }

  void fill_row(Count u, Depth depth, Count first, std::span<double> row) const override {
    if (stride_.outputs == 1) return whole_->fill_row(input(u), depth, first, row);
    Count output = first;
    for (double& p : row)
      p = static_cast<double>(stride_.outputs) * whole_->cell(input(u), stride_.outputs * output++);
  }

  double small_step(Range from_to, Count output, Depth depth, double here, double next) const override {
    return whole_->small_step({input(from_to.first), input(from_to.last)}, output * stride_.outputs, depth,
                              here, next);
  }

  std::optional<double> mean(Count u) const override { return whole_->mean(input(u)); }
  std::optional<double> mean_step() const override {
    const std::optional<double> step = whole_->mean_step();
    return step ? std::optional(*step * static_cast<double>(stride_.inputs)) : step;
  }

 private:
  static Shape shape_of(const Shape& whole, Stride stride) {
    const Range rows = stride.inputs == 1 ? whole.rows : Range{0, unbounded / stride.inputs};
    return {.kind = whole.kind, .rows = rows, .values = whole.values, .sigma = whole.sigma};
  }

  Count input(Count u) const { return whole_->shape().rows.clamp(u * stride_.inputs); }
  Range thinned(Range outputs) const {
    return {outputs.first / stride_.outputs, outputs.last / stride_.outputs};
  }

  std::shared_ptr<const Model> whole_;
  Stride stride_;
};

Weights sampled_weights(CountLaw law, Count stride, Depth depth) {
  const Range window = law.window(cut_nats(depth));
  Weights sample{{window.first / stride, window.last / stride}, {}};
  for (Count j = sample.counts.first; j <= sample.counts.last; ++j) {
    sample.values.push_back(std::exp(law.log_probability(j * stride)));
  }
  const double total = accurate_sum(sample.values);
  for (double& weight : sample.values) weight /= total;
  return sample;
}

}  // namespace

Stride longest_stride(const ChannelState& channel, CountLaw law, Depth depth) {
  if (!can_be_sampled(channel.shape())) return {};
  const Range window = law.window(cut_nats(depth));
  const bool saturated = channel.shape().distinct_rows(depth).clamp(window).size() == 1;
  if (saturated || static_cast<double>(window.last) > max_summed_input) return {};
  const Widths widths = channel.model()->widths(window);
  // The terms are weights times rows, and the precisions of two bells add.
  const bool is_bell = window.first > 0 && static_cast<double>(window.last) < law.trials;
  const double precision = 1 / law.variance() + 1 / (widths.in_input * widths.in_input);
  return {is_bell ? stride_for(1 / std::sqrt(precision)) : 1, stride_for(widths.in_output)};
}

std::shared_ptr<const ChannelState> sampled(const ChannelState& channel, Stride stride) {
  return std::make_shared<ChannelState>(
      ChannelState::Source{.name = channel.name(),
                           .model = std::make_shared<SampledModel>(channel.model(), stride),
                           .values = channel.source().values});
}

WeightedRows::WeightedRows(const ChannelState& channel, CountLaw law, Depth depth, Range classes)
    : whole_(channel), depth_(depth) {
  if (const Stride stride = longest_stride(channel, law, depth); stride.pays(1)) {
    sample_ = sampled(channel, stride);
    stride_ = stride.inputs;
  }
  weights_ = stride_ > 1 ? sampled_weights(law, stride_, depth) : detail::weights(law, classes, cut(depth));
}

std::shared_ptr<const Table> WeightedRows::table(Range rows) const {
  // A sample serves one point, so its table needs no margin for others.
  return sample_ ? std::make_shared<const Table>(*sample_, rows, depth_) : whole_.table(rows, depth_);
}

}  // namespace antiphon::detail
