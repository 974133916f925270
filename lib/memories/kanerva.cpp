#include "memories/kanerva.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <ranges>
#include <utility>

#include "antiphon/capacity.hpp"
#include "antiphon/families.hpp"
#include "network/streams.hpp"
#include "numerics/binomial.hpp"
#include "numerics/parallel.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {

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
  const double reached = 1 - std::pow(1 - kanerva_activation(N, radius), std::min<Count>(locations, 64));
  const double group =
      sizeof(writes_) + static_cast<double>(M) * reached * sizeof(OwnedBits) + batch * sizeof(Word);
  return SignMatrix::bytes(locations, N) + std::ceil(static_cast<double>(locations) / 64) * group +
         BitMatrix::bytes(M, N) + SignMatrix::bytes(N, M);
}

template <class Visit>
void Kanerva::find_near(const BitMatrix& signs, const Execution& execution, Visit visit) const {
  const SignBlock all = addresses_.all();
  const auto rows = static_cast<std::size_t>(signs.rows());
  const auto least = static_cast<Sum>(signs.columns() - 2 * radius_);
  constexpr std::size_t task_rows = 4 * tile_rows;
  for_each_task((all.rows + task_rows - 1) / task_rows, execution, [&](std::size_t task) {
    constexpr std::size_t together = batch;
    alignas(64) std::array<Sum, together * tile_rows> products;
    std::array<Word, together * tile_rows / 64> near;
    for (std::size_t top = task * task_rows; top < std::min(all.rows, (task + 1) * task_rows);
         top += tile_rows) {
      const SignBlock tile = all.rows_from(top);
      for (std::size_t first = 0; first < rows; first += together) {
        const std::size_t count = std::min(together, rows - first);
        tile.multiply_signs(signs, first, count, products.data());
        at_least(products.data(), least, {near.data(), count * tile_rows / 64});
        for (std::size_t i = 0; i < tile.rows; i += 64) {
          for (std::size_t row = 0; row < count; ++row)
            visit(first + row, (top + i) / 64, near[(row * tile_rows + i) / 64] & tile.present(i));
        }
      }
    }
  });
}

BitMatrix Kanerva::draw_addresses() const {
  BitMatrix bits(locations_, traces().columns());
  Random random = random_;
  bits.randomize(BernoulliBits(0.5), random);
  return bits;
}

Kanerva::Kanerva(BitMatrix traces, Count locations, Count radius, Random random, const Execution& execution)
    : SignMemory(std::move(traces)),
      locations_(locations),
      radius_(radius),
      random_(random),
      addresses_(locations, this->traces().columns(), random),
      components_(this->traces().transposed()),
      writes_(words_for(locations)) {
  const auto last = static_cast<std::size_t>(this->traces().rows() - 1);
  find_near(this->traces(), execution, [&](std::size_t trace, std::size_t group, Word bits) {
    if (bits != 0) writes_[group].push_back({trace, bits});
    if (trace == last) writes_[group].shrink_to_fit();
  });
}

/// Room that one read leaves for the next.
struct Kanerva::Reading {
  Sums counts;
  Sums seen;
  Sums sums;
  std::vector<Count> totals;
};

bool Kanerva::read(const Word* near, std::int8_t* state, Reading& reading) const {
  auto& [counts, seen, sums, totals] = reading;
  counts.assign(padded(traces().rows()), 0);
  count_shared(writes_, near, counts.data());
  // The traces are added in runs whose sums cannot overflow. As a rule there is one.
  totals.assign(static_cast<std::size_t>(traces().columns()), 0);
  seen = counts;
  for (std::size_t j = 0, M = static_cast<std::size_t>(traces().rows()); j < M;) {
    for (Count weight = 0; j < M && (weight += counts[j]) <= std::numeric_limits<Sum>::max(); ++j)
      seen[j] = 0;
    sums.assign(padded(traces().columns()), 0);
    components_.all().catch_up(counts.data(), seen.data(), sums.data());
    for (std::size_t k = 0; k < totals.size(); ++k) totals[k] += sums[k];
  }
  Count changed = 0;
  for (const Count total : totals) {
    const Count opposed = total * *state >> 63;  // −1 or 0, with no branch to mispredict
    *state++ ^= static_cast<std::int8_t>(2 * opposed);
    changed |= opposed;
  }
  return changed != 0;
}

void Kanerva::settle(std::int8_t* states, std::span<Ending> endings, Count passes,
                     const Cancellation& cancellation) const {
  const Count N = traces().columns();
  const std::size_t groups = writes_.size();
  BitRow near(endings.size() * groups);
  Reading reading;
  for (Count pass = 1; pass <= passes; ++pass) {
    std::vector<std::int8_t> moving;
    for (std::size_t cue = 0; cue < endings.size(); ++cue) {
      if (!endings[cue].settled) moving.insert(moving.end(), states + cue * N, states + (cue + 1) * N);
    }
    if (moving.empty()) return;
    cancellation.throw_if_cancelled(pass);
    find_near(pack("cue", {N, moving}, Alphabet::signs), {},
              [&](std::size_t row, std::size_t group, Word bits) { near[row * groups + group] = bits; });
    for (std::size_t cue = 0, row = 0; cue < endings.size(); ++cue) {
      if (!endings[cue].settled)
        endings[cue] = {pass, !read(&near[row++ * groups], states + cue * N, reading)};
    }
  }
}

