#pragma once

#include <span>

#include "network/bit_matrix.hpp"
#include "network/output_sampler.hpp"

namespace antiphon::detail {

/// Whether maximum likelihood over all sets of as many rows, with ties broken uniformly, picks `excited`,
/// which gave these inputs and outcomes. The search skips only sets that a bound shows to be less likely.
bool likeliest_is(const BitMatrix& links, std::span<const Count> excited, std::span<const Count> inputs,
                  const OutputSampler& sampler, std::span<const double> outcomes, Random& random);

}  // namespace antiphon::detail
