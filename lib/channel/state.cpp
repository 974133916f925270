#include "channel/state.hpp"

#include <pthread.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <mutex>
#include <utility>

#include "antiphon/limits.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {
namespace {

/// The locks on the channels' latest tables, each held only to copy a pointer. Channels share these few so
/// that `fork` can wait for them all: a child would wait for ever on one that another thread had held.
/// Their number is a prime, since addresses share their low bits.
constinit std::array<std::mutex, 31> locks;

void lock_all() {
  for (std::mutex& lock : locks) lock.lock();
}

void unlock_all() {
  for (std::mutex& lock : locks) lock.unlock();
}

[[maybe_unused]] const int fork_handlers = pthread_atfork(lock_all, unlock_all, unlock_all);

std::mutex& lock_of(const ChannelState* state) {
  return locks[reinterpret_cast<std::uintptr_t>(state) % locks.size()];
}

}  // namespace

ChannelState::ChannelState(Source source) : source_(std::move(source)) {
  for (const double value : has_given_values() ? source_.values : shape().values) {
    least_value_ = std::min(least_value_, value);
    greatest_value_ = std::max(greatest_value_, value);
  }
}

double ChannelState::value(Count output, Depth depth) const {
  return source_.values.empty() ? source_.model->value(output, depth)
                                : source_.values[static_cast<std::size_t>(output)];
}

void ChannelState::require_rows_up_to(Count s) const {
  if (!source_.matrix || source_.matrix->saturates) return;
  const Count last = std::ssize(source_.matrix->rows) - 1;
  if (s <= last) return;
  throw InvalidInput(fmt::format(
      "{} has no row past u = {}, but the input can reach {}; if the last row holds for all larger inputs, "
      "label it {}+ or give --saturate (saturate=True in Python, Matrix::saturates in C++)",
      source_.name, last, s == infinite ? "any size" : fmt::format("{}", s), last));
}

OutputLaw ChannelState::row(Count u, Depth depth) const {
  u = shape().rows.clamp(u);
  const Range outputs = source_.model->support(u, depth);
  require_within_limit("the number of outputs in one row", static_cast<double>(outputs.size()), max_cells);
  OutputLaw law;
  law.probabilities.resize(static_cast<std::size_t>(outputs.size()));
  source_.model->fill_row(u, depth, law.probabilities);
  law.values.reserve(law.probabilities.size());
  for (Count output = outputs.first; output <= outputs.last; ++output)
    law.values.push_back(value(output, depth));
  return law;
}

bool ChannelState::is_within(Range rows, double cells, Depth depth) const {
  return static_cast<double>(rows.size()) <= cells && Table::cells_needed(*this, rows, depth) <= cells;
}

Range ChannelState::rows_worth_building(Range rows, Range held, Depth depth) const {
  const Range all = shape().rows;
  if (Table::is_small(*this, depth)) return all;

  require_within_limit("the number of probabilities p(y|u) that matter",
                       Table::cells_needed(*this, rows, depth), max_cells);
  // A margin lets the next points of a sweep use the same table. While it stays small the table also keeps
  // the rows that it held, so that it grows geometrically and points in any order find theirs.
  constexpr double cells_worth_keeping = 2e6;
  constexpr Count rows_worth_keeping = 250'000;
  const auto with_margin = [&](Range some) {
    return all.overlap({some.first - some.size() / 2, some.last + some.size() / 2});
  };
  if (!held.empty()) {
    const Range both = with_margin({std::min(rows.first, held.first), std::max(rows.last, held.last)});
    const Count most_rows = std::min(16 * (rows.size() + held.size()), rows_worth_keeping);
    if (both.size() <= most_rows && is_within(both, cells_worth_keeping, depth)) return both;
  }
  return is_within(with_margin(rows), max_cells / 8.0, depth) ? with_margin(rows) : rows;
}

std::shared_ptr<const Table> ChannelState::table(Range rows, Depth depth) const {
  const std::size_t slot = shape().has_tails() ? index(depth) : 0;
  if (const Table* const complete = complete_[slot].load(std::memory_order_acquire)) {
    return {std::shared_ptr<void>(), complete};  // Not owning, which spares single calls a shared counter.
  }
  Range held;
  {
    const std::scoped_lock lock(lock_of(this));
    if (latest_[slot]) held = latest_[slot]->rows();
    if (held.contains(rows)) return latest_[slot];
  }
  // Built outside the lock, since a user's callable may wait on locks of its own.
  auto built = std::make_shared<const Table>(*this, rows_worth_building(rows, held, depth), depth);
  std::shared_ptr<const Table> replaced;  // freed outside the lock too
  const std::scoped_lock lock(lock_of(this));
  if (complete_[slot].load(std::memory_order_relaxed) == nullptr) {
    replaced = std::exchange(latest_[slot], built);
    if (built->rows().contains(shape().rows)) complete_[slot].store(built.get(), std::memory_order_release);
  }
  return built;
}

}  // namespace antiphon::detail
