#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>

#include "antiphon/check.hpp"
#include "antiphon/families.hpp"
#include "antiphon/measured.hpp"
#include "io/delimited.hpp"
#include "io/labels.hpp"
#include "numerics/require.hpp"
#include "statistics/check/samples.hpp"
#include "text/text.hpp"

namespace antiphon {
namespace {

using detail::DelimitedReader;
using detail::quoted;

constexpr std::array<std::string_view, 19> column_names{
    "N",      "M",       "s",      "theta",       "lambda", "threshold", "trials",
    "errors", "channel", "values", "rule",        "steps",  "network",   "trials_per_network",
    "matrix", "seed",    "method", "first_trial", "shard"};

constexpr std::array<std::pair<std::string_view, std::string_view>, 9> other_names{
    {{"θ", "theta"},
     {"Θ", "theta"},
     {"λ", "lambda"},
     {"d", "threshold"},
     {"failures", "errors"},
     {"beta_nodes", "N"},
     {"alpha_nodes", "M"},
     {"excited", "s"},
     {"network_id", "network"}}};

/// The name that we know a heading by, or nothing.
std::string_view known_name(std::string_view heading) {
  std::string plain = text::lower_case(heading);
  std::replace_if(plain.begin(), plain.end(), [](char c) { return c == ' ' || c == '-'; }, '_');
  for (const std::string_view name : column_names) {
    if (plain == text::lower_case(name)) return name;
  }
  for (const auto& [other, name] : other_names) {
    if (plain == other) return name;
  }
  return {};
}

/// Whether a heading is a key in the spec of the channel's family, as p0 is for "or".
bool is_parameter(const std::string& heading, const Channel& channel) {
  const std::string name = channel.name().substr(0, channel.name().find(':'));
  return std::ranges::any_of(families(), [&](const Family& family) {
    const auto has = [&](char before) {
      return family.usage.find(before + heading + '=') != std::string_view::npos;
    };
    return family.name == name && (has(':') || has(','));
  });
}

class RunReader {
 public:
  RunReader(DelimitedReader& reader, const RunDefaults& defaults) : reader_(reader), defaults_(defaults) {}

  std::vector<Run> read() {
    std::vector<Run> runs;
    while (reader_.next()) {
      if (read_header() || columns_.empty() || is_remark()) continue;
      detail::require_within_limit("the number of runs in a file", static_cast<double>(runs.size() + 1),
                                   max_runs);
      runs.push_back(read_run());
    }
    detail::require(!columns_.empty(),
                    "{} has no header with the columns N, M, s, theta, threshold, trials and errors; "
                    "simulate writes one with --format csv",
                    reader_.name());
    detail::require(!runs.empty(), "{} has no rows below its header", reader_.name());
    return runs;
  }

 private:
  /// A header may come again, as where the files of several jobs are joined.
  bool read_header() {
    if (!columns_.empty() && text::to_real(cell("trials"))) return false;
    std::multimap<std::string_view, std::size_t> found;
    for (std::size_t i = 0; i < reader_.fields().size(); ++i) {
      if (const std::string_view name = known_name(reader_.field(i)); !name.empty()) found.emplace(name, i);
    }
    // A title may hold a few of the same words.
    if (found.size() < 5 || (reader_.is_comment() && !found.contains("errors"))) return false;
    for (const auto& [name, column] : found) {
      if (found.count(name) > 1) reader_.fail(fmt::format("two columns give {}", name));
    }
    for (const std::string_view name : {"N", "M", "s", "theta", "trials", "errors"}) {
      if (!found.contains(name) && !(name == "theta" && found.contains("lambda")))
        reader_.fail(fmt::format("the header has no column {}", name));
    }
    columns_ = {found.begin(), found.end()};
    width_ = reader_.fields().size();
    find_parameters();
    return true;
  }

  void find_parameters() {
    parameter_columns_.clear();
    for (std::size_t i = 0; i < width_; ++i) {
      const std::string heading = text::lower_case(reader_.field(i));
      const auto has_it = [&](const Channel& channel) { return is_parameter(heading, channel); };
      if (std::ranges::any_of(defaults_.channels, has_it)) parameter_columns_.emplace(heading, i);
    }
  }

  /// The rows of a sweep over the noise would otherwise be added up as if they had one channel.
  void require_fixed_parameters() {
    for (const auto& [name, column] : parameter_columns_) {
      const auto number = reader_.number(reader_.field(column));
      if (!number) continue;
      const double first = parameters_.try_emplace(name, number->value).first->second;
      if (first == number->value) continue;
      reader_.fail(
          fmt::format("{} changes from {} to {}, so the rows have different channels; give each its spec in "
                      "a column named channel",
                      name, first, number->value));
    }
  }

  /// A comment, a line of totals, or a note in a single cell.
  bool is_remark() const {
    const auto fields = reader_.fields();
    const std::string_view first =
        *std::find_if(fields.begin(), fields.end(), [](std::string_view field) { return !field.empty(); });
    const bool is_total =
        text::lower_case(first) == "total" || (!text::to_real(cell("s")) && detail::is_summary(first));
    const bool is_note = first.data() == fields.back().data() && first.find_first_of("0123456789") != 0 &&
                         first.find(' ') != std::string_view::npos;
    return reader_.is_comment() || is_total || is_note;
  }

  /// Empty for an absent column.
  std::string_view raw_cell(std::string_view name) const {
    const auto column = columns_.find(name);
    return column == columns_.end() ? std::string_view() : reader_.field(column->second);
  }

