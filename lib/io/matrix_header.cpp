#include "io/matrix_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "numerics/require.hpp"

namespace antiphon::detail {
namespace {

constexpr std::string_view header_advice =
    "a matrix has a header like \"u,0,1,2\", long form \"u,y,count\" or \"u,y,p\", and raw trials \"u,y\"";

/// The columns of a row whose labels are numbers in the commonest wording.
struct Labels {
  std::vector<std::size_t> columns;
  std::vector<double> values;
  std::string words;
  Role names = Role::unknown;
};

bool is_sequence(const std::vector<double>& values, double first) {
  return std::ranges::all_of(values, [&](double value) { return value == first++; });
}

class HeaderFinder {
 public:
  HeaderFinder(const DelimitedReader& reader, const Sheet& sheet) : reader_(reader), sheet_(sheet) {}

  MatrixHeader find() const {
    for (std::size_t i = 0; i < sheet_.size(); ++i) {
      if (auto header = header_at(i)) return *std::move(header);
      if (is_numeric(sheet_[i])) return without_header(i, sheet_[i].start());
    }
    throw InvalidInput(
        fmt::format("{} {}", reader_.name(), sheet_.empty() ? "is empty" : "has no rows of data"));
  }

 private:
  std::vector<std::size_t> numbers_in(const SheetRow& row, std::size_t from = 0) const {
    std::vector<std::size_t> columns;
    for (std::size_t j = from; j < row.size(); ++j) {
      if (reader_.number(row.text(j))) columns.push_back(j);
    }
    return columns;
  }

  /// Whether a row is data rather than a title with a number in it.
  bool is_numeric(const SheetRow& row) const {
    return !row.is_comment() && reader_.number(row.text(row.start())) &&
           2 * numbers_in(row).size() >= row.size() - row.start() && row.size() - row.start() > 1;
  }

  /// The first row after row i that could be a row of a matrix.
  const SheetRow* data_after(std::size_t i) const {
    for (std::size_t k = i + 1; k < sheet_.size(); ++k) {
      if (!sheet_[k].is_comment() && !numbers_in(sheet_[k]).empty()) return &sheet_[k];
    }
    return nullptr;
  }

  Labels labels_in(const SheetRow& row) const {
    std::map<std::string, Labels> by_words;
    for (std::size_t j = 0; j < row.size(); ++j) {
      const auto label = number_label(reader_, row.text(j));
      if (!label || label->names == Role::bookkeeping) continue;
      Labels& labels = by_words[label->words];
      labels.columns.push_back(j);
      labels.values.push_back(label->value);
      labels.words = label->words;
      labels.names = label->names;
    }
    const auto size = [](const auto& entry) { return entry.second.columns.size(); };
    return by_words.empty() ? Labels{} : std::ranges::max_element(by_words, {}, size)->second;
  }

  std::optional<MatrixHeader> header_at(std::size_t i) const {
    SheetRow row = sheet_[i];
    Labels labels = labels_in(row);
    if (labels.columns.empty()) return std::nullopt;
    const SheetRow* const data = data_after(i);
    if (data == nullptr) return std::nullopt;
    if (lacks_corner(row, labels, *data, i + 1)) {
      row.indent();
      for (std::size_t& j : labels.columns) ++j;
    }
    MatrixHeader header{
        .headings = row, .first_row = i + 1, .outputs = labels.columns, .values = labels.values};
    find_input(header, *data);
    if (!header.names_input && !fits(header, labels, *data)) return std::nullopt;
    if (labels.columns.size() == 1 && !is_symbol(row.text(header.input.value_or(0)))) return std::nullopt;
    if (header.names_input && role(data->text(data->start())) == Role::input &&
        !level(reader_, data->text(data->start()))) {
      return std::nullopt;  // a title that mentions u, above the real header
    }
    if (row.is_comment() && row.size() != data->size()) return std::nullopt;
    return interpret(std::move(header), labels);
  }

  /// R's write.table, and pandas with spaces between fields, leave the corner out.
  bool lacks_corner(const SheetRow& row, const Labels& labels, const SheetRow& data,
                    std::size_t below) const {
    if (data.size() != row.size() + 1 || row.width() != row.size() + data.width() - data.size()) return false;
    const auto last = reader_.number(data.text(row.size()));
    if (!last || is_total(*last, sum_of(reader_, data, labels.columns), labels.columns.size())) return false;
    return counts_up(reader_, sheet_, below, 0, 0) || counts_up(reader_, sheet_, below, 0, 1);
  }

