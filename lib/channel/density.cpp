// A user's density, turned into a matrix on one adaptive Gauss rule.
#include "channel/density.hpp"

#include <gsl/gsl_integration.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

#include "antiphon/families.hpp"
#include "antiphon/limits.hpp"
#include "channel/make.hpp"
#include "numerics/require.hpp"

namespace antiphon {
namespace detail {
namespace {

constexpr std::size_t nodes = nodes_per_panel;
constexpr int first_panels = 16;
constexpr int most_halvings = 200;

/// A panel that holds less than this of every row is fine as it is.
constexpr double negligible_mass = 1e-17;

/// A mixture of two rows vanishes where their log ratio is ±iπ. If that ratio moves by no more than this
/// across a panel, 16 Gauss nodes integrate the mixture's entropy to about 1e-13, whatever its weights.
constexpr double widest_log_ratio = 6;

/// No weights that matter can bring a density this far below the largest into play.
constexpr double least_share = 1e-110;

/// The Gauss–Legendre rule on [0, 1].
struct GaussRule {
  std::array<double, nodes> y{};
  std::array<double, nodes> weight{};
};

const GaussRule& unit_rule() {
  static const GaussRule rule = [] {
    // GSL keeps this size in a constant table, so none of these calls can reach its error handler.
    gsl_integration_glfixed_table* const table = gsl_integration_glfixed_table_alloc(nodes);
    GaussRule made;
    for (std::size_t i = 0; i < nodes; ++i)
      gsl_integration_glfixed_point(0, 1, i, &made.y[i], &made.weight[i], table);
    gsl_integration_glfixed_table_free(table);
    return made;
  }();
  return rule;
}

/// The ends of the panel that has these nodes.
std::pair<double, double> ends_of(std::span<const double> values, std::size_t panel) {
  const double first = values[panel * nodes];
  const double last = values[panel * nodes + nodes - 1];
  const double margin = unit_rule().y[0] * (last - first) / (1 - 2 * unit_rule().y[0]);
  return {first - margin, last + margin};
}

struct Panel {
  double from;
  double to;
  std::array<double, nodes> y{};
  std::array<double, nodes> weight{};
  std::vector<std::array<double, nodes>> pdf{};  ///< for each row

  double mass(std::size_t u) const {
    return std::inner_product(weight.begin(), weight.end(), pdf[u].begin(), 0.0);
  }

  double largest_log_ratio_move() const {
    std::array<double, nodes> top{};
    for (const auto& row : pdf) std::ranges::transform(row, top, top.begin(), std::ranges::max);
    double widest = 0;
    for (std::size_t i = 1; i < nodes; ++i) {
      double least = HUGE_VAL;
      double most = -HUGE_VAL;
      for (const auto& row : pdf) {
        if (row[0] <= least_share * top[0] && row[i] <= least_share * top[i]) continue;
        const double move = std::log(std::max(row[i], 1e-300)) - std::log(std::max(row[0], 1e-300));
        least = std::min(least, move);
        most = std::max(most, move);
      }
      widest = std::max(widest, most - least);
    }
    return widest;
  }
};

class Quadrature {
 public:
  explicit Quadrature(const Density& density)
      : density_(density),
        matrix_{.rows = std::vector<std::vector<double>>(density.cap + 1),
                .saturates = true,
                .continuous = true} {}

  void cover(double from, double to) { refine(sample(from, to), 0); }
  Matrix finish() && { return std::move(matrix_); }

 private:
  Panel sample(double from, double to) const {
    Panel panel{from, to};
    panel.pdf.resize(matrix_.rows.size());
    for (std::size_t i = 0; i < nodes; ++i) {
      panel.y[i] = std::lerp(from, to, unit_rule().y[i]);
      panel.weight[i] = (to - from) * unit_rule().weight[i];
      for (Count u = 0; u <= density_.cap; ++u) {
        const double p = density_.pdf(panel.y[i], u);
        require(p >= 0 && std::isfinite(p),
                "the density at y = {}, u = {} is {}; it must be finite and at least 0", panel.y[i], u, p);
        panel.pdf[u][i] = p;
      }
    }
    return panel;
  }

  void refine(const Panel& whole, int halvings) {
    const double middle = std::midpoint(whole.from, whole.to);
    if (halvings == most_halvings || whole.y[0] == whole.from || whole.y[nodes - 1] == whole.to) {
      keep(whole);  // Any mass that this misses shows in the totals.
      return;
    }
    const Panel left = sample(whole.from, middle);
    const Panel right = sample(middle, whole.to);
    bool negligible = true;
    bool converged = true;
    for (std::size_t u = 0; u < whole.pdf.size(); ++u) {
      const double mass = left.mass(u) + right.mass(u);
      negligible = negligible && mass < negligible_mass;
      converged = converged && std::abs(mass - whole.mass(u)) <= 1e-13 * mass + negligible_mass;
    }
    if (converged && (negligible || whole.largest_log_ratio_move() <= widest_log_ratio)) {
      keep(whole);
    } else {
      refine(left, halvings + 1);
      refine(right, halvings + 1);
    }
  }