Sums Kanerva::coincidences(const BitMatrix& cue, const Execution& execution) const {
  BitRow near(writes_.size());
  find_near(cue, execution, [&](std::size_t /*row*/, std::size_t group, Word bits) { near[group] = bits; });
  Sums counts(static_cast<std::size_t>(traces().rows()), 0);
  count_shared(writes_, near.data(), counts.data());
  return counts;
}

}  // namespace antiphon::detail

namespace antiphon {

KanervaMemory::KanervaMemory(Patterns traces, const KanervaLayout& layout, const Execution& execution) {
  const Count radius = detail::Kanerva::checked_radius(traces.N, detail::count_traces(traces), layout);
  memory_ = std::make_shared<detail::Kanerva>(
      detail::pack("trace", traces, detail::Alphabet::signs), layout.locations, radius,
      detail::stream(layout.seed, detail::Stream::network, 0), execution);
}

Count KanervaMemory::radius() const noexcept { return memory_->radius(); }

std::vector<std::int8_t> KanervaMemory::addresses() const {
  const Count N = memory_->traces().columns();
  const Count size = memory_->locations() * N;
  detail::require_within_limit("the size in bytes of the addresses", static_cast<double>(size),
                               max_kanerva_bytes);
  const detail::BitMatrix bits = memory_->draw_addresses();
  std::vector<std::int8_t> cells(static_cast<std::size_t>(size));
  for (Count row = 0; row < bits.rows(); ++row) {
    detail::unpack_signs(bits.row(row), {cells.data() + row * N, static_cast<std::size_t>(N)});
  }
  return cells;
}

Recalled<std::int8_t> KanervaMemory::recall(Patterns cues, Count passes, const Execution& execution) const {
  return memory_->recall(cues, detail::Alphabet::signs, passes, detail::Kanerva::batch, execution);
}

std::vector<double> KanervaMemory::coincidences(std::span<const std::int8_t> cue,
                                                const Execution& execution) const {
  detail::count_cues(std::ssize(cue), cue.size(), memory_->traces().columns());
  std::vector<double> fractions;
  for (const detail::Sum count : memory_->coincidences(
           detail::pack("cue", {std::ssize(cue), cue}, detail::Alphabet::signs), execution)) {
    fractions.push_back(count / static_cast<double>(memory_->locations()));
  }
  return fractions;
}

std::vector<Count> KanervaMemory::test(std::span<const std::int8_t> cue, double threshold,
                                       const Execution& execution) const {
  detail::require_probability("threshold", threshold);
  const std::vector<double> fractions = coincidences(cue, execution);
  std::vector<Count> passed;
  for (std::size_t j = 0; j < fractions.size(); ++j) {
    if (fractions[j] > threshold) passed.push_back(static_cast<Count>(j));
  }
  return passed;
}

namespace {

double within(Count bits, Count radius) { return detail::binomial_at_least(radius + 1, bits, 0.5).no; }

void require_distance(std::string_view name, Count distance, Count N) {
  detail::require_trace_length(N);
  detail::require(distance >= 0 && distance <= N, "{} = {} is not between 0 and N = {}", name, distance, N);
}

}  // namespace

double kanerva_activation(Count N, Count radius) {
  require_distance("radius", radius, N);
  return within(N, radius);
}

Count kanerva_radius(Count N, Count M, Count locations) {
  detail::require_sizes(N, M);
  detail::require(locations >= 1, "locations = {} is less than 1", locations);
  const double wanted = 1 / std::cbrt(2 * static_cast<double>(M) * static_cast<double>(locations));
  const auto radii = std::views::iota(Count{0}, N + 1);
  return *std::ranges::partition_point(radii, [&](Count radius) { return within(N, radius) < wanted; });
}

double kanerva_coincidence(Count N, Count radius, Count distance) {
  require_distance("radius", radius, N);
  require_distance("distance", distance, N);
  // Terms i and D − i are equal, and both factors fall from the middle outward.
  double sum = 0;
  for (Count i = (distance + 1) / 2; i <= distance; ++i) {
    const double term = detail::binomial_pmf(i, distance, 0.5) * within(N - distance, radius - i);
    sum += 2 * i == distance ? term : 2 * term;
    if (term * static_cast<double>(distance - i) <= 1e-17 * sum) break;
  }
  return std::min(sum, 1.0);
}

double kanerva_limiting_rate(double flip) {
  return capacity(bsc_channel(flip), Binomial{.s = 1, .theta = 0.5});
}

}  // namespace antiphon
