#include "memories/two_phase.hpp"

#include <algorithm>
#include <cmath>

#include "antiphon/limits.hpp"
#include "finite/scores.hpp"
#include "network/step.hpp"
#include "network/streams.hpp"
#include "numerics/parallel.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {
namespace {

void require_test(const TwoPhaseTest& test) {
  require_two_phase_rule(test.rule);
  require(test.threshold.has_value() == (test.rule == Rule::neuronal),
          "rule = {}, but a threshold must be given for the neuronal rule and no other", name(test.rule));
  require(std::isfinite(test.threshold.value_or(0)), "threshold = {} is not finite",
          test.threshold.value_or(0));
  require(test.channel.has_value() == (test.rule == Rule::efficient),
          "rule = {}, but a channel must be given for the efficient rule and no other", name(test.rule));
  require_passes(test.passes);
}

Match match_cue(const BitMatrix& traces, std::span<const double> cue, const TwoPhaseTest& test,
                const std::optional<OutputSampler>& sampler) {
  std::vector<double> y(cue.begin(), cue.end());
  if (sampler) {
    for (double& value : y) value = sampler->outcome_of(value, "a cue's component");
    return {single_likelihoods(traces, *sampler, y)};
  }
  for (double& value : y) {
    require(!(std::abs(value) > max_output_value), "a cue has the component {}, larger in size than {}",
            value, max_output_value);
    if (std::isnan(value)) value = 0;
  }
  const Scores scores(y, test.rule, std::ssize(y));
  for (std::size_t k = 0; k < y.size(); ++k) y[k] = scores(static_cast<double>(k));
  return {fields(traces, y), scores.level(test.threshold.value_or(0))};
}

}  // namespace

void require_two_phase_rule(Rule rule) {
  require(rule != Rule::separate,
          "the two-phase memory has no separate rule; use neuronal, winner or efficient");
}

double two_phase_bytes(Count N, Count M) {
  require_sizes(N, M);
  const double bytes = BitMatrix::bytes(M, N) + 32 * static_cast<double>(M);
  require_within_limit("the size in bytes of this two-phase memory", bytes, max_two_phase_bytes);
  return bytes;
}

Ending evoke(const BitMatrix& traces, const Match& match, const TwoPhaseTest& test, Random& random,
             const Cancellation& cancellation, std::vector<Count>& evoked) {
  const auto choose = [&](std::span<const double> x, double level) {
    return test.threshold ? firing(x, level) : winners(x, 1, random);
  };
  evoked = choose(match.scores, match.level);
  Ending ending{1, test.rule == Rule::efficient};
  while (ending.passes < test.passes && !ending.settled) {
    cancellation.throw_if_cancelled(++ending.passes);
    const std::vector<Count> output = inputs(traces, evoked);
    const std::vector<double> x = fields(traces, std::vector<double>(output.begin(), output.end()));
    std::vector<Count> next = choose(x, Scores({1}, test.rule, 1).level(test.threshold.value_or(0)));
    const bool by_luck =
        !test.threshold && std::ranges::count(x, x[static_cast<std::size_t>(next.front())]) > 1;
    ending.settled = next == evoked && !by_luck;
    evoked = std::move(next);
  }
  return ending;
}

}  // namespace antiphon::detail

namespace antiphon {

TwoPhaseMemory::TwoPhaseMemory(Patterns traces) {
  detail::two_phase_bytes(traces.N, detail::count_traces(traces));
  traces_ = std::make_shared<detail::BitMatrix>(detail::pack("trace", traces, detail::Alphabet::bits));
}

Recalled<std::int32_t> TwoPhaseMemory::recall(Rows<double> cues, const TwoPhaseTest& test,
                                              const Execution& execution) const {
  const auto count =
      static_cast<std::size_t>(detail::count_cues(cues.N, cues.cells.size(), traces_->columns()));
  const auto N = static_cast<std::size_t>(cues.N);
  detail::require_test(test);
  std::optional<detail::OutputSampler> sampler;
  if (test.channel) sampler.emplace(*test.channel, 1);
  Recalled<std::int32_t> recalled{.outputs = std::vector<std::int32_t>(count * N)};
  std::vector<detail::Ending> endings(count);
  const detail::Cancellation cancellation(execution);
  detail::for_each_task(count, cancellation.execution(), [&](std::size_t cue) {
    detail::Random random = detail::stream(test.seed, detail::Stream::cue, static_cast<Count>(cue));
    const detail::Match match = detail::match_cue(*traces_, cues.cells.subspan(cue * N, N), test, sampler);
    std::vector<Count> evoked;
    endings[cue] = detail::evoke(*traces_, match, test, random, cancellation, evoked);
    std::ranges::copy(detail::inputs(*traces_, evoked), &recalled.outputs[cue * N]);
  });
  detail::record_endings(endings, recalled);
  return recalled;
}

}  // namespace antiphon
