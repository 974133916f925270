#pragma once

#include <cstdint>
#include <span>
#include <vector>

/// The law of a sum of independent copies of one variable. `spectrum.hpp` inverts its transform, which gives
/// the tails of `sum_tails.hpp` and the mean of `soft_tail.hpp`.
namespace antiphon::detail {

/// A value, or a normal law about it, with its probability.
struct Atom {
  double value;
  double mass;
  double variance = 0;
};

/// The law of the sum when it is weighted by e^{tx} and normalised again.
struct TiltedSum {
  double t;
  double log_mgf;  ///< log E[e^{t·sum}; some copy is off the base]
  double mean;
  double spread;  ///< about the standard deviation

  double log_step_mgf;  ///< log E e^{tX} for one copy
  double log_odds;      ///< of one copy being off the base
  double off_base;      ///< the mean number of copies that are off the base
  /// The probability of each of `IidSum::atoms()` for a copy that is off the base.
  std::vector<double> shares;
};

/// The sum of n ≥ 1 copies, measured from n times the base, which is one exact value of a copy.
///
/// The event that every copy is at the base is kept apart, and a TiltedSum describes the rest. Otherwise that
/// event would drown the others when they are rare, and would leave an atom in a law with a density.
class IidSum {
 public:
  /// The likeliest value serves best. But subtracting it rounds values that are not whole, which 0 does not.
  enum class Base { likeliest, zero };

  /// The masses are scaled to add up to 1, and equal atoms are merged.
  IidSum(std::vector<Atom> atoms, std::int64_t n, Base base = Base::likeliest);

  std::int64_t copies() const { return n_; }
  const Atom& base() const { return base_; }
  double origin() const { return static_cast<double>(n_) * base_.value; }

  /// The other atoms, less the base, in increasing order. If there are none, nothing else may be called.
  std::span<const Atom> atoms() const { return atoms_; }

  /// log P(every copy is at the base), and the log of its complement.
  double log_all_base() const { return static_cast<double>(n_) * log_base_; }
  double log_rest() const;

  /// Whether some atom is a normal law.
  bool blurred() const { return blurred_; }

  TiltedSum tilt(double t) const;

 private:
  std::int64_t n_;
  Atom base_{0, 0};
  double log_base_;
  std::vector<Atom> atoms_;
  std::vector<double> log_masses_;
  bool blurred_ = false;
};

}  // namespace antiphon::detail
