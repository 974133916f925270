#include <algorithm>
#include <map>
#include <numbers>
#include <random>

#include "numerics/binomial.hpp"
#include "numerics/sums/exponentials.hpp"
#include "numerics/sums/lattice.hpp"
#include "numerics/sums/sum_tails.hpp"
#include "support.hpp"
#include "vector_targets.hpp"

using namespace antiphon::detail;

namespace {

using Law = std::map<double, double>;

/// The law of the sum by plain convolution. Values are dyadic, so that equal sums are equal doubles.
Law convolve(const std::vector<Atom>& atoms, int n) {
  Law law{{0, 1}};
  for (int i = 0; i < n; ++i) {
    Law next;
    for (const auto& [value, mass] : law) {
      for (const Atom& atom : atoms) next[value + atom.value] += mass * atom.mass;
    }
    law = std::move(next);
  }
  return law;
}

template <class F>
double mean_of(const Law& law, F f) {
  double total = 0;
  for (const auto& [value, mass] : law) total += mass * f(value);
  return total;
}

void check_tail(const LogProbability& found, double truth, double tolerance) {
  CHECK(std::exp(found.lower) <= truth * (1 + 1e-11));
  CHECK(std::exp(found.upper) >= truth * (1 - 1e-11));
  if (tolerance > 0) CHECK(relative_error(std::exp(found.estimate), truth) < tolerance);
}

void check_tails(const SumTails& tails, const Law& law, double d, Precision precision, double tolerance) {
  CAPTURE(d);
  const Tails found = tails.at(d, precision);
  check_tail(found.below, mean_of(law, [&](double x) { return x < d; }), tolerance);
  check_tail(found.at_least, mean_of(law, [&](double x) { return x >= d; }), tolerance);
}

std::vector<Atom> random_atoms(std::mt19937_64& random, int count, double grain) {
  const auto uniform = [](std::mt19937_64& bits) { return static_cast<double>(bits() >> 11) * 0x1p-53; };
  std::vector<Atom> atoms;
  double total = 0;
  for (int i = 0; i < count; ++i) {
    atoms.push_back(
        {std::round((9 * uniform(random) - 3) / grain) * grain, std::pow(uniform(random), 4) + 1e-4});
    total += atoms.back().mass;
  }
  for (Atom& atom : atoms) atom.mass /= total;
  return atoms;
}

}  // namespace

TEST_CASE("typed decimals lie on a lattice, and irrational numbers do not") {
  CHECK(lattice_unit(std::vector<double>{0, -6, 9}, 100) == 3);
  CHECK(relative_error(lattice_unit(std::vector{0.35, -0.1, 1.25}, 100).value_or(0), 0.05) < 1e-15);
  CHECK(relative_error(lattice_unit(std::vector{2e-50, 3e-50}, 100).value_or(0), 1e-50) < 1e-15);
  CHECK(!lattice_unit(std::vector{1.0, std::numbers::sqrt2}, 100));
  CHECK(round_to_digits(0.1 + 0.2, 15) == 0.3);
  CHECK(round_to_digits(-123456.0, 2) == -120000);
}

TEST_CASE("tilts, transforms and exponentials match their definitions on every vector target") {
  std::mt19937_64 random(4);
  std::vector<Atom> atoms = random_atoms(random, 11, 0.25);
  atoms[3].variance = atoms[10].variance = 0.5;
  Transform transform;
  double mgf = 0;
  double first = 0;
  Complex excess = 0;
  for (const auto& [value, mass, variance] : atoms) {
    transform.add({value, mass, variance}, value * value, 2);
    const double weight = mass * std::exp(0.7 * (value + 0.35 * variance));
    mgf += weight;
    first += weight * (value + 0.7 * variance);
    excess +=
        mass * (std::polar(std::exp(-variance * 1.7 * 1.7 / 2), 1.3 * value + 0.2 * value * value) - 1.0);
  }
  on_every_vector_target([&] {
    const Cumulants found = AtomLaw(atoms, 1).at(0.7);
    CHECK(relative_error(found.log_mgf, std::log(mgf)) < 1e-14);
    CHECK(relative_error(found.mean, first / mgf) < 1e-14);
    CHECK(std::abs(transform.excess(1.3, 0.2) - excess) < 1e-14);
    std::vector<double> x{-HUGE_VAL, -800, 0, 800, HUGE_VAL};
    exponentiate(x);
    CHECK(x == std::vector<double>{0, 0, 1, HUGE_VAL, HUGE_VAL});
    take_logarithms(x);
    CHECK(x == std::vector<double>{-HUGE_VAL, -HUGE_VAL, 0, HUGE_VAL, HUGE_VAL});
  });
}

TEST_CASE("the transform of a band-limited step falls to 0 at the edge of its band") {
  const double whole = std::abs(step_transform(0.5, 8, HUGE_VAL, false).middle);
  for (const double gap : {0.0, 0x1p-53, 1e-9}) {
    CHECK(std::abs(step_transform(0.5, 8 * (1 - gap), 8, false).middle) <= 1e-15 * whole);
  }
  CHECK(relative_error(std::abs(step_transform(0.5, 8, 16, false).middle), whole / 2) < 1e-15);
}

