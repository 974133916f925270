#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "cli/plot/figure.hpp"

namespace antiphon::cli {
namespace {

/// The most heat maps in one picture, and the most cells along a side of one: each is then a few pixels.
constexpr std::size_t most_maps = 12;
constexpr std::size_t most_map_cells = 128;

struct Edges {
  double low;
  double high;
};

/// The edges of each row's cell along an axis, halfway to its neighbours. Of many values some get no cell,
/// and their edges are NaN.
std::vector<Edges> cell_edges(const Column* column, const Rows& rows, bool logarithmic) {
  const Reals all = distinct_values(column, rows);
  Reals shown(std::min(all.size(), most_map_cells));
  for (std::size_t i = 0; i < shown.size(); ++i)
    shown[i] = all[i * (all.size() - 1) / std::max<std::size_t>(shown.size() - 1, 1)];
  const auto middle = [&](double a, double b) {
    return logarithmic ? a * std::sqrt(b / a) : std::midpoint(a, b);
  };
  std::vector<Edges> edges;
  for (const std::size_t row : rows) {
    const double value = number(column, row);
    const auto at = std::lower_bound(shown.begin(), shown.end(), value);
    const Edges around{middle(at == shown.begin() ? value : at[-1], value),
                       middle(value, shown.end() - at > 1 ? at[1] : value)};
    edges.push_back(at != shown.end() && *at == value ? around : Edges{NAN, NAN});
  }
  return edges;
}

/// Whether the two longest lists are ranges in every channel.
bool has_two_ranges(const Chart& chart) {
  const std::vector<Candidate>& axes = chart.candidates;
  if (!axes[0].swept || !axes[1].swept || axes[1].values.size() < 2) return false;
  const Column* const x = chart.table.find(axes[0].name);
  const Column* const y = chart.table.find(axes[1].name);
  return std::none_of(chart.rows.begin(), chart.rows.end(),
                      [&](std::size_t row) { return std::isnan(number(x, row) + number(y, row)); });
}

/// A band is shown by its upper bound.
const Column* result_of(const Chart& chart, const Layer& layer) {
  return chart.table.find(layer.y.empty() ? layer.high : layer.y);
}

/// The least step of 1, 2 or 5 times a power of ten that leaves a narrow axis at most five labels.
double tick_step(double extent) {
  const double power = std::pow(10, std::floor(std::log10(extent / 4)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= extent / 4) return factor * power;
  }
  return 10 * power;
}

}  // namespace

/// There is a map for each layer at each setting of the other inputs. They stand two abreast, and share one
/// colour bar.
std::string heat_map_script(const Chart& chart, Medium medium) {
  if (medium == Medium::terminal || !has_two_ranges(chart)) return "";
  const Axis x = chart.input_axis(chart.candidates[0]);
  const Axis y = chart.input_axis(chart.candidates[1]);
  const Words inputs = chart.inputs_besides({x.name, y.name});
  const Groups groups = chart.group(inputs, chart.rows);
  if (groups.size() * chart.layers.size() > most_maps) return "";
  std::vector<Rows> members(groups.size());
  Reals results;
  for (const std::size_t row : chart.rows) {
    members[groups.of_row[row]].push_back(row);
    for (const Layer& layer : chart.layers) results.push_back(number(result_of(chart, layer), row));
  }
  const Axis heat = chart.result_axis(results, HUGE_VAL);

  double least = heat.from;
  std::string plots;
  std::size_t maps = 0;
  for (const Rows& rows : members) {
    const std::vector<Edges> across = cell_edges(chart.table.find(x.name), rows, x.logarithmic);
    const std::vector<Edges> up = cell_edges(chart.table.find(y.name), rows, y.logarithmic);
    const std::string setting =
        phrase(chart.describe(chart.varying(inputs, groups.first_rows), rows.front()));
    for (const Layer& layer : chart.layers) {
      std::string cells;
      for (std::size_t i = 0; i < rows.size(); ++i) {
        double value = number(result_of(chart, layer), rows[i]);
        if (std::isnan(across[i].low + up[i].low) || !std::isfinite(value)) continue;
        if (heat.logarithmic) value = std::max(value, heat.from);
        least = std::min(least, value);
        cells += fmt::format("{} {} {} {} {}\n", across[i].low, across[i].high, up[i].low, up[i].high, value);
      }
      if (cells.empty()) continue;
      const std::string title =
          phrase({setting, chart.layers.size() > 1 ? layer.label : "", layer.y.empty() ? "upper bound" : ""});
      plots += fmt::format("\n$map{} << END\n{}END\nset title {}\n", ++maps, cells, title_text({title}, 0));
      plots +=
          fmt::format("plot $map{} using 1:3:1:2:3:4:5 with boxxyerror fs solid lc palette notitle\n", maps);
    }
  }
  if (maps == 0) return "";

  const std::size_t columns = std::min<std::size_t>(maps, 2);
  const std::size_t rows = (maps + columns - 1) / columns;
  // Room for the titles above, the labels to the left and below, and the bar to the right.
  constexpr double above = 75, left = 90, below = 75, right = 125, between = 110, row_height = 350;
  const double height = above + below + row_height * static_cast<double>(rows) - between;
  std::string lines = terminal(medium, page_width, height) + std::string(palette);
  lines += axis_settings("x", x, medium) + range("x", x.from, x.to);
  lines += axis_settings("y", y, medium) + range("y", y.from, y.to);

  lines += axis_settings("cb", heat, medium) + range("cb", least < heat.to ? least : 0, heat.to);
  lines += fmt::format("set colorbox user origin screen {:.3f},{:.3f} size screen 0.02,{:.3f}\n",
                       1 - (right - 15) / page_width, below / height, (row_height - between) / height);
  lines += "set tics nomirror out scale 0.6,0.3\n";
  if (columns > 1 && !x.logarithmic) lines += fmt::format("set xtics {:#}\n", tick_step(x.to - x.from));
  lines += fmt::format(
      "set multiplot layout {},{} title {} margins {:.3f},{:.3f},{:.3f},{:.3f} spacing {:.3f},{:.3f}\n", rows,
      columns, title_text(chart.title(inputs, groups.first_rows), 90), left / page_width,
      1 - right / page_width, below / height, 1 - above / height, between / page_width, between / height);
  return lines + "\n# Each line is a cell: its left, right, bottom and top, and its value." + plots +
         "unset multiplot\n";
}

}  // namespace antiphon::cli
