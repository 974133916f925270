#include "numerics/solve.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <boost/math/tools/toms748_solve.hpp>
#include <cmath>
#include <cstdint>

#include "antiphon/exceptions.hpp"

namespace antiphon::detail {
namespace {

/// Enough to halve the whole range of doubles down to one, at the four calls that a halving may take.
constexpr std::uintmax_t most_calls = 9000;

}  // namespace

double find_root(const RealFunction& f, double low, double high, double relative, double absolute) {
  const double at_low = f(low);
  if (at_low == 0) return low;
  const double at_high = f(high);
  if (at_high == 0) return high;
  if (!(low < high) || !std::isfinite(at_low) || !std::isfinite(at_high) || (at_low < 0) == (at_high < 0)) {
    throw NotConverged(fmt::format("no root is enclosed between {} and {}", low, high));
  }
  const auto narrow = [&](double a, double b) {
    return b - a <= relative * std::min(std::abs(a), std::abs(b)) + absolute || std::nextafter(a, b) == b;
  };
  std::uintmax_t calls = most_calls;
  const auto [a, b] =
      boost::math::tools::toms748_solve(std::cref(f), low, high, at_low, at_high, narrow, calls);
  if (!narrow(a, b)) throw NotConverged(fmt::format("the search for a root stalled between {} and {}", a, b));
  return a + (b - a) / 2;
}

Minimum minimize(const RealFunction& f, double low, double high, double tolerance) {
  // Boost's tolerance is partly absolute, so it works on the unit interval.
  const auto place = [&](double share) { return std::lerp(low, high, share); };
  const int bits = static_cast<int>(std::ceil(1 - std::log2(tolerance)));
  std::uintmax_t calls = most_calls;
  const auto [share, value] =
      boost::math::tools::brent_find_minima([&](double x) { return f(place(x)); }, 0.0, 1.0, bits, calls);
  if (calls >= most_calls) {
    throw NotConverged(fmt::format("the search for a minimum between {} and {} did not converge", low, high));
  }
  // Brent's method starts at the upper end but never reaches the lower one.
  const double at_low = f(low);
  return at_low < value ? Minimum{low, at_low} : Minimum{place(share), value};
}

}  // namespace antiphon::detail
