#include "numerics/binomial.hpp"

#include <numbers>

#include "antiphon/exceptions.hpp"
#include "numerics/descent.hpp"
#include "numerics/solve.hpp"
#include "support.hpp"

using namespace antiphon::detail;

TEST_CASE("binomial probabilities match values computed to 50 digits") {
  struct Case {
    std::int64_t k, n;
    double p, log_pmf, at_least;
  };
  constexpr std::int64_t huge = 1'000'000'000'000'000'000;
  for (const Case& c : {Case{3, 10, 0.3, -1.3211512777668886, 0.61721721359999997},
                        Case{19, 60, 0.168, -6.1787936015863567, 0.0034357006810725314},
                        Case{5, huge, 1e-18, -5.7874917427820457, 0.0036598468273437134},
                        Case{200, huge, 1e-17, -412.71496859359634, 6.0579173519150368e-180},
                        Case{500'100, 1'000'000, 0.5, -7.1535468617602108, 0.4211313785258044},
                        Case{100'300'000, 1'000'000'000, 0.1, -509.63415997730436, 1.4017986963401024e-219},
                        Case{2, 3, 1e-140, -643.62521374966468, 3e-280}}) {
    CAPTURE(c.k);
    CHECK(relative_error(log_binomial_pmf(c.k, c.n, c.p), c.log_pmf) < 5e-15);
    CHECK(relative_error(binomial_at_least(c.k, c.n, c.p).yes, c.at_least) < 1e-12);
    CHECK(relative_error(binomial_at_least(c.n - c.k + 1, c.n, Chance(c.p).complement()).no, c.at_least) <
          1e-12);
  }
  CHECK(relative_error(log_binomial_at_least(900, 1000, 0.3),
                       std::log(5.5622541183127445) - 347 * std::numbers::ln10) < 1e-14);
  CHECK(relative_error(binomial_at_least(500'000'000'001, 1'000'000'000'001, 0.5).yes, 0.5) < 1e-12);
  CHECK(relative_error(log_choose(10, 3), 4.787491742782046) < 1e-15);
  CHECK(relative_error(log_choose(huge, 2), 82.199916167225699) < 1e-15);
  CHECK(relative_error(log_choose(huge, 1'000'000'000), 21723265825.16584) < 1e-15);
}

TEST_CASE("binomial rows, columns and windows agree with single terms, certain chances included") {
  for (const double p : {0.0, 1e-9, 0.37, 1.0}) {
    CAPTURE(p);
    const std::vector<double> row = binomial_row({0, 32}, 30, p);
    const std::vector<double> column = binomial_column(4, {0, 32}, p);
    for (int i = 0; i <= 32; ++i) {
      CHECK(relative_error(row[i], binomial_pmf(i, 30, p)) < 1e-12);
      CHECK(relative_error(column[i], binomial_pmf(4, i, p)) < 1e-12);
    }
    const Range window = binomial_window(1000, p, 20);
    CHECK(binomial_at_least(window.last + 1, 1000, p).yes <= std::exp(-20));
    CHECK(binomial_at_least(window.first, 1000, p).no <= std::exp(-20));
    CHECK(window.size() < 200);
  }
}

TEST_CASE("the solvers find roots and minima, at the ends too") {
  CHECK(relative_error(find_root([](double x) { return x * x - 2; }, 0, 2), std::numbers::sqrt2) < 1e-15);
  CHECK_THROWS_AS(find_root([](double x) { return x * x + 1; }, 0, 2), antiphon::NotConverged);
  CHECK(relative_error(minimize([](double x) { return std::cos(x); }, 2, 5).at, std::numbers::pi) < 1e-7);
  CHECK(minimize([](double x) { return x; }, 2, 5).at == 2);
  const auto valley = [](std::int64_t x) { return std::abs(static_cast<double>(x) - 123'456'789); };
  CHECK(descend(valley, 0, 1, {-1'000'000'000, 1'000'000'000}, 0) == 123'456'789);
  CHECK(descend(valley, 0, 1, {-10, 10}, 0) == 10);
}
