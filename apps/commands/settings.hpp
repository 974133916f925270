#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "antiphon/network_file.hpp"
#include "antiphon/setting.hpp"
#include "commands/framework/grid.hpp"
#include "commands/points.hpp"

/// The options and columns of finite networks and their trials.
namespace antiphon::commands {

inline constexpr Option alpha_nodes_option{
    .name = "alpha-nodes", .kind = Kind::integers, .help = "the number of α-nodes (items)", .letter = "M"};
inline constexpr Option beta_nodes_option{
    .name = "beta-nodes", .kind = Kind::integers, .help = "the number of β-nodes (tests)", .letter = "N"};
inline constexpr Option rate_option{
    "rate", Kind::reals, "in place of -N: the least N at which log C(M,s)/N is at most this, in --unit"};
inline constexpr Option prevalence_option{"prevalence", Kind::reals,
                                          "in place of -s: the chance that each α-node is excited"};
inline constexpr Option links_option{"links", Kind::integers,
                                     "in place of --theta: the exact number of links of each α-node"};
inline constexpr Option threshold_option{
    .name = "threshold",
    .kind = Kind::reals,
    .help = "the input at which an α-node fires under the neuronal or separate rule; the best if absent",
    .letter = "d"};
inline constexpr Option finite_rule_option = rule_option("neuronal", "neuronal, separate, winner, efficient");
inline constexpr Option steps_option{
    "steps", Kind::integers, "the number of steps for which one network has to hold the pattern", "1"};
inline constexpr Option seed_option{"seed", Kind::integer, "the same seed gives the same counts", "1"};

/// The item's --theta, or λ/s for its --lambda, which is refused unless it is a probability, or `no_value`.
double theta_of(const Grid::Item& item, double s);

/// Every combination of the options above. Each makes a sweep: the settings that differ only in their
/// threshold. With no --theta, --lambda or --links they have neither a θ nor links.
class Sweeps {
 public:
  /// It refers to the arguments. `pattern` is the option "s" or "prevalence".
  Sweeps(const Job& job, std::string_view pattern, bool balanced);

  const Grid& grid() const { return grid_; }

  /// The number of settings in all the sweeps.
  std::size_t settings() const { return settings_; }

  std::vector<Setting> sweep(const Grid::Item& item) const;

 private:
  Grid grid_;
  double nats_per_unit_;
  bool balanced_;
  std::span<const double> thresholds_;
  std::size_t settings_ = 0;
};

/// Appends the cells rule, N, M, s, theta, threshold and steps, and links, balanced and prevalence where
/// the setting has them.
Table& add_setting(Table& row, const Setting& setting);

/// The inputs that may run along a plot's x axis.
Names setting_axes(const Arguments& arguments);

/// Appends the confidence of a result from counts, and explains it beside the first row that has one.
void add_confidence(Table& row, std::optional<double> confidence, const Job& job);

/// The network of --matrix, turned so that it has the sizes of -M and -N if either is given.
LabelledNetwork read_matrix(Job& job);

std::uint64_t read_seed(const Arguments& arguments);

/// The longest run, by the library's estimate, that starts without a number of trials.
inline constexpr double max_unasked_hours = 1;

/// Refuses a longer one unless --trials was given. `seconds` is for one trial of every setting.
void refuse_long_run(const Arguments& arguments, double seconds);

}  // namespace antiphon::commands
