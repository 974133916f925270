#include "commands/settings.hpp"

#include <algorithm>
#include <numbers>

#include "commands/framework/refuse.hpp"

namespace antiphon::commands {

double theta_of(const Grid::Item& item, double s) {
  const std::optional<double> lambda = item.real("lambda");
  if (!lambda) return item.real("theta").value_or(no_value);
  if (!(*lambda >= 0 && *lambda <= s)) refuse("lambda = {} must lie between 0 and s = {}", *lambda, s);
  return *lambda == 0 ? 0 : *lambda / s;
}

Sweeps::Sweeps(const Job& job, std::string_view pattern, bool balanced)
    : grid_(job.arguments, {"rule", job.arguments.one_of({"N", "rate"}), "M", pattern,
                            job.arguments.at_most_one_of({"theta", "lambda", "links"}), "steps"}),
      nats_per_unit_(job.unit == Unit::bits ? std::numbers::ln2 : 1),
      balanced_(balanced) {
  const Arguments& arguments = job.arguments;
  if (!arguments.has("M")) refuse("-M is missing: {}", alpha_nodes_option.help);
  const std::vector<Rule> chosen = rules(arguments);
  if (arguments.has("d")) thresholds_ = arguments.reals("d");
  if (arguments.has("d") && std::none_of(chosen.begin(), chosen.end(), has_threshold)) {
    refuse("-d {} is a threshold of the neuronal or separate rule; the {} rule has none", thresholds_.front(),
           name(chosen.front()));
  }
  for (const Rule rule : chosen) {
    const bool swept = has_threshold(rule) && !thresholds_.empty();
    settings_ += grid_.size() / chosen.size() * (swept ? thresholds_.size() : 1);
  }
}

std::vector<Setting> Sweeps::sweep(const Grid::Item& item) const {
  Setting setting{.M = item.integer("M").value_or(1),
                  .s = item.integer("s").value_or(1),
                  .rule = parse_rule(item.word("rule")),
                  .steps = item.integer("steps").value_or(1),
                  .links = item.integer("links"),
                  .balanced = balanced_,
                  .prevalence = item.real("prevalence")};
  const std::optional<double> rate = item.real("rate");
  setting.N = rate ? beta_nodes_at_rate(setting, *rate * nats_per_unit_) : item.integer("N").value_or(1);
  setting.theta = theta_of(item, setting.prevalence ? *setting.prevalence * static_cast<double>(setting.M)
                                                    : static_cast<double>(setting.s));
  if (!has_threshold(setting.rule) || thresholds_.empty()) return {setting};
  std::vector<Setting> all(thresholds_.size(), setting);
  for (std::size_t i = 0; i < all.size(); ++i) all[i].threshold = thresholds_[i];
  return all;
}

Table& add_setting(Table& row, const Setting& setting) {
  row.text("rule", name(setting.rule)).integer("N", setting.N).integer("M", setting.M);
  row.integer("s", setting.prevalence ? no_integer : setting.s);
  if (setting.prevalence) row.real("prevalence", *setting.prevalence);
  row.real("theta", setting.theta);
  if (setting.links) row.integer("links", *setting.links);
  if (setting.balanced) row.integer("balanced", 1);
  return row.real("threshold", setting.threshold).integer("steps", setting.steps);
}

Names setting_axes(const Arguments& arguments) {
  Names axes;
  if (arguments.has("d")) axes.push_back("threshold");
  if (!arguments.has("rate")) axes.push_back("N");
  // One rate still differs a little from row to row, since N is whole.
  if (arguments.has("rate") && arguments.reals("rate").size() > 1) axes.push_back("rate_nats");
  if (arguments.has("links")) axes.push_back("links");
  if (arguments.has("theta") || arguments.has("lambda")) axes.push_back("theta");
  for (const char* const name : {"M", "s", "steps"}) axes.push_back(name);
  return axes;
}

void add_confidence(Table& row, std::optional<double> confidence, const Job& job) {
  if (!confidence) return;
  if (row.find("confidence") == nullptr) {
    job.note(fmt::format(
        "for a channel estimated from counts, the bounds hold for the true channel with {:.3g}% confidence",
        100 * *confidence));
  }
  row.real("confidence", *confidence);
}

LabelledNetwork read_matrix(Job& job) {
  const Arguments& arguments = job.arguments;
  const auto size = [&](std::string_view name) -> std::optional<Count> {
    if (!arguments.has(name)) return {};
    if (arguments.integers(name).size() > 1)
      refuse("--matrix is one network, so -{} must be one value", name);
    return arguments.integer(name);
  };
  const NetworkSizes sizes{.M = size("M"), .N = size("N")};
  const auto* const ready = arguments.in_memory<Network>("matrix");
  if (ready == nullptr) {
    LabelledNetwork read = read_labelled_network(arguments.table("matrix"), sizes, job.step(0));
    job.read(read.reading);
    return read;
  }
  const auto fits = [&](Count M, Count N) { return sizes.M.value_or(M) == M && sizes.N.value_or(N) == N; };
  if (fits(ready->M(), ready->N())) return {*ready};
  if (fits(ready->N(), ready->M())) return {ready->transposed()};
  refuse("--matrix has M = {} rows and N = {} columns, which -M and -N contradict", ready->M(), ready->N());
}

std::uint64_t read_seed(const Arguments& arguments) {
  const Count seed = arguments.integer("seed");
  if (seed < 0) refuse("--seed {} must not be negative", seed);
  return static_cast<std::uint64_t>(seed);
}

void refuse_long_run(const Arguments& arguments, double seconds) {
  const double hours = seconds * static_cast<double>(arguments.integer("trials")) / 3600;
  if (hours <= max_unasked_hours || arguments.given("trials")) return;
  refuse<LimitExceeded>(
      "the default of {} trials could take {:.3g} hours, above the limit of {}; give --trials to run as many "
      "as you want",
      arguments.integer("trials"), hours, max_unasked_hours);
}

}  // namespace antiphon::commands
