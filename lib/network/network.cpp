#include "antiphon/network.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "antiphon/families.hpp"
#include "antiphon/limits.hpp"
#include "channel/state.hpp"
#include "finite/scores.hpp"
#include "network/network_size.hpp"
#include "network/random_links.hpp"
#include "network/step.hpp"
#include "network/streams.hpp"

namespace antiphon {
namespace {

using detail::BitMatrix;
using detail::require;

void require_node(std::string_view kind, Count node, Count nodes) {
  require(node >= 0 && node < nodes, "{}-node {} must lie between 0 and {}", kind, node, nodes - 1);
}

void require_set(std::span<const Count> excited, Count M) {
  std::vector<Count> sorted(excited.begin(), excited.end());
  std::sort(sorted.begin(), sorted.end());
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    require_node("α", sorted[i], M);
    require(i == 0 || sorted[i] != sorted[i - 1], "α-node {} is excited twice", sorted[i]);
  }
}

/// The outcomes of one step, each turned into value(sampler, outcome).
template <class Value>
std::vector<double> draw_outputs(const Network& network, const Channel& channel,
                                 std::span<const Count> excited, std::uint64_t seed, Count draw,
                                 Value value) {
  const std::vector<Count> u = network.inputs(excited);
  state_of(channel).require_rows_up_to(std::ssize(excited));
  const detail::OutputSampler sampler(channel, std::ranges::max(u));
  detail::Random random = detail::stream(seed, detail::Stream::user_step, draw);
  std::vector<double> y = detail::outcomes(sampler, u, random);
  for (double& outcome : y) outcome = value(sampler, outcome);
  return y;
}

}  // namespace

Network Network::random(const Setting& setting, std::uint64_t seed, Count index) {
  detail::require_buildable(setting.M, setting.N);
  // Only the part of the setting that describes links has to be valid, and any channel will do.
  validate(or_channel(), {.N = setting.N,
                          .M = setting.M,
                          .theta = setting.theta,
                          .links = setting.links,
                          .balanced = setting.balanced});
  if (setting.links)
    detail::require_built_size(setting.M, setting.N,
                               static_cast<double>(setting.M * *setting.links) * sizeof(detail::Node));
  detail::RandomNetwork network(setting, false);
  network.draw(seed, index);
  return Network(network.bits());
}

Network::Network(Count M, Count N, std::span<const std::uint8_t> links) {
  detail::require_buildable(M, N);
  require(std::ssize(links) == M * N, "{} links were given, but M = {} and N = {} make {}", links.size(), M,
          N, M * N);
  auto matrix = std::make_shared<BitMatrix>(M, N);
  for (Count j = 0; j < M; ++j) {
    detail::BitRow row(matrix->row_words());
    for (Count k = 0; k < N; ++k) {
      const std::uint8_t link = links[static_cast<std::size_t>(j * N + k)];
      require(link <= 1, "the link from α-node {} to β-node {} is {}, not 0 or 1", j, k, link);
      row[static_cast<std::size_t>(k / 64)] |= detail::Word{link} << k % 64;
    }
    matrix->set_row(j, row);
  }
  links_ = std::move(matrix);
}

Count Network::M() const noexcept { return links_->rows(); }

Count Network::N() const noexcept { return links_->columns(); }

bool Network::linked(Count j, Count k) const {
  require_node("α", j, M());
  require_node("β", k, N());
  return links_->at(j, k);
}

std::vector<Count> Network::degrees() const {
  std::vector<Count> counts(links_->padded_rows());
  links_->overlaps(detail::BitRow(links_->row_words(), ~detail::Word{0}), counts);
  counts.resize(static_cast<std::size_t>(M()));
  return counts;
}

double Network::density() const {
  const std::vector<Count> counts = degrees();
  return static_cast<double>(std::accumulate(counts.begin(), counts.end(), Count{0})) /
         static_cast<double>(M() * N());
}

Network Network::transposed() const {
  detail::require_buildable(N(), M());
  return Network(std::make_shared<BitMatrix>(links_->transposed()));
}

std::vector<Count> Network::inputs(std::span<const Count> excited) const {
  require_set(excited, M());
  return detail::inputs(*links_, excited);
}

std::vector<double> Network::outputs(const Channel& channel, std::span<const Count> excited,
                                     std::uint64_t seed, Count draw) const {
  return draw_outputs(*this, channel, excited, seed, draw, std::mem_fn(&detail::OutputSampler::value));
}

std::vector<double> Network::fields(std::span<const double> outputs) const {
  require(std::ssize(outputs) == N(), "{} outputs were given for N = {} β-nodes", outputs.size(), N());
  for (const double y : outputs)
    require(std::abs(y) <= max_output_value, "output {} must lie within ±{}", y, max_output_value);
  return detail::fields(*links_, outputs);
}

std::vector<Count> Network::step(const Channel& channel, std::span<const Count> excited, double threshold,
                                 std::uint64_t seed, Count draw) const {
  require(std::isfinite(threshold), "threshold = {} must be finite", threshold);
  const detail::Scores scores(channel, {.N = N()});
  const auto score = [&](const detail::OutputSampler&, double outcome) { return scores(outcome); };
  const std::vector<double> y = draw_outputs(*this, channel, excited, seed, draw, score);
  return detail::firing(detail::fields(*links_, y), scores.level(threshold));
}

}  // namespace antiphon
