// Channels whose rows the user lists, in a matrix or through a callable.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "antiphon/families.hpp"
#include "antiphon/limits.hpp"
#include "channel/make.hpp"
#include "numerics/require.hpp"
#include "numerics/sum.hpp"

namespace antiphon {
namespace detail {
namespace {

/// Checks that `row` is a law on `outputs` outputs, and returns what to divide it by.
double checked_total(std::span<const double> row, std::size_t outputs, Count u) {
  require(!row.empty(), "the row for u = {} is empty", u);
  require(row.size() == outputs, "the row for u = {} has {} outputs, but the first has {}", u, row.size(),
          outputs);
  for (const double p : row) {
    require(p >= 0 && p <= 1 + 1e-9, "the row for u = {} holds {}, which is not a probability", u, p);
  }
  const double total = accurate_sum(row);
  require(std::abs(total - 1) <= 1e-9,
          "the row for u = {} sums to {}, not 1; rows are inputs and columns outputs", u, total);
  // Dividing by a total that is 1 but for rounding would only blur the differences between close rows.
  return std::abs(total - 1) < 1e-15 ? 1 : total;
}

void copy_row(std::span<const double> from, std::span<double> to, Count u) {
  const double total = checked_total(from, to.size(), u);
  std::ranges::transform(from, to.begin(), [total](double p) { return p / total; });
}

std::vector<double> counting_values(std::size_t outputs) {
  std::vector<double> values(outputs);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

class MatrixModel final : public Model {
 public:
  explicit MatrixModel(std::shared_ptr<const Matrix> matrix)
      : Model(shape_of(*matrix)), matrix_(std::move(matrix)) {}

  void fill_row(Count u, Depth /*depth*/, Count /*first*/, std::span<double> row) const override {
    copy_row(matrix_->rows[u], row, u);
  }

 private:
  static Shape shape_of(const Matrix& matrix) {
    return {.kind = matrix.continuous ? RowKind::quadrature : RowKind::listed,
            .rows = {0, std::ssize(matrix.rows) - 1},
            .values = matrix.values};
  }

  std::shared_ptr<const Matrix> matrix_;
};

class CallableModel final : public Model {
 public:
  CallableModel(std::function<std::vector<double>(Count)> row, std::size_t outputs)
      : Model({.rows = {0, unbounded}, .values = counting_values(outputs)}), row_(std::move(row)) {}

  void fill_row(Count u, Depth /*depth*/, Count /*first*/, std::span<double> row) const override {
    copy_row(row_(u), row, u);
  }

 private:
  std::function<std::vector<double>(Count)> row_;
};

void require_matrix_size(double rows, std::size_t outputs) {
  require_within_limit("the number of rows", rows, max_inputs);
  require_within_limit("the number of cells in the matrix", rows * static_cast<double>(outputs), max_cells);
}

}  // namespace
}  // namespace detail

using namespace detail;

Channel matrix_channel(Matrix matrix, std::string name) {
  require(!matrix.rows.empty(), "the matrix has no rows");
  const std::size_t outputs = matrix.rows.front().size();
  require_matrix_size(static_cast<double>(matrix.rows.size()), outputs);
  for (Count u = 0; u < std::ssize(matrix.rows); ++u) checked_total(matrix.rows[u], outputs, u);
  if (matrix.values.empty()) matrix.values = counting_values(outputs);
  require(matrix.values.size() == outputs, "values: {} given, but the matrix has {} outputs",
          matrix.values.size(), outputs);
  require_output_values(matrix.values);
  require(matrix.trials.empty() || matrix.trials.size() == matrix.rows.size(),
          "trials: {} given, but the matrix has {} rows", matrix.trials.size(), matrix.rows.size());
  for (const Count trials : matrix.trials) require(trials > 0, "trials = {} must be at least 1", trials);

  const auto shared = std::make_shared<const Matrix>(std::move(matrix));
  return ChannelState::channel(
      {.name = std::move(name), .model = std::make_shared<MatrixModel>(shared), .matrix = shared});
}

Channel callable_channel(std::function<std::vector<double>(Count)> row, std::optional<Count> cap,
                         std::string name) {
  require(static_cast<bool>(row), "the callable is empty");
  Matrix matrix{.rows = {row(0)}, .saturates = true};
  const std::size_t outputs = matrix.rows.front().size();
  checked_total(matrix.rows.front(), outputs, 0);
  if (!cap) {
    return ChannelState::channel(
        {.name = std::move(name), .model = std::make_shared<CallableModel>(std::move(row), outputs)});
  }

  require_input("cap", *cap);
  require_matrix_size(static_cast<double>(*cap) + 1, outputs);
  for (Count u = 1; u <= *cap; ++u) matrix.rows.push_back(row(u));
  return matrix_channel(std::move(matrix), std::move(name));
}

}  // namespace antiphon
