#include "io/tally.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "antiphon/families.hpp"
#include "io/layouts.hpp"
#include "numerics/require.hpp"
#include "text/text.hpp"

namespace antiphon::detail {
namespace {

/// What a sum may be off by in any case, since sums of doubles round too.
constexpr double least_slack = 1e-9;

int leading_place(double value) { return static_cast<int>(std::floor(std::log10(value))); }

/// A label such as "0,5 mg" as --levels can list it.
std::string without_commas(std::string label) {
  std::ranges::replace(label, ',', '.');
  return label;
}

Index::Key level_key(const Row& row, std::size_t j) {
  const auto label = number_label(row, j, Role::input);
  if (!label) return {0, without_commas(text::lower_case(row.name(j)))};
  return {label->value, label->open_ended ? "+" : ""};
}

/// A list as it would be typed after an option.
std::string typed(const std::vector<std::string>& items) {
  const std::string list = listed(items, ",");
  return list.find_first_of(" <>|&;()*$") == list.npos ? list : "'" + list + "'";
}

double spread(const std::vector<double>& sums) {
  const double largest = sums.empty() ? 0 : std::ranges::max(sums);
  return largest > 0 ? 1 - std::ranges::min(sums) / largest : 0;
}

double cell(const Tally::Line& line, std::size_t k) {
  return k < line.cells.size() ? std::max(line.cells[k], 0.0) : 0;
}

}  // namespace

Levels::Levels(const std::vector<std::string>& listed) {
  Row row;
  for (const std::string& label : listed) {
    row.cells.assign(1, trim_field(label));
    const std::size_t next = labels_.size();
    require(!row.is_blank(0) && add(row, 0) == next, "--levels has {} twice, or a blank", row.shown(0));
  }
  is_listed_ = !listed.empty();
}

bool Levels::knows(const Row& row, std::size_t j) const {
  if (row.value(j) || spellings_.contains(row.text(j))) return true;
  return number_label(row, j, Role::input) || (!row.is_blank(j) && index_.has(level_key(row, j)));
}

std::size_t Levels::add(const Row& row, std::size_t j) {
  const auto number = row.value(j);
  const bool is_bare = number && !number->per_cent;
  if (const auto known = is_bare ? spellings_.end() : spellings_.find(row.text(j)); known != spellings_.end())
    return known->second;
  if (!is_bare && (row.is_blank(j) || (is_missing(row, j) && !row.is_header())))
    row.fail("u = {} is not an input level", row.shown(j));
  const std::size_t level = is_bare ? index_.add(number->value) : index_.add(level_key(row, j));
  if (!is_bare && !row.text(j).empty() && std::ssize(spellings_) < max_measured_levels)
    spellings_.emplace(row.text(j), level);
  if (level < labels_.size()) return level;
  if (is_listed_) row.fail("u = {} is not among --levels", row.shown(j));
  row.require_within_limit("the number of levels", static_cast<double>(level) + 1, max_measured_levels);
  const auto label = number_label(row, j);
  if (label && label->names == Role::output)
    row.fail("the row is labelled {}, so the matrix looks transposed; give --transpose", row.shown(j));
  labels_.push_back({is_bare ? fmt::format("{}", number->value) : row.name(j),
                     label    ? std::optional(label->value)
                     : number ? std::optional(number->value)
                              : std::nullopt,
                     row});
  return level;
}

std::vector<std::size_t> Levels::in_order() const {
  std::vector<std::size_t> order(labels_.size());
  std::iota(order.begin(), order.end(), 0);
  const bool have_sizes =
      std::ranges::all_of(labels_, [](const Label& label) { return label.size.has_value(); });
  if (!is_listed_ && have_sizes)
    std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(labels_[i].size, i); });
  std::vector<std::string> names;
  names.reserve(order.size());
  for (const std::size_t i : order) names.push_back(without_commas(labels_[i].name));
  for (std::size_t u = 0; u < order.size(); ++u) {
    const Label& label = labels_[order[u]];
    const auto& [value, words] = index_.keys[order[u]];
    require(words != "+" || u + 1 == order.size(),
            "{}: u = {} stands for all larger inputs, so it must be the last level",
            is_listed_ ? "--levels" : label.place.in_full(), label.name);
    const bool is_number = words.empty() || words == "+";
    if (is_listed_ || (is_number && (value == static_cast<double>(u) || !have_sizes))) continue;
    label.place.fail(
        "{}; name another column with --input, or list the labels of u = 0, 1, 2, … in order, as in --levels "
        "{}",
        is_number ? fmt::format("there is u = {} but no u = {}", label.name, u)
                  : fmt::format("u = {} is not an input level", in_quotes(label.name)),
        typed(names));
  }
  return order;
}

