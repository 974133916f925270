#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "antiphon/input_law.hpp"
#include "numerics/range.hpp"

namespace antiphon::detail {

/// How far into the tails a table of the channel goes, and how fine the grid for a density is.
/// A small capacity comes from far in the tails, so a calculation starts shallow and deepens as it must.
enum class Depth { shallow, moderate, fairly_deep, deep, deepest };

inline constexpr std::size_t depth_count = 5;

constexpr std::size_t index(Depth depth) { return static_cast<std::size_t>(depth); }

/// The next depth, for any but the deepest.
constexpr Depth deeper(Depth depth) { return static_cast<Depth>(index(depth) + 1); }

inline constexpr std::array<double, depth_count> cuts{1e-18, 1e-27, 1e-45, 1e-135, 1e-300};
inline constexpr std::array<double, depth_count> cuts_in_nats{41.5, 62.2, 103.7, 310.9, 690.8};

/// Probabilities below this may be left out.
constexpr double cut(Depth depth) { return cuts[index(depth)]; }

/// −log cut(depth), rounded up.
constexpr double cut_nats(Depth depth) { return cuts_in_nats[index(depth)]; }

/// The last row of a channel that never saturates: above every input, and safe to add to.
inline constexpr Count unbounded = Count{1} << 62;

/// What a row is, for code that samples it or sums copies of it exactly.
enum class RowKind {
  listed,      ///< finitely many outputs
  poisson,     ///< Poisson(mean(u))
  normal,      ///< Normal(mean(u), sigma²)
  quadrature,  ///< a user's density, known only at the nodes of a quadrature rule
};

/// The facts about a channel that hold for all its rows.
struct Shape {
  RowKind kind = RowKind::listed;
  /// Inputs outside this range have the row of its nearer end. Its first two rows are equal unless it starts
  /// at 0, so that clamping V to it also gives the right row for V + 1.
  Range rows{};
  /// The values of the outputs. Only the additive families keep no such list.
  std::vector<double> values{};
  /// Whether the last output is a missing observation.
  bool has_missing = false;
  /// For RowKind::normal.
  double sigma = 0;
  /// For a family whose rows change smoothly and in one direction: the inputs, in increasing order, near
  /// which they may change quickly. Soon after the last (which may be `unbounded`) the capacity only falls.
  /// Empty when any row may differ from its neighbours.
  std::vector<double> landmarks{};

  /// For rows that approach their limit as exp(−(u − settling_from)/settling_width), and otherwise 0.
  double settling_from = 0;
  double settling_width = 0;

  /// The part of `rows` after which none differs from the last by more than the cut.
  Range distinct_rows(Depth depth) const {
    const double last = settling_from + cut_nats(depth) * settling_width + 2;
    // Past 2^52 that sum would be rounded by more than its margin.
    if (settling_width == 0 || last >= std::min(static_cast<double>(rows.last), 0x1p52)) return rows;
    return {rows.first, std::max(static_cast<Count>(last), std::min(rows.first + 1, rows.last))};
  }

  /// The adder, Poisson and Gaussian families, whose mean output is linear in u up to a cap.
  bool is_additive() const { return values.empty(); }
  bool is_continuous() const { return kind == RowKind::normal || kind == RowKind::quadrature; }
  /// Whether a row has outputs without end, so that a table of it depends on the depth.
  bool has_tails() const { return kind == RowKind::poisson || kind == RowKind::normal; }
};

/// p(y|u) and its mixtures are as smooth as bells of these widths, or 0 where they may be rough.
struct Widths {
  double in_input = 0;
  double in_output = 0;
};

/// p(y|u) as one family computes it. Outputs are numbered by integers, and u lies in `shape().rows`.
class Model {
 public:
  explicit Model(Shape shape) : shape_(std::move(shape)) {}
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  virtual ~Model() = default;

  const Shape& shape() const { return shape_; }

  /// The outputs that matter in row u. Both ends move one way as u grows.
  virtual Range support(Count /*u*/, Depth /*depth*/) const { return {0, std::ssize(shape_.values) - 1}; }

  /// The part of the support that is not far out in the row's tails.
  virtual Range bulk(Count u, Depth depth) const { return support(u, depth); }

  /// The value y of an output.
  virtual double value(Count output, Depth /*depth*/) const {
    return shape_.values.empty() ? static_cast<double>(output)
                                 : shape_.values[static_cast<std::size_t>(output)];
  }

  /// Writes p(·|u) over `support(u, depth)`, which begins at `first`, each cell to full relative accuracy.
  virtual void fill_row(Count u, Depth depth, Count first, std::span<double> row) const = 0;

  /// p(y|last) − p(y|first), given those two rounded cells, when they are so close that their difference has
  /// lost digits. Cells that are exact as given need no more than the default.
  virtual double small_step(Range /*from_to*/, Count /*output*/, Depth /*depth*/, double here,
                            double next) const {
    return next - here;
  }

  /// How smooth the rows of these inputs are. Only where they are smooth in the input can a step span several
  /// inputs, and only where they are smooth in the output is a single `cell` asked for.
  virtual Widths widths(Range /*inputs*/) const { return {}; }
  virtual double cell(Count /*u*/, Count /*output*/) const { return no_value; }

  /// E[y|u] and E[y|u+1] − E[y|u] below the last row, for Poisson and normal rows.
  virtual std::optional<double> mean(Count /*u*/) const { return std::nullopt; }
  virtual std::optional<double> mean_step() const { return std::nullopt; }

 private:
  Shape shape_;
};

}  // namespace antiphon::detail
