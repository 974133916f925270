#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "io/layouts.hpp"
#include "io/tally.hpp"

namespace antiphon::detail {
namespace {

using Rows = std::vector<const Row*>;

bool increases(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

std::size_t numbers_in(const Row& row) {
  std::size_t numbers = 0;
  for (std::size_t j = 0; j < row.cells.size(); ++j) numbers += row.value(j) ? 1 : 0;
  return row.is_comment ? 0 : numbers;
}

/// Whether a row is data rather than a title with a number in it. It begins with a word only if options
/// allow.
bool is_numeric(const Row& row, const ChannelOptions& options) {
  const std::size_t size = row.size() - std::min(row.start(), row.size());
  const bool may_have_label = size > 2 && (options.cells || !options.levels.empty());
  return size > 1 && 2 * numbers_in(row) >= size && (row.value(row.start()) || may_have_label);
}

/// The first rows from row i that have a number.
Rows data_from(TableReader& table, std::size_t i, std::size_t most) {
  Rows rows;
  for (; i < 2 * max_preamble && rows.size() < most && table.peek(i) != nullptr; ++i) {
    if (numbers_in(*table.peek(i)) > 0) rows.push_back(table.peek(i));
  }
  return rows;
}

/// The columns whose headings are numbers in the commonest wording. Trials may have any headings.
MatrixHeader outputs_of(const Row& row, const ChannelOptions& options) {
  std::map<std::string, MatrixHeader> by_words;
  MatrixHeader best;
  for (std::size_t j = 0; j < row.size(); ++j) {
    if (const auto label = number_label(row, j); label && label->words != "unnamed") {
      MatrixHeader& header = by_words[label->words];
      header.outputs.push_back(j);
      header.values.push_back(label->value);
      header.wording = *label;
    } else if (options.cells == Cells::responses && j > row.start() && role(row.text(j)) == Role::unknown) {
      best.outputs.push_back(j);
    }
  }
  const auto size = [](const auto& entry) { return entry.second.outputs.size(); };
  if (!by_words.empty()) best = std::ranges::max_element(by_words, {}, size)->second;
  best.row = row;
  return best;
}

/// The column that an option or a heading gives to u, or else the labels beside the outputs.
void find_input(MatrixHeader& header, const Row& data, const ChannelOptions& options) {
  const Row& row = header.row;
  const Columns named = options.input.empty() ? columns_for(row, Role::input, header.outputs)
                                              : columns_named(row, options.input);
  header.names_input = !named.empty() && std::ranges::count(header.outputs, named[0]) == 0;
  if (header.names_input) {
    header.input = row.size() == data.size() ? one_column(row, named, "--input") : named[0];
    return;
  }
  const Columns by = columns_named(row, options.by);
  for (std::size_t j = 0; j < header.outputs.front() && options.input.empty(); ++j) {
    const bool has_role =
        is_summary(row.text(j)) || names_neuron(row.text(j)) || std::ranges::count(by, j) > 0;
    if (!data.is_blank(j) && !has_role && (!header.input || (!row.is_blank(j) && data.value(j))))
      header.input = j;
  }
  const std::size_t last = header.outputs.back() + 1;
  if (!header.input && last < row.cells.size() && row.is_blank(last) && data.count(last) &&
      !data.holds_sum(last, header.outputs))
    header.input = last;
}

/// pandas without its index writes a header of bare numbers, with which a matrix that has none may also
/// start.
bool is_bare_header(const MatrixHeader& header, const Rows& data, const ChannelOptions& options) {
  const Row& row = header.row;
  const std::vector<double>& values = header.values;
  if (row.is_comment || row.is_header()) return true;
  if (!increases(values) || !row.has_whole_numbers(header.outputs)) return false;
  if (options.cells == Cells::responses)
    return values.size() > 3 && (counts_from(0, values) || counts_from(1, values));
  const double sum = data[0]->sum(header.outputs);
  const bool above_shares = std::abs(sum - 1) < 0.5;
  if (values == std::vector<double>{0, 1}) {
    if (data.size() < 2 || row.text(header.outputs[0]) != "0") return false;
    if (above_shares)
      row.fail(
          "0 and 1 could be the values of y or the row of u = 0; write a header \"u,0,1\" and a column for "
          "u, or write the row as \"0.0,1.0\"");
  }
  const bool has_equal_trials = data.size() > 1 && data[1]->sum(header.outputs) == sum;
  return above_shares || (counts_from(0, values) && (values.size() > 3 || has_equal_trials));
}

/// Whether a row with labels is the header, rather than a title or the first data.
bool is_header(const MatrixHeader& header, const Rows& data, const ChannelOptions& options) {
  const Row& row = header.row;
  const Row& below = *data[0];
  const Columns& columns = header.outputs;
  if (columns.size() == 1 && !has_word(row.text(header.input.value_or(0)), " u y ")) return false;
  if (row.is_comment && row.size() != below.size()) return false;
  if (header.names_input) return role(below.text(below.start())) != Role::input;
  if (columns.back() - columns.front() + 1 != columns.size() || columns.back() >= below.cells.size())
    return false;
  if (!header.wording.words.empty() || header.values.empty()) return true;
  if (!header.input) return columns.front() == row.start() && is_bare_header(header, data, options);
  // With words for levels, a row of data begins with text as a header does.
  return !Levels(options.levels).knows(row, *header.input) &&
         (number_label(below, *header.input) || increases(header.values));
}

std::optional<MatrixHeader> header_at(TableReader& table, std::size_t i, const ChannelOptions& options) {
  Row row = table.peek(i)->without_comment_mark();
  MatrixHeader header = outputs_of(row, options);
  const Rows data = header.outputs.empty() ? Rows() : data_from(table, i + 1, 2);
  if (data.empty()) return std::nullopt;
  // One cell more in each row is its name, unless it is its total.
  const auto has_total = [&](const Row* below) {
    return !below->value(row.size()) || below->holds_sum(row.size(), header.outputs);
  };
  if (row.lacks_corner(*data[0]) && std::ranges::none_of(data, has_total)) {
    row.indent();
    header = outputs_of(row, options);
  }
  find_input(header, *data[0], options);
  return is_header(header, data, options) ? std::optional(header) : std::nullopt;
}

/// With no header, the first column holds the levels if it counts them or --levels lists them.
std::optional<std::size_t> unheaded_input(const Rows& data, const ChannelOptions& options) {
  const Row& first = *data[0];
  if (const Columns named = columns_named(Row(), options.input); !named.empty()) return named[0];
  if (is_one_of(options.input, " none ")) return std::nullopt;
  std::vector<double> labels;
  for (const Row* row : data) {
    if (const auto label = number_label(*row, first.start())) labels.push_back(label->value);
  }
  if (!first.value(first.start()) || !options.levels.empty() || (data.size() > 1 && counts_from(0, labels)))
    return first.start();
  if (options.cells && options.cells != Cells::probabilities && increases(labels))
    first.fail("the first number of each {} could be its level; give --input 1 if so, or else --input none",
               options.transpose ? "column" : "row");
  return std::nullopt;
}

MatrixHeader without_header(Rows data, const ChannelOptions& options) {
  std::erase_if(data, [&](const Row* row) { return !is_numeric(*row, options); });
  MatrixHeader header{.row = Row{static_cast<const Place&>(*data[0])}};
  std::size_t end = 0;
  for (const Row* row : data) {
    for (std::size_t j = end; j < row->size(); ++j) end = row->value(j) ? j + 1 : end;
  }
  Columns& outputs = header.outputs;
  for (std::size_t j = data[0]->start(); j < end; ++j) outputs.push_back(j);

  // Beside probabilities, a column of levels or of totals shows because it adds at least 1 to the second row.
  const bool has_shares = options.cells.value_or(Cells::probabilities) == Cells::probabilities;
  const auto excess = [&] {
    return data.size() > 1 && outputs.size() > 2 ? std::round(data[1]->sum(outputs)) - 1 : 0;
  };
  if (!has_shares || excess() > 0) header.input = unheaded_input(data, options);
  std::erase(outputs, header.input);
  if (has_shares && excess() == 1 && data[1]->holds_sum(outputs.back(), {outputs.begin(), outputs.end() - 1}))
    outputs.pop_back();
  header.values.resize(outputs.size());
  std::iota(header.values.begin(), header.values.end(), 0.0);

  for (std::size_t i = 0; i < std::min<std::size_t>(data.size(), 2) && !options.cells; ++i) {
    if (data[i]->sum(outputs) == 1 || !data[i]->has_whole_numbers(outputs)) continue;
    data[i]->fail(
        "with no header, whole numbers could be trials or a matrix; give --input 1 --response 2 for trials, "
        "or --cells counts or --cells responses for a matrix");
  }
  return header;
}

}  // namespace

std::optional<MatrixHeader> take_matrix_header(TableReader& table, const ChannelOptions& options) {
  for (std::size_t i = 0; i < max_preamble && table.peek(i) != nullptr; ++i) {
    if (auto header = header_at(table, i, options)) {
      table.skip(i + 1);
      return header;
    }
    const Row& row = *table.peek(i);
    if (!is_numeric(row, options)) continue;
    // Words as wide as the data are a header that was not understood, and no title.
    const Row above = i > 0 ? *table.peek(i - 1) : Row();
    if (!above.is_comment && above.size() == row.size() && !is_sentence(above) &&
        (row.size() > 2 || !above.value(1)))
      break;
    table.skip(i);
    return without_header(data_from(table, 0, max_preamble), options);
  }
  return std::nullopt;
}

}  // namespace antiphon::detail
