#include "memories/kanerva.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <ranges>
#include <utility>

#include "antiphon/capacity.hpp"
#include "antiphon/families.hpp"
#include "network/streams.hpp"
#include "numerics/binomial.hpp"
#include "numerics/parallel.hpp"
#include "numerics/require.hpp"

namespace antiphon::detail {

/// A trace, and the locations of a group that are near it.
struct Kanerva::Write {
  SignSum trace;
  Word locations;
};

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
  const double cells =
      std::min(static_cast<double>(M) * kanerva_activation(N, radius), static_cast<double>(N));
  return SignMatrix::bytes(locations, N) + std::ceil(static_cast<double>(locations) / 64) * sizeof(Group) +
         static_cast<double>(locations) * cells * sizeof(SignSum) + BitMatrix::bytes(M, N) +
         SignMatrix::bytes(N, M);
}

double Kanerva::bytes_per_thread(Count M, Count locations) {
  // At worst every trace is written to both groups of a tile, whose lists may have twice the room.
  constexpr double per_trace = 4 * sizeof(Write) + 2 * sizeof(SignSum);
  return static_cast<double>(locations) * cues_at_once / 8 + static_cast<double>(M) * per_trace;
}

template <class Visit>
void Kanerva::find_near(const SignMatrix& addresses, const BitMatrix& signs, const Execution& execution,
                        Visit visit) const {
  const SignBlock all = addresses.all();
  const auto rows = static_cast<std::size_t>(signs.rows());
  const auto least = static_cast<SignSum>(signs.columns() - 2 * radius_);
  constexpr std::size_t task_rows = 4 * tile_rows;
  for_each_task((all.rows + task_rows - 1) / task_rows, execution, [&](std::size_t task) {
    constexpr std::size_t together = cues_at_once;
    alignas(64) std::array<SignSum, together * tile_rows> products;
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

/// Adds up traces, given by their numbers, and counters.
class Kanerva::TraceSum {
 public:
  explicit TraceSum(const Kanerva& memory)
      : components_(memory.components_.all()),
        copies_(padded(memory.traces().rows()), 0),
        none_(copies_),
        totals_(components_.rows) {}

  void add_traces(std::span<const SignSum> numbers) {
    // No sum of so many signs overflows, and `add_change` takes counts below this.
    constexpr std::size_t most_pending = 1 << 28;
    if (pending_ + numbers.size() >= most_pending) add_pending();
    pending_ += numbers.size();
    for (const SignSum j : numbers) ++copies_[j];
  }

  void add_counters(std::span<const SignSum> counters) {
    for (std::size_t k = 0; k < counters.size(); ++k) totals_[k] += counters[k];
  }

  /// The total of each component. The next sum starts from 0.
  std::vector<Count> take() {
    if (pending_ > 0) add_pending();
    return std::exchange(totals_, std::vector<Count>(totals_.size()));
  }

 private:
  /// The change from the copies to none is minus their sum, and clears them.
  void add_pending() {
    negated_.assign(padded(std::ssize(totals_)), 0);
    components_.add_change(none_.data(), copies_.data(), negated_.data());
    for (std::size_t k = 0; k < totals_.size(); ++k) totals_[k] -= negated_[k];
    pending_ = 0;
  }

  SignBlock components_;
  SignSums copies_;  ///< of each trace, that are not yet in the totals
  SignSums none_;
  SignSums negated_;
  std::size_t pending_ = 0;
  std::vector<Count> totals_;
};

Kanerva::Kanerva(BitMatrix traces, Count locations, Count radius, Random random, const Execution& execution)
    : SignMemory(std::move(traces)),
      locations_(locations),
      radius_(radius),
      random_(random),
      addresses_(locations, this->traces().columns(), random),
      components_(this->traces().transposed()),
      groups_(words_for(locations)) {
  const auto last = static_cast<std::size_t>(this->traces().rows() - 1);
  std::vector<std::vector<Write>> writes(groups_.size());
  const Execution affordable =
      within_memory(execution, bytes_per_thread(this->traces().rows(), locations), max_kanerva_bytes);
  find_near(addresses_, this->traces(), affordable, [&](std::size_t trace, std::size_t group, Word bits) {
    if (bits != 0) writes[group].push_back({static_cast<SignSum>(trace), bits});
    if (trace == last) groups_[group] = group_of(std::exchange(writes[group], {}));
  });
}

Kanerva::Group Kanerva::group_of(std::span<const Write> writes) const {
  const auto N = static_cast<std::uint32_t>(traces().columns());
  std::array<std::uint32_t, 64> sizes{};
  for (const Write& write : writes) for_each_one({&write.locations, 1}, [&](std::size_t i) { ++sizes[i]; });
  Group group;
  Word with_counters = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    group.starts[i + 1] = group.starts[i] + std::min(sizes[i], N);
    with_counters |= Word{sizes[i] >= N} << i;
  }
  group.cells.resize(group.starts.back());
  auto next = group.starts;
  for (const auto& [trace, locations] : writes) {
    const Word with_lists = locations & ~with_counters;
    for_each_one({&with_lists, 1}, [&, j = trace](std::size_t i) { group.cells[next[i]++] = j; });
  }
  if (with_counters == 0) return group;

  TraceSum sum(*this);
  for_each_one({&with_counters, 1}, [&](std::size_t i) {
    for (const Write& write : writes) sum.add_traces({&write.trace, write.locations >> i & 1});
    std::ranges::transform(sum.take(), &group.cells[next[i]],
                           [](Count total) { return static_cast<SignSum>(total); });
  });
  return group;
}

bool Kanerva::read(const Word* near, std::int8_t* state, TraceSum& sum) const {
  for_each_one({near, groups_.size()}, [&](std::size_t location) {
    has_counters(location) ? sum.add_counters(cells(location)) : sum.add_traces(cells(location));
  });
  Count changed = 0;
  for (const Count total : sum.take()) {
    const Count opposed = total * *state >> 63;  // −1 or 0, with no branch to mispredict
    *state = static_cast<std::int8_t>(*state ^ 2 * opposed);
    ++state;
    changed |= opposed;
  }
  return changed != 0;
}

void Kanerva::settle(std::int8_t* states, std::span<Ending> endings, Count passes,
                     const Cancellation& cancellation) const {
  const Count N = traces().columns();
  const std::size_t groups = groups_.size();
  BitRow near(endings.size() * groups);
  TraceSum sum(*this);
  for (Count pass = 1; pass <= passes; ++pass) {
    std::vector<std::int8_t> moving;
    for (std::size_t cue = 0; cue < endings.size(); ++cue) {
      if (!endings[cue].settled) moving.insert(moving.end(), states + cue * N, states + (cue + 1) * N);
    }
    if (moving.empty()) return;
    cancellation.throw_if_cancelled();
    find_near(addresses_, pack("cue", {N, moving}, Alphabet::signs), {},
              [&](std::size_t row, std::size_t group, Word bits) { near[row * groups + group] = bits; });
    for (std::size_t cue = 0, row = 0; cue < endings.size(); ++cue) {
      if (!endings[cue].settled) endings[cue] = {pass, !read(&near[row++ * groups], states + cue * N, sum)};
    }
  }
}

std::vector<double> Kanerva::coincidences(const BitMatrix& cue, const Execution& execution) const {
  BitRow near(groups_.size());
  find_near(addresses_, cue, execution,
            [&](std::size_t /*row*/, std::size_t group, Word bits) { near[group] = bits; });
  std::vector<double> shares(static_cast<std::size_t>(traces().rows()));
  std::vector<Count> with_counters;
  for_each_one(near, [&](std::size_t location) {
    if (has_counters(location)) return with_counters.push_back(static_cast<Count>(location));
    for (const SignSum trace : cells(location)) ++shares[trace];
  });
  // Counters do not tell which traces they hold, so those are found again.
  if (!with_counters.empty()) {
    const Execution one_thread{1, part_of(execution, 1, 1).keep_going};
    const BitMatrix all = draw_addresses();
    BitMatrix some(std::ssize(with_counters), all.columns());
    for (Count i = 0; i < some.rows(); ++i) some.set_row(i, all.row(with_counters[i]));
    find_near(
        SignMatrix(some), traces(), one_thread,
        [&](std::size_t trace, std::size_t /*group*/, Word bits) { shares[trace] += std::popcount(bits); });
  }
  for (double& share : shares) share /= static_cast<double>(locations_);
  return shares;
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
  const double bytes = detail::Kanerva::bytes_per_thread(memory_->traces().rows(), memory_->locations());
  return memory_->recall(cues, detail::Alphabet::signs, passes, detail::cues_at_once,
                         detail::within_memory(execution, bytes, max_kanerva_bytes));
}

std::vector<double> KanervaMemory::coincidences(std::span<const std::int8_t> cue,
                                                const Execution& execution) const {
  detail::count_cues(std::ssize(cue), cue.size(), memory_->traces().columns());
  return memory_->coincidences(detail::pack("cue", {std::ssize(cue), cue}, detail::Alphabet::signs),
                               execution);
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
