#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "numerics/sums/atoms.hpp"

namespace antiphon::detail {

/// The law of the sum when it is weighted by e^{tx} and normalised again.
struct TiltedSum {
  double t;
  double log_mgf;  ///< log E[e^{t·sum}; some copy is off the base]
  double mean;
  double spread;  ///< about the standard deviation

  Cumulants of_others;  ///< of one copy, leaving out the base
  double log_step_mgf;  ///< log E e^{tX} for one copy
  double odds;          ///< of one copy being off the base
  double off_base;      ///< the mean number of copies that are off the base
};

/// What a spectrum is for: the mean of g(S − centre) for functions with |g(x)| ≤ e^{−decay·(|x| − margin)}.
struct SpectrumRequest {
  double centre;
  double decay;
  double margin = 0;
  double nats;           ///< errors of about e^−nats do not matter
  double bandwidth;      ///< no higher frequency is wanted
  double work;           ///< the most nanoseconds to spend
  bool lattice = false;  ///< whether the sum takes whole values only
};

struct Harmonic {
  double omega;
  Complex coefficient;
};

/// The Fourier series of a tilted sum S, wrapped round a period so long that wrapping is harmless:
/// E g(S − centre) = Re Σ coefficient·ĝ(ω), with ĝ(ω) = ∫ g(x) e^{−iωx} dx. Nothing is rounded to a grid.
struct Spectrum {
  std::vector<Harmonic> harmonics;
  /// No harmonic below this frequency is missing. It is infinite if none at all is.
  double bandwidth;
  /// A bound on the error in E g from wrapping and from what was negligible.
  double neglected;
  /// A harmonic's rounding error is at most (1 + ω·phase_scale)·1e-15 of its size.
  double phase_scale;
};

/// The sum of n ≥ 1 independent copies, measured from n times the base, which is one exact value of a copy.
///
/// The event that every copy is at the base is kept apart, and a TiltedSum describes the rest. Otherwise that
/// event would drown the others when they are rare, and would leave an atom in a law with a density.
class IidSum {
 public:
  /// The likeliest value serves best. But subtracting it rounds values that are not whole, which 0 does not.
  enum class Base { likeliest, zero };

  /// The masses are scaled to add up to 1.
  IidSum(std::vector<Atom> atoms, std::int64_t n, Base base = Base::likeliest);

  std::int64_t copies() const { return n_; }
  double origin() const { return static_cast<double>(n_) * base_.value; }

  /// The other atoms, less the base, in increasing order. The sum must have some in order to be tilted, and
  /// so for `spectrum` and `multinomial_tail`.
  std::span<const Atom> atoms() const { return atoms_; }

  /// log P(every copy is at the base), and the log of its complement.
  double log_all_base() const { return static_cast<double>(n_) * log_base_; }
  double log_rest() const { return log_rest_; }

  /// Whether some atom is a normal law.
  bool blurred() const { return blurred_; }

  TiltedSum tilt(double t) const;

  Spectrum spectrum(const TiltedSum& tilt, const SpectrumRequest& request) const;

  /// The tail lies between `kept` and `kept + left_out`.
  struct Counted {
    double kept;
    double left_out;
  };

  /// P(sum ≥ level) if `above`, and otherwise P(sum < level), by adding up the counts of each value. The tilt
  /// t, which is 0 or leans towards that tail, shows which counts matter, and what is left out is about 1e-10
  /// of `expected`. Empty if the sum is blurred, or if it needs over `most_leaves` binomial tails.
  std::optional<Counted> multinomial_tail(double level, bool above, double t, double expected,
                                          double most_leaves) const;

 private:
  std::int64_t n_;
  Atom base_{0, 0};
  double log_base_;
  double log_rest_;
  std::vector<Atom> atoms_;
  AtomLaw others_;
  bool blurred_ = false;
};

}  // namespace antiphon::detail
