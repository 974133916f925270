#include "numerics/random/variates.hpp"

#include <algorithm>
#include <boost/random/normal_distribution.hpp>
#include <cmath>
#include <limits>

#include "antiphon/exceptions.hpp"
#include "numerics/weights.hpp"

namespace antiphon::detail {
namespace {

/// Below this mean a search up from 0 is quicker than rejection, which needs a mean of 10 at least.
constexpr double small_mean = 30;

/// Every round below succeeds more often than not.
constexpr int most_rounds = 1000;

/// Inversion, where `at_zero()` gives P(0).
template <class AtZero>
std::int64_t search_from_zero(const CountLaw& law, AtZero at_zero, Random& random) {
  for (int round = 0; round < most_rounds; ++round) {
    double left = random.uniform();
    // P(0) ≥ 1 − mean, which spares most rare counts an exponential.
    if (left < 1 - law.mean()) return 0;
    double mass = at_zero();
    // Rounding can leave a sliver of the unit interval past the last count, which is then drawn again.
    for (std::int64_t k = 0; mass > 1e-30; mass *= law.ratio(static_cast<double>(k++))) {
      left -= mass;
      if (left <= 0) return k;
    }
  }
  throw NotConverged("the search for a random count did not end");
}

/// The hat of Hörmann's transformed rejection (1993), whose constants he fitted for each law: algorithms
/// BTRS and PTRS.
struct Hat {
  double a;
  double b;
  double mean;
  double shift;
  double height;
  double sure;  ///< below this height, the middle of the hat lies under the law
};

/// `log_mass` comes from the saddle-point form: differences of log-factorials fail from about 1e9 on.
template <class LogMass>
std::int64_t transformed_rejection(const Hat& hat, LogMass log_mass, Random& random) {
  const auto whole = static_cast<std::int64_t>(hat.mean);
  const double rest = hat.mean - static_cast<double>(whole) + hat.shift;
  for (int round = 0; round < most_rounds; ++round) {
    const double u = random.uniform() - 0.5;
    const double v = random.uniform();
    const double edge = 0.5 - std::abs(u);
    const double offset = std::floor((2 * hat.a / edge + hat.b) * u + rest);
    if (std::abs(offset) > 1e18) continue;
    const std::int64_t k = whole + static_cast<std::int64_t>(offset);
    if (edge >= 0.07 && v <= hat.sure) return k;
    if (k >= 0 && std::log(v * hat.height / (hat.a / (edge * edge) + hat.b)) <= log_mass(k)) return k;
  }
  throw NotConverged("the rejection of random counts did not end");
}

/// Random in the form that Boost takes.
struct Engine {
  using result_type = std::uint64_t;
  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }
  result_type operator()() { return random->word(); }
  Random* random;
};

}  // namespace

std::int64_t draw_binomial(std::int64_t n, Chance chance, Random& random) {
  if (chance.yes > chance.no) return n - draw_binomial(n, chance.complement(), random);
  if (n == 0 || chance.yes == 0) return 0;
  const auto trials = static_cast<double>(n);
  const double mean = trials * chance.yes;
  if (mean < small_mean) {
    const auto at_zero = [&] { return std::exp(trials * std::log1p(-chance.yes)); };
    return search_from_zero({trials, chance.yes, chance.no}, at_zero, random);
  }
  const double spread = std::sqrt(mean * chance.no);
  const double b = 1.15 + 2.53 * spread;
  const Hat hat{.a = -0.0873 + 0.0248 * b + 0.01 * chance.yes,
                .b = b,
                .mean = mean,
                .shift = 0.5,
                .height = (2.83 + 5.1 / b) * spread,
                .sure = 0.92 - 4.2 / b};
  const auto mode = static_cast<std::int64_t>(mean + chance.yes);
  const auto against_mode = [&](std::int64_t k) {
    return log_binomial_pmf(k, n, chance) - log_binomial_pmf(mode, n, chance);
  };
  return transformed_rejection(hat, against_mode, random);
}

std::int64_t draw_poisson(double mean, Random& random) {
  if (mean == 0) return 0;
  const CountLaw law{HUGE_VAL, mean};
  if (mean < small_mean) return search_from_zero(law, [&] { return std::exp(-mean); }, random);
  const double b = 0.931 + 2.53 * std::sqrt(mean);
  const Hat hat{.a = -0.059 + 0.02483 * b,
                .b = b,
                .mean = mean,
                .shift = 0.43,
                .height = 1.1239 + 1.1328 / (b - 3.4),
                .sure = 0.9277 - 3.6224 / (b - 2)};
  return transformed_rejection(hat, [&](std::int64_t k) { return law.log_probability(k); }, random);
}

double draw_normal(Random& random) {
  Engine engine{&random};
  return boost::random::normal_distribution<double>()(engine);
}

[[gnu::flatten]] void draw_normals(std::span<double> values, Random& stream) {
  Random random = stream;  // a copy stays in registers
  for (double& value : values) value = draw_normal(random);
  stream = random;
}

void draw_subset(std::int64_t n, std::int64_t size, Random& random, std::vector<std::int64_t>& subset) {
  subset.clear();
  if (size > n / 4) {
    for (std::int64_t i = 0; std::ssize(subset) < size; ++i) {
      if (random.below(n - i) < size - std::ssize(subset)) subset.push_back(i);
    }
    return;
  }
  // At most a quarter of the draws of a round are repeats, and the next round replaces those.
  while (std::ssize(subset) < size) {
    while (std::ssize(subset) < size) subset.push_back(random.below(n));
    std::sort(subset.begin(), subset.end());
    subset.erase(std::unique(subset.begin(), subset.end()), subset.end());
  }
}

}  // namespace antiphon::detail
