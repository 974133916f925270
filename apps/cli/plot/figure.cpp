#include "cli/plot/figure.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "cli/formats/cells.hpp"
#include "cli/plot/axes.hpp"

namespace antiphon::cli {
namespace {

using commands::Column;
using commands::Layer;
using commands::no_real;
using commands::Plot;
using commands::Table;
using Names = std::vector<std::string>;

/// The cell as a number: NaN if it is empty or text, or if there is no such column.
double number(const Column* column, std::size_t row) {
  if (column == nullptr || std::holds_alternative<commands::Texts>(column->cells)) return no_real;
  if (const auto* const reals = std::get_if<commands::Reals>(&column->cells)) return (*reals)[row];
  const Count value = std::get<commands::Integers>(column->cells)[row];
  if (value == commands::no_integer) return no_real;
  return value == infinite ? HUGE_VAL : static_cast<double>(value);
}

std::vector<double> distinct_values(const Column& column) {
  std::vector<double> values;
  for (std::size_t row = 0; row < column.size(); ++row) {
    const double value = number(&column, row);
    if (!std::isnan(value) && (values.empty() || value != values.back())) values.push_back(value);
  }
  std::ranges::sort(values);
  values.erase(std::ranges::unique(values).begin(), values.end());
  return values;
}

Names x_candidates(const Plot& plot, const Table& table) {
  Names names;
  std::ranges::copy_if(plot.x, std::back_inserter(names), [&](const auto& name) { return table.find(name); });
  for (const Column& column : table.columns()) {
    if (column.swept) names.push_back(column.name);
  }
  return names;
}

/// The columns other than x that say which setting a row belongs to, in the order of the table.
Names key_columns(const Plot& plot, const Table& table, const std::string& x) {
  Names inputs = x_candidates(plot, table);
  inputs.insert(inputs.end(), plot.series.begin(), plot.series.end());
  inputs.insert(inputs.end(), {"channel", "values"});
  Names keys;
  for (const Column& column : table.columns()) {
    if (column.name != x && std::ranges::count(inputs, column.name) > 0) keys.push_back(column.name);
  }
  return keys;
}

std::vector<Layer> present_layers(const Plot& plot, const Table& table, commands::Unit unit) {
  std::vector<Layer> layers;
  for (Layer layer : plot.layers) {
    bool present = true;
    for (std::string* const name : {&layer.y, &layer.low, &layer.high}) {
      *name = commands::name_in(unit, *name);
      present = present && (name->empty() || table.find(*name) != nullptr);
    }
    if (present) layers.push_back(layer);
  }
  return layers;
}

/// Numbers the settings in the order in which they appear.
class Settings {
 public:
  explicit Settings(Names columns) : columns_(std::move(columns)) {}

  std::size_t size() const { return cells_.size(); }

  /// The number of a row's setting, which is added if it is new.
  std::size_t of(const Table& table, std::size_t row) {
    Names cells;
    for (const std::string& name : columns_) {
      const Column* const column = table.find(name);
      cells.push_back(column == nullptr ? "" : spell_alone(*column, row, 6));
    }
    const auto [entry, fresh] = numbers_.try_emplace(cells, cells_.size());
    if (fresh) cells_.push_back(cells);
    return entry->second;
  }

  /// Those inputs of a setting that vary among the settings, or those that do not.
  std::string describe(std::size_t setting, bool varying) const {
    Names items;
    for (std::size_t j = 0; j < columns_.size(); ++j) {
      const std::string& cell = cells_[setting][j];
      const bool varies = std::ranges::any_of(cells_, [&](const Names& other) { return other[j] != cell; });
      if (varies != varying || cell.empty()) continue;
      const bool self_evident = columns_[j] == "channel" || columns_[j] == "rule" || columns_[j] == "memory";
      items.push_back(self_evident ? cell : symbol(columns_[j]) + " = " + (cell == "inf" ? "∞" : cell));
    }
    return fmt::format("{}", fmt::join(items, ", "));
  }

 private:
  Names columns_;
  std::map<Names, std::size_t> numbers_;
  std::vector<Names> cells_;
};

/// Whether a column varies, yet has one value wherever x and the other keys are the same.
bool follows(const std::string& name, Names keys, const std::string& x, const Table& table) {
  if (std::erase(keys, name) == 0) return false;
  keys.push_back(x);
  Settings others(keys);
  std::map<std::size_t, double> values;
  const Column& column = *table.find(name);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const double value = number(&column, row);
    if (std::isnan(value)) continue;
    if (values.try_emplace(others.of(table, row), value).first->second != value) return false;
  }
  return distinct_values(column).size() > 1;
}

/// Calls `take(curve, sample)` for each layer of each row that has something to draw.
template <class Take>
void for_each_sample(const Figure& figure, const Table& table, Settings& settings, Take take) {
  const Column* const x = table.find(figure.x.name);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    const std::size_t series = settings.of(table, row);
    if (series >= max_plot_series) {
      throw LimitExceeded(
          fmt::format("--plot: the lists give more curves than the limit of {}", max_plot_series));
    }
    for (std::size_t k = 0; k < figure.layers.size(); ++k) {
      const Layer& layer = figure.layers[k];
      const Sample sample{number(x, row), number(table.find(layer.y), row),
                          number(table.find(layer.low), row), number(table.find(layer.high), row)};
      if (std::isnan(sample.x) || !std::isfinite(layer.y.empty() ? sample.high : sample.y)) continue;
      take(series * figure.layers.size() + k, sample);
    }
  }
}

