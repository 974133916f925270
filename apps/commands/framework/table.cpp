#include "commands/framework/table.hpp"

#include <algorithm>
#include <type_traits>

#include "commands/framework/lists.hpp"

namespace antiphon::commands {
namespace {

void repeat(Texts& cells, std::string_view text, std::size_t count) {
  if (count == 0) return;
  if (cells.labels.empty() || cells.labels.back() != text) cells.labels.emplace_back(text);
  cells.codes.resize(cells.size() + count, static_cast<std::int32_t>(cells.labels.size() - 1));
}

void pad(Reals& cells, std::size_t rows) { cells.resize(rows, no_value); }
void pad(Integers& cells, std::size_t rows) { cells.resize(rows, no_integer); }
void pad(Texts& cells, std::size_t rows) { repeat(cells, "", rows - cells.size()); }

template <class Number>
void extend(std::vector<Number>& cells, std::type_identity_t<std::span<const Number>> more) {
  cells.insert(cells.end(), more.begin(), more.end());
}

void extend(Texts& cells, const Texts& more) {
  const auto offset = static_cast<std::int32_t>(cells.labels.size());
  if (!more.numbers.empty()) {
    cells.numbers.resize(cells.labels.size());
    cells.numbers.insert(cells.numbers.end(), more.numbers.begin(), more.numbers.end());
  }
  cells.labels.insert(cells.labels.end(), more.labels.begin(), more.labels.end());
  for (const std::int32_t code : more.codes) cells.codes.push_back(offset + code);
}

}  // namespace

template <class Cells>
Cells& Table::cells(std::string_view name) {
  for (std::size_t tried = 0; tried < columns_.size(); ++tried) {
    if (++last_ >= columns_.size()) last_ = 0;
    if (columns_[last_].name == name) return std::get<Cells>(columns_[last_].cells);
  }
  columns_.push_back({std::string(name), Cells()});
  Cells& fresh = std::get<Cells>(columns_.back().cells);
  pad(fresh, rows_);
  return fresh;
}

Table& Table::real(std::string_view name, double value, std::size_t count) {
  auto& column = cells<Reals>(name);
  while (count-- > 0) column.push_back(value);
  return *this;
}

Table& Table::integer(std::string_view name, Count value) {
  cells<Integers>(name).push_back(value);
  return *this;
}

Table& Table::text(std::string_view name, std::string_view value, std::size_t count) {
  repeat(cells<Texts>(name), value, count);
  return *this;
}

Table& Table::list(std::string_view name, const Reals& values) {
  auto& column = cells<Texts>(name);
  repeat(column, joined(values, " "), 1);
  column.numbers.resize(column.labels.size());
  column.numbers.back() = values;
  return *this;
}

Table& Table::reals(std::string_view name, std::span<const double> values) {
  extend(cells<Reals>(name), values);
  return *this;
}

Table& Table::integers(std::string_view name, std::span<const Count> values) {
  extend(cells<Integers>(name), values);
  return *this;
}

void Table::end_row() {
  const auto size = [](const auto& held) { return held.size(); };
  for (const Column& column : columns_) rows_ = std::max(rows_, std::visit(size, column.cells));
  for (Column& column : columns_) {
    if (std::visit(size, column.cells) < rows_)
      std::visit([&](auto& held) { pad(held, rows_); }, column.cells);
  }
}

void Table::append(const Table& other) {
  for (const Column& column : other.columns_) {
    const std::size_t known = columns_.size();
    std::visit([&]<class Cells>(const Cells& more) { extend(cells<Cells>(column.name), more); },
               column.cells);
    if (columns_.size() > known) columns_.back().swept = column.swept;
  }
  end_row();
}

Table Table::header() const {
  Table empty;
  for (const auto& [name, held, swept] : columns_) {
    empty.columns_.push_back({name, {}, swept});
    std::visit([&]<class Cells>(const Cells&) { empty.columns_.back().cells.emplace<Cells>(); }, held);
  }
  return empty;
}

const Column* Table::find(std::string_view name) const {
  for (const Column& column : columns_) {
    if (column.name == name) return &column;
  }
  return nullptr;
}

}  // namespace antiphon::commands
