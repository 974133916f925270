// The neuronal rule when each α-node has L links, and a β-node fires with probability p₁ if it has any input
// and p₀ ≤ p₁ if not. Each β-node can then be called beforehand dead (with probability 1 − p₁), armed
// (p₁ − p₀), so that it fires once it is hit by a link of an excited node, or stuck on (p₀). The excited
// nodes hit the armed ones in a Markov chain, and given how many fire, the unexcited nodes are independent.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include "channel/state.hpp"
#include "finite/neuronal.hpp"
#include "numerics/binomial.hpp"
#include "numerics/hypergeometric.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/require.hpp"
#include "numerics/weights.hpp"

namespace antiphon::detail {
namespace {

/// What the laws leave out is about e⁻³⁰ = 1e-13 of the probability that they are used for.
constexpr double relative_nats = 30;
constexpr double most_nats = 700;

/// Limits on the multiplications, of about ⅛ ns each: for the law of the firing β-nodes and for the exact
/// error, in a search and in a result.
constexpr double most_search_law_work = 3e6;
constexpr double most_search_exact_work = 1e8;
constexpr double most_law_work = 3e9;

Weights binomial_weights(Count n, Chance chance, double nats) {
  const Range counts = binomial_window(n, chance, nats);
  return {counts, binomial_row(counts, n, chance)};
}

/// Drops the ends that are at most `least`.
void trim(Weights& law, double least) {
  const auto matters = [&](double p) { return p > least; };
  while (!law.values.empty() && !matters(law.values.back())) law.values.pop_back();
  const auto first = std::ranges::find_if(law.values, matters);
  law.counts.first += first - law.values.begin();
  law.values.erase(law.values.begin(), first);
  law.counts.last = law.counts.first + std::ssize(law.values) - 1;
}

/// The two scores, and the chance of the higher.
struct Firing {
  double low;
  double high;
  Chance if_unhit;
  Chance if_hit;
};

Firing firing_of(const Channel& channel, const Setting& setting, const Scores& scores) {
  const auto refuse_unless = [&](bool condition) {
    require(
        condition,
        "with a fixed number of links the theory needs two output values, with firing that depends only on "
        "whether u >= 1 and is no likelier at u = 0, and {} is not such a channel: use simulate",
        channel.name());
  };
  refuse_unless(!channel.is_continuous());
  const Shape& shape = state_of(channel).shape();
  const auto row = [&](Count u) {
    const OutputLaw law = channel.row(u);
    std::vector<Atom> atoms;
    for (std::size_t j = 0; j < law.values.size(); ++j) {
      if (law.probabilities[j] > 0)
        atoms.push_back({scores.of_output(j, law.values[j]), law.probabilities[j]});
    }
    return atoms;
  };
  std::vector<Atom> both = row(0);
  for (const Atom& y : row(1)) both.push_back(y);
  const double low = std::ranges::min(both, {}, &Atom::value).value;
  const double high = std::ranges::max(both, {}, &Atom::value).value;
  const auto chance_at = [&](Count u) {
    double fires = 0;
    double silent = 0;
    for (const Atom& y : row(u)) {
      refuse_unless(y.value == low || y.value == high);
      (y.value == high ? fires : silent) += y.mass;
    }
    return Chance::share(fires, silent);
  };
  const Firing firing{low, high, chance_at(0), chance_at(1)};
  refuse_unless(firing.if_unhit.yes <= firing.if_hit.yes);
  for (Count u = std::max<Count>(shape.rows.first, 2); u <= std::min(shape.rows.last, setting.s); ++u) {
    const Chance chance = chance_at(u);
    refuse_unless(chance.yes == firing.if_hit.yes && chance.no == firing.if_hit.no);
  }
  return firing;
}

class FixedLinksError final : public NeuronalError {
 public:
  FixedLinksError(const Setting& setting, Scores scores, const Firing& firing, Effort effort)
      : NeuronalError(setting, std::move(scores), effort),
        links_(setting.links.value_or(0)),
        firing_(firing),
        armed_(Chance::share(firing.if_hit.yes - firing.if_unhit.yes, firing.if_unhit.yes)) {
    const auto [mean, deviation] = moments_of_firing();
    // By Jensen's inequality, no threshold that can be reached has fewer false alarms than this.
    const Count typical =
        std::clamp<Count>(static_cast<Count>(mean), std::min(links_, beta_nodes_), beta_nodes_);
    nats_ =
        std::min(relative_nats + log_choose(beta_nodes_, links_) - log_choose(typical, links_), most_nats);
    const double states = 1 + 2 * std::sqrt(2 * nats_) * deviation;
    // A step of Pascal's rule costs about as much as 8 multiplications in the chain.
    const double law_work = chain_work(nats_) + 8 * states * states;
    if (effort == Effort::rough && law_work > most_search_law_work) {
      fired_ = matched_law(mean, deviation);
    } else {
      require_within_limit("the work of the theory for these links (use simulate)", law_work, most_law_work);
      fired_ = law_of_firing();
    }

    const auto links = static_cast<double>(links_);
    const bool is_finite = firing.low != Scores::impossible && firing.high != Scores::certain;
    // An infinite score settles the matter, and 0 then serves as well as any threshold.
    grid_ = is_finite && firing.high > firing.low ? Grid{.origin = links * firing.low,
                                                         .spacing = firing.high - firing.low,
                                                         .steps = {0, links_ + 1}}
                                                  : Grid{.steps = {0, 0}};
    const auto moments_of = [&](double fires) {
      return moments({{firing.low, 1 - fires}, {firing.high, fires}}, links);
    };
    of_excited_ = moments_of(firing.if_hit.yes);
    of_unexcited_ = moments_of(mean / static_cast<double>(beta_nodes_));
  }

