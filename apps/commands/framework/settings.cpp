#include "commands/framework/settings.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "commands/framework/refuse.hpp"

namespace antiphon::commands {
namespace {

Option node_count(std::string name, std::string letter, Kind kind, std::string help) {
  return {.name = std::move(name),
          .letter = std::move(letter),
          .kind = kind,
          .help = std::move(help),
          .required = true};
}

bool uses_lambda(const Arguments& arguments) {
  if (arguments.has("theta") && arguments.has("lambda")) refuse("give --theta or --lambda, not both");
  if (!arguments.has("theta") && !arguments.has("lambda")) refuse("--theta or --lambda is missing");
  return arguments.has("lambda");
}

}  // namespace

Option excited_option(Kind kind) {
  return node_count("excited", "s", kind,
                    kind == Kind::integers_or_inf ? "the number of excited nodes; inf is the Poisson limit"
                                                  : "the number of excited nodes");
}

Option alpha_nodes_option() {
  return node_count("alpha-nodes", "M", Kind::integers, "the number of α-nodes (items)");
}

Option beta_nodes_option() {
  return node_count("beta-nodes", "N", Kind::integers, "the number of β-nodes (tests)");
}

Option theta_option() {
  return {.name = "theta", .kind = Kind::reals, .help = "the probability θ of a link"};
}

Option lambda_option() {
  return {.name = "lambda", .kind = Kind::reals, .help = "the mean input λ = sθ, in place of --theta"};
}

Option rule_option(std::string fallback, const std::vector<Rule>& allowed) {
  Option option{.name = "rule",
                .kind = Kind::words,
                .help = "how the excited set is recovered",
                .fallback = std::move(fallback)};
  for (const Rule rule : allowed) option.choices.emplace_back(name(rule));
  return option;
}

std::vector<Rule> rules(const Arguments& arguments) {
  std::vector<Rule> chosen;
  for (const std::string& word : arguments.words("rule")) {
    const Rule rule = parse_rule(word);
    if (std::ranges::count(chosen, rule) == 0) chosen.push_back(rule);
  }
  return chosen;
}

/// The product 3 × 0.1 is one rounding away from 0.3, which is what a reader expects to see.
double Points::mean_input(double s, double theta) {
  const double product = s * theta;
  const double decimal = std::rint(product * 1e9) / 1e9;
  return std::abs(decimal - product) <= 0x1p-52 * product ? decimal : product;
}

Points::Points(const Arguments& arguments, const Output& output)
    : by_lambda_(uses_lambda(arguments)),
      excited_(arguments.integers("s")),
      loads_(arguments.reals(by_lambda_ ? "lambda" : "theta")) {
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
  if (size_ < all) output.note(fmt::format("left out {} of {} points, where lambda > s", all - size_, all));
}

}  // namespace antiphon::commands
