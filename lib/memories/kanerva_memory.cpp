#include "antiphon/kanerva.hpp"
#include "memories/kanerva.hpp"
#include "network/streams.hpp"

namespace antiphon {
namespace {

void require_cues(Patterns cues, const detail::Kanerva& memory) {
  detail::count_cues(cues.N, cues.cells.size(), memory.addresses().columns());
  detail::require_alphabet("cue", cues, detail::Alphabet::signs);
}

}  // namespace

KanervaMemory::KanervaMemory(Patterns traces, const KanervaLayout& layout, const Execution& execution) {
  const Count radius = detail::Kanerva::checked_radius(traces.N, detail::count_traces(traces), layout);
  memory_ =
      std::make_shared<detail::Kanerva>(detail::pack_signs(traces), layout.locations, radius,
                                        detail::stream(layout.seed, detail::Stream::network, 0), execution);
}

Count KanervaMemory::radius() const noexcept { return memory_->radius(); }

std::vector<std::int8_t> KanervaMemory::addresses() const {
  const detail::SignMatrix& addresses = memory_->addresses();
  const Count cells = addresses.rows() * addresses.columns();
  detail::require_within_limit("the size in bytes of the addresses", static_cast<double>(cells),
                               max_kanerva_bytes);
  return detail::unpack(addresses);
}

Recalled<std::int8_t> KanervaMemory::recall(Patterns cues, Count passes, const Execution& execution) const {
  require_cues(cues, *memory_);
  detail::require_passes(passes);
  return detail::recall_spins(
      cues, detail::Kanerva::batch,
      [&](auto states, const auto& cancellation, auto endings) {
        memory_->settle(states, passes, cancellation, endings);
      },
      execution);
}

std::vector<double> KanervaMemory::coincidences(std::span<const std::int8_t> cue,
                                                const Execution& execution) const {
  require_cues({std::ssize(cue), cue}, *memory_);
  std::vector<double> fractions;
  for (const Count count : memory_->coincidences(detail::Spins(cue), execution)) {
    fractions.push_back(static_cast<double>(count) / static_cast<double>(memory_->addresses().rows()));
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

}  // namespace antiphon