TEST_CASE("tails on a lattice match convolution from one end to the other") {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 40; ++trial) {
    CAPTURE(trial);
    const std::vector<Atom> atoms = random_atoms(random, 1 + trial % 8, trial % 2 == 0 ? 1 : 3);
    const int n = 1 + trial * 7 % 45;
    const Law law = convolve(atoms, n);
    const SumTails tails(atoms, n);
    for (int step = -1; step <= 21; ++step) {
      const double d = std::lerp(law.begin()->first, law.rbegin()->first, step / 20.0);
      check_tails(tails, law, std::round(8 * d) / 8, Precision::full, 1e-9);
    }
  }
}

TEST_CASE("tails keep their digits when almost every copy is 0") {
  const std::vector<Atom> atoms{{0, 1}, {1, 1e-20}, {3, 1e-25}};
  const Law law = convolve(atoms, 30);
  for (const double d : {1e-9, 1.0, 2.0, 3.0, 4.0, 10.0})
    check_tails({atoms, 30}, law, d, Precision::full, 1e-9);
}

TEST_CASE("tails off a lattice are exact for few values, and bounded with rough effort") {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 16; ++trial) {
    CAPTURE(trial);
    const std::vector<Atom> atoms = random_atoms(random, 3 + trial % 3, 0x1p-36);
    const int n = 1 + trial;
    const Law law = convolve(atoms, n);
    const SumTails tails(atoms, n);
    for (int step = 0; step <= 6; ++step) {
      const double on_a_value =
          law.lower_bound(std::lerp(law.begin()->first, law.rbegin()->first, step / 6.0))->first;
      check_tails(tails, law, on_a_value, Precision::full, 1e-8);
      check_tails(tails, law, on_a_value, Precision::rough, 0);
    }
  }
}

TEST_CASE("tails of a million copies match the binomial law") {
  const SumTails tails({{-1, 0.49}, {0, 0.42}, {1, 0.09}}, 1'000'000);
  for (const std::int64_t k : {580'000, 599'000, 600'000, 603'000, 622'000}) {
    const Tails found = tails.at(static_cast<double>(k - 1'000'000), Precision::full);
    const Chance truth = binomial_at_least(k, 2'000'000, 0.3);
    CHECK(relative_error(std::exp(found.at_least.estimate), truth.yes) < 1e-8);
    CHECK(relative_error(std::exp(found.below.estimate), truth.no) < 1e-8);
  }
}

TEST_CASE("tails of normal atoms match a sum over the number of them, with the atom at 0") {
  for (const double sigma : {1e-6, 0.02, 1.0, 50.0}) {
    for (const int n : {1, 5, 300}) {
      const SumTails tails({{0, 0.8}, {1, 0.2, sigma * sigma}}, n);
      for (const double d : {0.0, 1e-7, 0.5, 1.0, 0.2 * n + 0.4, 0.5 * n + 3 * sigma, -2 * sigma}) {
        double above = d <= 0 ? binomial_pmf(0, n, 0.2) : 0;
        double below = d <= 0 ? 0 : binomial_pmf(0, n, 0.2);
        for (int k = 1; k <= n; ++k) {
          const double z = (d - k) / (sigma * std::sqrt(2 * k));
          above += binomial_pmf(k, n, 0.2) * std::erfc(z) / 2;
          below += binomial_pmf(k, n, 0.2) * std::erfc(-z) / 2;
        }
        INFO("sigma ", sigma, " n ", n, " d ", d);
        const Tails found = tails.at(d, Precision::full);
        if (above > 1e-290) check_tail(found.at_least, above, 1e-6);
        if (below > 1e-290) check_tail(found.below, below, 1e-6);
      }
    }
  }
}

TEST_CASE("the soft tail's bounds enclose its mean closely") {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 24; ++trial) {
    const std::vector<Atom> atoms = random_atoms(random, 1 + trial % 4, 0x1p-30);
    const int n = 1 + trial;
    const Law law = convolve(atoms, n);
    const IidSum sum(atoms, n);
    for (int step = -1; step <= 7; ++step) {
      const double centre = std::lerp(law.begin()->first - 1, law.rbegin()->first + 1, step / 6.0);
      const SoftTail tail(sum, centre, 1, Effort::precise);
      const double tau = centre + 0.7;
      const double truth = mean_of(law, [&](double x) { return std::min(1.0, std::exp(tau - x)); });
      INFO("trial ", trial, " step ", step);
      CHECK(std::exp(tail.log_lower(tau)) <= truth * (1 + 1e-12));
      CHECK(std::exp(tail.log_upper(tau)) >= truth * (1 - 1e-12));
      CHECK(tail.log_upper(tau) - tail.log_lower(tau) < 0.02);
    }
  }
}
