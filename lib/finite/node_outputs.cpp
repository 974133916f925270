#include "finite/node_outputs.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "antiphon/error.hpp"
#include "channel/density.hpp"
#include "channel/mixture.hpp"
#include "channel/state.hpp"
#include "numerics/binomial.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {
namespace {

constexpr Depth output_depth = Depth::deepest;

/// A density's rule neglects panels that hold less than this.
constexpr double negligible_mass = 1e-17;

/// A density is put on panels of 1/20 of a standard deviation, which brackets the tail of a sum of n links to
/// within about 6%/√n. A long tail gets wider panels, so that there are not many more than 1024.
constexpr double panels_per_deviation = 20;
constexpr double most_panels = 1024;

}  // namespace

NodeOutputs::NodeOutputs(const Channel& channel, const Setting& setting, const Scores& scores)
    : theta_(input_law(setting).theta()), second_link_(setting.s > 1 ? theta_ : 0) {
  const Binomial law{setting.s, theta_};
  const Count chosen = std::min<Count>(setting.s, 2);
  const Shape& shape = state_of(channel).shape();
  if (shape.kind == RowKind::normal) {
    read_normal(channel, law, chosen);
  } else {
    LinkLaws laws = link_laws(channel, law, chosen, output_depth);
    scores_ = std::move(laws.values);
    given_ = std::move(laws.given);
  }
  require_within_limit("the number of output values that matter", static_cast<double>(scores_.size()),
                       max_node_outputs);
  if (shape.kind == RowKind::quadrature) read_density();
  if (shape.is_continuous()) return;
  for (std::size_t j = 0; j < scores_.size(); ++j) {
    const double score = scores.of_output(j, scores_[j]);
    const bool is_infinite =
        setting.rule == Rule::separate && (score == Scores::certain || score == Scores::impossible);
    scores_[j] = is_infinite ? std::copysign(HUGE_VAL, score) : score;
    // Only what the laws leave out anyway could give a linked excited node this score.
    for (Count links = 1; links <= chosen && scores_[j] == -HUGE_VAL; ++links) given_[links][j] = 0;
  }
}

void NodeOutputs::read_normal(const Channel& channel, Binomial law, Count chosen) {
  const ChannelState& state = state_of(channel);
  const Shape& shape = state.shape();
  const Weights others = weights(count_law(law, chosen), {0, shape.rows.last}, cut(output_depth));
  variance_ = shape.sigma * shape.sigma;
  given_.resize(chosen + 1);
  for (Count u = others.counts.first; u <= others.counts.last + chosen; ++u) {
    scores_.push_back(state.model()->mean(shape.rows.clamp(u)).value_or(0));
    for (Count links = 0; links <= chosen; ++links) {
      given_[links].push_back(others.counts.contains(u - links) ? others[u - links] : 0);
    }
  }
}

bool NodeOutputs::matters(std::size_t node) const {
  return std::ranges::any_of(given_, [&](const auto& masses) { return masses[node] > negligible_mass; });
}

void NodeOutputs::read_density() {
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (std::size_t j = 0; j < scores_.size(); ++j) {
    if (!matters(j)) continue;
    lowest = std::min(lowest, scores_[j]);
    highest = std::max(highest, scores_[j]);
  }
  const double widest =
      std::max(moments(marginal()).deviation / panels_per_deviation, (highest - lowest) / most_panels);
  const std::vector<double> nodes = scores_;
  for (std::vector<double>& masses : given_) {
    OutputLaw finer = on_narrower_panels({nodes, std::move(masses)}, widest);
    masses = std::move(finer.probabilities);
    scores_ = std::move(finer.values);
  }

  // With nodes at most h apart, a 16-point Gauss panel integrates frequencies up to 2/h to 1e-12. The sum of
  // two nodes' inputs doubles a frequency.
  double gap = 0;
  for (std::size_t j = 1; j < scores_.size(); ++j) {
    if (matters(j - 1) && matters(j)) gap = std::max(gap, std::abs(scores_[j] - scores_[j - 1]));
  }
  resolved_ = 1 / gap;
}

std::vector<Atom> NodeOutputs::mixture(std::array<double, 3> weights) const {
  std::vector<Atom> law;
  law.reserve(scores_.size());
  for (std::size_t j = 0; j < scores_.size(); ++j) {
    double mass = 0;
    for (std::size_t links = 0; links < given_.size(); ++links) mass += weights[links] * given_[links][j];
    if (mass > 0) law.push_back({scores_[j], mass, variance_});
  }
  return law;
}

std::vector<Atom> NodeOutputs::given_link(bool linked) const {
  return linked ? mixture({0, 1 - second_link_, second_link_}) : mixture({1 - second_link_, second_link_, 0});
}

std::vector<Atom> NodeOutputs::given_links(int links) const {
  std::array<double, 3> weights{};
  weights[links] = 1;
  return mixture(weights);
}

std::vector<Atom> NodeOutputs::marginal() const {
  return mixture({(1 - theta_) * (1 - second_link_),
                  theta_ * (1 - second_link_) + (1 - theta_) * second_link_, theta_ * second_link_});
}

double NodeOutputs::left_out() const { return cut(output_depth) * static_cast<double>(scores_.size()); }

Moments moments(const std::vector<Atom>& law, double copies) {
  double total = 0;
  double mean = 0;
  for (const Atom& y : law) {
    if (std::isinf(y.value)) continue;
    total += y.mass;
    mean += y.mass * y.value;
  }
  if (total == 0) return {0, 0};
  mean /= total;
  double variance = 0;
  for (const Atom& y : law) {
    if (!std::isinf(y.value)) variance += y.mass * ((y.value - mean) * (y.value - mean) + y.variance);
  }
  return {copies * mean, std::sqrt(copies * variance / total)};
}

// A group spans ⅛ of a standard deviation plus ⅛ of its distance from the mean.
std::vector<Atom> coarsened(std::vector<Atom> law) {
  law = merged(std::move(law));
  const Moments whole = moments(law);
  std::vector<Atom> groups;
  for (auto first = law.begin(); first != law.end();) {
    const double start = first->value;
    const double end =
        std::isinf(start) ? start : start + (whole.deviation + std::abs(start - whole.mean)) / 8;
    const auto last = std::ranges::upper_bound(first, law.end(), end, {}, &Atom::value);
    const auto [mean, deviation] = moments({first, last});
    groups.push_back({std::isinf(start) ? start : mean, 0, deviation * deviation});
    for (; first != last; ++first) groups.back().mass += first->mass;
  }
  return groups;
}

std::vector<double> few_sums(std::vector<Atom> law, Count n) {
  // Up to this many, the bound can be tried between each two.
  constexpr double most_sums = 64;
  if (law.front().variance > 0) return {};
  std::erase_if(law, [](const Atom& y) { return y.value == 0 || std::isinf(y.value); });
  if (log_choose(n + std::ssize(law), n) > std::log(most_sums)) return {};
  std::vector<double> sums{0};
  std::vector<Count> terms{0};
  for (const Atom& y : law) {
    for (std::size_t i = 0, before = sums.size(); i < before; ++i) {
      for (Count copies = 1; terms[i] + copies <= n; ++copies) {
        sums.push_back(sums[i] + static_cast<double>(copies) * y.value);
        terms.push_back(terms[i] + copies);
      }
    }
  }
  std::ranges::sort(sums);
  sums.erase(std::ranges::unique(sums).begin(), sums.end());
  return sums;
}

}  // namespace antiphon::detail
