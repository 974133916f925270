// Finds the header of a channel's matrix, and what its columns are.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "io/layouts.hpp"
#include "io/tally.hpp"

namespace antiphon::detail {
namespace {

bool increases(const std::vector<double>& values) {
  return std::ranges::adjacent_find(values, std::greater_equal()) == values.end();
}

bool has_whole_numbers(const Row& row, const Columns& columns) {
  return std::ranges::all_of(columns, [&](std::size_t j) { return row.count(j).has_value(); });
}

std::size_t numbers_in(const Row& row) {
  std::size_t numbers = 0;
  for (std::size_t j = 0; j < row.width(); ++j) numbers += row.value(j) ? 1 : 0;
  return row.is_comment ? 0 : numbers;
}

/// Whether a row is data rather than a title with a number. It begins with a word only if options allow.
bool is_numeric(const Row& row, const ChannelOptions& options) {
  const std::size_t size = row.size() - std::min(row.start(), row.size());
  const bool may_have_label = size > 2 && (options.cells || !options.levels.empty());
  return size > 1 && 2 * numbers_in(row) >= size && (row.value(row.start()) || may_have_label);
}

/// The columns whose headings are numbers in the commonest wording. Trials may have any headings.
MatrixColumns outputs_under(const Row& header, const ChannelOptions& options) {
  Index wordings;
  std::vector<MatrixColumns> by_wording;
  MatrixColumns trials;
  for (std::size_t j = 0; j < header.size(); ++j) {
    if (const auto label = number_label(header, j); label && label->words != "unnamed") {
      const std::size_t i = wordings.add(label->words);
      by_wording.resize(wordings.size());
      by_wording[i].outputs.push_back(j);
      by_wording[i].values.push_back(label->value);
      by_wording[i].wording = *label;
    } else if (options.cells == Cells::responses && j > header.start() &&
               role(header.text(j)) == Role::unknown) {
      trials.outputs.push_back(j);
    }
  }
  const auto rank = [](const MatrixColumns& one) {
    return std::pair(one.outputs.size(), one.wording.words.empty());
  };
  return std::move(by_wording.empty() ? trials : *std::ranges::max_element(by_wording, {}, rank));
}

/// The column that an option or a heading gives to u, or else the labels beside the outputs.
void find_input(MatrixColumns& columns, const Row& header, const Row& below, const ChannelOptions& options) {
  const Columns& outputs = columns.outputs;
  const Columns named = options.input.empty() ? columns_for(header, Role::input, outputs)
                                              : columns_named(header, options.input);
  columns.names_input = !named.empty() && !contains(outputs, named[0]);
  std::size_t& input = columns.input;
  if (columns.names_input) {
    input = header.size() == below.size() ? one_column(header, named, "--input") : named[0];
    return;
  }
  for (std::size_t j = 0; j < outputs.front() && options.input.empty(); ++j) {
    const bool has_role = is_summary(header.text(j)) || names_neuron(header.text(j)) ||
                          contains(columns_named(header, options.by), j);
    if (!below.is_blank(j) && !has_role && (input == no_column || (!header.is_blank(j) && below.value(j))))
      input = j;
  }
  const std::size_t last = outputs.back() + 1;
  if (input == no_column && last < header.width() && header.is_blank(last) && below.count(last) &&
      !below.holds_sum(last, outputs))
    input = last;
}

/// pandas without its index writes a header of bare numbers, which may also be a first row of data.
bool is_bare_header(const Row& row, const MatrixColumns& columns, const Row& first, const Row* second,
                    const ChannelOptions& options) {
  const std::vector<double>& values = columns.values;
  if (row.is_comment || row.is_header()) return true;
  if (!increases(values) || !has_whole_numbers(row, columns.outputs)) return false;
  if (options.cells == Cells::responses)
    return values.size() > 3 && (counts_from(0, values) || counts_from(1, values));
  const double sum = first.sum(columns.outputs);
  const bool above_shares = std::abs(sum - 1) < 0.5;
  if (values.size() == 2 && counts_from(0, values)) {
    if (second == nullptr || row.text(columns.outputs[0]) != "0") return false;
    if (above_shares)
      row.fail(
          "0 and 1 could be the values of y or the row of u = 0; write a header \"u,0,1\" and a column for "
          "u, or write the row as \"0.0,1.0\"");
  }
  const bool has_equal_trials = second != nullptr && second->sum(columns.outputs) == sum;
  return above_shares || (counts_from(0, values) && (values.size() > 3 || has_equal_trials));
}

/// Takes row i as the header if its labels fit the next two rows of numbers, unlike a title or data.
MatrixColumns take_header_at(TableReader& table, std::size_t i, const ChannelOptions& options) {
  Row row = table.peek(i)->without_comment_mark();
  MatrixColumns columns = outputs_under(row, options);
  const Columns& outputs = columns.outputs;
  if (outputs.empty()) return {};
  const Row* first = nullptr;
  const Row* second = nullptr;
  for (std::size_t k = i + 1; k < 2 * max_preamble && second == nullptr && table.peek(k) != nullptr; ++k) {
    if (numbers_in(*table.peek(k)) > 0) (first == nullptr ? first : second) = table.peek(k);
  }
  if (first == nullptr) return {};
  // One cell more in each row is its name, unless it is its total.
  const auto has_total = [&](const Row* below) {
    return below != nullptr && (!below->value(row.size()) || below->holds_sum(row.size(), outputs));
  };
  if (row.lacks_corner(*first) && !has_total(first) && !has_total(second)) {
    row.indent();
    columns = outputs_under(row, options);
  }
  find_input(columns, row, *first, options);

  const auto is_header = [&] {
    const std::size_t input = columns.input;
    if (outputs.size() == 1 && !has_word(row.text(input == no_column ? 0 : input), " u y ")) return false;
    if (row.is_comment && row.size() != first->size()) return false;
    if (columns.names_input) return role(first->text(first->start())) != Role::input;
    if (outputs.back() - outputs.front() + 1 != outputs.size() || outputs.back() >= first->width())
      return false;
    if (!columns.wording.words.empty() || columns.values.empty()) return true;
    if (input == no_column)
      return outputs.front() == row.start() && is_bare_header(row, columns, *first, second, options);
    // With words for levels, a row of data begins with text as a header does.
    return !Levels(options.levels).knows(row, input) &&
           (number_label(*first, input) || increases(columns.values));
  };
  if (!is_header()) return {};
  table.take_header(i + 1, row);
  return columns;
}

/// With no header, the first column holds the levels if it counts them or --levels lists them.
std::size_t unheaded_input(const std::vector<const Row*>& data, const ChannelOptions& options) {
  const Row& first = *data[0];
  if (const Columns named = columns_named(Row(), options.input); !named.empty()) return named[0];
  if (is_one_of(options.input, " none ")) return no_column;
  std::vector<double> labels;
  for (const Row* row : data) {
    if (const auto label = number_label(*row, first.start())) labels.push_back(label->value);
  }
  if (!first.value(first.start()) || !options.levels.empty() || (data.size() > 1 && counts_from(0, labels)))
    return first.start();
  if (options.cells && options.cells != Cells::probabilities && increases(labels))
    first.fail("the first number of each {} could be its level; give --input 1 if so, or else --input none",
               options.transpose ? "column" : "row");
  return no_column;
}

/// The columns of a matrix that begins with the next row.
MatrixColumns unheaded_columns(TableReader& table, const ChannelOptions& options) {
  std::vector<const Row*> data;
  std::size_t end = 0;
  table.find([&](const Row& row, std::size_t) {
    if (!is_numeric(row, options)) return false;
    data.push_back(&row);
    for (std::size_t j = end; j < row.size(); ++j) end = row.value(j) ? j + 1 : end;
    return false;
  });
  MatrixColumns columns;
  Columns& outputs = columns.outputs;
  for (std::size_t j = data[0]->start(); j < end; ++j) outputs.push_back(j);

  // Beside probabilities, a column of levels or of totals shows because it adds at least 1 to the second row.
  const bool has_shares = options.cells.value_or(Cells::probabilities) == Cells::probabilities;
  const auto excess = [&] {
    return data.size() > 1 && outputs.size() > 2 ? std::round(data[1]->sum(outputs)) - 1 : 0;
  };
  if (!has_shares || excess() > 0) columns.input = unheaded_input(data, options);
  std::erase(outputs, columns.input);
  if (has_shares && excess() == 1 && data[1]->holds_sum(outputs.back(), {outputs.begin(), outputs.end() - 1}))
    outputs.pop_back();
  columns.values.resize(outputs.size());
  std::iota(columns.values.begin(), columns.values.end(), 0.0);

  for (std::size_t i = 0; i < std::min<std::size_t>(data.size(), 2) && !options.cells; ++i) {
    if (data[i]->sum(outputs) == 1 || !has_whole_numbers(*data[i], outputs)) continue;
    data[i]->fail(
        "with no header, whole numbers could be trials or a matrix; give --input 1 --response 2 for trials, "
        "or --cells counts or --cells responses for a matrix");
  }
  return columns;
}

}  // namespace

MatrixColumns take_matrix_header(TableReader& table, const ChannelOptions& options) {
  MatrixColumns columns;
  const auto first = table.find([&](const Row& row, std::size_t i) {
    columns = take_header_at(table, i, options);
    return !columns.outputs.empty() || is_numeric(row, options);
  });
  if (!first || !columns.outputs.empty()) return columns;
  // Words as wide as the data are a header that was not understood, and no title.
  const Row& row = *table.peek(*first);
  const Row above = *first > 0 ? *table.peek(*first - 1) : Row();
  if (!above.is_comment && above.size() == row.size() && !is_sentence(above) &&
      (row.size() > 2 || !above.value(1)))
    return {};
  table.take_header(*first, Row(Place{row}));
  return unheaded_columns(table, options);
}

}  // namespace antiphon::detail