  /// The column headed as the input, or else the first with a level in it that is neither an output nor a
  /// total.
  void find_input(MatrixHeader& header, const SheetRow& data) const {
    const SheetRow& row = header.headings;
    for (std::size_t j = 0; j < row.width(); ++j) {
      if (std::ranges::binary_search(header.outputs, j)) continue;
      const Role said = role(row.text(j));
      if (said == Role::input && (!header.names_input || is_symbol(row.text(j)))) {
        header.input = j;
        header.names_input = true;
      }
      const bool leads = j < header.outputs.front() && !data.text(j).empty();
      const bool is_label = leads || (level(reader_, data.text(j)) && !is_row_total(data, j, header.outputs));
      const bool is_better = !header.input || (leads && !header.names_input && !row.text(j).empty() &&
                                               level(reader_, data.text(j)));
      if (is_label && is_better && said != Role::total && said != Role::statistic &&
          (leads || row.text(j).empty()))
        header.input = j;
    }
  }

  bool is_row_total(const SheetRow& row, std::size_t column, const std::vector<std::size_t>& outputs) const {
    const auto total = reader_.number(row.text(column));
    return total && is_total(*total, sum_of(reader_, row, outputs), outputs.size());
  }

  /// Whether a row that does not name u is a header all the same, rather than a title or the first data.
  bool fits(const MatrixHeader& header, const Labels& labels, const SheetRow& data) const {
    const SheetRow& row = header.headings;
    const std::vector<std::size_t>& columns = labels.columns;
    if (columns.size() < 2 || columns.back() - columns.front() + 1 != columns.size()) return false;
    if (columns.back() >= data.width()) return false;
    if (header.input) {
      const bool has_labels = number_label(reader_, data.text(*header.input)).has_value();
      return has_labels && !is_summary(row.text(*header.input));
    }
    if (!labels.words.empty()) return true;
    if (columns.front() != row.start()) return false;
    return row.is_comment() || is_bare_header(header, data);
  }

  /// pandas without its index writes a header of bare numbers, which a matrix with no header also starts
  /// with.
  bool is_bare_header(const MatrixHeader& header, const SheetRow& data) const {
    const SheetRow& row = header.headings;
    const std::vector<double>& values = header.values;
    const auto is_whole = [](double value) { return value == std::floor(value); };
    if (!std::ranges::all_of(values, is_whole) ||
        std::ranges::adjacent_find(values, std::greater_equal()) != values.end())
      return false;
    const double sum = sum_of(reader_, data, header.outputs);
    const SheetRow* const second = data_after(static_cast<std::size_t>(&data - sheet_.data()));
    if (values == std::vector<double>{0, 1}) {
      if (second == nullptr || row.text(header.outputs[0]) != "0") return false;
      if (std::abs(sum - 1) < 0.5) {
        reader_.fail(row.line(),
                     "0 and 1 could be the values of y or the row of u = 0; write a header \"u,0,1\" and "
                     "a column for u, or write the row as \"0.0,1.0\"");
      }
    }
    if (std::abs(sum - 1) < 0.5) return true;
    const bool has_equal_trials = second != nullptr && sum_of(reader_, *second, header.outputs) == sum;
    return is_sequence(values, 0) && (values.size() > 3 || has_equal_trials);
  }

  MatrixHeader interpret(MatrixHeader header, const Labels& labels) const {
    const SheetRow& row = header.headings;
    const bool from_one = is_sequence(labels.values, 1);
    if (labels.words == "x" && from_one) {
      reader_.fail(row.line(),
                   "X1, X2, … could be the values of y or R's numbers for columns; head them y=0, y=1, …");
    }
    // R, Excel and MATLAB number the columns that have no names.
    if (from_one && (labels.words == "v" || labels.words == "column" || labels.words == "var")) {
      if (!header.names_input) return without_header(header.first_row, labels.columns.front(), false);
      std::iota(header.values.begin(), header.values.end(), 0.0);
    } else if (from_one && !labels.words.empty() && labels.names == Role::unknown) {
      reader_.fail(
          row.line(),
          fmt::format("{} could give a value of y or just number its column; head the columns y=1, y=2, … "
                      "if they count the trials with each y",
                      quoted(row.text(labels.columns[0]))));
    }
    if (labels.names == Role::input && labels.words != "x") {
      reader_.fail(row.line(), fmt::format("a column is headed {}, so {}",
                                           quoted(row.text(labels.columns[0])), transposed_advice));
    }
    if (header.input && role(row.text(*header.input)) == Role::output) {
      // pandas puts the name of the columns in the corner, and that of the rows on a line of its own below.
      header.names_input = role(sheet_[header.first_row].text(*header.input)) == Role::input;
      if (!header.names_input) {
        reader_.fail(row.line(), fmt::format("the rows are headed {}, so {}", quoted(row.text(*header.input)),
                                             transposed_advice));
      }
    }
    if (labels.names == Role::probability || labels.names == Role::per_cent) header.amounts = labels.names;
    std::vector<double> sorted = header.values;
    std::ranges::sort(sorted);
    if (const auto twice = std::ranges::adjacent_find(sorted); twice != sorted.end()) {
      reader_.fail(row.line(), fmt::format("two columns are headed y = {}", *twice));
    }
    return header;
  }

