#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "antiphon/debiased.hpp"
#include "antiphon/input_law.hpp"
#include "antiphon/rule.hpp"
#include "commands/framework/job.hpp"

/// The options and columns of capacities: a rule, and the law of a β-node's input.
namespace antiphon::commands {

inline constexpr Option excited_option{
    .name = "excited", .kind = Kind::integers, .help = "the number of excited nodes", .letter = "s"};
inline constexpr Option excited_or_inf_option =
    excited_option.with_kind(Kind::integers_or_inf)
        .with_help("the number of excited nodes; inf is the Poisson limit");
inline constexpr Option theta_option{"theta", Kind::reals, "the probability θ of a link"};
inline constexpr Option lambda_option{"lambda", Kind::reals, "the mean input λ = sθ, in place of --theta"};

constexpr Option rule_option(std::string_view fallback,
                             std::string_view choices = "efficient, neuronal, winner, separate") {
  return {.name = "rule",
          .kind = Kind::words,
          .help = "how the excited set is recovered",
          .fallback = fallback,
          .choices = choices};
}

std::vector<Rule> rules(const Arguments& arguments);

/// One law of the input. In the Poisson limit θ is `no_value`.
struct Point {
  Count s;
  double theta;
  double lambda;

  double load() const { return s == infinite ? lambda : theta; }
};

/// Each value of -s with each of --theta or --lambda, for a command that has all three options.
/// Points with λ > s are left out with a note. It refers to the arguments, and checks every value at once.
class Points {
 public:
  explicit Points(const Job& job);

  std::size_t size() const { return size_; }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Count s : excited_) {
      const auto nodes = static_cast<double>(s);
      for (const double load : loads_) {
        if (!by_lambda_) {
          visit(Point{s, load, mean_input(nodes, load)});
        } else if (s == infinite || load <= nodes) {
          visit(Point{s, s == infinite ? no_value : load / nodes, load});
        }
      }
    }
  }

 private:
  static double mean_input(double s, double theta);

  bool by_lambda_;
  const Integers& excited_;
  const Reals& loads_;
  std::size_t size_ = 0;
};

/// For a channel from counts, the share of the time that a capacity takes beside its debiased estimate.
inline constexpr double plain_share = 0.05;

/// Appends the two cells that stand beside `<stem>_nats` for a channel from counts.
void add_estimate(Table& row, std::string_view stem, const Estimate& estimate);

}  // namespace antiphon::commands
