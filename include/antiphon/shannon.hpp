#pragma once

#include <span>
#include <vector>

#include "antiphon/channel.hpp"
#include "antiphon/execution.hpp"
#include "antiphon/export.hpp"
#include "antiphon/input_law.hpp"

/// Input laws other than the binomial (an extension of the paper). All results are in nats per β-node.
namespace antiphon {

/// The most multiplications in one Newton step of the search for the best law.
inline constexpr double max_shannon_work = 2e10;

/// The Shannon capacity, with the law that reaches it.
struct ShannonCapacity {
  double capacity = 0;                  ///< the mutual information of the law below: a lower bound
  double upper_bound = 0;               ///< max over u of D(p(·|u) ‖ P), which no law can pass
  std::vector<Count> inputs{};          ///< increasing; all other inputs have probability 0
  std::vector<double> probabilities{};  ///< one for each of `inputs`
};

/// The maximum of I(U; Y) over all laws of U on 0, …, s, and so an upper limit to Cₛᴱ at every θ.
///
/// The two bounds agree to 1e-9 relative (above 1e-100), or NotConverged is thrown. The cost follows the
/// inputs at which the rows differ, so any s suits a channel that saturates within `max_inputs`. For s =
/// `infinite` the adder, Poisson and Gaussian channels without a cap have infinite capacity and an empty law.
ANTIPHON_API ShannonCapacity shannon_capacity(const Channel& channel, Count s,
                                              const Execution& execution = {});

/// The Shannon capacity for each s; the two spans have the same length.
ANTIPHON_API void shannon_capacity(const Channel& channel, std::span<const Count> s, std::span<double> nats,
                                   const Execution& execution = {});

/// I(U; Y) when U = `inputs[i]` with probability `probabilities[i]`, to 1e-10 relative (above 1e-100).
/// The inputs are distinct and the probabilities sum to 1 within 1e-9.
ANTIPHON_API double mutual_information(const Channel& channel, std::span<const Count> inputs,
                                       std::span<const double> probabilities);

/// The same for the inputs 0, 1, 2, …
ANTIPHON_API double mutual_information(const Channel& channel, std::span<const double> probabilities);

}  // namespace antiphon
