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

/// The table that a channel built last, for any thread. It has no lock, since the child of a `fork` would
/// wait for ever on one that another thread had held. A thread instead borrows the pointer to copy it.
class TableCache {
 public:
  TableCache() = default;
  TableCache(const TableCache&) = delete;
  TableCache& operator=(const TableCache&) = delete;
  ~TableCache();

  /// Null if there is none, or if a borrower has not given it back.
  std::shared_ptr<const Table> latest();

  /// Returns this table or its equal. One that `is_complete` holds every row, and is never replaced.
  std::shared_ptr<const Table> keep(std::unique_ptr<const Table> table, bool is_complete);

 private:
  using Shared = std::shared_ptr<const Table>;

  /// What `latest_` holds while it is borrowed: an address that is no table's.
  Shared* borrowed() { return reinterpret_cast<Shared*>(this); }
  void replace_latest(Shared* table);

  std::atomic<const Table*> complete_ = nullptr;
  std::atomic<Shared*> latest_ = nullptr;
};

/// What the copies of a Channel share: its law, its output values and the tables built from them.
class ChannelState {
 public:
  /// What a channel was made from.
  struct Source {
    std::string name;
    std::shared_ptr<const Model> model;
    std::optional<Spec> spec{};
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
  /// holds. It must not outlive this state. Throws LimitExceeded, before any work, past `max_cells`.
  std::shared_ptr<const Table> table(Range rows, Depth depth) const;

 private:
  Range rows_worth_building(Range rows, Range held, Depth depth) const;

  Source source_;
  double least_value_ = 0;
  double greatest_value_ = 0;

  mutable std::array<TableCache, depth_count> caches_;
};

}  // namespace antiphon::detail

namespace antiphon {

inline const detail::ChannelState& state_of(const Channel& channel) {
  return detail::ChannelState::of(channel);
}

}  // namespace antiphon
