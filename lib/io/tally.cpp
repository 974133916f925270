#include "io/tally.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "antiphon/measured.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {
namespace {

/// What a matrix may be off by in any case, since sums of doubles round too.
constexpr double least_slack = 1e-9;

int leading_place(double value) { return static_cast<int>(std::floor(std::log10(value))); }

}  // namespace

void Rounding::note(const PrintedNumber& number) {
  decimals_ = std::max(decimals_, number.decimals);
  if (number.value == 0 || number.decimals <= 0) return;
  const int digits = number.decimals + leading_place(number.value) + 1;
  if (digits > digits_) with_all_digits_ = 0;
  digits_ = std::max(digits_, digits);
  with_all_digits_ += digits == digits_ ? 1 : 0;
  ++above_zero_;
}

double Rounding::slack(double cell) const {
  // Formats such as %g and %.3e keep a number of digits, so their large cells have fewer decimals.
  const bool keeps_digits = digits_ >= 3 && 2 * with_all_digits_ > above_zero_;
  const int decimals = keeps_digits && cell > 0 ? digits_ - 1 - leading_place(cell) : decimals_;
  return decimals_ == 0 ? 0 : 0.5 * std::pow(10.0, -std::min(decimals, decimals_));
}

void Tally::add(Count line, Level level, double y, const PrintedNumber& amount) {
  if (amount.value < 0) {
    reader_.fail(line,
                 fmt::format("{} is negative, so it is neither a count nor a probability", amount.value));
  }
  const std::size_t j = column(line, y);
  Row& target = row(line, level);
  if (target.cells.size() <= j) target.cells.resize(j + 1, -1);
  if (target.cells[j] >= 0 && first_repeat_ == 0) first_repeat_ = line;
  target.cells[j] = std::max(target.cells[j], 0.0) + amount.value;
  target.sum += amount.value;

  if (amount.decimals == 0) return;
  rounding_.note(amount);
  per_cent_signs_ |= amount.per_cent;
  if (first_fraction_ == 0 && amount.value != std::floor(amount.value)) {
    first_fraction_ = line;
    fraction_ = amount.value;
  }
}

Tally::Row& Tally::row(Count line, Level level) {
  const auto u = static_cast<std::size_t>(level.u);
  if (u >= rows_.size()) {
    require_within_limit(
        fmt::format("{}, line {}: the number of levels up to u = {}", reader_.name(), line, u),
        static_cast<double>(u) + 1, max_measured_levels);
    rows_.resize(u + 1);
    require_room(line);
  }
  Row& found = rows_[u];
  if (found.line == 0) found = {.cells = {}, .line = line, .open_ended = level.open_ended};
  if (found.open_ended != level.open_ended) {
    reader_.fail(line, fmt::format("u is {0} here or on line {1}, and {0}+ on the other; use one label", u,
                                   found.line));
  }
  return found;
}

std::size_t Tally::column(Count line, double y) {
  const auto whole =
      y >= 0 && y < static_cast<double>(small_columns_.size()) ? static_cast<std::size_t>(y) : 0;
  const bool is_small = static_cast<double>(whole) == y;
  if (is_small && small_columns_[whole] != 0) return small_columns_[whole] - 1;
  const auto [entry, is_new] = columns_.try_emplace(y, values_.size());
  if (is_new) {
    values_.push_back(y);
    require_room(line);
  }
  if (is_small) small_columns_[whole] = entry->second + 1;
  return entry->second;
}

void Tally::require_room(Count line) const {
  const double cells = static_cast<double>(rows_.size()) * static_cast<double>(values_.size());
  if (cells <= max_measured_cells) return;
  require_within_limit(
      fmt::format("{}, line {}: the number of levels times distinct outputs", reader_.name(), line), cells,
      max_measured_cells);
}

Count Tally::line_of(Count u) const {
  return u < std::ssize(rows_) ? rows_[static_cast<std::size_t>(u)].line : 0;
}

/// 1 for probabilities, 100 for percentages without signs, and 0 for counts.
double Tally::expected_sum() const {
  if (per_cent_signs_) return 1;
  if (amounts_ == Role::count) return 0;
  std::vector<double> sums = row_sums();
  if (sums.empty()) return 0;
  const bool stated = amounts_ == Role::probability || amounts_ == Role::per_cent;
  if (!stated && first_fraction_ == 0) return std::ranges::max(sums) == 1 ? 1 : 0;
  // The middle row speaks for the file, so that one bad row is the one that gets the blame.
  std::ranges::sort(sums);
  const double typical = sums[(sums.size() - 1) / 2];
  if (std::abs(typical - 100) < 5) return 100;
  return stated || typical < 5 || looks_transposed() ? 1 : 0;
}

bool Tally::holds_counts() const { return expected_sum() == 0; }

std::vector<double> Tally::column_sums() const {
  std::vector<double> sums(values_.size());
  for (const Row& row : rows_) {
    for (std::size_t j = 0; j < row.cells.size(); ++j) sums[j] += std::max(row.cells[j], 0.0);
  }
  return sums;
}

