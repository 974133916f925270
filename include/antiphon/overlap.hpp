#pragma once

#include <span>
#include <vector>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/input_law.hpp"

/// The overlap rates of Lemmas 1 and 2: what one β-node tells about r of the s excited nodes when the other
/// s − r are known.
///
/// With V ~ Binomial(s − r, θ) and W, W′ ~ Binomial(r, θ), the information density is
/// iᵣ = log[p(y|V+W) / E p(y|V+W′)], the mean being over W′ alone.
///
/// **Accuracy.** γᵣ above 1e-100 has a relative error of at most 1e-10. The error of the dispersion is at
/// most 1e-10·(Vᵣ + γᵣ²), so it keeps fewer digits only where iᵣ is almost constant.
namespace antiphon {

/// The most values of r in one call.
inline constexpr Count max_overlaps = 1'000'000;

/// The most terms, over inputs, outputs and values of r, in one call.
inline constexpr double max_overlap_terms = 2e10;

/// The most pairs of a known input and an output that may matter at one r. Each takes 64 bytes.
inline constexpr double max_overlap_cells = 2e7;

struct Overlap {
  Count r = 0;
  double gamma = 0;       ///< γᵣ = E iᵣ, in nats; it is concave in r, and γₛ = Cₛᴱ
  double rate = 0;        ///< sγᵣ/r, in nats: the terms of Lemma 1
  double dispersion = 0;  ///< Vᵣ = Var iᵣ, in nats² (an extension of the paper)
};

/// The overlap at 1 ≤ r ≤ s.
ANTIPHON_API Overlap overlap(const Channel& channel, Binomial law, Count r);

/// The overlaps at these r, in the order given. Neighbouring values of r share most of their work.
ANTIPHON_API std::vector<Overlap> overlaps(const Channel& channel, Binomial law, std::span<const Count> r,
                                           const Execution& execution = {});

/// The overlaps at r = 1, …, s.
ANTIPHON_API std::vector<Overlap> all_overlaps(const Channel& channel, Binomial law,
                                               const Execution& execution = {});

}  // namespace antiphon
