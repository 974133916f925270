#pragma once

#include "finite/neuronal.hpp"
#include "finite/node_outputs.hpp"

namespace antiphon::detail {

/// The neuronal rule when the outputs are 0 and one positive value, and otherwise null. Given the number of
/// β-nodes that fire, the unexcited nodes are independent of each other and of the excited ones.
std::unique_ptr<const NeuronalError> binary_outputs_error(const NodeOutputs& outputs, const Setting& setting);

}  // namespace antiphon::detail