std::vector<double> Tally::row_sums() const {
  std::vector<double> sums;
  for (const Row& row : rows_) {
    if (row.line != 0) sums.push_back(row.sum);
  }
  return sums;
}

bool Tally::looks_transposed() const {
  const std::vector<double> sums = column_sums();
  const std::vector<double> across = row_sums();
  if (sums.size() < 2 || across.size() < 2) return false;
  const double slack = first_fraction_ == 0 ? 0 : 2 * rounding_.slack(sums[0] / 2);
  const auto spread = [](const std::vector<double>& all) {
    return std::ranges::max(all) - std::ranges::min(all);
  };
  return spread(sums) <= least_slack + slack * static_cast<double>(across.size()) &&
         spread(across) > spread(sums) + least_slack;
}

std::string Tally::hint() const {
  return looks_transposed() ? fmt::format("; the columns have equal sums, so {}", transposed_advice) : "";
}

void Tally::require_every_level() const {
  require(!rows_.empty(), "{} has no rows of data", reader_.name());
  for (std::size_t u = 0; u < rows_.size(); ++u) {
    if (rows_[u].line == 0) {
      const auto is_given = [](const Row& row) { return row.line != 0; };
      const auto next = std::find_if(rows_.begin() + static_cast<std::ptrdiff_t>(u), rows_.end(), is_given);
      reader_.fail(next->line, fmt::format("there is u = {} but no u = {}; every level from 0 up is needed{}",
                                           next - rows_.begin(), u, hint()));
    }
    if (rows_[u].open_ended && u + 1 < rows_.size()) {
      reader_.fail(rows_[u].line, fmt::format("u = {}+ stands for all larger inputs, but line {} has u = {}",
                                              u, rows_.back().line, rows_.size() - 1));
    }
    if (rows_[u].sum == 0) {
      reader_.fail(rows_[u].line, fmt::format("u = {} has no trials: all its cells are 0{}", u, hint()));
    }
  }
}

void Tally::require_counts() const {
  if (first_fraction_ != 0) {
    reader_.fail(first_fraction_,
                 fmt::format("{} is not a whole count, and {}", fraction_,
                             amounts_ == Role::count ? "the heading says count, not p"
                                                     : "the rows do not sum to 1 as probabilities"));
  }
  const Row& largest = *std::ranges::max_element(rows_, {}, &Row::sum);
  require_within_limit(fmt::format("{}, line {}: the number of trials", reader_.name(), largest.line),
                       largest.sum, max_measured_trials);
}

void Tally::require_probabilities() const {
  if (first_repeat_ != 0) reader_.fail(first_repeat_, "this u and y have a probability already");
  const double expected = expected_sum();
  const auto is_whole_law = [&](double sum) { return std::abs(sum - expected) <= least_slack * expected; };
  const bool columns_are_laws = values_.size() > 1 && std::ranges::all_of(column_sums(), is_whole_law);
  for (std::size_t u = 0; u < rows_.size(); ++u) {
    const Row& row = rows_[u];
    double slack = 0;
    for (std::size_t j = 0; j < values_.size(); ++j) {
      const double cell = j < row.cells.size() ? std::max(row.cells[j], 0.0) : 0;
      // A printed 0 may have been rounded down, but never up.
      if (cell > 0 || row.sum < expected) slack += rounding_.slack(cell);
    }
    const double error = std::abs(row.sum - expected);
    // Only if every cell was a tie can the error equal the slack. With one decimal a mistake is likelier.
    const bool is_explained =
        slack < 0.05 * expected ? error <= slack + least_slack : error < slack - least_slack;
    if (error <= least_slack * expected || (is_explained && !columns_are_laws)) continue;
    reader_.fail(row.line,
                 fmt::format("the row of u = {} sums to {:.12g}, which is too far from {} for rounding{}", u,
                             row.sum, expected, hint()));
  }
}

Matrix Tally::matrix() const {
  require_every_level();
  const bool counted = holds_counts();
  counted ? require_counts() : require_probabilities();

  Matrix matrix{.values = values_, .saturates = rows_.back().open_ended};
  std::ranges::sort(matrix.values);
  std::vector<std::size_t> order;
  order.reserve(values_.size());
  for (const double y : matrix.values) order.push_back(columns_.at(y));
  for (const Row& row : rows_) {
    std::vector<double>& law = matrix.rows.emplace_back();
    for (const std::size_t j : order) law.push_back(j < row.cells.size() ? std::max(row.cells[j], 0.0) : 0);
    // Summed in the order of y, so that the order of the file does not touch the last digit.
    const double sum = std::accumulate(law.begin(), law.end(), 0.0);
    for (double& cell : law) cell /= sum;
    if (counted) matrix.trials.push_back(static_cast<Count>(sum));
  }
  return matrix;
}

}  // namespace antiphon::detail
