#include <algorithm>
#include <numeric>

#include "io/layouts.hpp"
#include "io/tally.hpp"

namespace antiphon::detail {
namespace {

/// Tells rows of responses from rows of counts. Trials come in no order, so the squared steps between
/// neighbours are twice the squared deviations from the mean (von Neumann's ratio), and there are many peaks.
/// Counts vary smoothly or, for a narrow law, have one peak, so that their rises add up to the largest.
class Roughness {
 public:
  void add(const std::vector<double>& cells) {
    const double mean = std::accumulate(cells.begin(), cells.end(), 0.0) / static_cast<double>(cells.size());
    for (std::size_t k = 0; k < cells.size(); ++k) {
      const double step = cells[k] - (k > 0 ? cells[k - 1] : 0);
      steps_ += k > 0 ? step * step : 0;
      deviations_ += (cells[k] - mean) * (cells[k] - mean);
      rises_ += std::max(step, 0.0);
    }
    peaks_ += std::ranges::max(cells);
  }

  /// Ten trials give ratios of about 2 and 2, and counts give one of 1 or less. The bounds lean towards
  /// asking.
  bool is_like_trials() const { return steps_ > 1.3 * deviations_ && rises_ > 1.4 * peaks_; }

 private:
  double steps_ = 0;
  double deviations_ = 0;
  double rises_ = 0;
  double peaks_ = 0;
};

class MatrixReader {
 public:
  MatrixReader(TableReader& table, const ChannelOptions& options, MatrixHeader header)
      : table_(table),
        options_(options),
        header_(std::move(header)),
        tally_(options, header_.row, taken(), amounts()) {
    tally_.is_matrix = true;
  }

  MeasuredChannels read() {
    interpret_header();
    while (const Row* const row = table_.next()) {
      if (is_data(*row)) read_row(*row);
    }
    const bool counted = tally_.holds_counts();
    if (counted && wrong_total_) throw InvalidInput(*wrong_total_);
    if (counted && !options_.cells && rows_ > 0) require_evident_counts();
    if (has_responses_ && header_.input && !header_.names_input && !options_.transpose &&
        tally_.lines > sums_.size())
      header_.row.fail(
          "there are more rows than columns; give --transpose if each row is a trial, or else --input {}",
          *header_.input + 1);
    // A pivot table leaves all its zeros blank. Elsewhere a blank is a lost count, unless sums vouch for it.
    const bool is_vouched = has_totals_ || tally_.spread_of_lines() == 0;
    if (counted && blank_ && !is_vouched && (doubts_blanks_ || std::ranges::min(sums_) == 0))
      blank_->fail("a cell is empty; write 0 for an output that never came");
    const std::string_view cells = has_responses_ ? "responses" : counted ? "counts" : "probabilities";
    table_.reading.summary = fmt::format("{}matrix of {}", options_.transpose ? "transposed " : "", cells);
    return tally_.channels(table_.reading);
  }

 private:
  Columns taken() const {
    Columns columns = header_.outputs;
    if (header_.input) columns.push_back(*header_.input);
    return columns;
  }

  Role amounts() const {
    const Role said = header_.wording.names;
    if (said == Role::probability || said == Role::per_cent) return said;
    return header_.row.cells.empty() ? Role::probability : Role::frequency;
  }

  std::string_view corner() const { return header_.input ? header_.row.text(*header_.input) : ""; }

