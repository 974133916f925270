// A channel as a matrix: a row for each u, and a column for each y or for each trial.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "antiphon/exceptions.hpp"
#include "io/layouts.hpp"
#include "io/tally.hpp"

namespace antiphon::detail {
namespace {

/// Tells rows of responses from rows of counts. Trials come in no order, so the squared steps between
/// neighbours are twice the squared deviations from the mean (von Neumann's ratio), and there are many peaks.
/// Counts vary smoothly or, for a narrow law, have one peak, so that their rises add up to the largest.
bool are_like_trials(const std::vector<Tally::Line>& lines) {
  double steps = 0;
  double deviations = 0;
  double rises = 0;
  double peaks = 0;
  for (const auto& [place, cells, sum] : lines) {
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const double step = cells[k] - (k > 0 ? cells[k - 1] : 0);
      steps += k > 0 ? step * step : 0;
      deviations += std::pow(cells[k] - sum / static_cast<double>(cells.size()), 2);
      rises += std::max(step, 0.0);
    }
    peaks += std::ranges::max(cells);
  }
  // Ten trials give ratios of about 2 and 2, and counts give one of 1 or less. The bounds lean to asking.
  return steps > 1.3 * deviations && rises > 1.4 * peaks;
}

class MatrixReader : MatrixColumns {
 public:
  MatrixReader(TableReader& table, const ChannelOptions& options, MatrixColumns columns)
      : MatrixColumns(std::move(columns)),
        table_(table),
        options_(options),
        tally_(table, options, taken(), header_.width() == 0 ? Role::probability : said_amounts(), true) {}

  MeasuredChannels read() {
    read_corner();
    while (const Row* const row = table_.next()) {
      if (is_data(*row)) read_row(*row);
    }
    const bool counted = tally_.holds_counts();
    if (counted && !wrong_total_.empty()) throw InvalidInput(wrong_total_);
    if (counted && !options_.cells && rows_ > 0 && !says_counts_) require_evident_counts();
    if (has_responses_ && input != no_column && !names_input && !options_.transpose &&
        tally_.lines.size() > outputs.size())
      header_.fail(
          "there are more rows than columns; give --transpose if each row is a trial, or else --input {}",
          input + 1);
    // A pivot table leaves all its zeros blank. Elsewhere a blank is a lost count, unless sums vouch for it.
    const bool is_vouched = has_totals_ || tally_.spread_of_lines() == 0;
    if (counted && blank_ && !is_vouched && (doubts_blanks_ || std::ranges::min(sums_) == 0))
      blank_->fail("a cell is empty; write 0 for an output that never came");
    const std::string_view cells = has_responses_ ? "responses" : counted ? "counts" : "probabilities";
    return tally_.channels(fmt::format("{}matrix of {}", options_.transpose ? "transposed " : "", cells));
  }

 private:
  Columns taken() const {
    Columns columns = outputs;
    columns.push_back(input);
    return columns;
  }

  Role said_amounts() const { return is_share(wording.names) ? wording.names : Role::frequency; }

  /// Refuses headings that speak against a row for each u and a column for each y.
  void read_corner() {
    const std::string_view advice =
        options_.transpose ? "leave out --transpose" : "the matrix looks transposed; give --transpose";
    if (wording.names == Role::input && wording.words != "x")
      header_.fail("a column is headed {}, so {}", header_.shown(outputs[0]), advice);
    // pandas puts the name of the columns in the corner, and that of the rows on a line of its own below.
    const std::string_view corner = header_.text(input);
    const Row* const below = table_.peek(0);
    const bool has_name_below =
        below != nullptr && below->size() == input + 1 && role(below->text(input)) != Role::unknown;
    const std::string_view of_rows = has_name_below ? below->text(input) : corner;
    const bool may_be_transposed = !options_.transpose && options_.input.empty();
    if (may_be_transposed && role(of_rows) == Role::output && !has_responses_)
      header_.fail("the rows are headed {}, so {}", in_quotes(of_rows), advice);
    constexpr std::string_view trial_words = " trial sweep rep repeat repetition ";
    if (has_responses_
            ? may_be_transposed && has_word(of_rows, trial_words)
            : !options_.cells && (has_word(of_rows, trial_words) || has_word(corner, trial_words))) {
      header_.fail(
          "the corner speaks of trials; give --cells responses, with --transpose if each row is a trial or "
          "--input {} if each column is; or else give --cells counts",
          input == no_column ? 1 : input + 1);
    }
    if (has_responses_) return;
    says_counts_ = has_word(of_rows, " u ") || (has_name_below && role(of_rows) == Role::input) ||
                   (options_.transpose && role(corner) == Role::output) || wording.names == Role::output ||
                   wording.names == Role::count || wording.words == "truth";
    read_values(below, corner);
  }