void Rounding::note(const Number& number) {
  decimals_ = std::max(decimals_, number.decimals);
  if (number.value == 0 || number.decimals <= 0) return;
  const int digits = number.decimals + leading_place(number.value) + 1;
  if (digits > digits_) with_all_digits_ = 0;
  digits_ = std::max(digits_, digits);
  with_all_digits_ += digits == digits_ ? 1 : 0;
  ++above_zero_;
}

double Rounding::slack(double cell) const {
  // Formats such as %g and %.3e keep a number of digits, so their large cells have fewer decimals.
  const bool keeps_digits = digits_ >= 3 && 2 * with_all_digits_ > above_zero_;
  const int decimals = keeps_digits && cell > 0 ? digits_ - 1 - leading_place(cell) : decimals_;
  return decimals_ == 0 ? 0 : 0.5 * std::pow(10.0, -std::min(decimals, decimals_));
}

Tally::Tally(const ChannelOptions& options, const Row& header, const Columns& taken, Role amounts)
    : levels(options.levels), options_(options), amounts_(amounts) {
  if (options.cells) amounts_ = options.cells == Cells::probabilities ? Role::probability : Role::count;
  const bool is_one = !columns_named(header, options.by).empty();
  for (const std::string_view name :
       is_one ? std::vector<std::string_view>{options.by} : text::split(options.by, ',')) {
    if (name.empty() || says_none(name)) continue;
    const Columns found = columns_named(header, name);
    if (found.size() != 1 || std::ranges::count(taken, found[0]) > 0)
      header.fail("--by {} must name one column that has no other role", in_quotes(name));
    const bool is_named = columns_named(header, header.name(found[0])) == found;
    by_.push_back({found[0], is_named ? header.name(found[0]) : std::string(name)});
  }
  for (std::size_t j = 0; j < header.cells.size(); ++j) {
    if (names_neuron(header.text(j)) && std::ranges::count(taken, j) == 0 && !is_group_column(j))
      others_.push_back({j, header.name(j)});
  }
}

bool Tally::is_group_column(std::size_t j) const {
  return std::ranges::count(by_, j, &Group::column) + std::ranges::count(others_, j, &Group::column) > 0;
}

std::string Tally::by_with(const std::string& more) const {
  return "--by " + typed({options_.by.empty() ? more : options_.by + "," + more});
}

std::size_t Tally::channel_of(const Row& row) {
  std::string name;
  for (const Group& group : by_) {
    if (row.is_blank(group.column)) row.fail("the row has no {}", in_quotes(group.heading));
    name.append(name.empty() ? "" : ",").append(group.heading).append("=").append(row.name(group.column));
  }
  const std::size_t channel = by_.empty() ? 0 : names_.add(row, name);
  for (Group& other : others_) {
    if (pools_ || row.is_blank(other.column)) continue;
    other.values.resize(std::max(other.values.size(), channel + 1));
    std::string& first = other.values[channel];
    if (first.empty()) first = row.name(other.column);
    if (row.text(other.column) == first || row.name(other.column) == first) continue;
    row.fail("{} changes from {} to {}; give {} for a channel each, or {} to pool them",
             in_quotes(other.heading), in_quotes(first), row.shown(other.column), by_with(other.heading),
             by_with("none"));
  }
  return channel;
}

