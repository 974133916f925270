#include "antiphon/run_file.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>

#include "antiphon/families.hpp"
#include "io/layouts.hpp"
#include "io/words.hpp"
#include "numerics/require.hpp"
#include "statistics/check/samples.hpp"
#include "text/text.hpp"

namespace antiphon {
namespace detail {
namespace {

constexpr std::string_view column_names =
    " n m s theta lambda links balanced prevalence threshold trials errors errors_lower channel values rule "
    "steps "
    "network trials_per_network matrix seed method first_trial shard ";

constexpr std::array<std::pair<std::string_view, std::string_view>, 11> other_names{
    {{"n", "N"},
     {"m", "M"},
     {"θ", "theta"},
     {"Θ", "theta"},
     {"λ", "lambda"},
     {"d", "threshold"},
     {"failures", "errors"},
     {"beta_nodes", "N"},
     {"alpha_nodes", "M"},
     {"excited", "s"},
     {"network_id", "network"}}};

/// The name that we know a heading by, or nothing.
std::string known_name(std::string_view heading) {
  std::string plain = text::lower_case(heading);
  std::ranges::replace_if(plain, [](char c) { return c == ' ' || c == '-'; }, '_');
  for (const auto& [other, name] : other_names) {
    if (plain == other) return std::string(name);
  }
  return is_one_of(plain, column_names) ? plain : "";
}

class RunReader {
 public:
  RunReader(TableReader& table, const RunDefaults& defaults, ChannelOptions options)
      : table_(table), defaults_(defaults), options_(std::move(options)) {
    options_.saturate |= defaults.saturate;
  }

  RunTable read() {
    std::vector<Run> runs;
    while ((row_ = table_.next()) != nullptr) {
      if (read_header() || columns_.empty() || is_remark()) continue;
      row_->require_within_limit("the number of runs", static_cast<double>(runs.size() + 1), max_runs);
      gaps_.add(*row_, width_);
      for (std::size_t j = 0; j < width_; ++j)
        held_numbers_[j] = !row_->is_blank(j) && (row_->text(j).empty() || is_digit(row_->text(j)[0]));
      runs.push_back(read_run());
    }
    require(!columns_.empty(),
            "{} has no header with the columns N, M, s, theta, threshold, trials and errors; simulate writes "
            "one with --format csv",
            table_.reading.name);
    require(!runs.empty(), "{} has no rows below its header", table_.reading.name);
    table_.reading.summary = counted(static_cast<double>(runs.size()), "run");
    return {std::move(runs), table_.reading};
  }

 private:
  /// A header may come again, as where the files of several jobs are joined.
  bool read_header() {
    if (!columns_.empty() && row_->value(column("trials"))) return false;
    const Row header = row_->without_comment_mark();
    std::multimap<std::string, std::size_t> found;
    for (std::size_t j = 0; j < header.size(); ++j) {
      if (std::string name = known_name(header.text(j)); !name.empty()) found.emplace(std::move(name), j);
    }
    // A title may hold a few of the same words.
    if (found.size() < 5 || (header.is_comment && !found.contains("errors"))) return false;
    for (const auto& [name, j] : found) {
      if (found.count(name) > 1) header.fail("two columns give {}", name);
    }
    columns_ = {found.begin(), found.end()};
    for (const std::string_view name : {"N", "M", "s", "theta", "trials", "errors"}) {
      const bool is_replaced =
          name == "s" ? columns_.contains("prevalence")
                      : name == "theta" && (columns_.contains("lambda") || columns_.contains("links"));
      if (!columns_.contains(name) && !is_replaced) header.fail("the header has no column {}", name);
    }
    width_ = header.size();
    held_numbers_.assign(width_, false);
    gaps_ = {};
    parameter_columns_.clear();
    for (const Channel& channel : defaults_.channels) {
      for (const Parameter& parameter :
           channel.spec() != nullptr ? channel.spec()->parameters : std::vector<Parameter>()) {
        for (const std::size_t j : columns_named(header, parameter.name))
          parameter_columns_.emplace(parameter.name, j);
      }
    }
    return true;
  }

  /// The rows of a sweep over the noise would otherwise be added up as if they had one channel.
  void require_fixed_parameters() {
    for (const auto& [name, j] : parameter_columns_) {
      const auto number = row_->value(j);
      if (!number) continue;
      const double first = parameters_.try_emplace(name, number->value).first->second;
      if (first == number->value) continue;
      row_->fail(
          "{} changes from {} to {}, so the rows have different channels; give each its spec in a column "
          "named channel",
          name, first, number->value);
    }
  }