  /// Tells values of y from mere numbers of columns.
  void read_values(const Row* below, std::string_view corner) {
    const bool is_vague = !wording.words.empty() && (wording.names == Role::unknown || wording.words == "x");
    if (counts_from(1, values) && is_one_of(wording.words, " v column var ")) {
      // R, Excel and MATLAB number the columns that have no names, and R its rows.
      std::iota(values.begin(), values.end(), 0.0);
      if (!names_input && below != nullptr && below->count(input) == 1) input = no_column;
    } else if (!options_.cells &&
               (wording.names == Role::bookkeeping || (counts_from(1, values) && is_vague))) {
      header_.fail(
          "{} could give a value of y or just number its column; say with --cells what the cells are, or "
          "choose one column with --response",
          header_.shown(outputs[0]));
    }
    Index distinct;
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (distinct.add(values[k]) != k) header_.fail("two columns are headed y = {}", values[k]);
    }
    // "3" and "spikes_3" could number a trial, unlike "y=3" and "3 spikes".
    const std::string last = header_.name(outputs.back());
    may_number_trials_ = (counts_from(0, values) || counts_from(1, values)) && !last.empty() &&
                         is_digit(last.back()) && last.find('=') == last.npos && role(corner) != Role::output;
    // MATLAB heads the columns of a variable "spikes_1", "spikes_2", ….
    if (may_number_trials_ && values[0] == 1 && wording.words.size() > 1) says_counts_ = false;
  }

  bool is_data(const Row& row) {
    const bool is_labelled = input != no_column;
    const std::size_t label = is_labelled ? input : outputs[0];
    if (row.is_comment || row.size() == 0 || row.repeats(header_)) return false;
    if (is_labelled && tally_.levels.knows(row, label)) return true;
    if (is_summary(row.text(label)) || is_summary(row.text(row.start()))) return false;
    if (options_.transpose && names_neuron(row.text(label)) && !pools_neurons(options_))
      row.fail("{} may tell several neurons apart; give each a file, or pool them with --by none",
               row.shown(label));
    if (!row.value(label) && is_remark(row, label)) {
      if (has_responses_ || !is_labelled) tally_.note_title(row);
      return false;
    }
    // A row of totals need not say what it is.
    for (std::size_t k = 0; k < sums_.size(); ++k) {
      if (rows_ < 2 || !row.holds_sum(outputs[k], sums_[k], rows_)) return true;
    }
    return false;
  }

  /// A remark has no numbers, or else a label of words and hardly any.
  bool is_remark(const Row& row, std::size_t label) const {
    std::size_t numbers = 0;
    std::size_t words = 0;
    for (const std::size_t j : outputs) {
      if (!row.is_blank(j)) ++(row.value(j) ? numbers : words);
    }
    return numbers == 0 || (!row.is_blank(label) && !number_label(row, label) && numbers < outputs.size() &&
                            numbers <= std::max<std::size_t>(words, 1));
  }

