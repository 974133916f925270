#pragma once

#include <memory>

#include "channel/state.hpp"
#include "numerics/weights.hpp"

/// Sums over every h-th input and every k-th output, in place of sums over all of them.
///
/// By Poisson's summation formula, a sum whose terms have the shape of a bell of width σ differs from h times
/// the sum of every h-th term by the share exp(−2π²σ²/h²), which is 5e-35 for h = σ/2. So a point on a smooth
/// family needs a few dozen inputs and outputs, however large its mean input.
namespace antiphon::detail {

struct Stride {
  Count inputs = 1;
  Count outputs = 1;

  /// Whether sampling is the quicker way to evaluate so many neighbouring points. A whole table serves them
  /// all, and those of later calls, whereas each builds its own sample.
  bool pays(std::size_t points) const {
    constexpr double least_saving_per_point = 32;
    return static_cast<double>(inputs) * static_cast<double>(outputs) >
           least_saving_per_point * static_cast<double>(points);
  }
};

/// Whether a stride may ever pay. That of inputs is then above 32, so that a window spans over 1000 rows.
inline bool can_be_sampled(const Shape& shape) {
  return !shape.landmarks.empty() && (shape.kind == RowKind::poisson || shape.rows.size() > 1000);
}

/// The longest strides that keep every digit of a sum under this law.
Stride longest_stride(const ChannelState& channel, CountLaw law, Depth depth);

/// The channel whose row j is row j·h of this one, and which has only every k-th output, k times as likely.
std::shared_ptr<const ChannelState> sampled(const ChannelState& channel, Stride stride);

/// A channel's rows under one law of the input, sampled if that pays.
class WeightedRows {
 public:
  WeightedRows(const ChannelState& channel, CountLaw law, Depth depth)
      : WeightedRows(channel, law, depth, channel.shape().distinct_rows(depth)) {}

  /// Unless they are sampled, the inputs beyond each end of `classes` count as that end.
  WeightedRows(const ChannelState& channel, CountLaw law, Depth depth, Range classes);

  /// Row j of this channel stands for the input j·stride().
  const ChannelState& channel() const { return sample_ ? *sample_ : whole_; }
  Count stride() const { return stride_; }
  const Weights& weights() const { return weights_; }
  Depth depth() const { return depth_; }

  /// A table that holds these rows of `channel()`.
  std::shared_ptr<const Table> table(Range rows) const;

 private:
  const ChannelState& whole_;
  std::shared_ptr<const ChannelState> sample_;
  Depth depth_;
  Count stride_ = 1;
  Weights weights_;
};

}  // namespace antiphon::detail
