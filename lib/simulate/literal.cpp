// Trials on built networks.
#include <algorithm>
#include <cmath>
#include <memory>

#include "antiphon/simulate.hpp"
#include "network/built_network.hpp"
#include "network/step.hpp"
#include "network/streams.hpp"
#include "simulate/trial.hpp"
#include "simulate/trial_batch.hpp"

namespace antiphon::detail {
namespace {

/// A batch takes as long whether it is full or not, and it holds 64 bytes for each β-node. Its 512 trials
/// also each hold their list of excited nodes.
constexpr Count smallest_batch = 100;
constexpr Count most_batched_nodes = 1'000'000;
constexpr Count most_batched_excited = 10'000;

/// Over several steps the decoder draws among up to this many equally likely sets, and past the exact range
/// it looks for them by reading so many links. With more ties a pattern is all but sure to be lost anyway.
constexpr Count most_drawn_ties = 10'000;
constexpr double work_for_ties = 1e6;

/// A trial under way. Until its first error it starts each step from the same set.
struct Trial {
  Trial(const TrialSetup& setup, Count number, Tallies tallies)
      : random(stream(setup.seed, Stream::literal_trial, number)),
        excited(draw_pattern(setup.setting, random)),
        safe(setup.all_levels()) {
    tallies.add(Tallies::excited, safe, std::ssize(excited));
  }

  Random random;
  std::vector<Count> excited;
  LevelRange safe;
  Count steps_done = 0;
  BitRow bits;  ///< the latest outcomes, if they are bits
};

/// Runs trials on one network.
class Simulator {
 public:
  Simulator(const TrialSetup& setup, Links links, std::span<Count> tallies)
      : setup_(setup), setting_(setup.setting), links_(links), tallies_(tallies) {}

  static bool can_batch(const TrialSetup& setup) {
    const Setting& setting = setup.setting;
    // The winner rule draws lots in every step, so a batch would leave a trial's later steps other numbers.
    return setup.scores && (has_threshold(setting.rule) || setting.steps == 1) && !setting.prevalence &&
           setup.sampler.draws_bits() && setup.weight(0) == 0 && setup.weight(1) > 0 &&
           setting.s < setting.M && setting.N <= most_batched_nodes && setting.s <= most_batched_excited;
  }

  void run(Range numbers) const {
    if (numbers.size() >= smallest_batch && links_.bits() && can_batch(setup_)) return run_batches(numbers);
    for (Count number = numbers.first; number <= numbers.last; ++number) {
      Trial trial(setup_, number, tallies_);
      finish(trial);
    }
  }

 private:
  void finish(Trial& trial) const {
    for (; trial.steps_done < setting_.steps && !trial.safe.empty(); ++trial.steps_done) {
      setup_.cancellation.throw_if_cancelled(trial.steps_done + 1);
      step(trial);
    }
    tallies_.add(Tallies::kept, trial.safe);
  }

  void step(Trial& trial) const {
    if (setup_.scores && setup_.sampler.draws_bits() && links_.bits()) {
      draw_bits(trial);
      return decide_from_bits(trial);
    }
    std::vector<double> y = setup_.sampler.draw(inputs(links_, trial.excited), trial.random);
    if (setup_.decoder) return decode(*setup_.decoder, y, trial);
    if (!setup_.scores) return decide(single_likelihoods(links_, setup_.sampler, y), trial);
    setup_.weigh(y);
    decide(fields(links_, y), trial);
  }

  void draw_bits(Trial& trial) const {
    trial.bits.resize(links_.bits()->row_words());
    setup_.sampler.draw_bits(*links_.bits(), trial.excited, trial.random, trial.bits);
  }

  void decide_from_bits(Trial& trial) const {
    decide(fields(*links_.bits(), trial.bits, setup_.weight(0), setup_.weight(1)), trial);
  }

  void decide(std::vector<double> x, Trial& trial) const {
    if (!has_threshold(setting_.rule)) {
      if (accept(winners(x, setting_.s, trial.random), trial)) return;
      const Extremes extremes = take_extremes(x, trial.excited);
      if (extremes.weakest == extremes.strongest_rival) tallies_.add(Tallies::lost_ties, setup_.all_levels());
      return;
    }
    const bool is_first = trial.steps_done == 0;
    if (is_first) {
      for (const Count j : trial.excited) tallies_.add(Tallies::found, {0, setup_.reached(x[j])});
    }
    const Extremes extremes = take_extremes(x, trial.excited);
    apply_thresholds(extremes, trial);
    if (!is_first || extremes.strongest_rival < setup_.levels.front()) return;
    for (const double rival : x) {
      if (rival >= setup_.levels.front()) tallies_.add(Tallies::false_alarms, {0, setup_.reached(rival)});
    }
  }