/// Keeps the ends, and the lowest and highest point of each short run, which is all that a page can show.
void thin(std::vector<Sample>& samples) {
  constexpr std::size_t runs = 2000;
  if (samples.size() <= 2 * runs) return;
  const auto height = [](const Sample& sample) { return std::isnan(sample.y) ? sample.high : sample.y; };
  std::vector<Sample> kept{samples.front()};
  for (std::size_t run = 0; run < runs; ++run) {
    const std::size_t first = run * samples.size() / runs;
    const auto piece = std::span(samples).subspan(first, (run + 1) * samples.size() / runs - first);
    const auto [lowest, highest] = std::ranges::minmax_element(piece, {}, height);
    kept.insert(kept.end(), {*std::min(lowest, highest), *std::max(lowest, highest)});
  }
  kept.push_back(samples.back());
  samples = std::move(kept);
}

void add_curves(Figure& figure, const Table& table, Settings& settings) {
  for_each_sample(figure, table, settings, [&](std::size_t index, const Sample& sample) {
    for (std::size_t i = figure.curves.size(); i <= index; ++i) {
      figure.curves.push_back({.series = i / figure.layers.size(), .layer = i % figure.layers.size()});
    }
    if (std::isinf(sample.x)) {
      figure.curves[index].level = sample.y;
    } else {
      figure.curves[index].samples.push_back(sample);
    }
  });
  for (Curve& curve : figure.curves) {
    std::ranges::sort(curve.samples, {}, &Sample::x);
    thin(curve.samples);
  }
}

/// A curve that does not depend on the series, as the Shannon capacity does not on the rule, is drawn once.
void merge_shared_curves(Figure& figure) {
  const auto same = [](const Sample& a, const Sample& b) { return a.x == b.x && a.y == b.y; };
  const std::size_t layers = figure.layers.size();
  for (std::size_t i = layers; i < figure.curves.size(); ++i) {
    Curve& curve = figure.curves[i];
    for (std::size_t j = curve.layer; curve.layer > 0 && j < i && curve.samples.size() > 1; j += layers) {
      if (!std::ranges::equal(curve.samples, figure.curves[j].samples, same)) continue;
      figure.curves[j].shared = true;
      curve = {};
    }
  }
}

/// The further rows of `Plot::marks`. A picture does without those that are past a limit.
Table marked_rows(const Plot& plot, const commands::Arguments& arguments, commands::Unit unit,
                  const Execution& execution) {
  Spool spool;
  commands::Output output({.rows = [&](Table&& chunk) { spool.add(std::move(chunk)); },
                           .note = [](const std::string&) {},
                           .for_display = true},
                          unit);
  try {
    plot.marks(arguments, execution, output);
  } catch (const InvalidInput&) {
    return {};
  }
  output.flush();
  return Rows(spool, execution).whole(Rows::readers);
}

}  // namespace

void check_plot_rows(std::size_t rows) {
  if (rows > max_plot_rows)
    throw LimitExceeded(fmt::format("--plot: the lists give more rows than the limit of {}", max_plot_rows));
}

Figure make_figure(const Plot& plot, const Rows& rows, const commands::Arguments& arguments,
                   commands::Unit unit, const Execution& execution) {
  const Table table = rows.whole(Rows::readers);
  Figure figure{.layers = present_layers(plot, table, unit), .marks_label = plot.marks_label};
  std::vector<double> x_values;
  for (const std::string& name : x_candidates(plot, table)) {
    std::vector<double> values = distinct_values(*table.find(name));
    if (values.size() <= x_values.size()) continue;
    x_values = std::move(values);
    figure.x = x_axis(name, x_values);
    if (plot.x_labels.contains(name)) figure.x.label = plot.x_labels.at(name);
  }

  Names keys = key_columns(plot, table, figure.x.name);
  if (follows(plot.follower, keys, figure.x.name, table)) std::erase(keys, plot.follower);
  Settings settings(keys);
  add_curves(figure, table, settings);
  for (std::size_t i = 0; i < settings.size(); ++i) figure.series.push_back(settings.describe(i, true));
  if (settings.size() > 0) figure.title = settings.describe(0, false);
  if (plot.marks && figure.x.name == plot.x.front()) {
    const auto mark = [&](std::size_t index, const Sample& sample) {
      if (index >= figure.curves.size() || sample.x < figure.x.from || sample.x > figure.x.to) return;
      figure.curves[index].marks.push_back(sample);
    };
    for_each_sample(figure, marked_rows(plot, arguments, unit, execution), settings, mark);
  }
  merge_shared_curves(figure);
  std::erase_if(figure.curves,
                [](const Curve& curve) { return curve.samples.empty() && std::isnan(curve.level); });
  figure.y = y_axis(plot, unit, figure.curves);
  return figure;
}

}  // namespace antiphon::cli