Tally::Line& Tally::line(const Row& row, std::optional<std::size_t> j) {
  const std::size_t channel = by_.empty() && others_.empty() ? 0 : channel_of(row);
  if (title_ && channel < channels_above_title_) {
    title_->fail(
        "a second block of data begins here; give each block a file, tell them apart in a column for "
        "--by, or pool them with {}",
        by_with("none"));
  }
  const std::size_t level =
      j ? levels.add(row, *j)
        : levels.add(Row{static_cast<const Place&>(row), {static_cast<Count>(lines)}}, 0);
  if (channel >= channels_.size()) channels_.emplace_back();
  if (std::vector<Line>& all = channels_[channel]; level >= all.size()) {
    room_ += level + 1 - all.size();
    row.require_within_limit("the number of levels in all channels", static_cast<double>(room_),
                             max_measured_cells);
    all.resize(level + 1);
  }
  Line& found = channels_[channel][level];
  if (!found.place) {
    found.place = row;
    ++lines;
  }
  return found;
}

void Tally::note_title(const Place& place) {
  if (!pools_ && std::exchange(channels_above_title_, channels_.size()) < channels_.size()) title_ = place;
}

void Tally::add(const Row& row, Line& line, double y, const Number& amount) {
  if (amount.value < 0) row.fail("{} is negative, so it is neither a count nor a probability", amount.value);
  const std::size_t k = outputs_.add(y);
  if (line.cells.size() <= k) {
    row.require_within_limit("the number of levels times distinct outputs",
                             static_cast<double>(room_ * outputs_.keys.size()), max_measured_cells);
    line.cells.resize(k + 1, -1);
  }
  if (line.cells[k] >= 0 && !first_repeat) first_repeat = row;
  line.cells[k] = cell(line, k) + amount.value;
  line.sum += amount.value;

  if (amount.decimals == 0) return;
  rounding_.note(amount);
  per_cent_signs_ |= amount.per_cent;
  if (!first_fraction_ && amount.value != std::floor(amount.value)) first_fraction_ = {row, amount.value};
}

std::vector<double> Tally::line_sums() const {
  std::vector<double> sums;
  for (const std::vector<Line>& channel : channels_) {
    for (const Line& line : channel) {
      if (line.place) sums.push_back(line.sum);
    }
  }
  return sums;
}

std::vector<double> Tally::output_sums() const {
  std::vector<double> sums(outputs_.keys.size());
  for (const std::vector<Line>& channel : channels_) {
    for (const Line& line : channel) {
      for (std::size_t k = 0; k < line.cells.size(); ++k) sums[k] += cell(line, k);
    }
  }
  return sums;
}

double Tally::spread_of_lines() const { return spread(line_sums()); }

double Tally::spread_of_outputs() const { return spread(output_sums()); }

/// 1 for probabilities, 100 for percentages without signs, and 0 for counts.
double Tally::expected_sum() const {
  if (per_cent_signs_) return 1;
  std::vector<double> sums = line_sums();
  if (amounts_ == Role::count || sums.empty()) return 0;
  const bool stated = amounts_ == Role::probability || amounts_ == Role::per_cent;
  if (!stated && !first_fraction_) return std::ranges::max(sums) == 1 ? 1 : 0;
  // The middle row speaks for the table, so that one bad row gets the blame. It decides between sums of
  // about 100, of about 1, and of many trials.
  std::ranges::sort(sums);
  const double typical = sums[(sums.size() - 1) / 2];
  if (std::abs(typical - 100) < 5) return 100;
  return stated || typical < 5 ? 1 : 0;
}

std::string Tally::transposed_hint() const {
  if (!is_matrix || outputs_.keys.size() < 2 || 3 * spread_of_outputs() >= spread_of_lines()) return "";
  return fmt::format(
      "; the columns have equal sums, so {}",
      options_.transpose ? "leave out --transpose" : "if the matrix is transposed give --transpose");
}

