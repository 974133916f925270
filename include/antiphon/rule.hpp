#pragma once

#include <string_view>

#include "antiphon/export.hpp"

namespace antiphon {

/// How the excited set is recovered from the outputs y of the β-nodes.
enum class Rule {
  efficient,  ///< maximum likelihood over all C(M, s) sets, ties broken uniformly
  neuronal,   ///< node j fires when x_j = Σ_k a_jk y_k ≥ d: equations (9)–(12)
  winner,     ///< the s largest x_j, ties broken uniformly; it has the neuronal capacity
  separate,   ///< a likelihood-ratio test for each node alone: the neuronal rule on the values log(P₁/P₀)
};

/// The rule's name as it is spelt above.
ANTIPHON_API std::string_view name(Rule rule) noexcept;

/// The rule of that name, in any letter case. Throws InvalidInput, with a suggestion, for any other text.
ANTIPHON_API Rule parse_rule(std::string_view text);

}  // namespace antiphon