  ErrorProbability at(double threshold) const override {
    const NodeErrors logs = log_node_errors(threshold);
    return {bracket(hits_needed(threshold), most_law_work), threshold, std::exp(logs.miss),
            std::exp(logs.false_alarm)};
  }

  double upper(double threshold, Tightness tightness) const override {
    return bracket(hits_needed(threshold),
                   tightness == Tightness::full ? most_law_work : most_search_exact_work)
        .upper;
  }

  Risk risk(double threshold) const override {
    const Count d = hits_needed(threshold);
    const double misses = some_miss(d);
    const double false_alarms = some_false_alarm(d, unexcited_);
    return {std::log(misses), std::log(false_alarms), std::log(misses + (1 - misses) * false_alarms), true};
  }

 private:
  /// The fewest links to firing β-nodes that reach the threshold, or L + 1.
  Count hits_needed(double threshold) const {
    const double level = scores_.level(threshold);
    Range open{0, links_};
    while (!open.empty()) {
      const Count hits = std::midpoint(open.first, open.last);
      const double sum =
          static_cast<double>(hits) * firing_.high + static_cast<double>(links_ - hits) * firing_.low;
      open = sum >= level ? Range{open.first, hits - 1} : Range{hits + 1, open.last};
    }
    return open.first;
  }

  double log_miss(Count d) const {
    return log_binomial_at_least(links_ - d + 1, links_, firing_.if_hit.complement());
  }

  NodeErrors log_node_errors(double threshold) const override {
    const Count d = hits_needed(threshold);
    return {log_miss(d), std::log(some_false_alarm(d, 1))};
  }

  /// The mean and standard deviation of the number of β-nodes that fire.
  Moments moments_of_firing() const {
    const auto n = static_cast<double>(beta_nodes_);
    const auto links = static_cast<double>(links_);
    // The chances that one β-node is not hit, and that a second is not if the first is not.
    const double unhit = std::exp(excited_ * std::log1p(-links / n));
    const double also = links >= n - 1 ? 0 : std::exp(excited_ * std::log1p(-links / (n - 1)));
    const double gain = firing_.if_hit.yes - firing_.if_unhit.yes;
    const double fires = firing_.if_hit.yes - gain * unhit;
    const double covariance = gain * gain * unhit * (also - unhit);
    return {n * fires, std::sqrt(std::max(n * fires * (1 - fires) + n * (n - 1) * covariance, 0.0))};
  }

