#include "cli/plot/figure.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "commands/framework/refuse.hpp"

namespace antiphon::cli {
namespace {

/// A few series get a colour each. Of more, the input with the most values sets the colour and the others
/// the marker, if that explains them in fewer words than a pair of its own for each series.
void add_series(const Chart& chart, const Words& varying, const Rows& first_rows, Figure& figure) {
  const std::size_t count = first_rows.size();
  for (std::size_t i = 0; i < count; ++i)
    figure.series.push_back(
        {phrase(chart.describe(varying, first_rows[i])), i % colour_count, i / colour_count});
  if (count <= colour_count) return;

  std::string main;
  Groups colours;
  for (const std::string& name : varying) {
    if (Groups groups = chart.group({name}, first_rows); groups.size() > colours.size()) {
      main = name;
      colours = std::move(groups);
    }
  }
  Words others = varying;
  std::erase(others, main);
  const Groups markers = chart.group(others, first_rows);
  const Column* const column = chart.table.find(main);
  const Reals steps = distinct_values(column, first_rows);
  const bool ramp = colours.size() > colour_count && steps.size() == colours.size();
  if ((colours.size() > colour_count && !ramp) || markers.size() > marker_count ||
      colours.size() + markers.size() > count + 1) {
    if (count <= colour_count * marker_count) return;
    refuse<LimitExceeded>(
        "--plot: {} curves are more than the limit of {} that a legend can tell apart, unless one list of "
        "numbers and at most {} other settings make them",
        count, colour_count * marker_count, marker_count);
  }

  if (ramp) figure.ramp_label = symbol(main);
  figure.colour_names.resize(colours.size());
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t row = first_rows[i];
    const std::size_t step =
        std::lower_bound(steps.begin(), steps.end(), number(column, row)) - steps.begin();
    Series& series = figure.series[i];
    series.colour = ramp ? step : colours.of_row[i];
    series.marker = markers.of_row[i];
    figure.colour_names[series.colour] = ramp ? label(*column, row) : phrase(chart.describe({main}, row));
  }
  for (const std::size_t row : markers.first_rows)
    figure.marker_names.push_back(phrase(chart.describe(others, row)));
}

bool coincide(const Curve& a, const Curve& b) {
  const auto same = [](double p, double q) { return p == q || (std::isnan(p) && std::isnan(q)); };
  return same(a.level, b.level) && std::equal(a.samples.begin(), a.samples.end(), b.samples.begin(),
                                              b.samples.end(), [&](const Sample& p, const Sample& q) {
                                                return p.x == q.x && same(p.y, q.y) && same(p.high, q.high);
                                              });
}

void add_curves(const Chart& chart, std::size_t k, const Groups& groups, Figure& figure) {
  const Layer& layer = figure.layers[k];
  const std::array columns{chart.table.find(figure.x.name), chart.table.find(layer.y),
                           chart.table.find(layer.low), chart.table.find(layer.high)};
  const Column* const status = chart.table.find("status");
  std::vector<Curve> curves(figure.series.size());
  for (std::size_t row = 0; row < chart.table.rows(); ++row) {
    const Sample sample{number(columns[0], row), number(columns[1], row), number(columns[2], row),
                        number(columns[3], row)};
    const bool drawn = !std::isnan(sample.x) && std::isfinite(layer.y.empty() ? sample.high : sample.y);
    if (!drawn || groups.of_row[row] >= curves.size()) continue;
    Curve& curve = curves[groups.of_row[row]];
    if (layer.style == Style::x_mark) {
      curve.level = std::fmax(curve.level, sample.y);
    } else if (row >= chart.rows.size()) {
      if (sample.x >= figure.x.from && sample.x <= figure.x.to) curve.marks.push_back(sample);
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
    curve.shared =
        k > 0 && curves.size() > 1 &&
        std::all_of(curves.begin(), curves.end(), [&](const Curve& other) { return coincide(curve, other); });
    figure.curves.push_back(curve);
    if (curve.shared) break;
  }
}

/// Rows that the table has gained since the chart was made are marked on the curves to which they belong.
Figure make_figure(const Chart& chart) {
  const Words inputs = chart.inputs_besides({chart.candidates[0].name});
  Rows all(chart.table.rows());
  std::iota(all.begin(), all.end(), 0);
  const Groups groups = chart.group(inputs, all);
  // A row that is only a mark begins no series.
  Rows first_rows = groups.first_rows;
  while (!first_rows.empty() && first_rows.back() >= chart.rows.size()) first_rows.pop_back();
  if (first_rows.size() > max_plot_series)
    refuse<LimitExceeded>("--plot: the lists give more curves than the limit of {}", max_plot_series);

  Figure figure{.title = chart.title(inputs, first_rows),
                .x = chart.input_axis(chart.candidates[0]),
                .layers = chart.layers};
  add_series(chart, chart.varying(inputs, first_rows), first_rows, figure);
  for (std::size_t k = 0; k < figure.layers.size(); ++k) add_curves(chart, k, groups, figure);

  Reals results;
  double least_lower_bound = HUGE_VAL;
  for (const Curve& curve : figure.curves) {
    if (figure.layers[curve.layer].style != Style::x_mark) results.push_back(curve.level);
    for (const Sample& sample : curve.samples) {
      for (const double result : {sample.y, sample.high}) results.push_back(result);
      if (sample.low > 0) least_lower_bound = std::min(least_lower_bound, sample.low);
    }
  }
  figure.y = chart.result_axis(results, least_lower_bound);
  return figure;
}

/// Puts each channel's spec as it was typed in place of its own, since its ranges have columns.
Table with_typed_channels(Table table) {
  const Column* const sweep = table.find("sweep");
  for (Column& column : table.columns()) {
    if (sweep != nullptr && column.name == "channel") column.cells = sweep->cells;
  }
  return table;
}

}  // namespace

std::string plot_script(const Plot& plot, const Report& report, Medium medium, const Job& job) {
  Table table;
  const auto collect = [&](const Table& chunk) { table.append(chunk); };
  report.replay(collect);
  Chart chart(plot, with_typed_channels(std::exchange(table, {})), job.unit);
  if (std::string script = heat_map_script(chart, medium); !script.empty()) return script;

  if (plot.optima != nullptr && chart.candidates[0].name == plot.x.front()) {
    Job optima(job, {.rows = collect, .note = [](const std::string&) {}, .for_display = true});
    try {
      plot.optima(optima);
      optima.flush();
    } catch (const InvalidInput&) {
      // A picture does without optima that are past a limit.
      table = {};
    }
    chart.table.append(with_typed_channels(std::move(table)));
  }
  return curves_script(make_figure(chart), medium);
}

}  // namespace antiphon::cli
