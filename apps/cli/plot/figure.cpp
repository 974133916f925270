#include "cli/plot/figure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>

#include "cli/formats/cells.hpp"
#include "cli/plot/inputs.hpp"

namespace antiphon::cli {
namespace {

using commands::Column;
using commands::joined;
using commands::Layer;
using commands::Plot;
using commands::Reals;
using commands::Style;
using commands::Table;
using commands::Unit;

/// The most heat maps in one picture, and the most cells along a side of one: each is then a few pixels.
constexpr std::size_t most_maps = 12;
constexpr std::size_t most_map_cells = 128;

/// Sorts a table's rows into the series of a figure.
class Builder {
 public:
  Builder(const Plot& plot, Table table, Unit unit) : plot_(plot), table_(std::move(table)), unit_(unit) {
    rows_.resize(table_.rows());
    std::iota(rows_.begin(), rows_.end(), 0);
    Names names;
    for (const std::string& name : plot.x) names.push_back(commands::name_in(unit, name));
    for (const Column& column : table_.columns()) {
      if (column.swept) names.push_back(column.name);
    }
    for (const std::string& name : names) {
      if (const Column* const column = table_.find(name)) {
        candidates_.push_back({name, column->swept, distinct_values(column, rows_)});
      }
    }
    if (follows(plot.follower))
      std::erase_if(candidates_, [&](auto& each) { return each.name == plot.follower; });
    // There is an x axis even if the table has none of its columns.
    candidates_.emplace_back();
    const auto shorter = [](const Candidate& a, const Candidate& b) {
      return a.values.size() < b.values.size();
    };
    for (auto next = candidates_.begin(); next != candidates_.end(); ++next) {
      const auto longest = std::max_element(next, candidates_.end(), shorter);
      std::rotate(next, longest, longest + 1);
    }
    figure_.x = input_axis(plot, candidates_[0].name, candidates_[0].values);
    figure_.marks_label = plot.marks_label;
    choose_layers();
  }

  const std::string& x() const { return figure_.x.name; }

  /// Whether the two longest lists are ranges in every channel, and the other lists are short.
  bool suits_heat_maps() const {
    if (!candidates_[0].swept || !candidates_[1].swept || candidates_[1].values.size() < 2) return false;
    for (const std::string& name : {x(), candidates_[1].name}) {
      if (std::ranges::any_of(std::get<Reals>(table_.find(name)->cells),
                              [](double value) { return std::isnan(value); }))
        return false;
    }
    return Groups(table_, inputs_besides({x(), candidates_[1].name}), rows_).size() * figure_.layers.size() <=
           most_maps;
  }

  Figure heat_maps() {
    figure_.y = input_axis(plot_, candidates_[1].name, candidates_[1].values);
    const Groups groups = add_series(inputs_besides({x(), figure_.y.name}), rows_);
    std::vector<Rows> members(groups.size());
    for (const std::size_t row : rows_) members[groups.of_row[row]].push_back(row);
    Reals values;
    for (std::size_t i = 0; i < groups.size(); ++i) {
      for (const Layer& layer : figure_.layers) {
        HeatMap map = heat_map(members[i], table_.find(layer.y.empty() ? layer.high : layer.y));
        Names words{figure_.series[i].name, figure_.layers.size() > 1 ? layer.label : "",
                    layer.y.empty() ? "upper bound" : ""};
        std::erase(words, "");
        map.title = joined(words, ", ");
        for (const HeatMap::Cell& cell : map.cells) values.push_back(cell.value);
        if (!map.cells.empty()) figure_.maps.push_back(std::move(map));
      }
    }
    figure_.heat = result_axis(plot_, unit_, values, HUGE_VAL);
    return figure_;
  }

  /// `marked` holds further rows, to be marked on the curves to which they belong.
  Figure curves(const Table& marked) {
    const Names inputs = inputs_besides({x()});
    table_.append(marked);
    Rows all(table_.rows());
    std::iota(all.begin(), all.end(), 0);
    const Groups groups = add_series(inputs, all);
    choose_colours_and_markers();
    for (std::size_t k = 0; k < figure_.layers.size(); ++k) add_layer(k, groups);

    Reals values;
    double least_lower_bound = HUGE_VAL;
    for (const Curve& curve : figure_.curves) {
      if (figure_.layers[curve.layer].style != Style::x_mark) values.push_back(curve.level);
      for (const Sample& sample : curve.samples) {
        values.insert(values.end(), {sample.y, sample.high});
        if (sample.low > 0) least_lower_bound = std::min(least_lower_bound, sample.low);
      }
    }
    figure_.y = result_axis(plot_, unit_, values, least_lower_bound);
    return std::move(figure_);
  }

 private:
  struct Candidate {
    std::string name;
    bool swept = false;
    Reals values;
  };

  void choose_layers() {
    for (Layer layer : plot_.layers) {
      bool present = layer.style != Style::x_mark || !title_of(x()).unit.empty();
      for (std::string* const name : {&layer.y, &layer.low, &layer.high}) {
        *name = commands::name_in(unit_, *name);
        present = present && (name->empty() || table_.find(*name) != nullptr);
      }
      if (present) figure_.layers.push_back(layer);
    }
  }

