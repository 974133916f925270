#include "commands/points.hpp"

#include <algorithm>
#include <cmath>

#include "commands/framework/refuse.hpp"

namespace antiphon::commands {

std::vector<Rule> rules(const Arguments& arguments) {
  std::vector<Rule> chosen;
  for (const std::string& word : arguments.words("rule")) chosen.push_back(parse_rule(word));
  return chosen;
}

/// The product 3 × 0.1 is one rounding away from 0.3, which is what a reader expects to see.
double Points::mean_input(double s, double theta) {
  const double product = s * theta;
  const double decimal = std::rint(product * 1e9) / 1e9;
  return std::abs(decimal - product) <= 0x1p-52 * product ? decimal : product;
}

Points::Points(const Job& job)
    : by_lambda_(job.arguments.one_of({"theta", "lambda"}) == "lambda"),
      excited_(job.arguments.integers("s")),
      loads_(job.arguments.reals(by_lambda_ ? "lambda" : "theta")) {
  const std::size_t all = excited_.size() * loads_.size();
  check_rows(static_cast<double>(all));
  // InputLaw knows the domains, and its messages name the value.
  for (const Count s : excited_) {
    if (s == infinite && !by_lambda_) refuse("s = inf needs --lambda, since θ = λ/s is 0 in the limit");
    static_cast<void>(InputLaw(s, 0));
  }
  for (const double load : loads_) static_cast<void>(InputLaw(by_lambda_ ? infinite : 1, load));
  for_each([&](const Point&) { ++size_; });
  if (size_ == 0) {
    refuse("lambda = {} is above s = {}, so theta = lambda/s is no probability", std::ranges::min(loads_),
           std::ranges::max(excited_));
  }
  if (size_ < all) job.note(fmt::format("left out {} of {} points, where lambda > s", all - size_, all));
}

void add_estimate(Table& row, std::string_view stem, const Estimate& estimate) {
  row.real(fmt::format("{}_debiased_nats", stem), estimate.debiased);
  row.real(fmt::format("{}_stderr_nats", stem), estimate.standard_error);
}

}  // namespace antiphon::commands
