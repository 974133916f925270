#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "antiphon/setting.hpp"
#include "commands/framework/arguments.hpp"
#include "commands/framework/output.hpp"
#include "commands/framework/table.hpp"

/// The options and columns that name a finite network.
namespace antiphon::commands {

Option finite_rule_option();  ///< --rule, with the rules that recover a pattern
Option steps_option();        ///< --steps

/// -N or --rate, -M, -s, one of --theta, --lambda and --links, -d, --rule and --steps, followed by a
/// command's own options.
std::vector<Option> with_setting_options(const std::vector<Option>& others = {});

/// The one of these options that has a value, or "" if none has. Two of them are refused.
std::string_view one_of(const Arguments& arguments, std::initializer_list<std::string_view> names);

/// θ = λ/s, which is refused unless it is a probability.
double theta_of(double lambda, double s);

/// What only a simulation takes.
struct Pooling {
  bool balanced = false;
  Reals prevalences{};  ///< in place of -s
};

/// Every combination of those options, as a list for `for_each_combination`. Each item is a sweep: the
/// settings that differ only in their threshold. With no --theta, --lambda or --links they have neither a θ
/// nor links. It refers to `arguments`, whose --rate is in `unit`.
class Sweeps {
 public:
  explicit Sweeps(const Arguments& arguments, Unit unit = Unit::nats, Pooling pooling = {});

  std::size_t size() const { return size_; }

  /// The number of settings in all the sweeps.
  std::size_t settings() const { return settings_; }

  void for_each(const std::function<void(const std::vector<Setting>&)>& visit) const;

 private:
  void set_pattern(std::size_t index, Setting& setting) const;
  void set_size(std::size_t index, Setting& setting) const;
  void set_density(std::size_t index, Setting& setting) const;

  const Arguments& arguments_;
  double nats_per_unit_;
  Pooling pooling_;
  std::vector<Rule> rules_;
  std::size_t sizes_;      ///< the number of values of -N or --rate
  std::size_t patterns_;   ///< of -s or --prevalence
  std::size_t densities_;  ///< of --theta, --lambda or --links
  std::size_t size_;
  std::size_t settings_;
};

/// Appends the cells rule, N, M, s, theta, threshold and steps, and links, balanced and prevalence where
/// the setting has them.
Table& add_setting(Table& row, const Setting& setting);

/// Appends the confidence of a result from counts, and explains it beside the first row that has one.
class ConfidenceColumn {
 public:
  void add(Table& row, std::optional<double> confidence, const Output& output);

 private:
  bool explained_ = false;
};

/// The inputs that may run along a plot's x axis.
std::vector<std::string> setting_axes(const Arguments& arguments);

}  // namespace antiphon::commands
