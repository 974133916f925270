#include "cli/formats/layout.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

namespace antiphon::cli {
namespace {

using commands::Column;
using commands::Texts;

bool is_empty(double value) { return std::isnan(value); }
bool is_empty(Count value) { return value == commands::no_integer; }
bool is_infinite(double value) { return std::isinf(value); }
bool is_infinite(Count value) { return value == infinite; }

/// What one pass over a column finds.
class Survey {
 public:
  explicit Survey(int digits) : notation(digits) {}

  void include(const Column& column) {
    std::visit([&](const auto& cells) { scan(cells); }, column.cells);
  }

  /// The width of the widest cell, once the notation is settled.
  std::size_t widest() const {
    std::size_t most = widest_text_;
    for (std::size_t i = 0; i < extremes_.size(); ++i)
      most = std::max(most, spell(extremes_, i, notation).size());
    return most;
  }

  /// Whether all the cells read alike, once the notation is settled. Rounding errors must not decide it.
  bool constant() const {
    bool alike = all_finite_ && extremes_.size() > 0;
    for (std::size_t i = 0; i < extremes_.size(); ++i)
      alike = alike && spell(extremes_, i, notation) == spell(first, 0, notation);
    return identical_ || alike;
  }

  Notation notation;
  Column first;  ///< holds the first cell

 private:
  template <class Number>
  void scan(const std::vector<Number>& cells) {
    if (first.size() == 0) first.cells = extremes_.cells = std::vector<Number>{cells[0]};
    const Number opening = std::get<std::vector<Number>>(first.cells)[0];
    std::vector<Number> present;
    for (const Number value : cells) {
      identical_ = identical_ && (value == opening || (is_empty(value) && is_empty(opening)));
      if (is_infinite(value)) widest_text_ = std::max<std::size_t>(widest_text_, value < 0 ? 4 : 3);
      if (is_empty(value) || is_infinite(value)) continue;
      if constexpr (std::is_same_v<Number, double>) notation.include(value);
      present.push_back(value);
    }
    all_finite_ = all_finite_ && present.size() == cells.size();
    if (present.empty()) return;
    // The value nearest to 0 may have the longest exponent.
    const auto size = [](Number value) {
      return value == 0 ? HUGE_VAL : std::abs(static_cast<double>(value));
    };
    auto& extremes = std::get<std::vector<Number>>(extremes_.cells);
    extremes.insert(extremes.end(), {std::ranges::min(present), std::ranges::max(present),
                                     std::ranges::min(present, {}, size)});
  }

  void scan(const Texts& cells) {
    if (first.size() == 0) first.cells.emplace<Texts>().append(cells[0], 1);
    for (const std::string& label : cells.labels) {
      identical_ = identical_ && label == std::get<Texts>(first.cells)[0];
      widest_text_ = std::max(widest_text_, width(label));
    }
  }

  Column extremes_;
  std::size_t widest_text_ = 0;
  bool identical_ = true;
  bool all_finite_ = true;
};

}  // namespace

Layout::Layout(const Rows& rows, int digits) : rows_(rows) {
  const commands::Table header = rows.header();
  std::vector<Survey> surveys(header.columns().size(), Survey(digits));
  rows.for_each_chunk(Rows::readers, [&](const commands::Table& chunk) {
    for (std::size_t j = 0; j < surveys.size(); ++j) surveys[j].include(chunk.columns()[j]);
  });
  for (Survey& survey : surveys) survey.notation.settle();
  const bool any_varies = !std::ranges::all_of(surveys, &Survey::constant);
  for (std::size_t j = 0; j < surveys.size(); ++j) {
    const Survey& survey = surveys[j];
    const Column& column = header.columns()[j];
    const Field field{column.name, !std::holds_alternative<Texts>(column.cells), survey.widest(),
                      spell(survey.first, 0, survey.notation)};
    if (field.width == 0) continue;
    if (survey.constant() && (any_varies || column.name == "channel")) {
      heading_.push_back(field);
    } else {
      body_.push_back(field);
      sources_.push_back({j, survey.notation});
    }
  }
}

void Layout::write_rows(commands::Destination& out,
                        const std::function<void(const Cells&, std::string& line)>& compose) const {
  Cells cells(sources_.size());
  std::string line;
  rows_.for_each_chunk(Rows::readers, [&](const commands::Table& chunk) {
    for (std::size_t row = 0; row < chunk.rows(); ++row) {
      for (std::size_t j = 0; j < cells.size(); ++j) {
        cells[j] = spell(chunk.columns()[sources_[j].column], row, sources_[j].notation);
      }
      line.clear();
      compose(cells, line);
      out.write(line);
    }
  });
}

}  // namespace antiphon::cli