  /// The columns that say which setting a row belongs to, in the order of the table.
  Names inputs_besides(const Names& axes) const {
    Names inputs;
    for (const Column& column : table_.columns()) {
      const std::string& name = column.name;
      const bool input = name == "channel" || name == "values" ||
                         std::ranges::count(plot_.series, name) > 0 ||
                         std::ranges::count(candidates_, name, &Candidate::name) > 0;
      if (input && std::ranges::count(axes, name) == 0) inputs.push_back(name);
    }
    return inputs;
  }

  /// Whether an input varies, yet has one value wherever the other inputs are the same.
  bool follows(const std::string& name) const {
    return distinct_values(table_.find(name), rows_).size() > 1 &&
           Groups(table_, inputs_besides({name}), rows_).size() ==
               Groups(table_, inputs_besides({}), rows_).size();
  }

  /// Makes a series of each setting of the inputs. Those that do not vary go in the title.
  Groups add_series(const Names& inputs, const Rows& rows) {
    Groups groups(table_, inputs, rows);
    // A row that is only a mark begins no series.
    first_rows_ = groups.first_rows;
    std::erase_if(first_rows_, [&](std::size_t row) { return row >= rows_.size(); });
    if (first_rows_.size() > max_plot_series) {
      throw LimitExceeded(
          fmt::format("--plot: the lists give more curves than the limit of {}", max_plot_series));
    }
    Names constant;
    for (const std::string& name : inputs) {
      if (Groups(table_, {name}, first_rows_).size() > 1) {
        varying_.push_back(name);
      } else if (!goes_without_saying(name, label(*table_.find(name), 0))) {
        constant.push_back(name);
      }
    }
    figure_.title = describe(table_, constant, 0);
    for (const std::size_t row : first_rows_) figure_.series.push_back({name_of(varying_, row)});
    return groups;
  }

  std::string name_of(const Names& inputs, std::size_t row) const {
    return joined(describe(table_, inputs, row), ", ");
  }

  /// A few series get a colour each. Of more, the input with the most values sets the colour and the others
  /// the marker, if that explains them in fewer words than a pair of its own for each series.
  void choose_colours_and_markers() {
    const std::size_t count = figure_.series.size();
    for (std::size_t i = 0; i < count; ++i) {
      figure_.series[i].colour = i % colour_count;
      figure_.series[i].marker = i / colour_count;
    }
    if (count <= colour_count) return;

    const auto values_of = [&](const std::string& name) {
      return Groups(table_, {name}, first_rows_).size();
    };
    const std::string main = *std::ranges::max_element(varying_, {}, values_of);
    Names others = varying_;
    std::erase(others, main);
    const Column* const column = table_.find(main);
    const Groups colours(table_, {main}, first_rows_);
    const Groups markers(table_, others, first_rows_);
    const Reals steps = distinct_values(column, first_rows_);
    const bool ramp = colours.size() > colour_count && steps.size() == colours.size();
    if ((colours.size() > colour_count && !ramp) || markers.size() > marker_count ||
        colours.size() + markers.size() > count + 1) {
      if (count <= colour_count * marker_count) return;
      throw LimitExceeded(fmt::format(
          "--plot: {} curves are more than the limit of {} that a legend can tell apart, unless one list of "
          "numbers and at most {} other settings make them",
          count, colour_count * marker_count, marker_count));
    }

    if (ramp) figure_.ramp_label = symbol(main);
    figure_.colour_names.resize(colours.size());
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t row = first_rows_[i];
      const std::size_t step = std::ranges::lower_bound(steps, number(column, row)) - steps.begin();
      Series& series = figure_.series[i];
      series.colour = ramp ? step : colours.of_row[i];
      series.marker = markers.of_row[i];
      figure_.colour_names[series.colour] = ramp ? label(*column, row) : name_of({main}, row);
    }
    for (const std::size_t row : markers.first_rows) figure_.marker_names.push_back(name_of(others, row));
  }