void Tally::require_law(const Line& line, std::size_t u, double expected, bool outputs_are_laws) const {
  double slack = 0;
  for (std::size_t k = 0; k < outputs_.keys.size(); ++k) {
    // A printed 0 may have been rounded down, but never up.
    if (cell(line, k) > 0 || line.sum < expected) slack += rounding_.slack(cell(line, k));
  }
  const double error = std::abs(line.sum - expected);
  // Only if every cell was a tie can the error equal the slack. With one decimal a mistake is likelier.
  const bool is_explained = error <= slack + (slack < 0.05 * expected ? least_slack : -least_slack);
  if (error <= least_slack * expected || (is_explained && !outputs_are_laws)) return;
  line.place.value_or(Place()).fail(
      "the row of u = {} sums to {:.12g}, which is too far from {} for rounding{}", u, line.sum, expected,
      transposed_hint());
}

MeasuredChannels Tally::channels(Reading reading) const {
  require(lines > 0, "{} has no rows of data", reading.name);
  const std::vector<std::size_t> order = levels.in_order();
  const double expected = expected_sum();
  if (expected == 0 && first_fraction_) {
    first_fraction_->first.fail(
        "{} is not a whole count, and {}{}", first_fraction_->second,
        amounts_ == Role::count ? "the cells are said to be counts" : "the rows do not sum to 1",
        transposed_hint());
  }
  if (expected > 0 && first_repeat) first_repeat->fail("this u and y have a probability already");
  const auto is_law = [&](double sum) { return std::abs(sum - expected) <= least_slack * expected; };
  const bool outputs_are_laws = outputs_.keys.size() > 1 && std::ranges::all_of(output_sums(), is_law);

  MeasuredChannels made;
  double trials = 0;
  for (const std::vector<Line>& channel : channels_) {
    std::string name = channel_name(reading.name, options_);
    if (!by_.empty()) name += "[" + names_.all[made.channels.size()] + "]";
    const auto is_given = [&](std::size_t level) { return level < channel.size() && channel[level].place; };
    // A channel has the outputs that its own rows give, and the levels up to its own last.
    std::vector<std::pair<double, std::size_t>> outputs;
    for (std::size_t k = 0; k < outputs_.keys.size(); ++k) {
      const auto has_it = [&](const Line& line) { return k < line.cells.size() && line.cells[k] >= 0; };
      if (std::ranges::any_of(channel, has_it)) outputs.emplace_back(outputs_.keys[k].first, k);
    }
    std::ranges::sort(outputs);
    const auto top = std::find_if(order.rbegin(), order.rend(), is_given);
    Matrix matrix{.saturates = options_.saturate || levels.is_open_ended(*top)};
    for (const auto& [y, k] : outputs) matrix.values.push_back(y);
    for (std::size_t u = 0; u < static_cast<std::size_t>(order.rend() - top); ++u) {
      require(is_given(order[u]), "{} has no trials at u = {}; every level from 0 up is needed", name, u);
      const Line& line = channel[order[u]];
      const Place place = line.place.value_or(Place());
      if (line.sum == 0) place.fail("u = {} has no trials{}", u, transposed_hint());
      if (expected > 0) require_law(line, u, expected, outputs_are_laws);
      place.require_within_limit("the number of trials", line.sum, max_measured_trials);
      std::vector<double>& law = matrix.rows.emplace_back();
      for (const auto& [y, k] : outputs) law.push_back(cell(line, k));
      // Summed in the order of y, so that the order of the table does not touch the last digit.
      const double sum = std::accumulate(law.begin(), law.end(), 0.0);
      for (double& share : law) share /= sum;
      if (expected == 0) matrix.trials.push_back(static_cast<Count>(sum));
      trials += sum;
    }
    made.channels.push_back(matrix_channel(std::move(matrix), name));
  }
  if (!by_.empty()) reading.summary += ", " + counted(static_cast<double>(channels_.size()), "channel");
  reading.summary += ", " + counted(static_cast<double>(order.size()), "level");
  if (expected == 0) reading.summary += ", " + counted(trials, "trial");
  if (missing > 0)
    reading.notes.push_back(
        fmt::format("{}: left out {} with no response", reading.name, counted(missing, "trial")));
  made.reading = std::move(reading);
  return made;
}

}  // namespace antiphon::detail
