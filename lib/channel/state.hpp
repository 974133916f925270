#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "antiphon/channel.hpp"
#include "channel/model.hpp"
#include "channel/table.hpp"

namespace antiphon::detail {

/// What the copies of a Channel share: its law, its output values and the tables built from them.
class ChannelState {
 public:
  /// What a channel was made from.
  struct Source {
    std::string name;
    std::shared_ptr<const Model> model;
    std::shared_ptr<const Spec> spec{};
    std::shared_ptr<const Matrix> matrix{};
    /// These replace the model's own output values unless they are empty.
    std::vector<double> values{};
  };

  explicit ChannelState(Source source);

  static Channel channel(Source source) { return Channel(std::make_shared<ChannelState>(std::move(source))); }
  static const ChannelState& of(const Channel& channel) { return *channel.state_; }

  const Source& source() const { return source_; }
  const std::string& name() const { return source_.name; }
  const std::shared_ptr<const Model>& model() const { return source_.model; }
  const Shape& shape() const { return source_.model->shape(); }
  const Matrix* matrix() const { return source_.matrix.get(); }

  /// The value y of an output. Use this, not the model's, since the user may have changed it.
  double value(Count output, Depth depth) const;

  bool has_given_values() const { return !source_.values.empty(); }

  /// The ends of a range that holds 0 and every value in the channel's list, if it keeps one.
  double least_value() const { return least_value_; }
  double greatest_value() const { return greatest_value_; }

  /// Refuses an s (or `infinite`) that would reach past the last row of a matrix that does not saturate.
  void require_rows_up_to(Count s) const;

  /// p(·|u) over the outputs that matter, for any u ≥ 0.
  OutputLaw row(Count u, Depth depth) const;

  /// A table that holds at least `rows`, a part of `shape().rows`. Its cells do not depend on what else it
  /// holds. Throws LimitExceeded, before any work, past `max_cells`.
  std::shared_ptr<const Table> table(Range rows, Depth depth) const;

 private:
  bool is_within(Range rows, double cells, Depth depth) const;
  Range rows_worth_building(Range rows, Range held, Depth depth) const;

  Source source_;
  double least_value_ = 0;
  double greatest_value_ = 0;

  mutable std::array<std::shared_ptr<const Table>, depth_count> latest_;
  /// Set once a table holds every row, after which it is never replaced and is read without the lock.
  mutable std::array<std::atomic<const Table*>, depth_count> complete_{};
};

}  // namespace antiphon::detail

namespace antiphon {

inline const detail::ChannelState& state_of(const Channel& channel) {
  return detail::ChannelState::of(channel);
}

}  // namespace antiphon
