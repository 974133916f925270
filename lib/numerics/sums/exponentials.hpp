#pragma once

#include <array>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <span>

/// Exponentials, logarithms and powers of whole arrays, on the widest vectors that the processor has.
namespace antiphon::detail {

using Complex = std::complex<double>;

/// Replaces each x by eˣ, which is 0 below e⁻⁷⁰⁸ and infinite above e⁷⁰⁸.
void exponentiate(std::span<double> x);

/// Replaces each x ≥ 0 by log x, which is −∞ below the normal doubles.
void take_logarithms(std::span<double> x);

/// Replaces each z by zⁿ, for n ≥ 0.
void raise_to_power(std::span<Complex> z, std::int64_t n);

// The rest serves `atoms.hpp`, which keeps its atoms in blocks as wide as the widest vector.

inline constexpr std::size_t atoms_per_block = 8;
using AtomLanes = std::array<double, atoms_per_block>;

struct LawBlock {
  AtomLanes value, variance, log_mass;
};

/// log E e^{tX}, and the means of X and X² under the weight e^{tX}.
struct Cumulants {
  double log_mgf;
  double mean;
  double square;
};

Cumulants cumulants_of_blocks(std::span<const LawBlock> blocks, double t);

struct TransformBlock {
  AtomLanes value, variance, real, imaginary, companion, slope;
};

/// See `Transform::excess`. The variances are read only if `blurred`.
Complex excess_of_blocks(std::span<const TransformBlock> blocks, bool blurred, double omega, double nu);

}  // namespace antiphon::detail
