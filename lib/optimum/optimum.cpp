#include "antiphon/optimum.hpp"

#include <array>
#include <cmath>

#include "capacity/kernel.hpp"
#include "numerics/parallel.hpp"
#include "numerics/require.hpp"
#include "optimum/search.hpp"

namespace antiphon {
namespace detail {
namespace {

void require_searchable(const Channel& channel, Count s) {
  channel.state().require_rows_up_to(InputLaw(s, 0).s());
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
  const auto capacities = [&](std::span<const double> loads, std::span<double> nats, double scale) {
    evaluate_points(channel.state(), {{&s, 1}, loads, scale}, rule, nats.data());
  };
  Top top = search_loads(channel.state(), s,
                         {std::cref(capacities), rule == Rule::neuronal || rule == Rule::winner});
  if (top.status == Status::zero) return {0, NAN, NAN, Status::zero};
  const InputLaw best(s, top.x);
  return {top.value, best.is_limit() ? NAN : best.theta(), best.lambda(), top.status, std::move(top.ties)};
}

void optimum(const Channel& channel, std::span<const Count> s, std::span<Optimum> optima, Rule rule,
             const Execution& execution) {
  require(s.size() == optima.size(), "{} values of s do not match {} results", s.size(), optima.size());
  for (const Count each : s) require_searchable(channel, each);
  for_each_task(s.size(), execution, [&](std::size_t i) { optima[i] = optimum(channel, s[i], rule); });
}

}  // namespace antiphon