  /// Refuses headings that speak against a row for each u and a column for each y.
  void interpret_header() {
    const Row& row = header_.row;
    const NumberLabel& wording = header_.wording;
    const std::string_view advice =
        options_.transpose ? "leave out --transpose" : "the matrix looks transposed; give --transpose";
    if (wording.names == Role::input && wording.words != "x")
      row.fail("a column is headed {}, so {}", row.shown(header_.outputs[0]), advice);
    // pandas puts the name of the columns in the corner, and that of the rows on a line of its own below.
    const Row* const below = table_.peek(0);
    const bool has_name_below = header_.input && below != nullptr && below->size() == *header_.input + 1 &&
                                role(below->text(*header_.input)) != Role::unknown;
    const std::string_view of_rows = has_name_below ? below->text(*header_.input) : corner();
    const bool may_be_transposed = !options_.transpose && options_.input.empty();
    if (may_be_transposed && role(of_rows) == Role::output && !has_responses_)
      row.fail("the rows are headed {}, so {}", in_quotes(of_rows), advice);
    const auto says_trial = [](std::string_view name) {
      return has_word(name, " trial sweep rep repeat repetition ");
    };
    if (has_responses_ ? may_be_transposed && says_trial(of_rows)
                       : !options_.cells && (says_trial(of_rows) || says_trial(corner()))) {
      row.fail(
          "the corner speaks of trials; give --cells responses, with --transpose if each row is a trial or "
          "--input {} if each column is; or else give --cells counts",
          header_.input.value_or(0) + 1);
    }
    if (has_responses_) return;
    read_values(below);
    says_counts_ = has_word(of_rows, " u ") || (has_name_below && role(of_rows) == Role::input) ||
                   (options_.transpose && role(corner()) == Role::output) || wording.names == Role::output ||
                   wording.names == Role::count || wording.words == "truth";
    // "3" and "spikes_3" could number a trial, unlike "y=3" and "3 spikes".
    const std::string last = row.name(header_.outputs.back());
    const bool from_one = counts_from(1, header_.values);
    may_number_trials_ = (from_one || counts_from(0, header_.values)) && !last.empty() &&
                         is_digit(last.back()) && last.find('=') == last.npos &&
                         role(corner()) != Role::output;
    // MATLAB heads the columns of a variable "spikes_1", "spikes_2", ….
    if (may_number_trials_ && from_one && wording.words.size() > 1) says_counts_ = false;
  }

  /// Tells values of y from mere numbers of columns.
  void read_values(const Row* below) {
    const Row& row = header_.row;
    const NumberLabel& wording = header_.wording;
    const bool from_one = counts_from(1, header_.values);
    const bool is_vague = !wording.words.empty() && (wording.names == Role::unknown || wording.words == "x");
    if (from_one && is_one_of(wording.words, " v column var ")) {
      // R, Excel and MATLAB number the columns that have no names, and R its rows.
      std::iota(header_.values.begin(), header_.values.end(), 0.0);
      if (!header_.names_input && below != nullptr && below->count(header_.input.value_or(0)) == 1)
        header_.input.reset();
    } else if (!options_.cells && (wording.names == Role::bookkeeping || (from_one && is_vague))) {
      row.fail(
          "{} could give a value of y or just number its column; say with --cells what the cells are, or "
          "choose one column with --response",
          row.shown(header_.outputs[0]));
    }
    Index distinct;
    for (std::size_t k = 0; k < header_.values.size(); ++k) {
      if (distinct.add(header_.values[k]) != k) row.fail("two columns are headed y = {}", header_.values[k]);
    }
  }

  bool is_data(const Row& row) {
    const std::size_t label = header_.input ? *header_.input : header_.outputs[0];
    if (row.is_comment || row.size() == 0 || row.repeats(header_.row)) return false;
    if (header_.input && tally_.levels.knows(row, label)) return true;
    if (is_summary(row.text(label)) || is_summary(row.text(row.start()))) return false;
    if (options_.transpose && names_neuron(row.text(label)) && !says_none(options_.by))
      row.fail("{} may tell several neurons apart; give each a file, or pool them with --by none",
               row.shown(label));
    if (!header_.input && row.value(label)) return !is_column_totals(row);
    std::size_t numbers = 0;
    std::size_t words = 0;
    for (const std::size_t j : header_.outputs) {
      if (!row.is_blank(j)) ++(row.value(j) ? numbers : words);
    }
    const bool is_remark =
        numbers == 0 || (!row.is_blank(label) && !number_label(row, label) &&
                         numbers < header_.outputs.size() && numbers <= std::max<std::size_t>(words, 1));
    if (is_remark && (has_responses_ || !header_.input)) tally_.note_title(row);
    return !is_remark && !is_column_totals(row);
  }

  bool is_column_totals(const Row& row) const {
    for (std::size_t k = 0; k < sums_.size(); ++k) {
      if (rows_ < 2 || !row.holds_sum(header_.outputs[k], sums_[k], rows_)) return false;
    }
    return true;
  }