  /// A comment, a line of totals, or a note in a single cell.
  bool is_remark() const {
    if (row_->size() == 0) return true;
    const std::string_view first = row_->text(row_->start());
    bool is_total =
        is_one_of(first, " total ") || (is_summary(first) && !row_->value(column("s")) && !has("prevalence"));
    // A line of means repeats the setting, and has its label where the runs have the number of their job.
    for (std::size_t j = 0; j < width_; ++j)
      is_total = is_total || (held_numbers_[j] && is_one_of(row_->text(j), " total sum all mean average "));
    const bool is_note =
        row_->start() + 1 == row_->size() && first.find(' ') != first.npos && !is_digit(first[0]);
    // A label such as "#3" may stand in a first column that means nothing here.
    const bool is_label = first.size() > 1 && is_digit(first[1]) && row_->size() == width_ &&
                          std::ranges::none_of(columns_, [](const auto& entry) { return entry.second == 0; });
    if (row_->is_comment && is_label)
      row_->fail("{} could be a label or begin a comment; put it in quotes, or a space after #",
                 in_quotes(first));
    return row_->is_comment || is_total || is_note;
  }

  /// Past every cell for a column that is absent.
  std::size_t column(std::string_view name) const {
    const auto found = columns_.find(name);
    return found == columns_.end() ? row_->cells.size() : found->second;
  }

  bool has(std::string_view name) const {
    return row_->value(column(name)) || !is_missing(*row_, column(name));
  }

  /// Without the apostrophe that keeps a spreadsheet from taking text for a formula.
  std::string text_of(std::string_view name) const {
    const std::string cell = has(name) ? row_->name(column(name)) : "";
    return cell.starts_with('\'') && cell.find_first_of("=+-@") == 1 ? cell.substr(1) : cell;
  }

  Count count(std::string_view name) const {
    const std::optional<Count> value = row_->count(column(name));
    if (!value) row_->fail("{} is {}, not a whole number", name, row_->shown(column(name)));
    return *value;
  }

  std::optional<Count> optional_count(std::string_view name) const {
    return has(name) ? std::optional(count(name)) : std::nullopt;
  }

  double real(std::string_view name) const {
    const auto number = row_->value(column(name));
    if (!number) row_->fail("{} is {}, not a number", name, row_->shown(column(name)));
    return number->value;
  }

  /// Gives the line to a message that lacks it.
  template <class Action>
  auto on_this_line(Action action) const {
    try {
      return action();
    } catch (const LimitExceeded& problem) {
      throw LimitExceeded(fmt::format("{}: {}", row_->in_full(), problem.what()));
    } catch (const InvalidInput& problem) {
      row_->fail("{}", problem.what());
    }
  }

  const std::vector<Channel>& channels_of(const std::string& path, ChannelOptions options) {
    options.saturate = options_.saturate;
    const std::pair key(channel_name(path, options), options.by);
    if (!opened_.contains(key)) {
      auto [channels, reading] = open_channels(path, options);
      opened_.emplace(key, std::move(channels));
      table_.reading.files.insert(table_.reading.files.end(), reading.files.begin(), reading.files.end());
      table_.reading.notes.insert(table_.reading.notes.end(), reading.notes.begin(), reading.notes.end());
    }
    return opened_.at(key);
  }

  /// A bare path means the file as it reads with no options. Those that are given serve a file that needs
  /// them, as one named by an earlier release or by another simulator may.
  Channel open_bare(const std::string& name) {
    const auto if_readable = [&](const ChannelOptions& options) {
      try {
        return channels_of(name, options);
      } catch (const InvalidInput&) {
        return std::vector<Channel>();
      }
    };
    const std::vector<Channel> plain = if_readable({});
    const std::vector<Channel> told = plain.empty() ? channels_of(name, options_) : if_readable(options_);
    if (told.empty() || told[0].matrix() == nullptr) return plain.at(0);
    require(
        told.size() == 1 && (plain.empty() || *plain[0].matrix() == *told[0].matrix()),
        "the options for reading make {} another channel than this row names; leave them out, or write {} "
        "in the row",
        in_quotes(name), told[0].name());
    return plain.empty() ? told[0] : plain[0];
  }

  /// One of the defaults, or else a spec or a file.
  Channel open(const std::string& name) {
    std::optional<Channel> found;
    for (const Channel& channel : defaults_.channels) {
      if (channel.name() != name) continue;
      require(!found || found == channel, "two different channels are named {}; give each its own name",
              in_quotes(name));
      found = channel;
    }
    if (found) return *found;
    const auto [path, options] = split_channel_name(name);
    if (path == name) return open_bare(name);
    for (const Channel& channel : channels_of(path, options)) {
      if (channel.name() == name) return channel;
    }
    throw InvalidInput(fmt::format("{} has no channel {}", path, name));
  }