  MatrixHeader without_header(std::size_t i, std::size_t from, bool check_above = true) const {
    MatrixHeader header{.first_row = i, .amounts = Role::probability};
    const SheetRow& row = sheet_[i];
    std::size_t end = from;
    for (std::size_t k = i; k < sheet_.size(); ++k) {
      if (sheet_[k].size() <= end) continue;
      const std::vector<std::size_t> numbers = numbers_in(sheet_[k], from);
      if (is_numeric(sheet_[k]) && !numbers.empty()) end = std::max(end, numbers.back() + 1);
    }
    if (check_above && i > 0) require_title(sheet_[i - 1], row);
    header.outputs.resize(end - from);
    std::iota(header.outputs.begin(), header.outputs.end(), from);
    take_margins(header);
    header.values.resize(header.outputs.size());
    std::iota(header.values.begin(), header.values.end(), 0.0);
    require(!header.outputs.empty(), "{} has no rows of data", reader_.name());
    require_shares(row, header.outputs);
    if (const SheetRow* const second = data_after(i)) require_shares(*second, header.outputs);
    return header;
  }

  void require_shares(const SheetRow& row, const std::vector<std::size_t>& columns) const {
    const auto is_whole = [&](std::size_t j) { return reader_.count(row.text(j)).has_value(); };
    const double sum = sum_of(reader_, row, columns);
    if (sum == 1 || !std::ranges::all_of(columns, is_whole)) return;
    reader_.fail(row.line(),
                 fmt::format("with no header the rows must be probabilities, but this one sums to {}; {}",
                             sum, header_advice));
  }

  /// A row of words as wide as the data is a header that was not understood, and no title.
  void require_title(const SheetRow& above, const SheetRow& data) const {
    if (above.is_comment() || above.size() != data.size() || above.start() > data.start() + 1) return;
    if (above.size() == 2 && reader_.number(above.text(1)) && role(above.text(0)) != Role::input) return;
    reader_.fail(above.line(),
                 fmt::format("the header ending in {} names neither the values of y nor columns u and y; {}",
                             quoted(above.text(above.size() - 1)), header_advice));
  }

  /// With no header, a column of levels or of totals shows because the rows sum to 1 only without it.
  void take_margins(MatrixHeader& header) const {
    std::vector<std::size_t>& outputs = header.outputs;
    const SheetRow* const second = data_after(header.first_row);
    if (second == nullptr || outputs.size() < 3) return;
    const auto exceeds = [&](double sum) { return sum_of(reader_, *second, outputs) > sum; };
    if (exceeds(1.5) && counts_up(reader_, sheet_, header.first_row, outputs.front(), 0)) {
      header.input = outputs.front();
      outputs.erase(outputs.begin());
    }
    const std::vector<std::size_t> others(outputs.begin(), outputs.end() - 1);
    if (exceeds(1.5) && !exceeds(2.5) && is_row_total(*second, outputs.back(), others)) outputs.pop_back();
  }

  const DelimitedReader& reader_;
  const Sheet& sheet_;
};

}  // namespace

MatrixHeader find_matrix_header(const DelimitedReader& reader, const Sheet& sheet) {
  return HeaderFinder(reader, sheet).find();
}

double sum_of(const DelimitedReader& reader, const SheetRow& row, const std::vector<std::size_t>& columns) {
  double sum = 0;
  for (const std::size_t j : columns) sum += reader.number(row.text(j)).value_or(PrintedNumber{}).value;
  return sum;
}

bool is_total(const PrintedNumber& total, double sum, std::size_t terms) {
  // Whole numbers add exactly, and a spreadsheet shows the sum of rounded probabilities as a bare 1.
  if (total.value == sum) return true;
  if (sum == std::floor(sum)) return std::abs(total.value - sum) < 1e-9 * sum;
  const double place = std::pow(10.0, -std::max(total.decimals, 2));
  return std::abs(total.value - sum) <=
         std::min(0.5 * place * static_cast<double>(terms + 1), 0.1 * sum) + 1e-9 * sum;
}

bool counts_up(const DelimitedReader& reader, const Sheet& sheet, std::size_t first_row, std::size_t column,
               Count first) {
  Count expected = first;
  for (std::size_t i = first_row; i < sheet.size(); ++i) {
    if (sheet[i].is_comment() || !reader.number(sheet[i].text(column))) continue;
    if (reader.count(sheet[i].text(column)) != expected++) return false;
  }
  return expected > first;
}

}  // namespace antiphon::detail
