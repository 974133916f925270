#pragma once

#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/input_law.hpp"
#include "antiphon/setting.hpp"

namespace antiphon {

/// The most bytes in a network's links. They take M·N bits, or in a simulation 4 bytes each if that is less.
inline constexpr Count max_network_bytes = 2'000'000'000;

/// The most nodes of either kind that a simulation holds one by one.
inline constexpr Count max_built_nodes = 20'000'000;

/// The largest mean of a Poisson output that is drawn.
inline constexpr double max_simulated_mean = 1e15;

namespace detail {
class BitMatrix;
struct NetworkAccess;
}  // namespace detail

/// The links a_jk between M α-nodes j and N β-nodes k, both numbered from 0: equations (9)–(12).
///
/// A network is an immutable value, cheap to copy and safe to share among threads. A set of α-nodes is a list
/// of distinct numbers below M, in any order. Anything else throws InvalidInput.
class ANTIPHON_API Network {
 public:
  /// Random links, as the setting's N, M and either `theta` or `links` and `balanced` describe them. It is
  /// the network of that `index` in a simulation with the same seed.
  static Network random(const Setting& setting, std::uint64_t seed = default_seed, Count index = 0);

  /// `links[j·N + k]` is a_jk, 0 or 1. M comes first, as the rows of a matrix do.
  Network(Count M, Count N, std::span<const std::uint8_t> links);

  Count M() const noexcept;
  Count N() const noexcept;

  bool linked(Count j, Count k) const;

  /// The number of links of each α-node.
  std::vector<Count> degrees() const;

  /// The share of the M·N links that are present.
  double density() const;

  /// The network with the two kinds of node exchanged.
  Network transposed() const;

  /// u_k = Σ_j ξ_j a_jk, where ξ marks the excited set: equation (9).
  std::vector<Count> inputs(std::span<const Count> excited) const;

  /// Independent y_k ~ p(·|u_k): equation (10). Each pair of `seed` and `draw` gives other noise.
  std::vector<double> outputs(const Channel& channel, std::span<const Count> excited,
                              std::uint64_t seed = default_seed, Count draw = 0) const;

  /// x_j = Σ_k a_jk y_k for N outputs within ±`max_output_value`: equation (11). Whole numbers sum exactly.
  std::vector<double> fields(std::span<const double> outputs) const;

  /// The α-nodes with x_j ≥ d after those outputs, in increasing order: equation (12).
  std::vector<Count> step(const Channel& channel, std::span<const Count> excited, double threshold,
                          std::uint64_t seed = default_seed, Count draw = 0) const;

 private:
  friend struct detail::NetworkAccess;

  explicit Network(std::shared_ptr<const detail::BitMatrix> links) noexcept : links_(std::move(links)) {}

  std::shared_ptr<const detail::BitMatrix> links_;
};

/// The network in a delimited file of 0s and 1s, with a row for each α-node and a column for each β-node.
/// Titles, a header and row labels may stand around it; docs/files.md defines the format.
/// A fault throws InvalidInput with the path, the line and the cause.
ANTIPHON_API Network read_network(const std::filesystem::path& path, const Execution& execution = {});

/// The same from a stream. `name` stands for the path in messages.
ANTIPHON_API Network read_network(std::istream& in, std::string name, const Execution& execution = {});

/// Writes M lines of N digits between commas, and nothing else. The caller checks the stream afterwards.
ANTIPHON_API void write_network(std::ostream& out, const Network& network, const Execution& execution = {});

}  // namespace antiphon