  std::optional<Channel> read_channel() {
    std::pair key(text_of("channel"), text_of("values"));
    if (key.first.empty() && key.second.empty()) return {};
    if (key.first.empty()) {
      if (defaults_.channels.size() != 1)
        row_->fail("values without a channel in the row need one channel to apply to");
      key.first = defaults_.channels.front().name();
    }
    if (const auto known = channels_.find(key); known != channels_.end()) return known->second;
    std::vector<double> values;
    for (const std::string_view word :
         key.second.empty() ? std::vector<std::string_view>() : text::split(key.second, ',')) {
      const std::optional<double> number = text::to_real(word);
      if (!number) row_->fail("values is {}, not a list of numbers", in_quotes(key.second));
      values.push_back(*number);
    }
    const auto make = [&] { return values.empty() ? open(key.first) : open(key.first).with_values(values); };
    return channels_.emplace(key, on_this_line(make)).first->second;
  }

  Setting read_setting() const {
    Setting setting{.N = count("N"),
                    .M = count("M"),
                    .rule = defaults_.rule,
                    .steps = optional_count("steps").value_or(1),
                    .links = optional_count("links")};
    if (has("prevalence")) {
      setting.prevalence = real("prevalence");
    } else {
      setting.s = count("s");
    }
    if (!setting.links)
      setting.theta = !has("theta") && has("lambda") && !setting.prevalence
                          ? real("lambda") / static_cast<double>(setting.s)
                          : real("theta");
    if (has("balanced")) {
      const std::optional<double> truth = truth_value(text_of("balanced"));
      setting.balanced = (truth ? *truth : real("balanced")) != 0;
    }
    if (has("rule")) setting.rule = on_this_line([&] { return parse_rule(text_of("rule")); });
    if ((setting.rule == Rule::neuronal || setting.rule == Rule::separate) && has("threshold"))
      setting.threshold = real("threshold");
    return setting;
  }

  Run read_run() {
    if (row_->size() > width_)
      row_->fail("this row has {} cells, but the header has {}; a channel with commas needs quotes",
                 row_->size(), width_);
    Run run{.channel = read_channel(),
            .setting = read_setting(),
            .trials = count("trials"),
            .errors = count("errors")};
    if (!has("channel")) require_fixed_parameters();
    run.errors_lower = optional_count("errors_lower");
    // A spreadsheet may write network 3 as 3.0.
    const std::optional<Count> network = row_->count(column("network"));
    run.network = network ? std::to_string(*network) : text_of("network");
    run.trials_per_network = optional_count("trials_per_network").value_or(1);
    run.matrix = text_of("matrix");
    // Other simulators have seeds of any length, and only their equality matters.
    const std::optional<Count> seed = row_->count(column("seed"));
    if (has("seed"))
      run.seed = seed ? static_cast<std::uint64_t>(*seed) : std::hash<std::string>()(text_of("seed"));
    run.first_trial = optional_count("first_trial");
    run.method = text::lower_case(text_of("method"));
    if (!run.first_trial) run.method += text_of("shard");
    on_this_line([&] { require_valid(run, run.channel.value_or(any_channel_)); });
    return run;
  }

  TableReader& table_;
  const RunDefaults& defaults_;
  ChannelOptions options_;
  const Row* row_ = nullptr;
  Channel any_channel_ = or_channel();
  std::map<std::string, std::size_t, std::less<>> columns_;
  std::size_t width_ = 0;
  std::vector<bool> held_numbers_;  ///< by column, in the last run
  GapCheck gaps_;
  std::map<std::string, std::size_t> parameter_columns_;
  std::map<std::string, double> parameters_;
  std::map<std::pair<std::string, std::string>, std::vector<Channel>> opened_;
  std::map<std::pair<std::string, std::string>, Channel> channels_;
};

}  // namespace
}  // namespace detail

RunTable read_run_table(const TableSource& source, const RunDefaults& defaults, const ChannelOptions& options,
                        const Execution& execution) {
  detail::TableReader table(source, execution);
  return detail::RunReader(table, defaults, options).read();
}

std::vector<Run> read_runs(const std::filesystem::path& path, const RunDefaults& defaults,
                           const Execution& execution) {
  return read_run_table(path, defaults, {}, execution).runs;
}

std::vector<Run> read_runs(std::istream& in, std::string name, const RunDefaults& defaults,
                           const Execution& execution) {
  return read_run_table(TextStream{&in, std::move(name)}, defaults, {}, execution).runs;
}

}  // namespace antiphon
