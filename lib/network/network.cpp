#include "antiphon/network.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "antiphon/limits.hpp"
#include "channel/state.hpp"
#include "network/network_size.hpp"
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

/// The outputs, and the power of ten that they are multiplied by.
struct ScaledOutputs {
  std::vector<double> y;
  double scale;
};

ScaledOutputs draw_outputs(const Channel& channel, const std::vector<Count>& inputs, Count excited,
                           std::uint64_t seed, Count draw) {
  state_of(channel).require_rows_up_to(excited);
  const detail::OutputSampler sampler(channel, *std::max_element(inputs.begin(), inputs.end()));
  detail::Random random = detail::stream(seed, detail::Stream::user_step, draw);
  std::vector<double> y = sampler.draw(inputs, random);
  for (double& outcome : y) outcome = sampler.scaled_value(outcome);
  return {std::move(y), sampler.scale()};
}

}  // namespace

Network Network::random(Count M, Count N, double theta, std::uint64_t seed, Count index) {
  detail::require_probability("theta", theta);
  detail::require_buildable(M, N);
  auto links = std::make_shared<BitMatrix>(M, N);
  detail::Random random = detail::stream(seed, detail::Stream::network, index);
  links->randomize(detail::BernoulliBits(theta), random);
  return Network(std::move(links));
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

double Network::density() const {
  std::vector<Count> degrees(links_->padded_rows());
  links_->overlaps(detail::BitRow(links_->row_words(), ~detail::Word{0}), degrees);
  return static_cast<double>(std::accumulate(degrees.begin(), degrees.begin() + M(), Count{0})) /
         static_cast<double>(M() * N());
}

Network Network::transposed() const {
  detail::require_buildable(N(), M());
  auto matrix = std::make_shared<BitMatrix>(N(), M());
  for (Count j = 0; j < M(); ++j) {
    detail::for_each_one(links_->row(j), [&](std::size_t k) { matrix->set(static_cast<Count>(k), j); });
  }
  return Network(std::move(matrix));
}

std::vector<Count> Network::inputs(std::span<const Count> excited) const {
  require_set(excited, M());
  return detail::inputs(*links_, excited);
}

std::vector<double> Network::outputs(const Channel& channel, std::span<const Count> excited,
                                     std::uint64_t seed, Count draw) const {
  ScaledOutputs outputs = draw_outputs(channel, inputs(excited), std::ssize(excited), seed, draw);
  for (double& y : outputs.y) y /= outputs.scale;
  return std::move(outputs.y);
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
  const ScaledOutputs outputs = draw_outputs(channel, inputs(excited), std::ssize(excited), seed, draw);
  return detail::firing(detail::fields(*links_, outputs.y), threshold * outputs.scale);
}

}  // namespace antiphon
