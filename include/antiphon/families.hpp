#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "antiphon/channel.hpp"
#include "antiphon/export.hpp"

/// Ways to make a channel. Probabilities lie in [0, 1] and all other parameters are finite; anything else
/// throws InvalidInput.
namespace antiphon {

/// Fires with probability `firing[u]`; the last one holds for all larger u.
ANTIPHON_API Channel binary_channel(std::span<const double> firing);

/// Fires with probability p1 when u ≥ level ≥ 0, else p0.
ANTIPHON_API Channel threshold_channel(Count level, double p0 = 0, double p1 = 1);

/// The threshold channel at level 1: a pooled test with false-positive rate p0 and sensitivity p1.
ANTIPHON_API Channel or_channel(double p0 = 0, double p1 = 1);

/// [u ≥ 1], flipped with probability `flip`.
ANTIPHON_API Channel bsc_channel(double flip);

/// Silent with probability (1 − p0)·miss^u.
ANTIPHON_API Channel dilution_channel(double miss, double p0 = 0);

/// Fires with probability 1/(1 + exp(−gain·(u − level))).
ANTIPHON_API Channel logistic_channel(double gain, double level);

/// [u ≥ level], or a missing observation with probability `prob`. The outputs are 0, 1 and missing.
ANTIPHON_API Channel erasure_channel(double prob, Count level = 1);

/// y = min(u, cap).
ANTIPHON_API Channel adder_channel(std::optional<Count> cap = {});

/// y ~ Poisson(base + gain·min(u, cap)), whose mean must not be negative at any u.
ANTIPHON_API Channel poisson_channel(double base, double gain, std::optional<Count> cap = {});

/// y ~ Normal(min(u, cap), σ²), for 1e-9 ≤ σ ≤ 1e60.
ANTIPHON_API Channel gaussian_channel(double sigma, std::optional<Count> cap = {});

/// The channel with these rows.
ANTIPHON_API Channel matrix_channel(Matrix matrix, std::string name = "matrix");

/// The channel whose row at input u is `row(u)`: the probabilities of the same outputs 0, 1, … at every u.
/// With a cap, rows 0 to cap are read at once and the last holds for all larger u. Without one, `row` is
/// kept and called as rows are needed, from any thread, and must always give the same answer.
ANTIPHON_API Channel callable_channel(std::function<std::vector<double>(Count u)> row,
                                      std::optional<Count> cap = {}, std::string name = "callable");

/// A continuous output.
struct Density {
  /// p(y|u). It is called only while the channel is being made.
  std::function<double(double y, Count u)> pdf{};
  /// The input whose density holds for all larger u.
  Count cap = 1;
  /// Increasing finite points: the two ends of the range of y and, between them, any jumps or narrow peaks.
  std::vector<double> breakpoints{};
};

/// The channel with this density, on one adaptive Gauss rule that all rows share. A row whose integral
/// is not 1 within 1e-12 is refused, since the range then misses part of it.
ANTIPHON_API Channel density_channel(const Density& density, std::string name = "density");

/// One family of `parse_channel`.
struct Family {
  std::string_view name;
  std::string_view usage;  ///< as in "threshold:level=K[,p0=0][,p1=1]"
  std::string_view law;    ///< p(y|u) in words
};

/// All the families.
ANTIPHON_API std::vector<Family> families();

/// The channel of a family with these parameters; those left out take their defaults. Letter case does not
/// matter, and the message for a misspelt family or parameter suggests the nearest.
ANTIPHON_API Channel family_channel(const Spec& spec);

/// The channel of a spec such as "or:p0=0.05,p1=0.9". Spaces do not matter.
ANTIPHON_API Channel parse_channel(std::string_view spec);

}  // namespace antiphon