  /// That number is a sum of independent bits, so a binomial law with its mean and variance is a close guess.
  Weights matched_law(double mean, double deviation) const {
    const double trials = mean * mean / std::max(mean - deviation * deviation, 0.0);
    const Count n = std::llround(std::ceil(std::min(trials, static_cast<double>(beta_nodes_))));
    return binomial_weights(n, n == 0 ? 0 : std::min(mean / static_cast<double>(n), 1.0), nats_);
  }

  /// About how many multiplications `after_hits` takes. Making a row of its chain costs as much as 40 uses.
  double chain_work(double nats) const {
    const auto n = static_cast<double>(beta_nodes_);
    const auto links = static_cast<double>(links_);
    const double hit = std::min(excited_ * links, n);
    const double states = 1 + 2 * std::sqrt(2 * nats * (n * armed_.yes * armed_.no + hit / 4));
    return (links + 1) * (excited_ * std::min(states, n) + 40 * std::min(states + hit, n));
  }

  /// The law of the number of armed β-nodes that no excited node hits, from that of all armed ones, jointly
  /// with no excited node having more than `spare` links to the `dead` β-nodes.
  Weights after_hits(Weights armed, Count dead, Count spare, double least) const {
    // Entry i of a row is the chance of going on to L − i fewer, and the first row is for `top` armed nodes.
    std::vector<std::vector<double>> rows;
    Count top = armed.counts.last;
    for (Count node = 0; static_cast<double>(node) < excited_ && !armed.values.empty(); ++node) {
      rows.erase(rows.begin(), rows.begin() + std::min<Count>(top - armed.counts.last, std::ssize(rows)));
      top = armed.counts.last;
      for (Count left = top - std::ssize(rows); left >= armed.counts.first; --left) {
        std::vector<double>& row =
            rows.emplace_back(hypergeometric_row(beta_nodes_, beta_nodes_ - left, links_));
        if (dead <= spare) continue;
        const std::vector<double> passes = hits_at_most(spare, beta_nodes_ - left, dead, links_);
        std::ranges::transform(row, passes, row.begin(), std::multiplies());
      }
      Weights next{{armed.counts.first - links_, armed.counts.last}, {}};
      next.values.resize(next.counts.size());
      for (Count i = 0; i < armed.counts.size(); ++i) {
        const double weight = armed.values[i];
        const double* const row = rows[top - armed.counts.first - i].data();
        double* const into = &next.values[i];
        for (Count j = 0; j <= links_; ++j) into[j] += weight * row[j];
      }
      trim(next, least);
      armed = std::move(next);
    }
    return armed;
  }

  /// The law is the same if the dead β-nodes are chosen after the hits, and the chain then runs only once.
  Weights law_of_firing() const {
    const Weights unhit = after_hits(binomial_weights(beta_nodes_, armed_, nats_), 0, 0, std::exp(-nats_));
    const auto window = [&](Count left) {
      return binomial_window(beta_nodes_ - left, firing_.if_hit, nats_);
    };
    Weights fired{{window(unhit.counts.last).first, window(unhit.counts.first).last}, {}};
    fired.values.resize(fired.counts.size());
    // Pascal's rule adds one β-node at a time to the binomial law.
    std::vector<double> row = binomial_row(fired.counts, beta_nodes_ - unhit.counts.last, firing_.if_hit);
    for (Count left = unhit.counts.last; left >= unhit.counts.first; --left) {
      double before = 0;
      for (std::size_t i = 0; i < row.size(); ++i) {
        fired.values[i] += unhit[left] * row[i];
        const double next = firing_.if_hit.no * row[i] + firing_.if_hit.yes * std::exchange(before, row[i]);
        row[i] = next > least_normal ? next : 0;
      }
    }
    return fired;
  }

