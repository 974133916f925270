#include "commands/setting_options.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "commands/framework/product.hpp"
#include "commands/framework/refuse.hpp"
#include "commands/framework/settings.hpp"

namespace antiphon::commands {
namespace {

/// The numbers of a setting, for a message.
std::string described(const Setting& setting) {
  std::string text = fmt::format("N = {}", setting.N);
  text += setting.prevalence ? fmt::format(", prevalence = {}", *setting.prevalence)
                             : fmt::format(", s = {}", setting.s);
  if (setting.links) text += fmt::format(", links = {}", *setting.links);
  if (!std::isnan(setting.theta)) text += fmt::format(", theta = {}", setting.theta);
  return text;
}

}  // namespace

Option finite_rule_option() {
  return rule_option("neuronal", {Rule::neuronal, Rule::separate, Rule::winner, Rule::efficient});
}

Option steps_option() {
  return {.name = "steps",
          .kind = Kind::integers,
          .help = "the number of steps for which one network has to hold the pattern",
          .fallback = "1"};
}

std::vector<Option> with_setting_options(const std::vector<Option>& others) {
  Option beta_nodes = beta_nodes_option();
  beta_nodes.required = false;
  const Option rate{.name = "rate",
                    .kind = Kind::reals,
                    .help = "in place of -N: the least N at which log C(M,s)/N is at most this, in --unit"};
  const Option links{.name = "links",
                     .kind = Kind::integers,
                     .help = "in place of --theta: the exact number of links of each α-node"};
  const Option threshold{
      .name = "threshold",
      .letter = "d",
      .kind = Kind::reals,
      .help = "the input at which an α-node fires under the neuronal or separate rule; the best if absent"};
  std::vector<Option> options{
      beta_nodes, rate,      alpha_nodes_option(), excited_option(), theta_option(), lambda_option(),
      links,      threshold, finite_rule_option(), steps_option()};
  options.insert(options.end(), others.begin(), others.end());
  return options;
}

std::string_view one_of(const Arguments& arguments, std::initializer_list<std::string_view> names) {
  std::string_view found;
  for (const std::string_view name : names) {
    if (!arguments.has(name)) continue;
    if (!found.empty()) {
      refuse("give {} or {}, not both", arguments.option(found).spelling(),
             arguments.option(name).spelling());
    }
    found = name;
  }
  return found;
}

double theta_of(double lambda, double s) {
  if (!(lambda >= 0 && lambda <= s)) refuse("lambda = {} must lie between 0 and s = {}", lambda, s);
  return lambda == 0 ? 0 : lambda / s;
}

Sweeps::Sweeps(const Arguments& arguments, Unit unit, Pooling pooling)
    : arguments_(arguments),
      nats_per_unit_(unit == Unit::bits ? std::numbers::ln2 : 1),
      pooling_(std::move(pooling)),
      rules_(rules(arguments)) {
  if (one_of(arguments, {"N", "rate"}).empty()) refuse("-N or --rate is missing");
  sizes_ = arguments.has("N") ? arguments.integers("N").size() : arguments.reals("rate").size();
  if (!pooling_.prevalences.empty() && arguments.has("s")) refuse("give -s or --prevalence, not both");
  patterns_ = pooling_.prevalences.empty() ? arguments.integers("s").size() : pooling_.prevalences.size();
  const std::string_view density = one_of(arguments, {"theta", "lambda", "links"});
  densities_ = density.empty()      ? 1
               : density == "links" ? arguments.integers(density).size()
                                    : arguments.reals(density).size();

  std::size_t for_each_network = rules_.size();
  if (arguments.has("d")) {
    const auto thresholded = static_cast<std::size_t>(std::ranges::count_if(rules_, has_threshold));
    if (thresholded == 0) {
      refuse("-d {} is a threshold of the neuronal or separate rule; the {} rule has none",
             arguments.real("d"), name(rules_.front()));
    }
    for_each_network += thresholded * (arguments.reals("d").size() - 1);
  }
  double networks = 1;
  for (const std::size_t count :
       {sizes_, arguments.integers("M").size(), patterns_, densities_, arguments.integers("steps").size()}) {
    networks *= static_cast<double>(count);
  }
  check_rows(networks * static_cast<double>(for_each_network));
  size_ = static_cast<std::size_t>(networks) * rules_.size();
  settings_ = static_cast<std::size_t>(networks) * for_each_network;
}

void Sweeps::set_pattern(std::size_t index, Setting& setting) const {
  if (pooling_.prevalences.empty()) {
    setting.s = arguments_.integers("s")[index];
  } else {
    setting.prevalence = pooling_.prevalences[index];
  }
}

void Sweeps::set_size(std::size_t index, Setting& setting) const {
  setting.N = arguments_.has("N")
                  ? arguments_.integers("N")[index]
                  : beta_nodes_at_rate(setting, arguments_.reals("rate")[index] * nats_per_unit_);
}

void Sweeps::set_density(std::size_t index, Setting& setting) const {
  if (arguments_.has("theta")) setting.theta = arguments_.reals("theta")[index];
  if (arguments_.has("links")) setting.links = arguments_.integers("links")[index];
  if (arguments_.has("lambda")) {
    const double excited = setting.prevalence ? *setting.prevalence * static_cast<double>(setting.M)
                                              : static_cast<double>(setting.s);
    setting.theta = theta_of(arguments_.reals("lambda")[index], excited);
  }
}

void Sweeps::for_each(const std::function<void(const std::vector<Setting>&)>& visit) const {
  const auto indices = [](std::size_t count) {
    std::vector<std::size_t> all(count);
    std::iota(all.begin(), all.end(), 0);
    return all;
  };
  nest_loops(
      [&](Rule rule, std::size_t size, Count alpha_nodes, std::size_t pattern, std::size_t density,
          Count steps) {
        Setting setting{.M = alpha_nodes, .rule = rule, .steps = steps, .balanced = pooling_.balanced};
        set_pattern(pattern, setting);
        set_size(size, setting);
        set_density(density, setting);
        const bool has_thresholds = has_threshold(rule) && arguments_.has("d");
        std::vector<Setting> sweep(has_thresholds ? arguments_.reals("d").size() : 1, setting);
        for (std::size_t i = 0; has_thresholds && i < sweep.size(); ++i)
          sweep[i].threshold = arguments_.reals("d")[i];
        try {
          visit(sweep);
        } catch (const InvalidInput&) {
          refuse_item(sizes_ * patterns_ * densities_ > 1 ? described(setting) : "");
        }
      },
      rules_, indices(sizes_), arguments_.named_integers("M"), indices(patterns_), indices(densities_),
      arguments_.integers("steps"));
}

Table& add_setting(Table& row, const Setting& setting) {
  row.text("rule", name(setting.rule)).integer("N", setting.N).integer("M", setting.M);
  row.integer("s", setting.prevalence ? no_integer : setting.s);
  if (setting.prevalence) row.real("prevalence", *setting.prevalence);
  row.real("theta", setting.theta);
  if (setting.links) row.integer("links", *setting.links);
  if (setting.balanced) row.integer("balanced", 1);
  return row.real("threshold", setting.threshold.value_or(no_real)).integer("steps", setting.steps);
}

void ConfidenceColumn::add(Table& row, std::optional<double> confidence, const Output& output) {
  if (!confidence) return;
  row.real("confidence", *confidence);
  if (std::exchange(explained_, true)) return;
  output.note(fmt::format(
      "for a channel estimated from counts, the bounds hold for the true channel with {:.3g}% confidence",
      100 * *confidence));
}

std::vector<std::string> setting_axes(const Arguments& arguments) {
  std::vector<std::string> axes;
  if (!arguments.has("rate")) axes.emplace_back("N");
  // One rate still differs a little from row to row, since N is whole.
  if (arguments.has("rate") && arguments.reals("rate").size() > 1) axes.emplace_back("rate_nats");
  if (arguments.has("links")) axes.emplace_back("links");
  if (arguments.has("theta") || arguments.has("lambda")) axes.emplace_back("theta");
  axes.insert(axes.end(), {"M", "s", "steps"});
  if (arguments.has("d")) axes.insert(axes.begin(), "threshold");
  return axes;
}

}  // namespace antiphon::commands
