#include "optimum/best_law.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "capacity/fast/rows.hpp"
#include "numerics/deviance.hpp"
#include "numerics/require.hpp"
#include "numerics/sum.hpp"

namespace antiphon::detail {
namespace {

constexpr double gap_wanted = 1e-10;
constexpr int max_steps = 300;
constexpr int max_halvings = 40;

// The usual settings of an interior-point method. They change its speed, and not its answer.
constexpr double share_to_boundary = 0.995;  ///< the most that a step may take from a value
constexpr double least_slack = 0.1;          ///< at the start, and as a share of the true gap afterwards
constexpr double fastest_shrink = 0.02;      ///< of μ in one step
constexpr double slowest_shrink = 0.5;

/// A symmetric positive definite matrix whose entries vanish `width` or more places from the diagonal.
/// GSL's banded Cholesky would abort on a pivot that rounding has made negative.
class BandMatrix {
 public:
  BandMatrix(std::size_t size, std::size_t width) : size_(size), width_(width), entries_(size * width) {}

  double& diagonal(std::size_t i) { return entries_[i * width_]; }

  /// Adds factor·aaᵀ, where a starts at row `first` and is no longer than the width.
  void add_square(std::size_t first, std::span<const double> a, double factor = 1) {
    if (!a.empty()) add_outer_product(a, factor, &diagonal(first), width_);
  }

  /// Gaussian elimination, which needs no pivoting here. No pivot is let fall below its own rounding error.
  void factorize() {
    std::vector<double> least(size_);
    for (std::size_t i = 0; i < size_; ++i) least[i] = 1e-15 * diagonal(i);
    for (std::size_t i = 0; i < size_; ++i) {
      diagonal(i) = std::max(diagonal(i), least[i]);
      add_square(i + 1, beside_diagonal(i), -1 / diagonal(i));
    }
  }

  /// Solves for a right-hand side in place, after `factorize`.
  void solve(std::span<double> x) {
    for (std::size_t i = 0; i < size_; ++i) {
      const double scale = x[i] / diagonal(i);
      const std::span<const double> row = beside_diagonal(i);
      for (std::size_t j = 0; j < row.size(); ++j) x[i + 1 + j] -= scale * row[j];
    }
    for (std::size_t i = size_; i-- > 0;) {
      const std::span<const double> row = beside_diagonal(i);
      x[i] =
          (x[i] - std::transform_reduce(row.begin(), row.end(), x.subspan(i + 1).begin(), 0.0)) / diagonal(i);
    }
  }

 private:
  std::span<const double> beside_diagonal(std::size_t i) const {
    return std::span(entries_).subspan(i * width_ + 1, std::min(width_, size_ - i) - 1);
  }

  std::size_t size_;
  std::size_t width_;
  std::vector<double> entries_;  ///< each row from its diagonal on
};

std::size_t band_width(const ChosenRows& rows) {
  std::size_t width = 1;
  for (const ChosenRows::Output& output : rows.outputs()) width = std::max(width, output.size);
  return width;
}

/// −∇²I/scale = Σ_y p(y|u) p(y|v)/(P(y)·scale), as it acts on changes that keep the sum of the law.
/// On those a constant may be taken from any column, and taking P keeps the digits of a weak channel.
BandMatrix curvature(const ChosenRows& rows, const ChosenRows::Mixture& mixture, double scale) {
  const std::size_t width = band_width(rows);
  BandMatrix matrix(rows.size(), width);
  std::vector<double> column;
  for (std::size_t j = 0; j < rows.outputs().size(); ++j) {
    const ChosenRows::Output& output = rows.outputs()[j];
    const bool is_full = output.size == rows.size();
    const double centre = is_full ? mixture.shift[j] : 0;
    const double factor = 1 / (std::sqrt(std::max(mixture.p[j], tiny)) * std::sqrt(scale));
    column.clear();
    for (const double cell : is_full ? rows.offsets(output) : rows.cells(output))
      column.push_back((cell - centre) * factor);
    matrix.add_square(output.first, column);
  }
  // That leaves the matrix singular along the law itself, which a constant added to every entry mends.
  if (width == rows.size()) matrix.add_square(0, std::vector<double>(width, 1));
  return matrix;
}

/// The longest step, up to 1, that keeps every value above a small part of what it was.
double longest_step(std::span<const double> values, std::span<const double> changes) {
  double length = 1;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (changes[i] < 0) length = std::min(length, -share_to_boundary * values[i] / changes[i]);
  }
  return length;
}

/// At the optimum each row has D + z = C, where the slack z ≥ 0 vanishes wherever the law x does not.
/// The search follows x·z = μ down to 0. All nats are in units of `scale_`.
class InteriorPoint {
 public:
  explicit InteriorPoint(const ChosenRows& rows)
      : rows_(rows),
        at_(rows, std::vector<double>(rows.size(), 1 / static_cast<double>(rows.size()))),
        scale_(at_.upper) {
    for (const double divergence : at_.divergences) slack_.push_back(1 + least_slack - divergence / scale_);
  }

