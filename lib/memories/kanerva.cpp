#include "memories/kanerva.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <utility>

#include "numerics/parallel.hpp"

namespace antiphon::detail {
namespace {

constexpr std::size_t margin_depth(Count N) { return depth_for(2 * N); }

/// Gives each bit the sign of its sum, unless that is 0, and says whether any changed.
bool adopt_signs(const Sliced& sums, Lines& positive) {
  Word changed = 0;
  for (std::size_t w = 0; w < sums.stride; ++w) {
    const Word flips = sums.nonzero(w) & (positive[w] ^ ~sums.plane(sums.depth - 1)[w]);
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
  const double bookkeeping =
      static_cast<double>(sizeof(Counters) + margin_depth(N) * sizeof(Line)) / line_bits;
  const double padded =
      static_cast<double>(locations) + static_cast<double>(std::min(locations, line_bits) + 64);
  return padded * (row + bookkeeping) + static_cast<double>(locations) * row * planes +
         (static_cast<double>(M) + 64) * 2 * row;
}

Kanerva::Kanerva(BitMatrix traces, Count locations, Count radius, Random random, const Execution& execution)
    : traces_(std::move(traces)),
      addresses_(SignMatrix::of(random_signs(locations, traces_.bits().columns(), random))),
      radius_(radius),
      stride_(stride_for(addresses_.columns())),
      components_(Spins(addresses_.columns()).known),
      margin_depth_(margin_depth(addresses_.columns())),
      margins_(addresses_.blocks() * margin_depth_ * line_words),
      counters_(addresses_.blocks()) {
  std::vector<const Word*> rows(static_cast<std::size_t>(traces_.bits().rows()));
  Lines row_words(rows.size() * stride_);
  for (std::size_t j = 0; j < rows.size(); ++j) {
    rows[j] = &row_words[j * stride_];
    std::ranges::copy(traces_.bits().row(static_cast<Count>(j)), &row_words[j * stride_]);
  }
  const Spins all_negative(addresses_.columns());
  for_each_task(counters_.size(), execution, [&](std::size_t block) {
    const Sliced margins{&margins_[block * margin_depth_ * line_words], margin_depth_, line_words};
    assign(margins, addresses_.rows_of(block).data(), 2 * radius - addresses_.columns());
    add_product(margins, addresses_.block(block),
                {all_negative.positive.data(), components_.data(), 1, stride_});
    counters_[block] = write_block(block, rows);
  });
  Count writes = 0;
  for (const Counters& counters : counters_) writes += counters.writes;
  sum_depth_ = depth_for(writes);
}

// The distance is at most R where the product is at least N − 2R. Starting from the vector of all −1, only
// the components that are +1 have to be added, which halves the work.
std::vector<Line> Kanerva::near(std::size_t block, std::span<const Word* const> vectors) const {
  const std::size_t size = margin_depth_ * line_words;
  Lines planes(vectors.size() * size);
  for (std::size_t i = 0; i < vectors.size(); ++i)
    std::copy_n(&margins_[block * size], size, &planes[i * size]);
  // A strip of 512 columns is 32 kB, and stays in the first-level cache for all the vectors.
  const SignColumns all = addresses_.block(block);
  for (Count first = 0; first < all.count; first += line_bits) {
    const SignColumns strip{all.words + static_cast<std::size_t>(first) * all.stride, all.stride,
                            std::min(line_bits, all.count - first)};
    for (std::size_t i = 0; i < vectors.size(); ++i) {
      const Word* const positive = vectors[i] + first / 64;
      add_product({&planes[i * size], margin_depth_, line_words}, strip, {positive, positive, 1, stride_, 1});
    }
  }
  std::vector<Line> locations(vectors.size(), addresses_.rows_of(block));
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    const Word* const negative = &planes[(i + 1) * size - line_words];
    for (std::size_t w = 0; w < line_words; ++w) locations[i][w] &= ~negative[w];
  }
  return locations;
}

Kanerva::Counters Kanerva::write_block(std::size_t block, std::span<const Word* const> traces) const {
  struct Arrival {
    const Word* trace;
    std::size_t word;
    Word locations;
  };
  std::vector<Arrival> arrivals;
  for (std::size_t first = 0; first < traces.size(); first += batch) {
    const auto some = traces.subspan(first, std::min<std::size_t>(batch, traces.size() - first));
    const std::vector<Line> locations = near(block, some);
    for (std::size_t j = 0; j < some.size(); ++j) {
      for (std::size_t w = 0; w < line_words; ++w) {
        if (locations[j][w] != 0) arrivals.push_back({some[j], w, locations[j][w]});
      }
    }
  }
  const auto for_each_write = [&](auto visit) {
    for (const Arrival& arrival : arrivals) {
      for_each_one({&arrival.locations, 1},
                   [&](std::size_t i) { visit(arrival.trace, 64 * arrival.word + i); });
    }
  };
  std::array<Count, line_bits> writes{};
  for_each_write([&](const Word*, std::size_t i) { ++writes[i]; });
  Counters counters;
  for (std::size_t i = 0; i < writes.size(); ++i) {
    counters.starts[i + 1] =
        static_cast<std::uint16_t>(counters.starts[i] + (writes[i] == 0 ? 0 : depth_for(writes[i])));
    counters.writes += writes[i];
  }
  counters.planes.resize(counters.starts.back() * stride_);
  for_each_write([&](const Word* trace, std::size_t i) {
    const Sliced location{&counters.planes[counters.starts[i] * stride_], depth_for(writes[i]), stride_};
    add_signs(location, {trace, components_.data(), 1, stride_});
  });
  return counters;
}

void Kanerva::find_counters(std::size_t block, Line locations, std::size_t cue,
                            std::vector<Hit>& hits) const {
  const Counters& counters = counters_[block];
  for_each_one(locations, [&](std::size_t i) {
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
  // A block's counters are fetched from memory while the next block's addresses are compared.
  std::vector<const Word*> vectors(states.size());
  std::ranges::transform(states, vectors.begin(), [](const Spins* state) { return state->positive.data(); });
  std::vector<Hit> found;
  std::vector<Hit> fetched;
  for (std::size_t block = 0; block <= counters_.size(); ++block) {
    found.clear();
    if (block < counters_.size()) {
      const std::vector<Line> locations = near(block, vectors);
      for (std::size_t cue = 0; cue < states.size(); ++cue) find_counters(block, locations[cue], cue, found);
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
  std::vector<Count> counts(static_cast<std::size_t>(traces_.bits().rows()));
  std::mutex mutex;
  for_each_task(addresses_.blocks(), execution, [&](std::size_t block) {
    Spins address(addresses_.columns());
    for_each_one(near(block, std::array{cue.positive.data()}).front(), [&](std::size_t i) {
      addresses_.read_row(static_cast<Count>(block) * line_bits + static_cast<Count>(i), address.positive);
      const std::vector<Count> products = traces_.times(address);
      const std::scoped_lock lock(mutex);
      for (std::size_t j = 0; j < counts.size(); ++j)
        counts[j] += products[j] >= addresses_.columns() - 2 * radius_ ? 1 : 0;
    });
  });
  return counts;
}

}  // namespace antiphon::detail
