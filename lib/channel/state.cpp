#include "channel/state.hpp"

#include <algorithm>
#include <cmath>
#include <thread>
#include <tuple>
#include <utility>

#include "antiphon/limits.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {

TableCache::~TableCache() {
  delete complete_.load();
  if (Shared* const table = latest_.load(); table != borrowed()) delete table;
}

std::shared_ptr<const Table> TableCache::latest() {
  // Not owning, which spares single calls a shared counter.
  if (const Table* const complete = complete_.load()) return {std::shared_ptr<void>(), complete};
  // A borrower needs some nanoseconds. After these tries it is harmless to build another table.
  constexpr int most_tries = 1000;
  for (int tries = 0; tries < most_tries; ++tries, std::this_thread::yield()) {
    Shared* held = latest_.load();
    if (held == nullptr) break;
    if (held == borrowed() || !latest_.compare_exchange_strong(held, borrowed())) continue;
    Shared table = *held;
    Shared* mark = borrowed();
    if (!latest_.compare_exchange_strong(mark, held)) delete held;  // a newer table has come
    return table;
  }
  return nullptr;
}

std::shared_ptr<const Table> TableCache::keep(std::unique_ptr<const Table> table, bool is_complete) {
  if (!is_complete) {
    Shared shared = std::move(table);
    replace_latest(new Shared(shared));
    return shared;
  }
  const Table* none = nullptr;
  if (complete_.compare_exchange_strong(none, table.get())) std::ignore = table.release();
  if (latest_.load() != nullptr) replace_latest(nullptr);
  return latest();
}

void TableCache::replace_latest(Shared* table) {
  if (Shared* const old = latest_.exchange(table); old != borrowed()) delete old;
}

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
  source_.model->fill_row(u, depth, outputs.first, law.probabilities);
  law.values.reserve(law.probabilities.size());
  for (Count output = outputs.first; output <= outputs.last; ++output)
    law.values.push_back(value(output, depth));
  return law;
}

Range ChannelState::rows_worth_building(Range rows, Range held, Depth depth) const {
  const Range all = shape().rows;
  if (Table::fits(*this, all, depth, Table::small_cells)) return all;

  require_within_limit("the number of probabilities p(y|u) that matter",
                       Table::cells_needed(*this, rows, depth), max_cells);
  // A margin lets the next points of a sweep use the same table. While it stays small the table also keeps
  // the rows that it held, so that it grows geometrically and points in any order find theirs.
  constexpr Count rows_worth_keeping = 250'000;
  const auto with_margin = [&](Range some) {
    return all.overlap({some.first - some.size() / 2, some.last + some.size() / 2});
  };
  if (!held.empty()) {
    const Range both = with_margin(rows.hull(held));
    const Count most_rows = std::min(16 * (rows.size() + held.size()), rows_worth_keeping);
    if (both.size() <= most_rows && Table::fits(*this, both, depth, Table::kept_cells)) return both;
  }
  return Table::fits(*this, with_margin(rows), depth, Table::spare_cells) ? with_margin(rows) : rows;
}

std::shared_ptr<const Table> ChannelState::table(Range rows, Depth depth) const {
  TableCache& cache = caches_[shape().has_tails() ? index(depth) : 0];
  std::shared_ptr<const Table> latest = cache.latest();
  const Range held = latest ? latest->rows() : Range{};
  if (held.contains(rows)) return latest;
  rows = rows_worth_building(rows, held, depth);
  return cache.keep(std::make_unique<const Table>(*this, rows, depth), rows.contains(shape().rows));
}

}  // namespace antiphon::detail