  const BoundedLaw& at() const { return at_; }

  void step() {
    // The slacks may not run far ahead of the true gap, or the law would be pinned to its boundary too soon.
    const double gap = std::max(mean_under(at_.law, slack_), least_slack * (at_.upper - at_.lower) / scale_);
    const double mu = shrink_ * gap / static_cast<double>(rows_.size());
    const std::vector<double> change = direction(mu);
    std::vector<double> slack_change(change.size());
    for (std::size_t i = 0; i < change.size(); ++i)
      slack_change[i] = (mu - slack_[i] * change[i]) / at_.law[i] - slack_[i];

    const double slack_length = longest_step(slack_, slack_change);
    for (std::size_t i = 0; i < change.size(); ++i) slack_[i] += slack_length * slack_change[i];
    const double shortfall = 1 - std::min(move(change, mu), slack_length);
    shrink_ = std::clamp(shortfall * shortfall, fastest_shrink, slowest_shrink);
  }

 private:
  std::vector<double> direction(double mu) const {
    BandMatrix matrix = curvature(rows_, at_.mixture, scale_);
    const double level = at_.lower / scale_ + mu * static_cast<double>(rows_.size());
    std::vector<double> change(rows_.size());
    std::vector<double> normal(rows_.size(), 1);
    for (std::size_t i = 0; i < change.size(); ++i) {
      matrix.diagonal(i) += slack_[i] / at_.law[i];
      change[i] = at_.divergences[i] / scale_ - level + mu / at_.law[i];
    }
    matrix.factorize();
    matrix.solve(change);
    matrix.solve(normal);
    const double excess =
        std::reduce(change.begin(), change.end()) / std::reduce(normal.begin(), normal.end());
    for (std::size_t i = 0; i < change.size(); ++i) change[i] -= excess * normal[i];
    return change;
  }

  /// Goes as far as raises I + μ Σ log x, up to the rounding of I, and returns the length. If no length
  /// does, it stays, and the cap on the steps reports that.
  double move(std::span<const double> change, double mu) {
    double length = longest_step(at_.law, change);
    for (int i = 0; i < max_halvings; ++i, length /= 2) {
      std::vector<double> law(change.size());
      for (std::size_t u = 0; u < law.size(); ++u) law[u] = at_.law[u] + length * change[u];
      BoundedLaw tried(rows_, std::move(law));
      double barrier = 0;
      for (std::size_t u = 0; u < change.size(); ++u) barrier += std::log(tried.law[u] / at_.law[u]);
      if ((tried.lower - at_.lower) / scale_ + mu * barrier >= -1e-13 * at_.lower / scale_) {
        at_ = std::move(tried);
        return length;
      }
    }
    return 0;
  }

  const ChosenRows& rows_;
  BoundedLaw at_;
  double scale_;
  std::vector<double> slack_;
  double shrink_ = 0.1;
};

}  // namespace

BoundedLaw::BoundedLaw(const ChosenRows& rows, std::vector<double> probabilities)
    : law(std::move(probabilities)) {
  const double sum = accurate_sum(law);
  for (double& probability : law) probability /= sum;
  mixture = rows.mix(law);
  divergences = rows.divergences(mixture);
  lower = mean_under(law, divergences);
  upper = std::max(std::ranges::max(divergences), lower);
}

double newton_work(const ChosenRows& rows) {
  const auto square = [](std::size_t size) { return static_cast<double>(size) * static_cast<double>(size); };
  double work = static_cast<double>(rows.size()) * square(band_width(rows)) / 3;
  for (const ChosenRows::Output& output : rows.outputs()) work += square(output.size) / 2;
  return work;
}

BoundedLaw best_law(const ChosenRows& rows, const Execution& execution) {
  InteriorPoint search(rows);
  for (int steps = 0; !search.at().is_within(gap_wanted); ++steps) {
    const double gap = (search.at().upper - search.at().lower) / search.at().upper;
    if (steps == max_steps) {
      throw NotConverged(fmt::format(
          "the bounds on the Shannon capacity still differ by {:.1e} after {} steps", gap, steps));
    }
    report_progress(execution, std::log(gap) / std::log(gap_wanted));
    search.step();
  }
  return search.at();
}

}  // namespace antiphon::detail