  void keep(const Panel& panel) {
    const auto size = static_cast<double>(matrix_.values.size() + nodes);
    require_within_limit("the number of quadrature nodes that the density needs", size,
                         std::min(max_density_nodes, max_cells / static_cast<double>(matrix_.rows.size())));
    for (std::size_t i = 0; i < nodes; ++i) {
      matrix_.values.push_back(std::abs(panel.y[i]) < 1 / max_output_value ? 0 : panel.y[i]);
      for (std::size_t u = 0; u < panel.pdf.size(); ++u)
        matrix_.rows[u].push_back(panel.weight[i] * panel.pdf[u][i]);
    }
  }

  const Density& density_;
  Matrix matrix_;
};

}  // namespace

std::vector<double> panel_edges(std::span<const double> values) {
  if (values.size() % nodes != 0) return {};
  std::vector<double> edges;
  for (std::size_t panel = 0; panel < values.size() / nodes; ++panel) {
    const auto [from, to] = ends_of(values, panel);
    // The nodes are rounded, and beside a jump a panel may be only a few doubles wide.
    const double tolerance = 1e-9 * (to - from) + 1e-14 * std::abs(to);
    for (std::size_t i = 0; i < nodes; ++i) {
      if (!(std::abs(values[panel * nodes + i] - std::lerp(from, to, unit_rule().y[i])) <= tolerance))
        return {};
    }
    if (edges.empty()) edges.push_back(from);
    edges.push_back(std::max(to, edges.back()));
  }
  return edges;
}

double interpolated_density(const OutputLaw& law, std::size_t panel, double y) {
  const auto [from, to] = ends_of(law.values, panel);
  const GaussRule& rule = unit_rule();
  // The barycentric formula, with the weights of Wang and Xiang (2012) for Gauss–Legendre nodes.
  double weighted = 0;
  double total = 0;
  for (std::size_t i = 0; i < nodes; ++i) {
    const double at_node = law.probabilities[panel * nodes + i] / ((to - from) * rule.weight[i]);
    const double distance = (y - from) / (to - from) - rule.y[i];
    if (distance == 0) return at_node;
    const double share = std::sqrt(rule.y[i] * (1 - rule.y[i]) * rule.weight[i]) / distance;
    weighted += (i % 2 == 0 ? share : -share) * at_node;
    total += i % 2 == 0 ? share : -share;
  }
  return std::max(weighted / total, 0.0);
}

OutputLaw on_narrower_panels(const OutputLaw& law, double widest) {
  constexpr double most_pieces = 64;
  const std::vector<double> edges = panel_edges(law.values);
  if (edges.empty()) return law;
  OutputLaw finer;
  for (std::size_t panel = 0; panel + 1 < edges.size(); ++panel) {
    const double width = edges[panel + 1] - edges[panel];
    const double pieces = std::clamp(std::ceil(width / widest), 1.0, most_pieces);
    for (int piece = 0; piece < pieces; ++piece) {
      for (std::size_t i = 0; i < nodes; ++i) {
        const double y = edges[panel] + width * (piece + unit_rule().y[i]) / pieces;
        finer.values.push_back(pieces == 1 ? law.values[panel * nodes + i] : y);
        finer.probabilities.push_back(pieces == 1 ? law.probabilities[panel * nodes + i]
                                                  : width / pieces * unit_rule().weight[i] *
                                                        interpolated_density(law, panel, y));
      }
    }
  }
  return finer;
}

}  // namespace detail

using namespace detail;

Channel density_channel(const Density& density, std::string name) {
  const std::vector<double>& points = density.breakpoints;
  require(static_cast<bool>(density.pdf), "the density is empty");
  require_input("cap", density.cap);
  require_within_limit("the cap of a density", static_cast<double>(density.cap), max_density_cap);
  require(points.size() >= 2, "breakpoints: {} given, but the two ends of the range of y are needed",
          points.size());
  require_output_values(points);

  Quadrature quadrature(density);
  for (std::size_t i = 1; i < points.size(); ++i) {
    require(points[i] > points[i - 1], "breakpoints must increase, but {} follows {}", points[i],
            points[i - 1]);
    const auto edge = [&](int k) {
      return std::lerp(points[i - 1], points[i], static_cast<double>(k) / first_panels);
    };
    for (int k = 0; k < first_panels; ++k) quadrature.cover(edge(k), edge(k + 1));
  }
  Matrix matrix = std::move(quadrature).finish();
  for (std::size_t u = 0; u < matrix.rows.size(); ++u) {
    const double total = std::accumulate(matrix.rows[u].begin(), matrix.rows[u].end(), 0.0);
    require(std::abs(total - 1) <= 1e-12,
            "the density for u = {} integrates to {}, not 1: widen the range of y, or add breakpoints at its "
            "peaks",
            u, total);
  }
  return matrix_channel(std::move(matrix), std::move(name));
}

}  // namespace antiphon