  void read_row(const Row& row) {
    const std::size_t lines = tally_.lines;
    Tally::Line& line = tally_.line(row, header_.input);
    if (tally_.lines == lines && !has_responses_ && !says_none(options_.by))
      row.fail("u = {} has a row already, on {}; give each block a file, or add up counts with --by none",
               row.name(header_.input.value_or(0)), line.place.value_or(Place()).here());
    for (std::size_t k = 0; k < header_.outputs.size(); ++k) {
      const std::size_t j = header_.outputs[k];
      const auto number = row.value(j);
      if (!number && !(has_responses_ ? is_missing(row, j) : row.is_blank(j)))
        row.fail("{} is not {}", row.shown(j), has_responses_ ? "a response" : "a count or a probability");
      cells_[k] = number.value_or(Number()).value;
      sums_[k] += cells_[k];
      if (!has_responses_) {
        tally_.add(row, line, header_.values[k], number.value_or(Number()));
        if (!number && !blank_) blank_ = row;
        doubts_blanks_ |= number ? number->value == 0 : j >= row.cells.size();
      } else if (number) {
        tally_.add(row, line, number->value, Number{1});
      } else if (j < row.size()) {
        ++tally_.missing;
      }
    }
    roughness_.add(cells_);
    check_other_columns(row);
    ++rows_;
  }

  /// Every other number must be accounted for, lest it be an output.
  void check_other_columns(const Row& row) {
    for (std::size_t j = 0; j < row.size(); ++j) {
      if (j == header_.input || std::ranges::binary_search(header_.outputs, j) || !row.value(j)) continue;
      const std::string_view heading = header_.row.text(j);
      const Role said = role(heading);
      if (said == Role::statistic || said == Role::bookkeeping || tally_.is_group_column(j)) continue;
      const bool may_number_rows = header_.row.is_blank(j) || heading == "#" || said == Role::input;
      const Count offset = row.count(j).value_or(-1) - static_cast<Count>(rows_);
      if (may_number_rows &&
          (j < std::min(header_.outputs[0], header_.input.value_or(j + 1)) || offset == 0 || offset == 1))
        continue;
      if (row.holds_sum(j, header_.outputs)) {
        has_totals_ = true;
      } else if (said != Role::total && said != Role::count) {
        row.fail(
            "{} in column {} is not the row's total, and the heading {} gives no value of y like the others",
            row.name(j), j + 1, in_quotes(heading));
      } else if (!wrong_total_ && !(has_responses_ && said == Role::count)) {
        // Beside probabilities it may be the number of trials.
        wrong_total_ = fmt::format("{}: the row adds up to {}, but its {} is {}", row.in_full(),
                                   row.sum(header_.outputs), in_quotes(heading), row.name(j));
      }
    }
  }

  /// Whole numbers could also be responses, or counts the other way round. Unless a heading says, they are
  /// counts if the rows hold about as many trials as each other (within a fifth), and the columns clearly do
  /// not. Columns that count from 1 are likelier to be trials, so their rows must agree exactly. So must
  /// rough rows.
  void require_evident_counts() const {
    const double spread = tally_.spread_of_lines();
    const bool is_even =
        spread <= (counts_from(1, header_.values) ? 0 : 0.2) && 3 * spread <= tally_.spread_of_outputs();
    // Equal sums excuse rough rows, unless the sums are so small that they may agree by chance.
    const bool is_dense = std::reduce(sums_.begin(), sums_.end()) > static_cast<double>(rows_ * sums_.size());
    const bool is_rough = may_number_trials_ && roughness_.is_like_trials() && (spread > 0 || !is_dense);
    if (says_counts_ || (is_even && !is_rough)) return;
    header_.row.fail(
        "whole numbers in rows {} could mean several things; give --cells counts, or --cells "
        "responses if each is a trial, and --transpose if there is a column for each u",
        is_rough ? "that rise and fall as trials do" : "of unequal sums");
  }

  TableReader& table_;
  const ChannelOptions& options_;
  MatrixHeader header_;
  Tally tally_;
  bool has_responses_ = options_.cells == Cells::responses;
  std::vector<double> sums_ = std::vector<double>(header_.outputs.size());  ///< of the columns
  std::vector<double> cells_ = sums_;                                       ///< of the last row
  Roughness roughness_;
  std::size_t rows_ = 0;
  bool may_number_trials_ = false;
  bool says_counts_ = false;
  bool has_totals_ = false;
  std::optional<std::string> wrong_total_;
  std::optional<Place> blank_;
  bool doubts_blanks_ = false;  ///< a zero is written somewhere, or a row is cut short
};

}  // namespace

std::optional<MeasuredChannels> read_matrix(TableReader& table, const ChannelOptions& options) {
  if (options.transpose) table.transpose();
  std::optional<MatrixHeader> header = take_matrix_header(table, options);
  if (!header || header->outputs.empty()) return std::nullopt;
  return MatrixReader(table, options, *std::move(header)).read();
}

}  // namespace antiphon::detail
