#include "antiphon/decode.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "antiphon/families.hpp"
#include "network/built_network.hpp"
#include "network/decoder/decoder.hpp"
#include "network/step.hpp"
#include "network/streams.hpp"

namespace antiphon {
namespace {

using namespace detail;

/// What the proof and the posteriors may each take, in links read: about 3 ms on a small network.
double search_work(const Setting& setting) {
  return 3e6 + 10 * static_cast<double>(setting.N) * static_cast<double>(setting.M) * setting.theta;
}

/// Before outputs are refused, the search for a possible set gets so many times more.
constexpr double patience = 100;

Setting setting_of(const Network& network, const Decoding& decoding) {
  require(decoding.s.has_value() != decoding.prevalence.has_value(), "give either s or a prevalence");
  const Setting setting{.N = network.N(),
                        .M = network.M(),
                        .s = decoding.s.value_or(1),
                        .theta = network.density(),
                        .threshold = decoding.threshold,
                        .rule = decoding.rule,
                        .prevalence = decoding.prevalence};
  require_known_size_for_winner(setting);
  // The channel needs rows only for the inputs that this network can give, so a saturating one stands in.
  Setting some_excited = setting;
  if (setting.s == 0) some_excited.s = 1;
  validate(or_channel(), some_excited);
  return setting;
}

/// The answer of the rules that add up scores, to which a missing observation adds nothing.
void apply_summing_rule(const Channel& channel, const Setting& setting, const OutputSampler& sampler,
                        const BitMatrix& links, std::vector<double> y, Random& random,
                        const Cancellation& cancellation, Decoded& decoded) {
  const Scores scores(channel, setting);
  for (double& outcome : y) outcome = std::isnan(outcome) ? 0 : scores(outcome);
  const std::vector<double> x = fields(links, y);
  if (setting.rule == Rule::winner) {
    if (setting.s > 0) decoded.excited = winners(x, setting.s, random);
    return;
  }
  const double threshold =
      setting.threshold ? *setting.threshold : best_threshold(sampler, scores, setting, &links, cancellation);
  decoded.threshold = threshold;
  decoded.excited = firing(x, scores.level(threshold));
}

}  // namespace

std::string_view name(Certainty certainty) noexcept {
  constexpr std::array<std::string_view, 3> names{"proved", "tie", "best found"};
  return names[static_cast<std::size_t>(certainty)];
}

Decoded decode(const Channel& channel, const Network& network, std::span<const double> outputs,
               const Decoding& decoding, const Execution& execution) {
  const Setting setting = setting_of(network, decoding);
  require(std::ssize(outputs) == setting.N, "{} outputs were given for N = {} β-nodes", outputs.size(),
          setting.N);
  const BitMatrix& links = NetworkAccess::links(network);
  const Count largest_input = std::min(largest_pool(links), decoding.s.value_or(setting.M));
  const OutputSampler sampler(channel, largest_input);
  const DecoderPlan plan(sampler, setting, largest_input);
  std::vector<double> observed(outputs.size());
  for (std::size_t k = 0; k < outputs.size(); ++k)
    observed[k] = sampler.outcome_of(outputs[k], "an observed output");

  const Cancellation cancellation(execution);
  Random random = stream(default_seed, Stream::decoding, 0);
  Decoder decoder(plan, sampler, links, observed, random, cancellation);
  const double most_possible = decoder.likelihood().most_possible();
  CostedSet best = decoder.guess();
  const Decoder::Proof proof =
      decoder.prove(best, 2, search_work(setting) * (best.cost > most_possible ? patience : 1));
  require(best.cost <= most_possible,
          "{} set of {}α-nodes could give these outputs under the channel {}; check them, or allow for noise",
          proof.finished ? "no" : "as far as the search went, no",
          decoding.s ? fmt::format("s = {} ", setting.s) : "", channel.name());

  Decoded decoded{.posteriors = decoder.posteriors(best, search_work(setting))};
  if (setting.rule == Rule::efficient) {
    decoded.excited = best.nodes;
    decoded.status = proof.ties > 1   ? Certainty::tie
                     : proof.finished ? Certainty::proved
                                      : Certainty::best_found;
  } else {
    apply_summing_rule(channel, setting, sampler, links, std::move(observed), random, cancellation, decoded);
  }
  return decoded;
}

}  // namespace antiphon