  void read_row(const Row& row) {
    const std::size_t lines = tally_.lines.size();
    Tally::Line& line = tally_.line(row, input);
    if (tally_.lines.size() == lines && !has_responses_ && !pools_neurons(options_))
      row.fail("u = {} has a row already, on {}; give each block a file, or add up counts with --by none",
               row.name(input), line.place.here());
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      const std::size_t j = outputs[k];
      const auto number = row.value(j);
      if (!number && !(has_responses_ ? is_missing(row, j) : row.is_blank(j)))
        row.fail("{} is not {}", row.shown(j), has_responses_ ? "a response" : "a count or a probability");
      if (number) sums_[k] += number->value;
      if (!has_responses_) {
        tally_.add(row, line, values[k], number.value_or(Number()));
        if (!number && !blank_) blank_ = row;
        doubts_blanks_ |= number ? number->value == 0 : j >= row.width();
      } else if (number) {
        tally_.add(row, line, number->value, Number{1});
      } else if (j < row.size()) {
        ++tally_.missing;
      }
    }
    for (std::size_t j = 0, k = 0, end = row.size(); j < end; ++j) {
      if (k < outputs.size() && j == outputs[k]) {
        ++k;
      } else if (j != input && row.value(j) && !tally_.is_group_column(j)) {
        account_for(row, j);
      }
    }
    ++rows_;
  }

  /// Any other number must be explained by its heading, number the row or be its total, lest it be an output.
  void account_for(const Row& row, std::size_t j) {
    const std::string_view heading = header_.text(j);
    const Role said = role(heading);
    if (said == Role::statistic || said == Role::bookkeeping) return;
    const bool may_number_rows = header_.is_blank(j) || heading == "#" || said == Role::input;
    const Count offset = row.count(j).value_or(-1) - static_cast<Count>(rows_);
    if (may_number_rows && (j < std::min(outputs[0], input) || offset == 0 || offset == 1)) return;
    if (row.holds_sum(j, outputs)) {
      has_totals_ = true;
    } else if (said != Role::total && said != Role::count) {
      row.fail(
          "{} in column {} is not the row's total, and the heading {} gives no value of y like the others",
          row.name(j), j + 1, in_quotes(heading));
    } else if (wrong_total_.empty() && !(has_responses_ && said == Role::count)) {
      // Beside probabilities it may be the number of trials.
      wrong_total_ = fmt::format("{}: the row adds up to {}, but its {} is {}", row.in_full(),
                                 row.sum(outputs), in_quotes(heading), row.name(j));
    }
  }

  /// Whole numbers could also be responses, or counts the other way round. They are counts if the rows hold
  /// about as many trials as each other (within a fifth), and the columns clearly do not. Columns that count
  /// from 1 are likelier to be trials, so their rows must agree exactly. So must rough rows.
  void require_evident_counts() const {
    const double spread = tally_.spread_of_lines();
    const bool is_even =
        spread <= (counts_from(1, values) ? 0 : 0.2) && 3 * spread <= tally_.spread_of_outputs();
    // Equal sums excuse rough rows, unless the sums are so small that they may agree by chance.
    const bool is_dense = std::reduce(sums_.begin(), sums_.end()) > static_cast<double>(rows_ * sums_.size());
    const bool is_rough = may_number_trials_ && (spread > 0 || !is_dense) && are_like_trials(tally_.lines);
    if (is_even && !is_rough) return;
    header_.fail(
        "whole numbers in rows {} could mean several things; give --cells counts, or --cells "
        "responses if each is a trial, and --transpose if there is a column for each u",
        is_rough ? "that rise and fall as trials do" : "of unequal sums");
  }

  TableReader& table_;
  const ChannelOptions& options_;
  const Row& header_ = table_.header;
  Tally tally_;
  bool has_responses_ = options_.cells == Cells::responses;
  std::vector<double> sums_ = std::vector<double>(outputs.size());  ///< of the columns
  std::size_t rows_ = 0;
  bool may_number_trials_ = false;
  bool says_counts_ = false;
  bool has_totals_ = false;
  std::string wrong_total_;
  std::optional<Place> blank_;
  bool doubts_blanks_ = false;  ///< a zero is written somewhere, or a row is cut short
};

}  // namespace

std::optional<MeasuredChannels> read_matrix(TableReader& table, const ChannelOptions& options) {
  if (options.transpose) table.transpose();
  MatrixColumns columns = take_matrix_header(table, options);
  if (columns.outputs.empty()) return std::nullopt;
  return MatrixReader(table, options, std::move(columns)).read();
}

}  // namespace antiphon::detail
