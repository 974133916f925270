#include "antiphon/shannon.hpp"

#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "antiphon/exceptions.hpp"
#include "antiphon/families.hpp"
#include "support.hpp"

using namespace antiphon;

namespace {

/// Rows whose cells are uniform numbers to a power, with a share of them 0.
Matrix random_matrix(std::mt19937_64& random, std::size_t rows, std::size_t outputs, double power,
                     double zeros) {
  std::uniform_real_distribution<double> uniform;
  Matrix matrix{.rows = std::vector(rows, std::vector<double>(outputs))};
  for (auto& row : matrix.rows) {
    for (double& cell : row) cell = uniform(random) < zeros ? 0 : std::pow(uniform(random), power);
    row[random() % outputs] += 1e-3 * power;
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& cell : row) cell /= sum;
  }
  return matrix;
}

/// Checks I ≤ C ≤ max D for the returned law, straight from the definitions.
void check_certificate(const Matrix& matrix, const ShannonCapacity& found) {
  // Any output law gives an upper bound, and this one leaves no output impossible.
  std::vector<double> mixed(matrix.rows[0].size(), 1e-300);
  std::vector<double> law(matrix.rows.size());
  for (std::size_t i = 0; i < found.inputs.size(); ++i) law[found.inputs[i]] = found.probabilities[i];
  for (std::size_t u = 0; u < law.size(); ++u) {
    for (std::size_t y = 0; y < mixed.size(); ++y) mixed[y] += law[u] * matrix.rows[u][y];
  }
  double lower = 0;
  double upper = 0;
  for (std::size_t u = 0; u < law.size(); ++u) {
    double divergence = 0;
    for (std::size_t y = 0; y < mixed.size(); ++y) {
      const double p = matrix.rows[u][y];
      divergence += (p > 1e-18 ? p * std::log(p / mixed[y]) : 0) - p + mixed[y];
    }
    lower += law[u] * divergence;
    upper = std::max(upper, divergence);
  }
  CHECK(relative_error(found.capacity, lower) < 1e-11);
  CHECK(relative_error(found.capacity, upper) < 1e-9);
}

}  // namespace

TEST_CASE("the Shannon capacity has its closed forms") {
  CHECK(relative_error(shannon_capacity(adder_channel(), 5000).capacity, std::log(5001.0)) < 1e-9);
  CHECK(relative_error(shannon_capacity(erasure_channel(0.25, 1000), infinite).capacity,
                       0.75 * std::log(2.0)) < 1e-9);
  for (const double p : {0.5, 1e-3, 1e-12, 1e-90}) {
    CAPTURE(p);
    const double z_channel = std::log1p(p * std::exp((1 - p) / p * std::log1p(-p)));
    CHECK(relative_error(shannon_capacity(or_channel(0, p), max_excited).capacity, z_channel) < 1e-9);
  }
  // A very noisy channel uses its two extreme inputs alone, and C = s²/(8σ²).
  const ShannonCapacity weak = shannon_capacity(gaussian_channel(1e9), 20);
  CHECK(relative_error(weak.capacity, 400 / 8e18) < 1e-9);
  CHECK(weak.inputs == std::vector<Count>{0, 20});
  CHECK(relative_error(shannon_capacity(dilution_channel(1 - 1e-9), infinite).capacity, std::log(2.0)) <
        1e-9);
  CHECK(shannon_capacity(threshold_channel(9), 4).capacity == 0);
  CHECK(shannon_capacity(bsc_channel(0.5), 4).capacity == 0);
  CHECK(std::isinf(shannon_capacity(poisson_channel(1, 1), infinite).capacity));
}

TEST_CASE("the best law of a random matrix proves itself") {
  std::mt19937_64 random(1);
  for (long i = 0; i < extreme_calls(150); ++i) {
    CAPTURE(i);
    const std::size_t rows = 2 + random() % (i % 50 == 0 ? 600 : 40);
    const double power = std::pow(10.0, static_cast<double>(random() % 5) - 2);
    const Matrix matrix = random_matrix(random, rows, 2 + random() % 40, power, i % 3 == 0 ? 0.7 : 0);
    check_certificate(matrix, shannon_capacity(matrix_channel(matrix), static_cast<Count>(rows) - 1));
  }
}

TEST_CASE("families with many inputs close their bounds, on any number of threads") {
  for (const std::string spec : {"poisson:base=0.5,gain=2", "gaussian:sigma=1.5",
                                 "logistic:gain=1e-6,level=100", "dilution:miss=0.99"}) {
    CAPTURE(spec);
    const Channel channel = parse_channel(spec);
    const ShannonCapacity found = shannon_capacity(channel, 300);
    CHECK(relative_error(found.capacity, found.upper_bound) < 1e-9);
    CHECK(relative_error(mutual_information(channel, found.inputs, found.probabilities), found.capacity) <
          1e-10);
    std::vector<double> nats(3);
    shannon_capacity(channel, std::vector<Count>{9, 300, 9}, nats, {.threads = 2});
    CHECK((nats[1] == found.capacity && nats[0] == nats[2] && nats[0] < nats[1]));
  }
}

TEST_CASE("mutual information keeps its digits and checks its law") {
  using Law = std::vector<double>;
  CHECK(relative_error(mutual_information(adder_channel(), Law{0.25, 0.5, 0.25}), 1.5 * std::log(2.0)) <
        1e-14);
  CHECK(relative_error(mutual_information(bsc_channel(0.1), Law{1e-70, 1}), 0.8e-70 * std::log(9.0)) < 1e-10);
  CHECK(mutual_information(binary_channel(Law{0.3, 0.7, 0.3}), Law{0.4, 0, 0.6}) == 0);
  CHECK_THROWS_AS(mutual_information(or_channel(), Law{0.5, 0.4}), InvalidInput);
  CHECK_THROWS_AS(mutual_information(or_channel(), Law{}), InvalidInput);
  CHECK_THROWS_AS(mutual_information(or_channel(), std::vector<Count>{1, 1}, Law{0.5, 0.5}), InvalidInput);
  CHECK_THROWS_AS(shannon_capacity(adder_channel(), 1'000'000'000), LimitExceeded);
}

TEST_CASE("a list of Shannon capacities can be interrupted before the first is done") {
  const std::vector<Count> s{20, 30};
  std::vector<double> nats(s.size());
  const Execution stop{.keep_going = [](double) { return false; }};
  CHECK_THROWS_AS(shannon_capacity(parse_channel("poisson:base=1,gain=3"), s, nats, stop), Interrupted);
  CHECK(nats.front() == 0);
}
