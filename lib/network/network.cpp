#include "antiphon/network.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "antiphon/families.hpp"
#include "antiphon/limits.hpp"
#include "channel/state.hpp"
#include "network/built_network.hpp"
#include "network/step.hpp"
#include "network/streams.hpp"

namespace antiphon {
namespace {

using namespace detail;

void require_node(std::string_view kind, Count node, Count nodes) {
  require(node >= 0 && node < nodes, "{}-node {} must lie between 0 and {}", kind, node, nodes - 1);
}

void require_set(std::span<const Count> excited, Count M) {
  std::vector<Count> sorted(excited.begin(), excited.end());
  std::ranges::sort(sorted);
  for (std::size_t i = 0; i < sorted.size(); ++i) {
    require_node("α", sorted[i], M);
    require(i == 0 || sorted[i] != sorted[i - 1], "α-node {} is excited twice", sorted[i]);
  }
}

/// A sampler for the inputs u that this many excited nodes give.
OutputSampler sampler_for(const Channel& channel, Count excited, std::span<const Count> u) {
  state_of(channel).require_rows_up_to(excited);
  return {channel, std::ranges::max(u)};
}

}  // namespace

Network Network::random(const Setting& setting, std::uint64_t seed, Count index) {
  require_buildable(setting.M, setting.N);
  // Only the part of the setting that describes links has to be valid, and any channel will do.
  validate(or_channel(), {.N = setting.N,
                          .M = setting.M,
                          .theta = setting.theta,
                          .links = setting.links,
                          .balanced = setting.balanced});
  if (setting.links)
    require_built_size(setting.M, setting.N, static_cast<double>(setting.M * *setting.links) * sizeof(Node));
  RandomNetwork network(setting, false);
  network.draw(seed, index);
  return Network(network.bits());
}

Network::Network(Count M, Count N, std::span<const std::uint8_t> links) {
  require_buildable(M, N);
  require(std::ssize(links) == M * N, "{} links were given, but M = {} and N = {} make {}", links.size(), M,
          N, M * N);
  auto matrix = std::make_shared<BitMatrix>(M, N);
  for (Count j = 0; j < M; ++j) {
    BitRow row(matrix->row_words());
    for (Count k = 0; k < N; ++k) {
      const std::uint8_t link = links[j * N + k];
      require(link <= 1, "the link from α-node {} to β-node {} is {}, not 0 or 1", j, k, link);
      row[k / 64] |= Word{link} << k % 64;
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
  std::vector<Count> counts;
  links_->overlaps(BitRow(links_->row_words(), ~Word{0}), counts);
  return counts;
}

double Network::density() const {
  const std::vector<Count> counts = degrees();
  return static_cast<double>(std::accumulate(counts.begin(), counts.end(), Count{0})) /
         static_cast<double>(M() * N());
}

Network Network::transposed() const {
  require_buildable(N(), M());
  return Network(std::make_shared<BitMatrix>(links_->transposed()));
}

std::vector<Count> Network::inputs(std::span<const Count> excited) const {
  require_set(excited, M());
  return detail::inputs(*links_, excited);
}

std::vector<double> Network::outputs(const Channel& channel, std::span<const Count> excited,
                                     std::uint64_t seed, Count draw) const {
  const std::vector<Count> u = inputs(excited);
  const OutputSampler sampler = sampler_for(channel, std::ssize(excited), u);
  Random random = stream(seed, Stream::user_step, draw);
  std::vector<double> y = outcomes(sampler, u, random);
  for (double& outcome : y) outcome = sampler.value(outcome);
  return y;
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
  const OutputSampler sampler = sampler_for(channel, std::ssize(excited), inputs(excited));
  Random random = stream(seed, Stream::user_step, draw);
  return one_step(*links_, sampler, Scores(channel, {.N = N()}), excited, threshold, random);
}

}  // namespace antiphon
