#pragma once

#include <vector>

#include "antiphon/channel.hpp"
#include "antiphon/export.hpp"
#include "antiphon/input_law.hpp"

namespace antiphon {

/// What each output of a β-node says about one α-node that is linked to it: an extension of the paper.
/// V is the input from the other s − 1 excited nodes.
struct SeparateValues {
  std::vector<double> outputs{};   ///< y
  std::vector<double> unlinked{};  ///< P₀(y) = E p(y|V), given no link to one excited node
  std::vector<double> linked{};    ///< P₁(y) = E p(y|V + 1), given a link to it
  /// log(P₁/P₀), to an absolute error of about 1e-15. It is infinite where one of them is 0, and 0 where both
  /// are. The separate rule is the neuronal rule on these values.
  std::vector<double> values{};
};

/// These laws for a channel with discrete outputs. Of an unlimited number of outputs, those below 1e-18 under
/// both laws are left out.
ANTIPHON_API SeparateValues separate_values(const Channel& channel, InputLaw law);

}  // namespace antiphon
