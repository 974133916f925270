#include "antiphon/run_file.hpp"

#include <algorithm>
#include <array>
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

/// The name that we know a heading by, or nothing.
std::string known_name(std::string_view heading) {
  // Our name comes first, and then a list of the words that mean it.
  constexpr std::array synonyms{"N n beta_nodes ",  "M m alpha_nodes ",   "s excited ",
                                "theta θ Θ ",       "lambda λ ",          "threshold d ",
                                "errors failures ", "network network_id "};
  std::string plain = text::lower_case(heading);
  std::ranges::replace_if(plain, [](char c) { return c == ' ' || c == '-'; }, '_');
  for (const std::string_view names : synonyms) {
    if (is_one_of(plain, names)) return std::string(names.substr(0, names.find(' ')));
  }
  const bool is_known = is_one_of(
      plain,
      " s theta lambda links balanced prevalence threshold trials errors errors_lower channel values rule "
      "steps network trials_per_network matrix seed method first_trial shard ");
  return is_known ? plain : "";
}

/// Opens the channels that rows name, each only once.
class NamedChannels {
 public:
  NamedChannels(const RunDefaults& defaults, const ChannelOptions& options, Reading& reading)
      : defaults_(defaults), options_(options), reading_(reading) {}

  /// One of the defaults, or else a spec or a file, with other values if they are not empty.
  Channel find(const std::string& name, const std::string& values) {
    const std::string key = name + '\n' + values;
    if (const auto known = keys_.find(key)) return by_key_[*known];
    by_key_.push_back(values.empty() ? open(name) : with_values(name, values));
    keys_.add(key);
    return by_key_.back();
  }

 private:
  Channel with_values(const std::string& name, const std::string& list) {
    std::vector<double> values;
    for (const std::string_view word : text::split(list, ',')) {
      const std::optional<double> number = text::to_real(word);
      require(number.has_value(), "values is {}, not a list of numbers", in_quotes(list));
      values.push_back(number.value_or(0));
    }
    return find(name, "").with_values(values);
  }

  Channel open(const std::string& name) {
    const auto is_named = [&](const Channel& channel) { return channel.name() == name; };
    if (const auto given = std::ranges::find_if(defaults_.channels, is_named);
        given != defaults_.channels.end()) {
      for (const Channel& other : defaults_.channels) {
        require(!is_named(other) || other == *given,
                "two different channels are named {}; give each its own name", in_quotes(name));
      }
      return *given;
    }
    const auto [path, options] = split_channel_name(name);
    if (path == name) return open_bare(name);
    // A file with many groups is read for the first of them alone.
    if (std::ranges::none_of(groups_, is_named)) {
      for (const Channel& channel : read(path, options)) groups_.push_back(channel);
    }
    const auto found = std::ranges::find_if(groups_, is_named);
    require(found != groups_.end(), "{} has no channel {}", path, name);
    return *found;
  }

  /// A bare path means the file as it reads with no options. Those that are given serve a file that needs
  /// them, as one named by an earlier release or by another simulator may.
  Channel open_bare(const std::string& name) {
    if (options_.by.empty() && channel_name(name, options_) == name) return read(name, {}).front();
    const auto if_readable = [&](const ChannelOptions& options) {
      try {
        return read(name, options);
      } catch (const InvalidInput&) {
        return std::vector<Channel>();
      }
    };
    const std::vector<Channel> plain = if_readable({});
    const std::vector<Channel> told = plain.empty() ? read(name, options_) : if_readable(options_);
    if (told.empty() || told[0].matrix() == nullptr) return plain.at(0);
    require(
        told.size() == 1 && (plain.empty() || *plain[0].matrix() == *told[0].matrix()),
        "the options for reading make {} another channel than this row names; leave them out, or write {} "
        "in the row",
        in_quotes(name), told[0].name());
    return plain.empty() ? told[0] : plain[0];
  }

  std::vector<Channel> read(const std::string& path, ChannelOptions options) {
    options.saturate = options_.saturate || defaults_.saturate;
    MeasuredChannels found = open_channels(path, options);
    for (const std::filesystem::path& file : found.reading.files) reading_.files.push_back(file);
    for (const std::string& note : found.reading.notes) reading_.notes.push_back(note);
    return std::move(found.channels);
  }

  const RunDefaults& defaults_;
  const ChannelOptions& options_;
  Reading& reading_;
  Index keys_;
  std::vector<Channel> by_key_;
  std::vector<Channel> groups_;
};

class RunReader {
 public:
  RunReader(TableReader& table, const RunDefaults& defaults, const ChannelOptions& options)
      : table_(table), defaults_(defaults), channels_(defaults, options, table.reading) {}