  void apply_thresholds(Extremes x, Trial& trial) const {
    trial.safe = {std::max(trial.safe.first, setup_.reached(x.strongest_rival)),
                  std::min(trial.safe.end, setup_.reached(x.weakest))};
  }

  /// Counts the answer of a rule without a threshold, in increasing order. Returns whether it is right.
  bool accept(std::span<const Count> answer, Trial& trial) const {
    const Count found =
        std::ranges::count_if(answer, [&](Count j) { return std::ranges::binary_search(trial.excited, j); });
    if (trial.steps_done == 0) {
      tallies_.add(Tallies::found, setup_.all_levels(), found);
      tallies_.add(Tallies::false_alarms, setup_.all_levels(), std::ssize(answer) - found);
    }
    if (!std::ranges::equal(answer, trial.excited)) trial.safe = {};
    return !trial.safe.empty();
  }

  /// The decoder does the same work whether it is right or wrong, or its count would be no bound.
  void decode(const DecoderPlan& plan, std::span<const double> y, Trial& trial) const {
    Decoder decoder(plan, setup_.sampler, links_, y, trial.random, setup_.cancellation);
    CostedSet answer = decoder.guess();
    // In a single step every way of breaking ties errs equally often.
    const bool draws_lots = setting_.steps > 1;
    decoder.prove(answer, draws_lots ? most_drawn_ties : 0, draws_lots ? work_for_ties : 0);
    if (accept(answer.nodes, trial)) return;

    // The error is one of maximum likelihood if the answer is as likely as the truth or any set is likelier.
    const Likelihood& likelihood = decoder.likelihood();
    const std::vector<Count>& truth = trial.excited;
    const double true_cost = likelihood.set_cost(inputs(links_, truth), truth.size());
    if (std::abs(answer.cost - true_cost) <= likelihood.tolerance()) {
      tallies_.add(Tallies::lost_ties, setup_.all_levels());
    } else if (answer.cost > true_cost && climb(likelihood, links_, truth, answer.nodes).nodes == truth) {
      tallies_.add(Tallies::unproved, setup_.all_levels());
    }
  }

  /// For each level, the fewest links to firing β-nodes that reach it, or N + 1.
  std::vector<Count> links_needed() const {
    std::vector<Count> needed;
    Count links = 0;
    const double weight = setup_.weight(1);
    for (const double level : setup_.levels) {
      while (links <= setting_.N && weight * static_cast<double>(links) < level) ++links;
      needed.push_back(links);
    }
    return needed;
  }

  /// One step of all the trials, with the same draws and results as `step` gives each.
  void step_together(TrialBatch& batch, std::span<Trial> trials) const {
    for (Trial& trial : trials) {
      draw_bits(trial);
      batch.add(trial.excited, trial.bits);
    }
    const bool counts_nodes = has_threshold(setting_.rule) && trials.front().steps_done == 0;
    const auto [extremes, fired] = batch.finish(counts_nodes ? links_needed() : std::vector<Count>());
    for (std::size_t level = 0; level < fired.size(); ++level) {
      tallies_.add(Tallies::found, {level, level + 1}, fired[level].excited);
      tallies_.add(Tallies::false_alarms, {level, level + 1}, fired[level].others);
    }
    for (std::size_t t = 0; t < trials.size(); ++t) {
      const auto [weakest, rival] = extremes[t];
      if (has_threshold(setting_.rule)) {
        apply_thresholds({setup_.weight(1) * weakest, setup_.weight(1) * rival}, trials[t]);
      } else if (rival < weakest) {
        accept(trials[t].excited, trials[t]);
      } else {
        decide_from_bits(trials[t]);
      }
      ++trials[t].steps_done;
    }
  }

  void run_batches(Range numbers) const {
    TrialBatch batch(*links_.bits());
    std::vector<Trial> trials;
    for (Count next = numbers.first; next <= numbers.last; trials.clear()) {
      while (next <= numbers.last && trials.size() < TrialBatch::capacity)
        trials.emplace_back(setup_, next++, tallies_);
      while (std::ssize(trials) >= smallest_batch && trials.front().steps_done < setting_.steps) {
        setup_.cancellation.throw_if_cancelled(trials.front().steps_done + 1);
        step_together(batch, trials);
        std::erase_if(trials, [](const Trial& trial) { return trial.safe.empty(); });
      }
      for (Trial& trial : trials) finish(trial);
    }
  }

