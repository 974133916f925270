#pragma once

#include <span>

/// Exponentials and logarithms of whole arrays, on the widest vectors that the processor has.
namespace antiphon::detail {

/// Replaces each x by eˣ, which is 0 below e⁻⁷⁰⁸ and infinite above e⁷⁰⁸.
void exponentiate(std::span<double> x);

/// Replaces each x ≥ 0 by log x, which is −∞ below the normal doubles.
void take_logarithms(std::span<double> x);

}  // namespace antiphon::detail
