#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "io/layouts.hpp"
#include "io/tally.hpp"

namespace antiphon::detail {
namespace {

using Columns = std::vector<std::size_t>;

/// Where a matrix stands in its table, and what its columns are.
struct MatrixHeader {
  Row row{};  ///< without cells if there is no header
  std::size_t first_row = 0;
  std::optional<std::size_t> input{};  ///< without one the rows are u = 0, 1, …
  bool names_input = false;            ///< an option or a heading says that the column holds u
  Columns outputs{};
  std::vector<double> values{};
  NumberLabel wording{};  ///< of the headings of the outputs
};

double sum_of(const Row& row, const Columns& columns) {
  double sum = 0;
  for (const std::size_t j : columns) sum += row.value(j).value_or(Number()).value;
  return sum;
}

/// Whether the cell is the sum of `terms` others, which were rounded as it was.
bool is_total(const Row& row, std::size_t j, double sum, std::size_t terms) {
  const auto total = row.value(j);
  if (!total) return false;
  // Whole numbers add exactly, and a spreadsheet shows the sum of rounded probabilities as a bare 1.
  const double place = sum == std::floor(sum) ? 0 : std::pow(10.0, -std::max(total->decimals, 2));
  return std::abs(total->value - sum) <=
         std::min(0.5 * place * static_cast<double>(terms + 1), 0.1 * sum) + 1e-9 * sum;
}

bool is_row_total(const Row& row, std::size_t j, const Columns& columns) {
  return is_total(row, j, sum_of(row, columns), columns.size());
}

bool counts_from(double first, const std::vector<double>& values) {
  return std::ranges::all_of(values, [&](double value) { return value == first++; });
}

bool increases(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

std::size_t numbers_in(const Row& row) {
  std::size_t numbers = 0;
  for (std::size_t j = 0; j < row.cells.size(); ++j) numbers += row.value(j) ? 1 : 0;
  return numbers;
}

class HeaderFinder {
 public:
  HeaderFinder(TableReader& table, const ChannelOptions& options) : table_(table), options_(options) {}

  std::optional<MatrixHeader> find() {
    for (std::size_t i = 0; i < max_preamble && table_.peek(i) != nullptr; ++i) {
      if (auto header = header_at(i)) return header;
      if (is_numeric(*table_.peek(i))) return without_header(i);
    }
    return std::nullopt;
  }

 private:
  /// Whether a row is data rather than a title with a number in it.
  bool is_numeric(const Row& row) const {
    const std::size_t size = row.size() - std::min(row.start(), row.size());
    const bool may_have_label = has_responses_ || options_.cells || !options_.levels.empty();
    return !row.is_comment && size > 1 && 2 * numbers_in(row) >= size &&
           (row.value(row.start()) || (may_have_label && size > 2));
  }

  /// The next rows from row i that have a number.
  std::vector<const Row*> data_from(std::size_t i, std::size_t most) {
    std::vector<const Row*> rows;
    for (const std::size_t end = i + max_preamble; i < end && rows.size() < most && table_.peek(i) != nullptr;
         ++i) {
      if (const Row* const row = table_.peek(i); !row->is_comment && numbers_in(*row) > 0)
        rows.push_back(row);
    }
    return rows;
  }

  /// The columns whose headings are numbers in the commonest wording. Trials may have any headings.
  MatrixHeader labels_in(const Row& row) const {
    std::map<std::string, MatrixHeader> by_words;
    MatrixHeader unnumbered;
    for (std::size_t j = 0; j < row.cells.size(); ++j) {
      const auto label = number_label(row, j);
      if (!label && j > row.start() && !row.is_blank(j) && role(row.text(j)) == Role::unknown)
        unnumbered.outputs.push_back(j);
      if (!label || has_word(row.text(j), " unnamed ")) continue;
      MatrixHeader& header = by_words[label->words];
      header.outputs.push_back(j);
      header.values.push_back(label->value);
      header.wording = *label;
    }
    const auto size = [](const auto& entry) { return entry.second.outputs.size(); };
    MatrixHeader best =
        by_words.empty() ? MatrixHeader() : std::ranges::max_element(by_words, {}, size)->second;
    return has_responses_ && best.outputs.empty() ? unnumbered : best;
  }

  std::optional<MatrixHeader> header_at(std::size_t i) {
    Row row = table_.peek(i)->without_comment_mark();
    MatrixHeader header = labels_in(row);
    const std::vector<const Row*> data =
        header.outputs.empty() ? std::vector<const Row*>() : data_from(i + 1, 3);
    if (data.empty() || (row.is_comment && row.size() != data[0]->size())) return std::nullopt;
    const auto has_row_name = [&](const Row* below) {
      return below->size() == row.size() + 1 && below->cells.size() == row.cells.size() + 1 &&
             below->value(row.size()) && !is_row_total(*below, row.size(), header.outputs);
    };
    if (data[0]->count(0).value_or(2) <= 1 && std::ranges::all_of(data, has_row_name)) {
      row.indent();
      header = labels_in(row);
    }
    header.row = row;
    header.first_row = i + 1;
    find_input(header, *data[0]);
    if (header.outputs.empty() ||
        (header.outputs.size() == 1 && !has_word(row.text(header.input.value_or(0)), " u y ")))
      return std::nullopt;
    // A title that mentions u stands above the real header.
    if (role(data[0]->text(data[0]->start())) == Role::input && header.names_input) return std::nullopt;
    if (!header.names_input && !fits(header, data)) return std::nullopt;
    return header;
  }

  /// The column that an option or a heading gives to u, or else the labels beside the outputs.
  void find_input(MatrixHeader& header, const Row& data) const {
    const Row& row = header.row;
    const Columns named = options_.input.empty() ? columns_for(row, Role::input, header.outputs)
                                                 : columns_named(row, options_.input);
    if (named.size() > 1 && header.outputs.size() > 1 && row.cells.size() == data.cells.size())
      row.fail("both {} and {} could be u; choose with --input", row.shown(named[0]), row.shown(named[1]));
    header.names_input = !named.empty() && std::ranges::count(header.outputs, named[0]) == 0;
    if (header.names_input) header.input = named[0];
    if (header.names_input || (!options_.input.empty() && !has_number_option())) return;
    const Columns by = columns_named(row, options_.by);
    for (std::size_t j = 0; j < header.outputs.front(); ++j) {
      if (data.is_blank(j) || is_summary(row.text(j)) || names_neuron(row.text(j)) ||
          std::ranges::count(by, j) > 0)
        continue;
      if (!header.input || (!row.is_blank(j) && data.value(j))) header.input = j;
    }
    const std::size_t last = header.outputs.back() + 1;
    if (!header.input && last < row.cells.size() && row.is_blank(last) && data.count(last) &&
        !is_row_total(data, last, header.outputs))
      header.input = last;
  }

  bool has_number_option() const { return !columns_named(Row(), options_.input).empty(); }

  /// Whether a row that does not name u is a header all the same, rather than a title or the first data.
  bool fits(const MatrixHeader& header, const std::vector<const Row*>& data) const {
    const Row& row = header.row;
    const Columns& columns = header.outputs;
    if (columns.back() - columns.front() + 1 != columns.size() || columns.back() >= data[0]->cells.size())
      return false;
    const bool is_bare = header.wording.words.empty() && !header.values.empty();
    if (header.input) {
      // With words for levels, a row of data begins with text as a header does.
      const std::size_t j = *header.input;
      if (Levels(options_.levels).knows(row, j)) return false;
      return number_label(*data[0], j) || row.is_blank(j) || !is_bare || increases(header.values);
    }
    if (!is_bare) return true;
    if (columns.front() != row.start()) return false;
    if (row.is_comment) return true;

    // pandas without its index writes a header of bare numbers, with which a matrix that has none may start.
    const std::vector<double>& values = header.values;
    if (!increases(values) ||
        !std::ranges::all_of(columns, [&](std::size_t j) { return row.count(j).has_value(); }))
      return false;
    const double sum = sum_of(*data[0], columns);
    const bool above_shares = std::abs(sum - 1) < 0.5 && !has_responses_;
    if (values == std::vector<double>{0, 1}) {
      if (data.size() < 2 || (row.text(columns[0]) != "0" && !table_.is_in_memory())) return false;
      if (above_shares && !table_.is_in_memory()) {
        row.fail(
            "0 and 1 could be the values of y or the row of u = 0; write a header \"u,0,1\" and a column for "
            "u, or "
            "write the row as \"0.0,1.0\"");
      }
    }
    if (above_shares || (table_.is_in_memory() && row.number == 0)) return true;
    if (values.size() > 3 && (counts_from(0, values) || (has_responses_ && counts_from(1, values))))
      return true;
    return counts_from(0, values) && data.size() > 1 && sum_of(*data[1], columns) == sum && !has_responses_;
  }

  std::optional<MatrixHeader> without_header(std::size_t i) {
    const Row& first = *table_.peek(i);
    // A row of words as wide as the data is a header that was not understood, and no title.
    if (const Row* const above = i > 0 ? table_.peek(i - 1) : nullptr;
        above != nullptr && !above->is_comment && above->size() == first.size() &&
        above->start() <= first.start() + 1 && (above->size() > 2 || !above->value(1)) &&
        (first.separator != ' ' || !options_.cells))
      return std::nullopt;
    const std::vector<const Row*> data = data_from(i, max_preamble);
    MatrixHeader header{.row = Row{static_cast<const Place&>(first)}, .first_row = i};
    std::size_t end = 0;
    std::vector<double> firsts;
    for (const Row* row : data) {
      if (!is_numeric(*row)) continue;
      for (std::size_t j = end; j < row->size(); ++j) end = row->value(j) ? j + 1 : end;
      if (const auto label = number_label(*row, first.start())) firsts.push_back(label->value);
    }
    Columns& outputs = header.outputs;
    outputs.resize(end - first.start());
    std::iota(outputs.begin(), outputs.end(), first.start());

    // A column of levels or of totals shows because the rows of probabilities sum to 1 only without it.
    const auto exceeds = [&](double sum) {
      return data.size() > 1 && outputs.size() > 2 && sum_of(*data[1], outputs) > sum;
    };
    const Columns named = columns_named(header.row, options_.input);
    if (!named.empty()) {
      header.input = named[0];
    } else if (!is_one_of(options_.input, " none ") && (exceeds(1.5) || has_counts_)) {
      if (!first.value(first.start()) || !options_.levels.empty() ||
          (data.size() > 1 && counts_from(0, firsts))) {
        header.input = first.start();
      } else if (has_counts_ && increases(firsts)) {
        first.fail(
            "the first number of each {} could be its level; give --input 1 if so, or else --input none",
            options_.transpose ? "column" : "row");
      }
    }
    if (header.input) std::erase(outputs, *header.input);
    if (outputs.empty()) return std::nullopt;
    const auto has_total = [&](const Row* row) {
      return is_row_total(*row, outputs.back(), {outputs.begin(), outputs.end() - 1});
    };
    if (!has_counts_ && exceeds(1.5) && !exceeds(2.5) && has_total(data[1])) outputs.pop_back();
    header.values.resize(outputs.size());
    std::iota(header.values.begin(), header.values.end(), 0.0);
    for (std::size_t k = 0; k < std::min<std::size_t>(data.size(), 2) && !options_.cells; ++k) {
      const auto is_whole = [&](std::size_t j) { return data[k]->count(j).has_value(); };
      if (sum_of(*data[k], outputs) == 1 || !std::ranges::all_of(outputs, is_whole)) continue;
      data[k]->fail(
          "with no header, whole numbers could be trials or a matrix; give --input 1 --response 2 for the "
          "columns of "
          "trials, or --cells counts or --cells responses for a matrix");
    }
    return header;
  }

  TableReader& table_;
  const ChannelOptions& options_;
  bool has_responses_ = options_.cells == Cells::responses;
  bool has_counts_ = has_responses_ || options_.cells == Cells::counts;
};

class MatrixReader {
 public:
  MatrixReader(TableReader& table, const ChannelOptions& options, MatrixHeader header)
      : table_(table),
        options_(options),
        header_(std::move(header)),
        tally_(options, header_.row, taken(), amounts()) {}

  MeasuredChannels read() {
    table_.skip(header_.first_row);
    interpret_header();
    while (const Row* const row = table_.next()) {
      if (is_data(*row)) read_row(*row);
    }
    const bool counted = tally_.holds_counts();
    if (counted && wrong_total_) throw InvalidInput(*wrong_total_);
    if (counted && !options_.cells && rows_ > 0) require_evident_counts();
    if (has_responses_ && !header_.names_input && !options_.transpose && header_.input &&
        tally_.lines > header_.outputs.size())
      header_.row.fail(
          "there are more rows than columns; give --transpose if each row is a trial, or else --input {}",
          *header_.input + 1);
    // A pivot table leaves all its zeros blank. Elsewhere a blank is a lost count, unless the sums vouch for
    // it.
    if (counted && blank_ && !has_totals_ && tally_.spread_of_lines() > 0 &&
        (doubts_blanks_ || std::ranges::min(sums_) == 0))
      blank_->fail("a cell is empty; write 0 for an output that never came");
    table_.reading.summary = fmt::format("{}matrix of {}", options_.transpose ? "transposed " : "",
                                         has_responses_ ? "responses"
                                         : counted      ? "counts"
                                                        : "probabilities");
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
    return header_.row.cells.empty()                             ? Role::probability
           : said == Role::probability || said == Role::per_cent ? said
                                                                 : Role::frequency;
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
    const bool has_name_below =
        header_.input && below != nullptr && role(below->text(*header_.input)) == Role::input;
    if (!options_.transpose && options_.input.empty() && !has_name_below) {
      if (role(corner()) == Role::output && !has_responses_)
        row.fail("the rows are headed {}, so {}", in_quotes(corner()), advice);
      if (has_word(corner(), trial_words) && options_.cells != Cells::counts)
        row.fail(
            "the rows are headed {}; if each is one trial, give --cells responses --transpose, or else "
            "--input {}",
            in_quotes(corner()), header_.input.value_or(0) + 1);
    }
    if (has_responses_) return;
    const bool from_one = counts_from(1, header_.values);
    if (from_one && is_one_of(wording.words, " v column var ")) {
      // R, Excel and MATLAB number the columns that have no names, and R its rows.
      std::iota(header_.values.begin(), header_.values.end(), 0.0);
      if (!header_.names_input && below != nullptr && header_.input && below->count(*header_.input) == 1)
        header_.input.reset();
    } else if (!options_.cells && !wording.words.empty() &&
               (wording.names == Role::bookkeeping ||
                (from_one && (wording.names == Role::unknown || wording.words == "x")))) {
      row.fail(
          "{} could give a value of y or just number its column; give --cells counts or --cells "
          "probabilities for the first, "
          "--cells responses if each cell is a trial, or --response to choose one column",
          row.shown(header_.outputs[0]));
    }
    Index distinct;
    for (std::size_t k = 0; k < header_.values.size(); ++k) {
      if (distinct.add(header_.values[k]) != k) row.fail("two columns are headed y = {}", header_.values[k]);
    }
    says_counts_ = has_word(corner(), " u ") || has_name_below ||
                   (options_.transpose && role(corner()) == Role::output) || wording.names == Role::output ||
                   wording.names == Role::count || wording.words == "truth";
  }

  bool is_data(const Row& row) {
    const std::size_t label = header_.input.value_or(header_.outputs[0]);
    if (row.is_comment || row.size() == 0) return false;
    const auto repeats = [&](std::size_t j) { return row.name(j) == header_.row.name(j); };
    if (header_.input && repeats(label) && std::ranges::all_of(header_.outputs, repeats)) return false;
    if (header_.input && tally_.levels.knows(row, label)) return true;
    if (is_summary(row.text(label)) || is_summary(row.text(row.start()))) return false;
    if (options_.transpose && names_neuron(row.text(label)) && !is_one_of(options_.by, " none "))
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
      if (rows_ < 2 || !is_total(row, header_.outputs[k], sums_[k], rows_)) return false;
    }
    return true;
  }

  void read_row(const Row& given) {
    Row numbered;
    if (!header_.input) {
      numbered = given;
      numbered.cells.resize(std::max(given.cells.size(), header_.outputs.back() + 1));
      numbered.cells.emplace_back(static_cast<Count>(rows_));
    }
    const std::size_t input = header_.input.value_or(numbered.cells.size() - 1);
    const std::size_t lines = tally_.lines;
    Tally::Line& line = tally_.line(header_.input ? given : numbered, input);
    const Row& row = given;
    if (tally_.lines == lines && !has_responses_ && !is_one_of(options_.by, " none "))
      row.fail("u = {} has a row already, on {}; --by none adds them up", row.name(input),
               line.place.value_or(Place()).here());
    for (std::size_t k = 0; k < header_.outputs.size(); ++k) {
      const std::size_t j = header_.outputs[k];
      const auto number = row.value(j);
      if (!number && !(has_responses_ ? is_missing(row, j) : row.is_blank(j)))
        row.fail("{} is not {}", row.shown(j), has_responses_ ? "a response" : "a count or a probability");
      sums_[k] += number.value_or(Number()).value;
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
      if (is_row_total(row, j, header_.outputs)) {
        has_totals_ = true;
      } else if (said != Role::total && said != Role::count) {
        row.fail(
            "{} in column {} is not the row's total, and the heading {} gives no value of y like the others",
            row.name(j), j + 1, in_quotes(heading));
      } else if (!wrong_total_ && !(has_responses_ && said == Role::count)) {
        // Beside probabilities it may be the number of trials.
        wrong_total_ = fmt::format("{}: the row adds up to {}, but its {} is {}", row.in_full(),
                                   sum_of(row, header_.outputs), in_quotes(heading), row.name(j));
      }
    }
  }

  /// Whole numbers could also be responses, or counts the other way round. Unless a heading says, they are
  /// counts if the rows hold about as many trials as each other (within a fifth), and the columns clearly do
  /// not. Columns that count from 1 are likelier to be trials, so their rows must agree exactly.
  void require_evident_counts() const {
    const double spread = tally_.spread_of_lines();
    const bool is_even =
        spread <= (counts_from(1, header_.values) ? 0 : 0.2) && 3 * spread <= tally_.spread_of_outputs();
    if (says_counts_ || is_even) return;
    header_.row.fail(
        "the rows have unequal sums, and no heading says what the cells are; give --cells counts if they are "
        "counts, "
        "--cells responses if each is a trial, and --transpose if the matrix has a column for each u");
  }

  static constexpr std::string_view trial_words = " trial sweep rep repeat repetition ";

  TableReader& table_;
  const ChannelOptions& options_;
  MatrixHeader header_;
  Tally tally_;
  bool has_responses_ = options_.cells == Cells::responses;
  std::vector<double> sums_ = std::vector<double>(header_.outputs.size());  ///< of the columns
  std::size_t rows_ = 0;
  bool says_counts_ = false;
  bool has_totals_ = false;
  std::optional<std::string> wrong_total_;
  std::optional<Place> blank_;
  bool doubts_blanks_ = false;  ///< a zero is written somewhere, or a row is cut short
};

}  // namespace

std::optional<MeasuredChannels> read_matrix(TableReader& table, const ChannelOptions& options) {
  if (options.transpose) table.transpose();
  std::optional<MatrixHeader> header = HeaderFinder(table, options).find();
  if (!header) return std::nullopt;
  return MatrixReader(table, options, *std::move(header)).read();
}

}  // namespace antiphon::detail
