#include "commands/setting_options.hpp"

#include <algorithm>

#include "commands/framework/product.hpp"
#include "commands/framework/refuse.hpp"
#include "commands/framework/settings.hpp"

namespace antiphon::commands {

Option finite_rule_option() {
  return rule_option("neuronal", {Rule::neuronal, Rule::winner, Rule::efficient});
}

Option steps_option() {
  return {.name = "steps",
          .kind = Kind::integers,
          .help = "the number of steps for which one network has to hold the pattern",
          .fallback = "1"};
}

std::vector<Option> with_setting_options(const std::vector<Option>& others) {
  Option theta = theta_option();
  theta.required = true;
  const Option threshold{
      .name = "threshold",
      .letter = "d",
      .kind = Kind::reals,
      .help = "the input at which an α-node fires under the neuronal rule; the best if absent"};
  std::vector<Option> options{beta_nodes_option(), alpha_nodes_option(), excited_option(), theta,
                              threshold,           finite_rule_option(), steps_option()};
  options.insert(options.end(), others.begin(), others.end());
  return options;
}

Sweeps::Sweeps(const Arguments& arguments) : arguments_(arguments), rules_(rules(arguments)) {
  auto networks = static_cast<double>(arguments.reals("theta").size());
  for (const char* const name : {"N", "M", "s", "steps"}) {
    networks *= static_cast<double>(arguments.integers(name).size());
  }
  std::size_t for_each_network = rules_.size();
  if (arguments.has("d")) {
    if (std::ranges::count(rules_, Rule::neuronal) == 0) {
      refuse("-d {} is a threshold of the neuronal rule; the {} rule has none", arguments.real("d"),
             name(rules_.front()));
    }
    for_each_network += arguments.reals("d").size() - 1;
  }
  check_rows(networks * static_cast<double>(for_each_network));
  size_ = static_cast<std::size_t>(networks) * rules_.size();
  settings_ = static_cast<std::size_t>(networks) * for_each_network;
}

void Sweeps::for_each(const std::function<void(const std::vector<Setting>&)>& visit) const {
  std::vector<Setting> sweep;
  nest_loops(
      [&](Rule rule, Count beta_nodes, Count alpha_nodes, Count s, double theta, Count steps) {
        Setting setting{
            .N = beta_nodes, .M = alpha_nodes, .s = s, .theta = theta, .rule = rule, .steps = steps};
        sweep.clear();
        if (rule == Rule::neuronal && arguments_.has("d")) {
          for (const double threshold : arguments_.reals("d")) {
            setting.threshold = threshold;
            sweep.push_back(setting);
          }
        } else {
          sweep.push_back(setting);
        }
        visit(sweep);
      },
      rules_, arguments_.integers("N"), arguments_.integers("M"), arguments_.integers("s"),
      arguments_.reals("theta"), arguments_.integers("steps"));
}

void Sweeps::validate(const Channel& channel) const {
  for_each([&](const std::vector<Setting>& sweep) {
    for (const Setting& setting : sweep) antiphon::validate(channel, setting);
  });
}

Table& add_setting(Table& row, const Setting& setting) {
  row.text("rule", name(setting.rule))
      .integer("N", setting.N)
      .integer("M", setting.M)
      .integer("s", setting.s);
  row.real("theta", setting.theta).real("threshold", setting.threshold.value_or(no_real));
  return row.integer("steps", setting.steps);
}

std::vector<std::string> setting_axes(const Arguments& arguments) {
  std::vector<std::string> axes{"N", "theta", "M", "s", "steps"};
  if (arguments.has("d")) axes.insert(axes.begin(), "threshold");
  return axes;
}

}  // namespace antiphon::commands
