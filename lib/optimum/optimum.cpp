#include "antiphon/optimum.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "capacity/fast/kernel.hpp"
#include "numerics/parallel.hpp"
#include "numerics/require.hpp"
#include "optimum/search.hpp"

namespace antiphon {
namespace detail {
namespace {

void require_searchable(const Channel& channel, Count s) {
  state_of(channel).require_rows_up_to(InputLaw(s, 0).s());
}

/// Only a search that runs on the caller's thread may be given its execution.
Optimum search(const ChannelState& channel, Count s, Rule rule, const Execution& execution) {
  constexpr std::size_t points_between_reports = 32;
  double done = 0;
  const auto capacities = [&](std::span<const double> loads, std::span<double> nats, double scale) {
    for (std::size_t i = 0; i < loads.size(); i += points_between_reports) {
      const std::size_t size = std::min(points_between_reports, loads.size() - i);
      fast_capacities(channel, {{&s, 1}, loads.subspan(i, size), scale}, rule, &nats[i]);
      // The length of a search is not known beforehand, so each step counts for a share of what is left.
      done += (1 - done) / 8;
      report_progress(execution, done);
    }
  };
  Top top = search_loads(channel, s, {std::cref(capacities), rule});
  if (top.status == Status::zero) return {};
  if (s == infinite) return {top.value, no_value, top.x, top.status, std::move(top.ties)};
  return {top.value, top.x, InputLaw(s, top.x).lambda(), top.status, std::move(top.ties)};
}

}  // namespace
}  // namespace detail

using namespace detail;

std::string_view name(Status status) noexcept {
  constexpr std::array<std::string_view, 5> names{"ok", "tie", "flat", "zero", "rising"};
  return names[static_cast<std::size_t>(status)];
}

Optimum optimum(const Channel& channel, Count s, Rule rule) {
  require_searchable(channel, s);
  return search(state_of(channel), s, rule, {});
}

void optimum(const Channel& channel, std::span<const Count> s, std::span<Optimum> optima, Rule rule,
             const Execution& execution) {
  require_same_length("s", s.size(), optima.size());
  for (const Count each : s) require_searchable(channel, each);
  if (s.size() == 1) {
    optima[0] = search(state_of(channel), s[0], rule, execution);
    return;
  }
  for_each_task(s.size(), execution, [&](std::size_t i) {
    optima[i] = naming_item("s", s[i], [&] { return search(state_of(channel), s[i], rule, {}); });
  });
}

}  // namespace antiphon
