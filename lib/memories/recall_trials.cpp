#include "memories/recall_trials.hpp"

#include <algorithm>
#include <memory>

#include "channel/state.hpp"
#include "finite/scores.hpp"
#include "memories/hopfield.hpp"
#include "memories/kanerva.hpp"
#include "memories/two_phase.hpp"
#include "network/step.hpp"
#include "network/streams.hpp"

namespace antiphon::detail {
namespace {

using Sampler = std::shared_ptr<const OutputSampler>;

void tally(Count N, Count right, Count wrong, Ending ending, std::span<Count> tallies) {
  tallies[tally_errors] += right < N ? 1 : 0;
  tallies[tally_agreement] += right - wrong;
  tallies[tally_unsettled] += ending.settled ? 0 : 1;
}

/// Passes a trace through the channel, and scores what comes out against every trace.
Match match_noisy_trace(const BitMatrix& traces, Count trace, const OutputSampler& sampler,
                        const Scores& scores, const TwoPhaseTest& test, Random& random) {
  const double level = scores.level(test.threshold.value_or(0));
  if (sampler.draws_bits() && test.rule != Rule::efficient) {
    BitRow cue(traces.row_words());
    sampler.draw_bits(traces, {&trace, 1}, random, cue);
    return {fields(traces, cue, scores(0), scores(1)), level};
  }
  std::vector<double> cue = outcomes(sampler, inputs(traces, {&trace, 1}), random);
  if (test.rule == Rule::efficient) return {single_likelihoods(traces, sampler, cue)};
  for (double& y : cue) y = scores(y);
  return {fields(traces, cue), level};
}

void try_two_phase(const BitMatrix& traces, const OutputSampler& sampler, const Scores& scores,
                   const TwoPhaseTest& test, Random random, const Cancellation& cancellation,
                   std::span<Count> tallies) {
  const Count trace = random.below(traces.rows());
  const Match match = match_noisy_trace(traces, trace, sampler, scores, test, random);
  std::vector<Count> evoked;
  const Ending ending = evoke(traces, match, test, random, cancellation, evoked);
  Count wrong = 0;
  if (evoked.size() != 1 || evoked.front() != trace) {
    const std::vector<Count> output = inputs(traces, evoked);
    const BitRow wanted = traces.row(trace);
    for (Count k = 0; k < traces.columns(); ++k)
      wrong += output[static_cast<std::size_t>(k)] != Count{bit(wanted, k)};
  }
  tally(traces.columns(), traces.columns() - wrong, wrong, ending, tallies);
}

Spins noisy_signs(const BitMatrix& traces, Count trace, const OutputSampler& sampler, Random& random) {
  Spins cue(traces.columns());
  const std::size_t words = traces.row_words();
  if (sampler.draws_bits()) {
    sampler.draw_bits(traces, {&trace, 1}, random, std::span(cue.positive).first(words));
  } else {
    for (Count k = 0; k < traces.columns(); ++k) {
      const auto outcome =
          static_cast<Word>(static_cast<int>(sampler.draw(traces.at(trace, k) ? 1 : 0, random)));
      cue.positive[static_cast<std::size_t>(k) / 64] |= (outcome & 1) << (k & 63);
      cue.known[static_cast<std::size_t>(k) / 64] ^= (outcome >> 1)
                                                     << (k & 63);  // output 2 is the missing one
    }
  }
  if (sampler.value(1) < sampler.value(0)) {
    for (std::size_t w = 0; w < words; ++w) cue.positive[w] ^= cue.known[w];
  }
  return cue;
}

void tally_signs(const BitMatrix& traces, Count trace, const Spins& state, Ending ending,
                 std::span<Count> tallies) {
  Count known = 0;
  Count wrong = 0;
  for (std::size_t w = 0; w < traces.row_words(); ++w) {
    known += std::popcount(state.known[w]);
    wrong += std::popcount(state.known[w] & (state.positive[w] ^ traces.word(trace, w)));
  }
  tally(traces.columns(), known - wrong, wrong, ending, tallies);
}

/// The trials of a Hopfield or Kanerva memory.
template <class Net>
RunTrials sign_trials(std::shared_ptr<Net> net, Sampler sampler, std::uint64_t seed, Count passes,
                      const Cancellation& cancellation) {
  return [net = std::move(net), sampler = std::move(sampler), seed, passes, &cancellation](
             Range trials, std::span<Count> tallies) {
    const BitMatrix& traces = net->traces().bits();
    std::vector<Count> wanted;
    std::vector<Spins> states;
    for (Count trial = trials.first; trial <= trials.last; ++trial) {
      Random random = stream(seed, Stream::cue, trial);
      wanted.push_back(random.below(traces.rows()));
      states.push_back(noisy_signs(traces, wanted.back(), *sampler, random));
    }
    std::vector<Ending> endings(states.size());
    net->settle(states, passes, cancellation, endings);
    for (std::size_t i = 0; i < states.size(); ++i)
      tally_signs(traces, wanted[i], states[i], endings[i], tallies);
  };
}

BitMatrix random_traces(const RecallSetting& setting, Count network) {
  return random_signs(setting.M, setting.N, stream(setting.seed, Stream::stored_traces, network));
}

}  // namespace

RecallTrials two_phase_trials(const Channel& channel, const RecallSetting& setting) {
  const Sampler sampler = std::make_shared<OutputSampler>(channel, 1);
  const TwoPhaseTest test{
      .rule = filled(setting.rule), .threshold = setting.threshold, .passes = filled(setting.passes)};
  const Scores scores(channel, {.N = setting.N, .rule = test.threshold ? Rule::neuronal : Rule::winner});
  const double bytes = two_phase_bytes(setting.N, setting.M);
  const auto make = [=, bits = BernoulliBits(filled(setting.theta))](Count network, const Execution&,
                                                                     const Cancellation& cancellation) {
    auto traces = std::make_shared<BitMatrix>(setting.M, setting.N);
    Random random = stream(setting.seed, Stream::stored_traces, network);
    traces->randomize(bits, random);
    // Counting references to the sampler for each trial would make threads queue.
    return [traces, &sampler, &scores, &test, &cancellation, seed = setting.seed](Range trials,
                                                                                  std::span<Count> tallies) {
      for (Count trial = trials.first; trial <= trials.last; ++trial) {
        try_two_phase(*traces, *sampler, scores, test, stream(seed, Stream::cue, trial), cancellation,
                      tallies);
      }
    };
  };
  return {.bytes = bytes,
          .trial_seconds = 1e-6 + 1e-8 * static_cast<double>(setting.N) + 5e-10 * bytes,
          .make = make};
}

RecallTrials hopfield_trials(const Channel& channel, const RecallSetting& setting) {
  const Sampler sampler = std::make_shared<OutputSampler>(channel, 1);
  const auto make = [=](Count network, const Execution&, const Cancellation& cancellation) {
    return sign_trials(std::make_shared<Hopfield>(random_traces(setting, network)), sampler, setting.seed,
                       filled(setting.passes), cancellation);
  };
  return {.bytes = Hopfield::bytes(setting.N, setting.M),
          .trial_seconds = Hopfield::recall_seconds(setting.N, setting.M),
          .make = make};
}

RecallTrials kanerva_trials(const Channel& channel, const RecallSetting& setting) {
  const Sampler sampler = std::make_shared<OutputSampler>(channel, 1);
  const auto make = [=](Count network, const Execution& execution, const Cancellation& cancellation) {
    auto memory = std::make_shared<Kanerva>(random_traces(setting, network), filled(setting.locations),
                                            filled(setting.radius),
                                            stream(setting.seed, Stream::network, network), execution);
    return sign_trials(std::move(memory), sampler, setting.seed, filled(setting.passes), cancellation);
  };
  const double scan_seconds = 2e-7 + 5e-12 * BitMatrix::bytes(filled(setting.locations), setting.N + 256);
  return {.bytes = Kanerva::bytes(setting.N, setting.M, filled(setting.locations), filled(setting.radius)),
          .storing_seconds = scan_seconds * static_cast<double>(setting.M),
          .trial_seconds = 3 * scan_seconds,
          .least_per_task = Kanerva::batch,
          .make = make};
}

void require_sign_channel(const Channel& channel, Memory memory) {
  const std::vector<double> values = channel.values();
  const bool erases = state_of(channel).shape().has_missing;
  require(values.size() == (erases ? 3 : 2) && values[0] != values[1],
          "the {} memory takes binary cues, so it needs a channel with two distinct outputs, and '{}' is not "
          "one; "
          "the two-phase memory takes any channel",
          name(memory), channel.name());
  require(!erases || memory == Memory::hopfield,
          "the {} memory takes binary cues with no missing components, so it cannot take channel '{}'; the "
          "two-phase and hopfield memories can",
          name(memory), channel.name());
}

}  // namespace antiphon::detail
