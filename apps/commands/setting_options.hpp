#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "antiphon/setting.hpp"
#include "commands/framework/arguments.hpp"
#include "commands/framework/table.hpp"

/// The options and columns that name a finite network.
namespace antiphon::commands {

Option finite_rule_option();  ///< --rule, with the rules that recover a pattern
Option steps_option();        ///< --steps

/// -N, -M, -s, --theta, -d, --rule and --steps, followed by a command's own options.
std::vector<Option> with_setting_options(const std::vector<Option>& others = {});

/// Every combination of those options, as a list for `for_each_combination`. Each item is a sweep: the
/// settings that differ only in their threshold. It refers to `arguments`.
class Sweeps {
 public:
  explicit Sweeps(const Arguments& arguments);

  std::size_t size() const { return size_; }

  /// The number of settings in all the sweeps.
  std::size_t settings() const { return settings_; }

  void for_each(const std::function<void(const std::vector<Setting>&)>& visit) const;

  /// Validates every setting, so that a bad one is refused before any work.
  void validate(const Channel& channel) const;

 private:
  const Arguments& arguments_;
  std::vector<Rule> rules_;
  std::size_t size_;
  std::size_t settings_;
};

/// Appends the cells rule, N, M, s, theta, threshold and steps.
Table& add_setting(Table& row, const Setting& setting);

/// The inputs that may run along a plot's x axis.
std::vector<std::string> setting_axes(const Arguments& arguments);

}  // namespace antiphon::commands