  void add_layer(std::size_t k, const Groups& groups) {
    const Layer& layer = figure_.layers[k];
    const std::array columns{table_.find(x()), table_.find(layer.y), table_.find(layer.low),
                             table_.find(layer.high)};
    const Column* const status = table_.find("status");
    std::vector<Curve> curves(figure_.series.size());
    for (std::size_t row = 0; row < table_.rows(); ++row) {
      const Sample sample{number(columns[0], row), number(columns[1], row), number(columns[2], row),
                          number(columns[3], row)};
      const bool drawn = !std::isnan(sample.x) && std::isfinite(layer.y.empty() ? sample.high : sample.y);
      if (!drawn || groups.of_row[row] >= curves.size()) continue;
      Curve& curve = curves[groups.of_row[row]];
      if (layer.style == Style::x_mark) {
        curve.level = std::fmax(curve.level, sample.y);
      } else if (row >= rows_.size()) {
        if (sample.x >= figure_.x.from && sample.x <= figure_.x.to) curve.marks.push_back(sample);
      } else if (std::isfinite(sample.x)) {
        curve.samples.push_back(sample);
      } else if (status == nullptr || label(*status, row) != "rising") {
        curve.level = sample.y;
      }
    }

    for (std::size_t i = 0; i < curves.size(); ++i) {
      Curve& curve = curves[i];
      if (curve.samples.empty() && std::isnan(curve.level)) continue;
      curve.series = i;
      curve.layer = k;
      std::sort(curve.samples.begin(), curve.samples.end(), [](auto& a, auto& b) { return a.x < b.x; });
      // A curve that all the series have, as all rules have one Shannon capacity, is drawn once.
      curve.shared = k > 0 && curves.size() > 1 &&
                     std::ranges::all_of(curves, [&](const Curve& other) { return coincide(curve, other); });
      figure_.curves.push_back(curve);
      if (curve.shared) break;
    }
  }

  static bool coincide(const Curve& a, const Curve& b) {
    const auto same = [](double p, double q) { return p == q || (std::isnan(p) && std::isnan(q)); };
    return same(a.level, b.level) && std::ranges::equal(a.samples, b.samples, [&](auto& p, auto& q) {
             return p.x == q.x && same(p.y, q.y) && same(p.high, q.high);
           });
  }

  /// The two edges of the cell around each value, halfway to its neighbours. Of many values, some get no
  /// cell.
  std::map<double, std::array<double, 2>> cell_edges(const Axis& axis, const Rows& rows) const {
    const Reals all = distinct_values(table_.find(axis.name), rows);
    const std::size_t count = std::min(all.size(), most_map_cells);
    const auto value = [&](std::size_t i) {
      return all[i * (all.size() - 1) / std::max<std::size_t>(count - 1, 1)];
    };
    const auto middle = [&](double a, double b) {
      return axis.logarithmic ? a * std::sqrt(b / a) : std::midpoint(a, b);
    };
    std::map<double, std::array<double, 2>> edges;
    for (std::size_t i = 0; i < count; ++i) {
      edges[value(i)] = {middle(value(i == 0 ? 0 : i - 1), value(i)),
                         middle(value(i), value(std::min(i + 1, count - 1)))};
    }
    return edges;
  }

  HeatMap heat_map(const Rows& rows, const Column* result) const {
    const auto across = cell_edges(figure_.x, rows);
    const auto up = cell_edges(figure_.y, rows);
    const std::array columns{table_.find(x()), table_.find(figure_.y.name)};
    HeatMap map;
    for (const std::size_t row : rows) {
      const auto i = across.find(number(columns[0], row));
      const auto j = up.find(number(columns[1], row));
      const double value = number(result, row);
      if (i == across.end() || j == up.end() || !std::isfinite(value)) continue;
      map.cells.push_back({i->second[0], i->second[1], j->second[0], j->second[1], value});
    }
    return map;
  }

  const Plot& plot_;
  Table table_;
  Unit unit_;
  Rows rows_;                          ///< all but the marked ones
  std::vector<Candidate> candidates_;  ///< for the axes, those with the most values first
  Rows first_rows_;                    ///< of each series
  Names varying_;                      ///< the inputs that differ among the series
  Figure figure_;
};

/// Puts each channel's spec as it was typed in place of its own, since its ranges have columns.
Table with_typed_channels(Table table) {
  std::vector<Column>& columns = table.columns();
  if (const Column* const sweep = table.find("sweep")) {
    std::ranges::find(columns, "channel", &Column::name)->cells = sweep->cells;
  }
  return table;
}

/// The further rows of `Plot::marks`. A picture does without those that are past a limit.
Table marked_rows(const Plot& plot, const commands::Arguments& arguments, Unit unit,
                  const Execution& execution) {
  Table table;
  commands::Output output({.rows = [&](Table&& chunk) { table.append(chunk); },
                           .note = [](const std::string&) {},
                           .for_display = true},
                          unit);
  try {
    plot.marks(arguments, execution, output);
  } catch (const InvalidInput&) {
    return {};
  }
  output.flush();
  return with_typed_channels(std::move(table));
}

}  // namespace

void check_plot_rows(std::size_t rows) {
  if (rows > max_plot_rows)
    throw LimitExceeded(fmt::format("--plot: the lists give more rows than the limit of {}", max_plot_rows));
}

Figure make_figure(const Plot& plot, const Spool& spool, Medium medium, const commands::Arguments& arguments,
                   Unit unit, const Execution& execution) {
  Table table;
  spool.replay(execution, [&](const Table& chunk) { table.append(chunk); });
  Builder builder(plot, with_typed_channels(std::move(table)), unit);
  if (medium != Medium::terminal && builder.suits_heat_maps()) return builder.heat_maps();
  const bool marked = plot.marks && builder.x() == plot.x.front();
  return builder.curves(marked ? marked_rows(plot, arguments, unit, execution) : Table());
}

}  // namespace antiphon::cli
