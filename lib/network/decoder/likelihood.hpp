#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "network/links.hpp"
#include "network/output_sampler.hpp"

namespace antiphon::detail {

/// What is known about the excited set beforehand: its size, or else the odds of each node.
struct Prior {
  std::optional<std::size_t> size{};
  double odds = 1;
};

/// A set of α-nodes in increasing order, with its cost.
struct CostedSet {
  std::vector<Count> nodes{};
  double cost = 0;
};

/// How likely one vector of outcomes makes each set of α-nodes.
///
/// The *cost* of a set is −log of its posterior probability, less a constant: the sum of `cost(k, u_k)` over
/// the β-nodes, and `price()` for each member. All are multiples of one small power of two, so that sums are
/// exact and do not depend on their order.
class Likelihood {
 public:
  /// Inputs above `top` count as `top`.
  Likelihood(const OutputSampler& sampler, std::span<const double> outcomes, std::size_t top, Prior prior,
             std::size_t alpha_nodes);

  const Prior& prior() const { return prior_; }
  std::size_t top() const { return top_; }

  /// It is 0 at the likeliest input. An impossible one costs more, the further it is from a possible one.
  double cost(std::size_t k, std::size_t u) const {
    return costs_[kind_of_[k] * (top_ + 1) + std::min(u, top_)];
  }

  /// How much one more link would lower that.
  double gain(std::size_t k, std::size_t u) const { return cost(k, u) - cost(k, u + 1); }

  /// The cost of a set with so many members and these inputs.
  double set_cost(std::span<const Count> inputs, std::size_t members) const;

  /// 0 if the size is known.
  double price() const { return price_; }

  /// Costs that differ by less than this are equal but for rounding.
  double tolerance() const { return tolerance_; }

  /// A set that could give the outcomes costs less than this, and any other costs more.
  double most_possible() const { return most_possible_; }

  /// β-nodes with the same outcome are of one kind, and share their costs.
  std::span<const Node> kinds() const { return kind_of_; }
  std::size_t kind_count() const { return weight_starts_.size() - 1; }

  /// For belief propagation: p(y|u) over its maximum, but at least 1e-6, from u = 0 to where it has settled.
  /// There are two or more.
  std::span<const double> weights(Node kind) const {
    return {weights_.data() + weight_starts_[kind], weights_.data() + weight_starts_[kind + 1]};
  }

 private:
  void add_kind(const OutputSampler& sampler, double outcome);
  void make_sums_exact(std::size_t alpha_nodes);

  Prior prior_;
  std::size_t top_;
  std::vector<Node> kind_of_;
  std::vector<double> costs_;
  std::vector<double> weights_;
  std::vector<std::size_t> weight_starts_{0};
  double price_;
  double tolerance_ = 0;
  double most_possible_ = 0;
};

}  // namespace antiphon::detail
