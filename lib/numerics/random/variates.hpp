#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "numerics/binomial.hpp"
#include "numerics/random/random.hpp"

/// Random variates whose laws are exact up to the rounding of doubles.
namespace antiphon::detail {

/// Binomial(n, chance) for 0 ≤ n ≤ 1e18, in a time that does not grow with n.
std::int64_t draw_binomial(std::int64_t n, Chance chance, Random& random);

/// Poisson(mean) for 0 ≤ mean ≤ 1e18.
std::int64_t draw_poisson(double mean, Random& random);

/// Normal(0, 1).
double draw_normal(Random& random);
void draw_normals(std::span<double> values, Random& stream);

/// A uniformly chosen set of `size` of the numbers 0, …, n − 1, in increasing order.
void draw_subset(std::int64_t n, std::int64_t size, Random& random, std::vector<std::int64_t>& subset);

}  // namespace antiphon::detail
