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

/// A list as it would be typed after an option.
std::string typed(const std::string& list) {
  return list.find_first_of(" <>|&;()*$") == list.npos ? list : fmt::format("'{}'", list);
}

/// A row that holds nothing but a number.
Row numbered(const Place& place, std::size_t number) {
  Row row(place);
  row.add(static_cast<Count>(number));
  return row;
}

double spread(const std::vector<double>& sums) {
  const double largest = sums.empty() ? 0 : std::ranges::max(sums);
  return largest > 0 ? 1 - std::ranges::min(sums) / largest : 0;
}

}  // namespace

bool pools_neurons(const ChannelOptions& options) {
  return std::ranges::any_of(text::split(options.by, ','),
                             [](auto item) { return is_one_of(item, " none "); });
}

Levels::Levels(const std::vector<std::string>& listed) {
  Row row;
  for (std::size_t u = 0; u < listed.size(); ++u) {
    row.add(listed[u]);
    require(!row.is_blank(u) && add(row, u) == u, "--levels has {} twice, or a blank", row.shown(u));
  }
  is_listed_ = !listed.empty();
}

bool Levels::knows(const Row& row, std::size_t j) const {
  return row.value(j) || spellings_.find(row.text(j)) || number_label(row, j, Role::input) ||
         meanings_.find(without_commas(text::lower_case(row.text(j))));
}

std::size_t Levels::add(const Row& row, std::size_t j) {
  // A label that came before is found without reading its words again.
  const auto number = row.value(j);
  if (number && !number->per_cent) {
    const std::size_t level = meanings_.add(number->value);
    return level < labels_.size() ? level : add_spelling(row, j);
  }
  if (row.text(j).empty()) return add_spelling(row, j);
  const std::size_t spelling = spellings_.add(row.text(j));
  if (spelling == level_of_spelling_.size()) level_of_spelling_.push_back(add_spelling(row, j));
  return level_of_spelling_[spelling];
}

std::size_t Levels::add_spelling(const Row& row, std::size_t j) {
  if (row.is_blank(j) || (says_missing(row, j) && !row.is_header()))
    row.fail("u = {} is not an input level", row.shown(j));
  const auto input = number_label(row, j, Role::input);
  const std::size_t level = !input              ? meanings_.add(without_commas(text::lower_case(row.name(j))))
                            : input->open_ended ? meanings_.add(fmt::format("{}+", input->value))
                                                : meanings_.add(input->value);
  if (level < labels_.size()) return level;
  if (is_listed_) row.fail("u = {} is not among --levels", row.shown(j));
  row.require_within_limit("the number of levels", static_cast<double>(level) + 1, max_measured_levels);
  const auto any = number_label(row, j);
  if (any && any->names == Role::output)
    row.fail("the row is labelled {}, so the matrix looks transposed; give --transpose", row.shown(j));
  Label label{row.name(j), row, std::nullopt, input.has_value(), input && input->open_ended};
  const auto number = row.value(j);
  if (any || number) label.size = any ? any->value : number->value;
  if (any && number) label.name = fmt::format("{}", any->value);
  labels_.push_back(std::move(label));
  return level;
}

