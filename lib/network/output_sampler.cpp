#include "network/output_sampler.hpp"

#include <algorithm>
#include <cmath>

#include "antiphon/limits.hpp"
#include "antiphon/network.hpp"
#include "channel/state.hpp"
#include "numerics/deviance.hpp"
#include "numerics/random/variates.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {
namespace {

/// What a row leaves out at this depth is rarer than one in 2⁶⁴.
constexpr Depth depth = Depth::fairly_deep;

/// Past these, a draw for each node is quicker than a row of bits for each input, and a Poisson variate is
/// quicker than setting up its tables.
constexpr Count most_inputs_for_bits = 32;
constexpr double most_poisson_cells = 1e5;

}  // namespace

OutputSampler::OutputSampler(Channel channel, Count max_input)
    : channel_(std::move(channel)),
      model_(state_of(channel_).model().get()),
      kind_(model_->shape().kind),
      rows_(model_->shape().rows.clamp(Range{0, max_input})),
      sigma_(model_->shape().sigma),
      values_(channel_.values()) {
  state_of(channel_).require_rows_up_to(max_input);
  if (kind_ == RowKind::poisson) {
    const double largest = std::max(mean(rows_.first), mean(rows_.last));
    require_within_limit("the largest mean output of a simulated channel", largest, max_simulated_mean);
    // A row reaches about 15 standard deviations each way, and 50 cells more at a small mean.
    if (static_cast<double>(rows_.size()) * (50 + 30 * std::sqrt(largest)) <= most_poisson_cells) read_rows();
  } else if (kind_ != RowKind::normal) {
    if (kind_ == RowKind::quadrature) nodes_ = model_->shape().values;
    read_rows();
  }
}

void OutputSampler::read_rows() {
  const auto rows = static_cast<double>(rows_.size());
  require_within_limit("the number of a simulated channel's rows", rows, max_inputs);
  require_within_limit("the number of a simulated channel's cells",
                       rows * static_cast<double>(model_->support(rows_.last, depth).size()), max_cells);
  for (Count u = rows_.first; u <= rows_.last; ++u) {
    const Range support = model_->support(u, depth);
    Row& row = listed_.emplace_back(Row{support.first, std::vector<double>(support.size())});
    model_->fill_row(u, depth, support.first, row.p);
    tables_.add(row.first, row.p);
  }
  const auto is_binary = [](const Row& row) { return row.first == 0 && row.p.size() == 2; };
  if (nodes_.empty() && rows_.last < most_inputs_for_bits &&
      std::all_of(listed_.begin(), listed_.end(), is_binary)) {
    for (const Row& row : listed_) firing_.emplace_back(Chance(row.p[1], row.p[0]));
  }
}

double OutputSampler::draw(Count u, Random& random) const {
  u = rows_.clamp(u);
  if (!listed_.empty()) return outcome_at(tables_.draw(u - rows_.first, random));
  if (kind_ == RowKind::normal) return static_cast<double>(u) + sigma_ * draw_normal(random);
  return static_cast<double>(draw_poisson(mean(u), random));
}

std::vector<double> OutputSampler::draw(std::span<const Count> inputs, Random& random) const {
  std::vector<double> outcomes(inputs.size());
  if (kind_ != RowKind::normal) {
    std::ranges::transform(inputs, outcomes.begin(), [&](Count u) { return draw(u, random); });
    return outcomes;
  }
  draw_normals(outcomes, random);
  for (std::size_t k = 0; k < inputs.size(); ++k)
    outcomes[k] = static_cast<double>(std::min(inputs[k], rows_.last)) + sigma_ * outcomes[k];
  return outcomes;
}

double OutputSampler::value(double outcome) const {
  return values_.empty() ? outcome : values_[static_cast<std::size_t>(outcome)];
}

double OutputSampler::outcome_of(double y, std::string_view what) const {
  const bool has_missing = model_->shape().has_missing;
  if (std::isnan(y)) return has_missing ? static_cast<double>(values_.size() - 1) : y;
  const auto require_output = [&](bool is_one) {
    require(is_one, "{} is {}, which is not the value of exactly one output of {}", what, y, channel_.name());
  };
  require_output(std::abs(y) <= max_output_value);
  if (values_.empty()) {
    require_output(channel_.is_continuous() || (y >= 0 && y <= 0x1p53 && y == std::floor(y)));
    return y;
  }
  const auto observed = std::span(values_).first(values_.size() - (has_missing ? 1 : 0));
  require_output(std::ranges::count(observed, y) == 1);
  return static_cast<double>(std::ranges::find(observed, y) - observed.begin());
}

double OutputSampler::log_likelihood(double outcome, Count u) const {
  if (std::isnan(outcome)) return 0;
  u = rows_.clamp(u);
  if (kind_ == RowKind::poisson) {
    const double centre = mean(u);
    return centre == 0 && outcome > 0 ? -HUGE_VAL : -deviance(outcome, centre);
  }
  if (kind_ == RowKind::normal) {
    // Against the row of mean 0, so that a large σ does not drown the differences between rows.
    const auto centre = static_cast<double>(u);
    return centre * (outcome - centre / 2) / (sigma_ * sigma_);
  }
  if (nodes_.size() < 2) return listed_log_likelihood(nodes_.empty() ? static_cast<Count>(outcome) : 0, u);
  // Between two nodes, whose weights are the same for every u. At a support's edge the nearer counts.
  const auto above = std::upper_bound(nodes_.begin() + 1, nodes_.end() - 1, outcome);
  const double part = std::clamp((outcome - above[-1]) / (above[0] - above[-1]), 0.0, 1.0);
  const double left = listed_log_likelihood(above - nodes_.begin() - 1, u);
  const double right = listed_log_likelihood(above - nodes_.begin(), u);
  if (std::min(left, right) == -HUGE_VAL) return part > 0.5 ? right : left;
  return std::lerp(left, right, part);
}

double OutputSampler::listed_log_likelihood(Count output, Count u) const {
  const auto& [first, p] = row(u);
  const Count cell = output - first;
  return cell >= 0 && cell < std::ssize(p) ? std::log(p[cell]) : -HUGE_VAL;
}

void OutputSampler::draw_bits(const BitMatrix& links, std::span<const Count> excited, Random& random,
                              std::span<Word> outcomes) const {
  const std::size_t words = links.row_words();
  const std::size_t top = rows_.last;
  // Row u marks the columns whose input is at least u. Row 0, which would mark all, ends as a spare.
  BitRow at_least((top + 1) * words);
  std::fill_n(at_least.begin(), words, ~Word{0});
  for (const Count j : excited) {
    const Word* const row = links.row_start(j);
    for (std::size_t u = top; u > 0; --u) {
      Word* const level = &at_least[u * words];
      const Word* const below = level - words;
      for (std::size_t w = 0; w < words; ++w) level[w] |= below[w] & row[w * BitMatrix::band_rows];
    }
  }
  const std::span<Word> drawn(at_least.data(), words);
  firing_.front().fill_row(outcomes, links.columns(), random);
  for (std::size_t i = 1; i < firing_.size(); ++i) {
    const Word* const reached = &at_least[(rows_.first + i) * words];
    firing_[i].fill(drawn, random);
    for (std::size_t w = 0; w < words; ++w) outcomes[w] ^= (outcomes[w] ^ drawn[w]) & reached[w];
  }
}

}  // namespace antiphon::detail
