#pragma once

#include "finite/neuronal.hpp"
#include "finite/node_outputs.hpp"

namespace antiphon::detail {

/// The neuronal rule for any outputs, from the laws of one node's x_j and of the sum of two.
std::unique_ptr<const NeuronalError> general_outputs_error(const NodeOutputs& outputs,
                                                           const Setting& setting);

}  // namespace antiphon::detail
