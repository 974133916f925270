#include "memories/kanerva.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "numerics/parallel.hpp"

namespace antiphon::detail {
namespace {

template <class Visit>
void for_each_location(Word locations, Visit visit) {
  for_each_one({&locations, 1}, visit);
}

/// Gives each bit the sign of its sum, unless that is 0, and says whether any changed.
bool adopt_signs(const Sliced& sums, Lines& positive) {
  Word changed = 0;
  for (std::size_t w = 0; w < sums.stride; ++w) {
    Word nonzero = 0;
    for (std::size_t p = 0; p < sums.depth; ++p) nonzero |= sums.plane(p)[w];
    const Word flips = nonzero & (positive[w] ^ ~sums.plane(sums.depth - 1)[w]);
    positive[w] ^= flips;
    changed |= flips;
  }
  return changed != 0;
}

}  // namespace

Count Kanerva::checked_radius(Count N, Count M, const KanervaLayout& layout) {
  const Count radius = layout.radius.value_or(kanerva_radius(N, M, layout.locations));
  require_within_limit("the size in bytes of this Kanerva memory", bytes(N, M, layout.locations, radius),
                       max_kanerva_bytes);
  const double comparisons = static_cast<double>(M) * static_cast<double>(layout.locations) *
                             std::ceil(static_cast<double>(N) / 512);
  require_within_limit("M × locations × ⌈N/512⌉", comparisons, max_kanerva_comparisons);
  require_within_limit("M × locations × ⌈N/512⌉ × activation", comparisons * kanerva_activation(N, radius),
                       max_kanerva_writes);
  return radius;
}

double Kanerva::bytes(Count N, Count M, Count locations, Count radius) {
  const double writes = static_cast<double>(M) * kanerva_activation(N, radius);
  const double planes = std::min(2 * writes, 2 + std::log2(1 + writes));  // concave, so Jensen applies
  const auto row = static_cast<double>(stride_for(N) * sizeof(Word));
  return (static_cast<double>(locations) + 64) * (row * (1 + planes) + sizeof(Counters) / 64.0) +
         (static_cast<double>(M) + 64) * 2 * row;
}

Kanerva::Kanerva(SignMatrix traces, Count locations, Count radius, Random random, const Execution& execution)
    : traces_(std::move(traces)),
      addresses_(locations, traces_.columns(), random),
      radius_(radius),
      stride_(stride_for(traces_.columns())),
      components_(Spins(traces_.columns()).known),
      trace_rows_(static_cast<std::size_t>(traces_.rows()) * stride_),
      counters_(addresses_.tiles()) {
  margin_.fill(2 * radius - traces_.columns());
  for (Count j = 0; j < traces_.rows(); ++j) {
    std::ranges::copy(traces_.bits().row(j), &trace_rows_[static_cast<std::size_t>(j) * stride_]);
  }
  for_each_task(counters_.size(), execution, [&](std::size_t tile) { counters_[tile] = write_tile(tile); });
  Count writes = 0;
  for (const Counters& counters : counters_) writes += counters.writes;
  sum_depth_ = depth_for(writes);
}

Word Kanerva::near(std::size_t tile, const Word* positive) const {
  TileSums sums;
  const TileSigns signs = addresses_.add_product(tile, as_vector(positive), margin_, sums);
  return ~signs.negative & addresses_.rows_of(tile);
}

Kanerva::Counters Kanerva::write_tile(std::size_t tile) const {
  std::vector<std::pair<const Word*, Word>> arrivals;
  std::array<Count, 64> writes{};
  for (std::size_t j = 0; j < static_cast<std::size_t>(traces_.rows()); ++j) {
    const Word locations = near(tile, trace(j));
    if (locations == 0) continue;
    arrivals.emplace_back(trace(j), locations);
    for_each_location(locations, [&](std::size_t i) { ++writes[i]; });
  }
  Counters counters;
  for (std::size_t i = 0; i < 64; ++i) {
    counters.starts[i + 1] =
        static_cast<std::uint16_t>(counters.starts[i] + (writes[i] == 0 ? 0 : depth_for(writes[i])));
    counters.writes += writes[i];
  }
  counters.planes.resize(counters.starts.back() * stride_);
  for (const auto& arrival : arrivals) {
    for_each_location(arrival.second, [&](std::size_t i) {
      const Sliced location{&counters.planes[counters.starts[i] * stride_], depth_for(writes[i]), stride_};
      add_signs(location, as_vector(arrival.first));
    });
  }
  return counters;
}

void Kanerva::find_counters(std::size_t tile, const Spins& state, std::size_t cue,
                            std::vector<Hit>& hits) const {
  const Counters& counters = counters_[tile];
  for_each_location(near(tile, state.positive.data()), [&](std::size_t i) {
    const std::size_t depth = counters.starts[i + 1] - counters.starts[i];
    if (depth == 0) return;
    const Word* const planes = &counters.planes[counters.starts[i] * stride_];
    for (std::size_t w = 0; w < depth * stride_; w += line_words) __builtin_prefetch(planes + w);
    hits.push_back({cue, planes, depth});
  });
}

std::vector<bool> Kanerva::read(std::span<Spins* const> states) const {
  Lines planes(states.size() * sum_depth_ * stride_);
  const auto sums = [&](std::size_t cue) {
    return Sliced{&planes[cue * sum_depth_ * stride_], sum_depth_, stride_};
  };
  // A tile's counters are fetched from memory while the next tile's addresses are compared.
  std::vector<Hit> found;
  std::vector<Hit> fetched;
  for (std::size_t tile = 0; tile <= counters_.size(); ++tile) {
    found.clear();
    for (std::size_t cue = 0; cue < states.size() && tile < counters_.size(); ++cue) {
      find_counters(tile, *states[cue], cue, found);
    }
    for (const Hit& hit : fetched) add_counts(sums(hit.cue), hit.planes, hit.depth);
    std::swap(found, fetched);
  }
  std::vector<bool> changed(states.size());
  for (std::size_t cue = 0; cue < states.size(); ++cue)
    changed[cue] = adopt_signs(sums(cue), states[cue]->positive);
  return changed;
}

void Kanerva::settle(std::span<Spins> states, Count passes, const Cancellation& cancellation,
                     std::span<Ending> endings) const {
  for (Count pass = 1; pass <= passes; ++pass) {
    std::vector<Spins*> moving;
    for (std::size_t i = 0; i < states.size(); ++i) {
      if (!endings[i].settled) moving.push_back(&states[i]);
    }
    if (moving.empty()) return;
    cancellation.throw_if_cancelled(pass);
    const std::vector<bool> changed = read(moving);
    for (std::size_t i = 0; i < moving.size(); ++i) {
      endings[static_cast<std::size_t>(moving[i] - states.data())] = {pass, !changed[i]};
    }
  }
}

std::vector<Count> Kanerva::coincidences(const Spins& cue, const Execution& execution) const {
  std::vector<std::pair<std::size_t, Word>> near_cue;
  for (std::size_t tile = 0; tile < counters_.size(); ++tile) {
    if (const Word locations = near(tile, cue.positive.data())) near_cue.emplace_back(tile, locations);
  }
  std::vector<Count> counts(static_cast<std::size_t>(traces_.rows()));
  for_each_task(traces_.tiles(), execution, [&](std::size_t task) {
    for (const auto& [tile, locations] : near_cue) {
      for (std::size_t j = 64 * task; j < std::min(64 * task + 64, counts.size()); ++j) {
        counts[j] += std::popcount(locations & near(tile, trace(j)));
      }
    }
  });
  return counts;
}

}  // namespace antiphon::detail
