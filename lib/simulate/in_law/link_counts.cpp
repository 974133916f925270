#include "simulate/in_law/link_counts.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace antiphon::detail {
namespace {

/// The most combinations of a weight, an excited node and an input so far.
constexpr double most_states = 4e6;

/// P(weight | u) for each weight and each input u up to the last row. Nothing if there are too many.
std::map<double, std::vector<double>> weight_laws(const TrialSetup& setup, double most_weights) {
  std::map<double, std::vector<double>> laws;
  const auto inputs = static_cast<std::size_t>(setup.sampler.rows().last + 1);
  for (std::size_t u = 0; u < inputs; ++u) {
    const OutputSampler::Row& row = setup.sampler.row(static_cast<Count>(u));
    for (std::size_t i = 0; i < row.p.size(); ++i) {
      if (row.p[i] == 0) continue;
      const double weight = setup.weight(setup.sampler.outcome_at(row.first + static_cast<Count>(i)));
      laws.try_emplace(weight, inputs).first->second[u] += row.p[i];
      if (static_cast<double>(laws.size() - laws.count(0)) > most_weights) return {};
    }
  }
  return laws;
}

/// Takes P(weight | input so far) back over one excited node.
void step_back(std::vector<double>& given_input, double theta) {
  for (std::size_t u = 0; u + 1 < given_input.size(); ++u)
    given_input[u] = (1 - theta) * given_input[u] + theta * given_input[u + 1];
}

}  // namespace

LinkCounts::LinkCounts(const TrialSetup& setup)
    : nodes_(setup.setting.N),
      excited_(static_cast<std::size_t>(setup.setting.s)),
      inputs_(static_cast<std::size_t>(setup.sampler.rows().last + 1)) {}

std::optional<LinkCounts> LinkCounts::prepare(const TrialSetup& setup) {
  const Setting& setting = setup.setting;
  const auto N = static_cast<double>(setting.N);
  const auto s = static_cast<double>(setting.s);
  const double states_per_weight = s * static_cast<double>(setup.sampler.rows().last + 1);
  if (!setup.sampler.is_listed() || states_per_weight > most_states) return {};
  const auto laws = weight_laws(setup, most_states / states_per_weight);
  if (laws.empty()) return {};

  LinkCounts counts(setup);
  double unweighted = 0;
  double busy_weights = 0;
  for (auto [weight, law] : laws) {
    for (Count j = 0; j < setting.s; ++j) step_back(law, setting.theta);
    if (weight == 0) unweighted = law[0];
    if (weight == 0 || law[0] == 0) continue;
    counts.kinds_.push_back({weight, law[0]});
    busy_weights += std::min(1.0, N * law[0]);
  }
  // Compares the binomial draws of a step with the work of drawing each β-node, in measured proportions. The
  // inputs that occur span about six standard deviations. Seeded results depend on this choice.
  const double busy_states =
      busy_weights * std::min(states_per_weight, s * (2 + 6 * std::sqrt(s * setting.theta)));
  if (busy_states + static_cast<double>(counts.kinds_.size()) / 4 > 100 + N * (1 + s * setting.theta / 4))
    return {};

  std::sort(counts.kinds_.begin(), counts.kinds_.end(), [](Kind a, Kind b) {
    return std::pair(a.probability, a.weight) > std::pair(b.probability, b.weight);
  });
  std::vector<double> later(counts.kinds_.size() + 1, unweighted);
  for (std::size_t g = counts.kinds_.size(); g-- > 0;) later[g] = later[g + 1] + counts.kinds_[g].probability;
  for (std::size_t g = 0; g < counts.kinds_.size(); ++g) {
    const Chance share(counts.kinds_[g].probability / later[g], later[g + 1] / later[g]);
    counts.size_laws_.push_back(counts.tables_.add(share, likely_counts(setting.N, later[g])));
  }
  for (const Kind& kind : counts.kinds_) counts.add_link_laws(laws.at(kind.weight), setting.theta);
  return counts;
}

void LinkCounts::add_link_laws(std::span<const double> given_input, double theta) {
  // ahead[j·inputs + u] is the chance of this weight, given input u from the nodes up to and including j.
  std::vector<double> ahead(excited_ * inputs_);
  std::vector<double> law(given_input.begin(), given_input.end());
  for (std::size_t j = excited_; j-- > 0; step_back(law, theta))
    std::copy(law.begin(), law.end(), &ahead[j * inputs_]);

  std::vector<double> share(inputs_);  // of all β-nodes, with this weight and each input so far
  share[0] = law[0];
  for (std::size_t j = 0; j < excited_; ++j) {
    const std::size_t start = link_laws_.size();
    link_laws_.resize(start + inputs_, {.chance = theta});
    for (std::size_t u = std::min(j, inputs_ - 1) + 1; u-- > 0;) {
      const std::size_t next = std::min(u + 1, inputs_ - 1);
      const double with = theta * ahead[j * inputs_ + next];
      const double without = (1 - theta) * ahead[j * inputs_ + u];
      if (with + without == 0) continue;
      const Chance link(with / (with + without), without / (with + without));
      link_laws_[start + u] = tables_.add(link, likely_counts(nodes_, share[u]));
      const double moved = share[u] * link.yes;
      share[u] *= link.no;
      share[next] += moved;
    }
  }
}

void LinkCounts::draw_groups(Random& random, std::vector<Group>& groups) const {
  groups.resize(kinds_.size());
  Count left = nodes_;
  for (std::size_t g = 0; g < kinds_.size(); ++g) {
    const Count size = left == 0 ? 0 : tables_.draw(size_laws_[g], left, random);
    groups[g] = {kinds_[g].weight, static_cast<double>(size)};
    left -= size;
  }
}

void LinkCounts::begin(std::span<const Group> groups, Progress& progress) const {
  progress.nodes.assign(groups.size() * inputs_, 0);
  for (std::size_t g = 0; g < groups.size(); ++g)
    progress.nodes[g * inputs_] = static_cast<Count>(groups[g].size);
  progress.excited = 0;
}

}  // namespace antiphon::detail