  const TrialSetup& setup_;
  const Setting& setting_;
  Links links_;
  Tallies tallies_;
};

/// Whether random networks are held as lists of links in place of bits.
bool uses_lists(const TrialSetup& setup, Count trials_per_network) {
  const Setting& setting = setup.setting;
  if (!can_draw_lists(setting)) return false;
  if (BitMatrix::bytes(setting.M, setting.N) > max_network_bytes) return true;
  // Below this density the decoder reads lists faster than bits, by more than they cost to sort.
  constexpr double sparse = 1.0 / 256;
  return (setting.links && trials_per_network == 1) || (setup.decoder && link_density(setting) < sparse);
}

/// Measured nanoseconds, of which only the order of magnitude matters.
double step_nanoseconds(const TrialSetup& setup, double bytes, bool batched) {
  if (setup.decoder) return 1e9 * setup.decoder->seconds;
  const auto N = static_cast<double>(setup.setting.N);
  const double words = bytes / sizeof(Word);
  const double fields = setup.sampler.draws_bits() && setup.scores ? N / 8 + words / 8 : 20 * N + words;
  return 500 + (fields + static_cast<double>(setup.setting.M)) / (batched ? 8 : 1);
}

}  // namespace

Method literal_trials(const TrialSetup& setup, const std::optional<Network>& network,
                      Count trials_per_network) {
  const Setting& setting = setup.setting;
  const auto N = static_cast<double>(setting.N);
  const auto M = static_cast<double>(setting.M);
  const auto steps = static_cast<double>(setting.steps);
  const double links = M * N * link_density(setting);
  const bool as_lists = !network && uses_lists(setup, trials_per_network);
  if (as_lists || setting.links) require_built_size(setting.M, setting.N, links * sizeof(Node));
  if (!as_lists) require_buildable(setting.M, setting.N);
  require_within_limit("N × steps", N * steps, max_trial_outputs);
  require_within_limit("N × M × steps on a built network", N * M * steps, max_trial_links);

  const double bytes = as_lists ? links * sizeof(Node) : BitMatrix::bytes(setting.M, setting.N);
  const bool batched = !as_lists && trials_per_network >= smallest_batch && Simulator::can_batch(setup);
  const double drawing = as_lists || setting.links ? 3 * links : bytes / sizeof(Word);
  Method method;
  method.trial_seconds = 1e-9 * (step_nanoseconds(setup, bytes, batched) * steps +
                                 drawing / static_cast<double>(trials_per_network));
  method.trial_bytes = (setup.decoder ? setup.decoder->bytes : 0) + 40 * (M + N);  // a step's few vectors
  // Fixed links are drawn as lists, even where they are then used as bits.
  method.network_bytes = bytes + (setting.links && !as_lists ? links * sizeof(Node) : 0);
  method.per_task = trials_per_task(method.trial_seconds);
  if (network) {
    method.make = [&setup, given = Links(NetworkAccess::links(*network))](Count) -> RunTrials {
      return [&setup, given](Range trials, std::span<Count> tallies) {
        Simulator(setup, given, tallies).run(trials);
      };
    };
  } else if (trials_per_network > 1) {
    method.make = [&setup, as_lists](Count index) -> RunTrials {
      const auto drawn = std::make_shared<RandomNetwork>(setup.setting, as_lists);
      drawn->draw(setup.seed, index);
      return [&setup, drawn](Range trials, std::span<Count> tallies) {
        Simulator(setup, drawn->links(), tallies).run(trials);
      };
    };
  } else {
    method.make = [&setup, as_lists](Count) -> RunTrials {
      return [&setup, as_lists](Range trials, std::span<Count> tallies) {
        RandomNetwork drawn(setup.setting, as_lists);
        for (Count number = trials.first; number <= trials.last; ++number) {
          drawn.draw(setup.seed, number);
          Simulator(setup, drawn.links(), tallies).run({number, number});
        }
      };
    };
    // They share their task's memory, which takes as long to get as a few of them take to draw.
    method.per_task = std::clamp<Count>(std::llround(0.1 / method.trial_seconds), method.per_task,
                                        std::max<Count>(method.per_task, 100));
  }
  // A full batch is worth a task of a few seconds, and no more.
  constexpr auto batch = static_cast<Count>(TrialBatch::capacity);
  if (batched && method.trial_seconds <= 0.01)
    method.per_task = (method.per_task + batch - 1) / batch * batch;
  return method;
}

}  // namespace antiphon::detail