  RunTable read() {
    std::vector<Run> runs;
    while ((row_ = table_.next()) != nullptr) {
      if (read_header() || columns_.empty() || is_remark()) continue;
      row_->require_within_limit("the number of runs", static_cast<double>(runs.size() + 1), max_runs);
      table_.require_no_gap(*row_);
      runs.push_back(read_run());
      last_run_ = *row_;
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
    if (row_->value(column("trials"))) return false;
    Row header = row_->without_comment_mark();
    std::vector<std::string> names(header.size());
    for (std::size_t j = 0; j < names.size(); ++j) names[j] = known_name(header.text(j));
    // A title may hold a few of the same words.
    if (std::ssize(names) - std::ranges::count(names, "") < 5 ||
        (header.is_comment && std::ranges::count(names, "errors") == 0))
      return false;
    const Row* const below = table_.peek(0);
    const bool has_row_numbers = header.separator == ' ' && below != nullptr && header.lacks_corner(*below);
    if (has_row_numbers) header.indent();
    table_.take_header(0, header);
    last_run_.clear();
    columns_.clear();
    for (std::size_t j = 0; j < names.size(); ++j) {
      if (column(names[j]) != no_column) header.fail("two columns give {}", names[j]);
      if (!names[j].empty()) columns_.emplace_back(names[j], has_row_numbers ? j + 1 : j);
    }
    const auto lacks = [&](std::string_view name) { return column(name) == no_column; };
    for (const std::string_view name : {"N", "M", "s", "theta", "trials", "errors"}) {
      const bool is_replaced =
          name == "s" ? !lacks("prevalence") : name == "theta" && !(lacks("lambda") && lacks("links"));
      if (lacks(name) && !is_replaced) header.fail("the header has no column {}", name);
    }
    return true;
  }

  /// The rows of a sweep over the noise would otherwise be added up as if they had one channel.
  void require_fixed_parameters() {
    for (const Channel& channel : defaults_.channels) {
      for (std::size_t i = 0; channel.spec() != nullptr && i < channel.spec()->parameters.size(); ++i) {
        const std::string& name = channel.spec()->parameters[i].name;
        const Columns named = columns_named(table_.header, name);
        const auto number = named.empty() ? std::nullopt : row_->value(named[0]);
        if (!number) continue;
        const std::size_t k = parameters_.add(name);
        first_values_.resize(parameters_.size(), number->value);
        if (first_values_[k] == number->value) continue;
        row_->fail(
            "{} changes from {} to {}, so the rows have different channels; give each its spec in a column "
            "named channel",
            name, first_values_[k], number->value);
      }
    }
  }

  /// A comment, a line of totals, or a note in a single cell.
  bool is_remark() const {
    const Row& row = *row_;
    const std::string_view first = row.text(row.start());
    // A label such as "#3" may stand in a first column that means nothing here.
    if (row.is_comment && first.size() > 1 && is_digit(first[1]) && row.size() == table_.header.size() &&
        columns_[0].second > 0)
      row.fail("{} could be a label or begin a comment; put it in quotes, or a space after #",
               in_quotes(first));
    if (row.size() == 0 || row.is_comment || is_one_of(first, " total ")) return true;
    if (!row.value(column("s")) && !has("prevalence") && is_summary(first)) return true;
    // A line of means repeats the setting, and has its label where the runs have the number of their job.
    for (std::size_t j = 0; j < last_run_.width(); ++j) {
      const auto has_number = [&](const Row& one) {
        return !one.is_blank(j) && (one.text(j).empty() || is_digit(one.text(j)[0]));
      };
      if (has_number(last_run_) && !has_number(row) && is_one_of(row.text(j), " total sum all mean average "))
        return true;
    }
    return row.start() + 1 == row.size() && first.find(' ') != first.npos && !is_digit(first[0]);
  }

  std::size_t column(std::string_view name) const {
    for (const auto& [known, j] : columns_) {
      if (known == name) return j;
    }
    return no_column;
  }

  bool has(std::string_view name) const { return !is_missing(*row_, column(name)); }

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
      row_->fail_with(problem.what());
    }
  }

  std::optional<Channel> read_channel() {
    const std::string values = text_of("values");
    if (!has("channel") && values.empty()) return std::nullopt;
    if (!has("channel") && defaults_.channels.size() != 1)
      row_->fail("values without a channel in the row need one channel to apply to");
    const std::string name = has("channel") ? text_of("channel") : defaults_.channels.front().name();
    return on_this_line([&] { return channels_.find(name, values); });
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
    if (row_->size() > table_.header.size())
      row_->fail("this row has {} cells, but the header has {}; a channel with commas needs quotes",
                 row_->size(), table_.header.size());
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
  NamedChannels channels_;
  Channel any_channel_ = or_channel();
  std::vector<std::pair<std::string, std::size_t>> columns_;  ///< those that we know, from the left
  const Row* row_ = nullptr;
  Row last_run_;
  Index parameters_;
  std::vector<double> first_values_;  ///< of the parameters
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
