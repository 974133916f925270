#include "commands/framework/table.hpp"

#include <algorithm>
#include <type_traits>

#include "commands/framework/lists.hpp"

namespace antiphon::commands {
namespace {

void pad(Reals& cells, std::size_t rows) { cells.resize(rows, no_real); }
void pad(Integers& cells, std::size_t rows) { cells.resize(rows, no_integer); }
void pad(Texts& cells, std::size_t rows) { cells.append("", rows - cells.size()); }

template <class Number>
void extend(std::vector<Number>& cells, const std::vector<Number>& more) {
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

void Texts::append(std::string_view text, std::size_t count) {
  if (count == 0) return;
  if (labels.empty() || labels.back() != text) labels.emplace_back(text);
  codes.insert(codes.end(), count, static_cast<std::int32_t>(labels.size() - 1));
}

std::size_t Column::size() const {
  return std::visit([](const auto& held) { return held.size(); }, cells);
}

template <class Cells>
Cells& Table::cells(std::string_view name) {
  const auto found = std::ranges::find(columns_, name, &Column::name);
  if (found != columns_.end()) return std::get<Cells>(found->cells);
  Column& column = columns_.emplace_back();
  column.name = name;
  Cells& fresh = column.cells.emplace<Cells>();
  pad(fresh, rows_);
  return fresh;
}

Reals& Table::reals(std::string_view name) { return cells<Reals>(name); }

Integers& Table::integers(std::string_view name) { return cells<Integers>(name); }

Table& Table::real(std::string_view name, double value, std::size_t count) {
  Reals& column = reals(name);
  column.insert(column.end(), count, value);
  return *this;
}

Table& Table::integer(std::string_view name, Count value, std::size_t count) {
  Integers& column = integers(name);
  column.insert(column.end(), count, value);
  return *this;
}

Table& Table::text(std::string_view name, std::string_view value, std::size_t count) {
  cells<Texts>(name).append(value, count);
  return *this;
}

Table& Table::list(std::string_view name, const Reals& values) {
  auto& column = cells<Texts>(name);
  column.append(joined(values, " "), 1);
  column.numbers.resize(column.labels.size());
  column.numbers.back() = values;
  return *this;
}

void Table::end_row() {
  for (const Column& column : columns_) rows_ = std::max(rows_, column.size());
  for (Column& column : columns_) std::visit([&](auto& held) { pad(held, rows_); }, column.cells);
}

void Table::append(const Table& other) {
  for (const Column& column : other.columns_) {
    std::visit([&](const auto& more) { extend(cells<std::decay_t<decltype(more)>>(column.name), more); },
               column.cells);
    std::ranges::find(columns_, column.name, &Column::name)->swept = column.swept;
  }
  end_row();
}

void Table::clear() {
  rows_ = 0;
  for (Column& column : columns_) std::visit([](auto& held) { held = {}; }, column.cells);
}

const Column* Table::find(std::string_view name) const {
  const auto found = std::ranges::find(columns_, name, &Column::name);
  return found == columns_.end() ? nullptr : &*found;
}

}  // namespace antiphon::commands
