#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "antiphon/input_law.hpp"
#include "antiphon/rule.hpp"
#include "commands/framework/arguments.hpp"
#include "commands/framework/output.hpp"

/// Options that several commands share. Each is a list, read back as `arguments.integers("s")` and so on.
namespace antiphon::commands {

Option excited_option(Kind kind = Kind::integers);  ///< -s, required
Option alpha_nodes_option();                        ///< -M, required
Option beta_nodes_option();                         ///< -N, required
Option theta_option();                              ///< --theta
Option lambda_option();                             ///< --lambda

/// --rule, with its default and the rules that the command knows.
Option rule_option(std::string fallback, const std::vector<Rule>& allowed = {Rule::efficient, Rule::neuronal,
                                                                             Rule::winner, Rule::separate});

/// The rules of --rule, each once.
std::vector<Rule> rules(const Arguments& arguments);

/// One law of the input. In the Poisson limit θ is `no_real`.
struct Point {
  Count s;
  double theta;
  double lambda;

  double load() const { return s == infinite ? lambda : theta; }
  InputLaw law() const { return {s, load()}; }
};

/// Each value of -s with each of --theta or --lambda, for a command that has all three options.
/// Points with λ > s are left out with a note. It refers to `arguments`, and checks every value at once.
class Points {
 public:
  Points(const Arguments& arguments, const Output& output);

  std::size_t size() const { return size_; }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Count s : excited_) {
      const auto nodes = static_cast<double>(s);
      for (const double load : loads_) {
        if (!by_lambda_) {
          visit(Point{s, load, mean_input(nodes, load)});
        } else if (s == infinite || load <= nodes) {
          visit(Point{s, s == infinite ? no_real : load / nodes, load});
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

}  // namespace antiphon::commands
