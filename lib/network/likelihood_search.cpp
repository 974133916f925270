#include "network/likelihood_search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

namespace antiphon::detail {
namespace {

/// Costs are negative log-likelihoods in fixed point, so that their sums do not depend on the order and
/// equally likely sets tie. `bound` is the least cost that this or any larger input could have.
struct Cost {
  std::int64_t exact = 0;
  std::int64_t bound = 0;
};

/// The cost of each input from 0 to s at each β-node.
class Costs {
 public:
  Costs(const OutputSampler& sampler, std::span<const double> outcomes, std::span<const Count> true_inputs,
        std::size_t s)
      : width_(s + 1), cells_(outcomes.size() * width_) {
    std::vector<double> nats(cells_.size());
    double true_nats = 0;
    for (std::size_t k = 0; k < outcomes.size(); ++k) {
      const std::span<double> row(&nats[k * width_], width_);
      for (std::size_t u = 0; u <= s; ++u)
        row[u] = sampler.log_likelihood(outcomes[k], static_cast<Count>(u));
      const double best = *std::max_element(row.begin(), row.end());
      for (double& cell : row) cell = best - cell;
      true_nats += row[static_cast<std::size_t>(true_inputs[k])];
    }
    // One cell at the ceiling outweighs the excited set's whole cost, and all the cells together cannot
    // overflow.
    const double ceiling = std::ldexp(1.0, 62 - static_cast<int>(std::bit_width(outcomes.size())));
    const double unit = std::ldexp(ceiling, -2 - std::ilogb(std::max(true_nats, 1e-200)));
    for (std::size_t k = 0; k < outcomes.size(); ++k) {
      auto bound = static_cast<std::int64_t>(ceiling);
      for (std::size_t i = (k + 1) * width_; i-- > k * width_;) {
        const auto exact = static_cast<std::int64_t>(std::min(nats[i] * unit, ceiling));
        bound = std::min(bound, exact);
        cells_[i] = {exact, bound};
      }
      of_truth_ += cells_[k * width_ + static_cast<std::size_t>(true_inputs[k])].exact;
    }
  }

  const Cost* at_no_input(std::size_t k) const { return &cells_[k * width_]; }
  std::int64_t of_truth() const { return of_truth_; }

 private:
  std::size_t width_;
  std::vector<Cost> cells_;
  std::int64_t of_truth_ = 0;
};

/// A set of rows that grows and shrinks at its end, with its cost.
class PartialSet {
 public:
  using Links = std::span<const std::uint32_t>;

  PartialSet(const Costs& costs, std::size_t columns) : current_(columns) {
    for (std::size_t k = 0; k < columns; ++k) {
      current_[k] = costs.at_no_input(k);
      total_.exact += current_[k]->exact;
      total_.bound += current_[k]->bound;
    }
  }

  Cost with(Links links) const {
    Cost cost = total_;
    for (const std::uint32_t k : links) {
      cost.exact += current_[k][1].exact - current_[k][0].exact;
      cost.bound += current_[k][1].bound - current_[k][0].bound;
    }
    return cost;
  }

  void push(Links links, Cost cost) {
    earlier_.push_back(total_);
    total_ = cost;
    for (const std::uint32_t k : links) ++current_[k];
  }

  void pop(Links links) {
    total_ = earlier_.back();
    earlier_.pop_back();
    for (const std::uint32_t k : links) --current_[k];
  }

 private:
  std::vector<const Cost*> current_;
  Cost total_;
  std::vector<Cost> earlier_;
};

/// The links of the rows that could be part of a set as likely as the excited one.
class Candidates {
 public:
  Candidates(const BitMatrix& links, const PartialSet& empty, std::int64_t budget) {
    for (Count j = 0; j < links.rows(); ++j) {
      for (std::size_t w = 0; w < links.row_words(); ++w) {
        const Word word = links.word(j, w);
        for_each_one({&word, 1},
                     [&](std::size_t k) { links_.push_back(static_cast<std::uint32_t>(64 * w + k)); });
      }
      starts_.push_back(links_.size());
      if (empty.with((*this)[size() - 1]).bound <= budget) continue;
      starts_.pop_back();
      links_.resize(starts_.back());
    }
  }

  std::size_t size() const { return starts_.size() - 1; }
  PartialSet::Links operator[](std::size_t i) const {
    return std::span(links_).subspan(starts_[i], starts_[i + 1] - starts_[i]);
  }

 private:
  std::vector<std::uint32_t> links_;
  std::vector<std::size_t> starts_{0};
};

}  // namespace

bool likeliest_is(const BitMatrix& links, std::span<const Count> excited, std::span<const Count> inputs,
                  const OutputSampler& sampler, std::span<const double> outcomes, Random& random) {
  const std::size_t s = excited.size();
  const Costs costs(sampler, outcomes, inputs, s);
  PartialSet set(costs, outcomes.size());
  const Candidates candidates(links, set, costs.of_truth());
  // Among n equally likely sets the excited one is picked with probability 1/n.
  const double most_ties = 1 / random.uniform();
  double ties = 0;
  std::vector<std::size_t> chosen;
  for (std::size_t next = 0;; ++next) {
    if (next + s - chosen.size() > candidates.size()) {
      if (chosen.empty()) return true;
      next = chosen.back();
      chosen.pop_back();
      set.pop(candidates[next]);
      continue;
    }
    const Cost cost = set.with(candidates[next]);
    if (cost.bound > costs.of_truth()) continue;
    if (chosen.size() + 1 < s) {
      chosen.push_back(next);
      set.push(candidates[next], cost);
    } else if (cost.exact < costs.of_truth() || (cost.exact == costs.of_truth() && ++ties > most_ties)) {
      return false;
    }
  }
}

}  // namespace antiphon::detail