  /// Empty also for what pandas and R write in place of nothing.
  std::string_view cell(std::string_view name) const {
    const std::string_view field = raw_cell(name);
    return field == "NA" || field == "<NA>" || field == "NaN" || field == "nan" ? std::string_view() : field;
  }

  /// Without the apostrophe that keeps a spreadsheet from taking text for a formula.
  std::string text_cell(std::string_view name) const {
    const std::string_view field = cell(name);
    const bool guarded = field.starts_with('\'') && field.find_first_of("=+-@") == 1;
    return std::string(field.substr(guarded ? 1 : 0));
  }

  Count count(std::string_view name) const {
    const std::optional<Count> value = reader_.count(cell(name));
    if (!value) reader_.fail(fmt::format("{} is {}, not a whole number", name, quoted(raw_cell(name))));
    return *value;
  }

  std::optional<Count> optional_count(std::string_view name) const {
    return cell(name).empty() ? std::optional<Count>() : count(name);
  }

  double real(std::string_view name) const {
    const auto number = reader_.number(cell(name));
    if (!number) reader_.fail(fmt::format("{} is {}, not a number", name, quoted(raw_cell(name))));
    return number->value;
  }

  /// Gives the line to a message that lacks it.
  template <class Action>
  auto on_this_line(Action action) const {
    try {
      return action();
    } catch (const LimitExceeded& problem) {
      throw LimitExceeded(fmt::format("{}, line {}: {}", reader_.name(), reader_.line(), problem.what()));
    } catch (const InvalidInput& problem) {
      reader_.fail(problem.what());
    }
  }

  Channel open(const std::string& name, const std::string& values) const {
    const auto given = std::find_if(defaults_.channels.begin(), defaults_.channels.end(),
                                    [&](const Channel& channel) { return channel.name() == name; });
    Channel channel = given != defaults_.channels.end() ? *given : open_channel(name, defaults_.saturate);
    if (values.empty()) return channel;
    std::vector<double> numbers;
    for (const std::string_view word : text::split(values, ',')) {
      const std::optional<double> number = text::to_real(word);
      detail::require(number.has_value(), "values is {}, not a list of numbers", detail::quoted(values));
      numbers.push_back(number.value_or(0));
    }
    return channel.with_values(numbers);
  }

  std::optional<Channel> read_channel() {
    std::pair key(text_cell("channel"), text_cell("values"));
    if (key.first.empty() && key.second.empty()) return {};
    if (key.first.empty()) {
      if (defaults_.channels.size() != 1)
        reader_.fail("values without a channel in the row need one channel to apply to");
      key.first = defaults_.channels.front().name();
    }
    auto known = channels_.find(key);
    if (known == channels_.end())
      known = channels_.emplace(key, on_this_line([&] { return open(key.first, key.second); })).first;
    return known->second;
  }

  Setting read_setting() const {
    Setting setting{.N = count("N"),
                    .M = count("M"),
                    .s = count("s"),
                    .rule = defaults_.rule,
                    .steps = optional_count("steps").value_or(1)};
    setting.theta = cell("theta").empty() && columns_.contains("lambda")
                        ? real("lambda") / static_cast<double>(setting.s)
                        : real("theta");
    if (!cell("rule").empty()) setting.rule = on_this_line([&] { return parse_rule(cell("rule")); });
    if (setting.rule == Rule::neuronal && !cell("threshold").empty()) setting.threshold = real("threshold");
    return setting;
  }

  Run read_run() {
    if (reader_.fields().size() > width_)
      reader_.fail(
          fmt::format("this row has {} cells, but the header has {}; a channel with commas needs quotes",
                      reader_.fields().size(), width_));
    Run run{.channel = read_channel(),
            .setting = read_setting(),
            .trials = count("trials"),
            .errors = count("errors")};
    if (cell("channel").empty()) require_fixed_parameters();
    // A spreadsheet may write network 3 as 3.0.
    const std::optional<Count> number = text::to_count(cell("network"));
    run.network = number ? std::to_string(*number) : text_cell("network");
    run.trials_per_network = optional_count("trials_per_network").value_or(1);
    run.matrix = text_cell("matrix");
    if (!cell("seed").empty()) run.seed = read_seed();
    run.first_trial = optional_count("first_trial");
    run.method = text::lower_case(cell("method"));
    if (!run.first_trial) run.method += cell("shard");
    on_this_line([&] { detail::require_valid(run, run.channel.value_or(any_channel_)); });
    return run;
  }

  /// Other simulators have seeds of any length, and only their equality matters.
  std::uint64_t read_seed() const {
    const std::optional<Count> number = text::to_count(cell("seed"));
    return number ? static_cast<std::uint64_t>(*number) : std::hash<std::string_view>()(cell("seed"));
  }

  DelimitedReader& reader_;
  const RunDefaults& defaults_;
  Channel any_channel_ = or_channel();
  std::map<std::string_view, std::size_t> columns_;
  std::size_t width_ = 0;
  std::map<std::string, std::size_t> parameter_columns_;
  std::map<std::string, double> parameters_;
  std::map<std::pair<std::string, std::string>, Channel> channels_;
};

}  // namespace

std::vector<Run> read_runs(const std::filesystem::path& path, const RunDefaults& defaults,
                           const Execution& execution) {
  DelimitedReader reader(path, execution);
  return RunReader(reader, defaults).read();
}

std::vector<Run> read_runs(std::istream& in, std::string name, const RunDefaults& defaults,
                           const Execution& execution) {
  DelimitedReader reader(in, std::move(name), execution);
  return RunReader(reader, defaults).read();
}

}  // namespace antiphon