  /// Given the number of dead β-nodes, the excited nodes miss independently.
  double some_miss(Count d) const {
    const double log_one = log_miss(d);
    if (log_one == 0 || log_one < -most_nats) return std::min(excited_ * std::exp(log_one), 1.0);
    const Weights dead = binomial_weights(beta_nodes_, firing_.if_hit.complement(), relative_nats - log_one);
    return mean_of_any(dead, links_ - d + 1, excited_);
  }

  double some_false_alarm(Count d, double nodes) const { return mean_of_any(fired_, d, nodes); }

  /// The chance that some of these α-nodes have at least `hits` links to a random number of marked β-nodes.
  double mean_of_any(const Weights& marked, Count hits, double nodes) const {
    const std::vector<double> chances = hits_at_least(hits, beta_nodes_, marked.counts, links_);
    double total = 0;
    for (std::size_t i = 0; i < chances.size(); ++i) total += marked.values[i] * any_of(nodes, chances[i]);
    return std::min(total, 1.0);
  }

  /// The chance of a false alarm with no miss.
  double false_alarm_alone(Count d, const Weights& dead, double nats) const {
    std::vector<double> some = hits_at_least(d, beta_nodes_, fired_.counts, links_);
    for (double& chance : some) chance = any_of(unexcited_, chance);
    double total = 0;
    for (Count count = dead.counts.first; count <= dead.counts.last; ++count) {
      const double nats_left = nats + std::log(dead[count]);
      if (nats_left <= 0) continue;
      const Weights unhit = after_hits(binomial_weights(beta_nodes_ - count, armed_, nats_left), count,
                                       links_ - d, std::exp(-nats_left));
      for (Count left = unhit.counts.first; left <= unhit.counts.last; ++left) {
        const Count fired = beta_nodes_ - count - left;
        if (fired_.counts.contains(fired))
          total += dead[count] * unhit[left] * some[fired - fired_.counts.first];
      }
    }
    return total;
  }

  /// The exact error if it takes no more than this work. Otherwise Harris's inequality bounds the chance of
  /// both kinds of mistake: given the links, more dead β-nodes mean more misses and fewer false alarms.
  Bracket bracket(Count d, double work) const {
    const double misses = some_miss(d);
    const double false_alarms = some_false_alarm(d, unexcited_);
    const double both = std::min(std::min(excited_ * std::exp(log_miss(d)), 1.0) * false_alarms, misses);
    Bracket error{misses + false_alarms - both, misses + false_alarms};
    if (error.lower < error.upper && error.lower < 1) {
      const double nats = std::min(relative_nats - std::log(error.lower), most_nats);
      const Weights dead = binomial_weights(beta_nodes_, firing_.if_hit.complement(), nats);
      if (static_cast<double>(dead.counts.size()) * chain_work(nats) <= work) {
        error.lower = error.upper = misses + false_alarm_alone(d, dead, nats);
      }
    }
    const bool cannot_fail = log_miss(d) == log_zero && (unexcited_ == 0 || firing_.if_hit.yes == 0);
    return {std::min(error.lower, 1.0), std::clamp(error.upper, cannot_fail ? 0 : negligible_error, 1.0)};
  }

  Count links_;
  Firing firing_;
  Chance armed_;  ///< given that a β-node is not dead
  double nats_;
  Weights fired_;  ///< the law of the number of β-nodes that fire
};

}  // namespace

std::unique_ptr<const NeuronalError> fixed_links_error(const Channel& channel, const Setting& setting,
                                                       Scores scores, Effort effort) {
  const Firing firing = firing_of(channel, setting, scores);
  return std::make_unique<FixedLinksError>(setting, std::move(scores), firing, effort);
}

}  // namespace antiphon::detail