Columns Levels::in_order() const {
  std::vector<double> sizes;
  for (const Label& label : labels_) {
    if (label.size && !is_listed_) sizes.push_back(*label.size);
  }
  const bool have_sizes = sizes.size() == labels_.size();
  if (!have_sizes) sizes.assign(labels_.size(), 0);
  Columns order = rising_order(sizes);
  for (std::size_t u = 0; u < order.size(); ++u) {
    const Label& label = labels_[order[u]];
    if (label.open_ended && u + 1 < order.size()) {
      throw InvalidInput(fmt::format("{}: u = {} stands for all larger inputs, so it must be the last level",
                                     is_listed_ ? "--levels" : label.place.in_full(), label.name));
    }
    if (is_listed_ || (label.is_input && (label.size == static_cast<double>(u) || !have_sizes))) continue;
    std::vector<std::string> names;
    for (const std::size_t i : order) names.push_back(without_commas(labels_[i].name));
    label.place.fail(
        "{}; name another column with --input, or list the labels of u = 0, 1, 2, … in order, as in --levels "
        "{}",
        label.is_input ? fmt::format("there is u = {} but no u = {}", label.name, u)
                       : fmt::format("u = {} is not an input level", in_quotes(label.name)),
        typed(listed(std::move(names), ",")));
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

Tally::Tally(TableReader& table, const ChannelOptions& options, const Columns& taken, Role amounts,
             bool is_matrix)
    : levels(options.levels), table_(table), options_(options), amounts_(amounts), is_matrix_(is_matrix) {
  if (options.cells) amounts_ = options.cells == Cells::probabilities ? Role::probability : Role::count;
  const Row& header = table.header;
  // A heading may have commas of its own.
  const bool is_one = !columns_named(header, options.by).empty();
  for (const std::string_view name : text::split(options.by, is_one ? '\0' : ',')) {
    if (name.empty() || is_one_of(name, " none ")) continue;
    const Columns found = columns_named(header, name);
    if (found.size() != 1 || contains(taken, found[0]))
      header.fail("--by {} must name one column that has no other role", in_quotes(name));
    const std::string heading = header.name(found[0]);
    by_.push_back(found[0]);
    by_names_.emplace_back(columns_named(header, heading) == found ? heading : name);
  }
  for (std::size_t j = 0; j < header.width(); ++j) {
    if (names_neuron(header.text(j)) && !contains(taken, j) && !contains(by_, j)) neurons_.push_back(j);
  }
}

std::string Tally::by_with(const std::string& more) const {
  return "--by " + typed(options_.by.empty() ? more : fmt::format("{},{}", options_.by, more));
}

std::size_t Tally::group_of(const Row& row) {
  std::string name;
  for (std::size_t i = 0; i < by_.size(); ++i) {
    if (row.is_blank(by_[i])) row.fail("the row has no {}", in_quotes(by_names_[i]));
    name.append(i > 0 ? "," : "").append(by_names_[i]).append("=").append(row.name(by_[i]));
  }
  const std::size_t group = by_.empty() ? 0 : names_.add(row, name);
  if (group == groups_.size()) groups_.emplace_back().neurons.resize(neurons_.size());
  for (std::size_t i = 0; i < neurons_.size() && !pools_; ++i) {
    const std::size_t j = neurons_[i];
    std::string& first = groups_[group].neurons[i];
    if (first.empty()) first = row.name(j);
    if (row.is_blank(j) || row.name(j) == first) continue;
    row.fail("{} changes from {} to {}; give {} for a channel each, or {} to pool them",
             table_.header.shown(j), in_quotes(first), row.shown(j), by_with(table_.header.name(j)),
             by_with("none"));
  }
  return group;
}

Tally::Line& Tally::line(const Row& row, std::size_t j) {
  const std::size_t group = group_of(row);
  if (group < groups_above_title_) {
    title_.fail(
        "a second block of data begins here; give each block a file, tell them apart in a column for "
        "--by, or pool them with {}",
        by_with("none"));
  }
  const std::size_t level = j != no_column ? levels.add(row, j) : levels.add(numbered(row, lines.size()), 0);
  Columns& given = groups_[group].lines;
  if (level >= given.size()) {
    room_ += level + 1 - given.size();
    row.require_within_limit("the number of levels in all channels", static_cast<double>(room_),
                             max_measured_cells);
    given.resize(level + 1, no_column);
  }
  if (given[level] == no_column) {
    given[level] = lines.size();
    lines.push_back({row});
  }
  return lines[given[level]];
}

void Tally::note_title(const Place& place) {
  if (!pools_ && std::exchange(groups_above_title_, groups_.size()) < groups_.size()) title_ = place;
}

void Tally::add(const Row& row, Line& line, double y, const Number& amount) {
  if (amount.value < 0) row.fail("{} is negative, so it is neither a count nor a probability", amount.value);
  const std::size_t k = outputs_.add(y);
  if (k == values_.size()) {
    values_.push_back(y);
    output_sums_.push_back(0);
  }
  if (k >= line.cells.size()) {
    row.require_within_limit("the number of levels times distinct outputs",
                             static_cast<double>(room_ * values_.size()), max_measured_cells);
    line.cells.resize(values_.size(), -1);
  }
  if (line.cells[k] >= 0 && !first_repeat) first_repeat = row;
  line.cells[k] = line[k] + amount.value;
  line.sum += amount.value;
  output_sums_[k] += amount.value;

  if (amount.decimals == 0) return;
  rounding_.note(amount);
  per_cent_signs_ |= amount.per_cent;
  if (!first_fraction_ && amount.value != std::floor(amount.value)) first_fraction_ = {row, amount.value};
}

std::vector<double> Tally::line_sums() const {
  std::vector<double> sums(lines.size());
  std::ranges::transform(lines, sums.begin(), &Line::sum);
  return sums;
}

double Tally::spread_of_lines() const { return spread(line_sums()); }

double Tally::spread_of_outputs() const { return spread(output_sums_); }

/// 1 for probabilities, 100 for percentages without signs, and 0 for counts.
double Tally::expected_sum() const {
  if (per_cent_signs_) return 1;
  if (amounts_ == Role::count || lines.empty()) return 0;
  const std::vector<double> sums = line_sums();
  if (!is_share(amounts_) && !first_fraction_) return std::ranges::max(sums) == 1 ? 1 : 0;
  // The median row speaks for the table, so that one bad row gets the blame. It decides between sums of
  // about 100, of about 1, and of many trials.
  const double typical = sums[rising_order(sums)[(sums.size() - 1) / 2]];
  if (std::abs(typical - 100) < 5) return 100;
  return is_share(amounts_) || typical < 5 ? 1 : 0;
}

std::string Tally::transposed_hint() const {
  if (!is_matrix_ || values_.size() < 2 || 3 * spread_of_outputs() >= spread_of_lines()) return "";
  return fmt::format(
      "; the columns have equal sums, so {}",
      options_.transpose ? "leave out --transpose" : "if the matrix is transposed give --transpose");
}

void Tally::require_law(const Line& line, std::size_t u, double expected) const {
  const auto is_exact = [&](double sum) { return std::abs(sum - expected) <= least_slack * expected; };
  if (is_exact(line.sum)) return;
  double slack = 0;
  for (std::size_t k = 0; k < values_.size(); ++k) {
    // A printed 0 may have been rounded down, but never up.
    if (line[k] > 0 || line.sum < expected) slack += rounding_.slack(line[k]);
  }
  // Only if every cell was a tie can the error equal the slack. With one decimal a mistake is likelier.
  slack += slack < 0.05 * expected ? least_slack : -least_slack;
  const bool outputs_are_laws = values_.size() > 1 && std::ranges::all_of(output_sums_, is_exact);
  if (std::abs(line.sum - expected) <= slack && !outputs_are_laws) return;
  line.place.fail("the row of u = {} sums to {:.12g}, which is too far from {} for rounding{}", u, line.sum,
                  expected, transposed_hint());
}

/// A channel has the outputs that its own rows give, and the levels up to its own last.
Matrix Tally::matrix_of(const Group& group, const std::string& name, Columns order, double expected) const {
  const auto is_given = [&](std::size_t level) {
    return level < group.lines.size() && group.lines[level] != no_column;
  };
  while (!is_given(order.back())) order.pop_back();
  Matrix matrix{.saturates = options_.saturate || levels.is_open_ended(order.back())};
  for (std::size_t u = 0; u < order.size(); ++u) {
    require(is_given(order[u]), "{} has no trials at u = {}; every level from 0 up is needed", name, u);
    const Line& line = lines[group.lines[order[u]]];
    if (line.sum == 0) line.place.fail("u = {} has no trials{}", u, transposed_hint());
    if (expected > 0) require_law(line, u, expected);
    line.place.require_within_limit("the number of trials", line.sum, max_measured_trials);
    if (expected == 0) matrix.trials.push_back(static_cast<Count>(line.sum));
  }
  Columns outputs = rising_order(values_);
  std::erase_if(outputs, [&](std::size_t k) {
    return std::ranges::none_of(order, [&](std::size_t level) {
      const std::vector<double>& cells = lines[group.lines[level]].cells;
      return k < cells.size() && cells[k] >= 0;
    });
  });
  for (const std::size_t k : outputs) matrix.values.push_back(values_[k]);
  for (const std::size_t level : order) {
    std::vector<double>& law = matrix.rows.emplace_back();
    for (const std::size_t k : outputs) law.push_back(lines[group.lines[level]][k]);
    // Summed in the order of y, so that the order of the table does not touch the last digit.
    const double sum = std::accumulate(law.begin(), law.end(), 0.0);
    for (double& share : law) share /= sum;
  }
  return matrix;
}

MeasuredChannels Tally::channels(const std::string& layout) const {
  Reading& reading = table_.reading;
  require(!lines.empty(), "{} has no rows of data", reading.name);
  const Columns order = levels.in_order();
  const double expected = expected_sum();
  if (expected == 0 && first_fraction_) {
    first_fraction_->first.fail(
        "{} is not a whole count, and {}{}", first_fraction_->second,
        amounts_ == Role::count ? "the cells are said to be counts" : "the rows do not sum to 1",
        transposed_hint());
  }
  if (expected > 0 && first_repeat) first_repeat->fail("this u and y have a probability already");

  std::vector<Channel> made;
  for (const Group& group : groups_) {
    std::string name = channel_name(reading.name, options_);
    if (!by_.empty()) name += fmt::format("[{}]", names_.all[made.size()]);
    made.push_back(matrix_channel(matrix_of(group, name, order, expected), name));
  }
  std::vector<std::string> parts{layout};
  if (!by_.empty()) parts.push_back(counted(static_cast<double>(made.size()), "channel"));
  parts.push_back(counted(static_cast<double>(order.size()), "level"));
  if (expected == 0) parts.push_back(counted(std::reduce(output_sums_.begin(), output_sums_.end()), "trial"));
  reading.summary = text::join(parts, ", ");
  if (missing > 0) table_.note_left_out(counted(missing, "trial") + " with no response");
  return {std::move(made), reading};
}

}  // namespace antiphon::detail
