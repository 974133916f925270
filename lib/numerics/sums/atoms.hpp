#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "numerics/sums/exponentials.hpp"

/// One term of a sum of n independent copies. Every tail of such a sum is found in the same way: tilt the law
/// of a term until the tail is typical, and invert the n-th power of its characteristic function. That power
/// is negligible at almost every frequency, so a few dozen harmonics hold the law however large n is.
namespace antiphon::detail {

/// A value, or a normal law about it, with its probability.
struct Atom {
  double value;
  double mass;
  double variance = 0;
};

/// The atoms in increasing order, with equal ones merged and those without mass left out.
std::vector<Atom> merged(std::vector<Atom> atoms);

/// Atoms with finite values, ready to be tilted.
class AtomLaw {
 public:
  AtomLaw() = default;
  /// Each mass is divided by `total`.
  AtomLaw(std::span<const Atom> atoms, double total);

  Cumulants at(double t) const { return cumulants_of_blocks(blocks_, t); }

  /// The atoms in their order, under the weight e^{tx − log_total}.
  std::vector<Atom> tilted(double t, double log_total) const;

 private:
  std::size_t size_ = 0;
  std::vector<LawBlock> blocks_;
};

/// A level x that the sum S of n copies exceeds only rarely: E[e^{tilt·(S − x)}; S > x] ≤ e^−nats, by
/// Chernoff's bound. The masses may have any total, and a variance stands for noise that is at most normal.
double upper_reach(std::span<const Atom> atoms, std::int64_t n, double nats, double tilt = 0);

/// The harmonics at which |offset + φ(k·spacing, ν)| may reach `floor`, for whole k from `next` on.
struct HarmonicSearch {
  double next;
  double spacing;
  double nu = 0;
  Complex offset = 0;
  double floor;
  /// What it may still spend, in nanoseconds. It stops short if this falls below 0.
  double work;

  struct Found {
    double k;
    Complex excess;
  };
  std::vector<Found> found{};
};

/// φ(ω, ν) = Σ weight·E e^{iωX + iνY} over some atoms X. Each may have a companion Y, which is linear in X.
class Transform {
 public:
  /// Y is `companion` + slope·(X − value).
  void add(double value, Complex weight, double variance = 0, double companion = 0, double slope = 0);

  /// φ(0, 0), and φ(ω, ν) less that, which keeps its digits at low frequencies.
  Complex total() const { return total_; }
  Complex excess(double omega, double nu = 0) const {
    return excess_of_blocks(blocks_, is_blurred_, omega, nu);
  }
  Complex at(double omega) const { return total_ + excess(omega); }

  /// About how many nanoseconds one value takes.
  double cost() const { return 60 + static_cast<double>(size_) * (is_blurred_ ? 3 : 1); }

  /// A bound on Σ |weight|·E|X|.
  double mean_size() const { return mean_size_; }

  /// The |ω| past which the blur alone keeps |φ| below `size`. It may be infinite.
  double fades_at(double size, double nu = 0) const;

  /// Takes the search past `last`. A bound on the slope of |φ| lets it pass over most harmonics.
  void search(HarmonicSearch& search, double last) const;

 private:
  std::size_t size_ = 0;
  std::vector<TransformBlock> blocks_;
  Complex total_ = 0;
  bool is_blurred_ = false;
  double least_variance_ = HUGE_VAL;
  double steepest_ = 0;
  /// The sums of |weight| times 1, X, X² and |X|.
  double mass_ = 0;
  double first_ = 0;
  double second_ = 0;
  double mean_size_ = 0;
};

/// e^{ik·angle} for k from 0 to count − 1 ≥ 0, each to within an ulp for each bit of k.
std::vector<Complex> phasors(double angle, std::size_t count);

/// |z|, without the care for its range that makes std::abs slow.
inline double modulus(Complex z) { return std::sqrt(std::norm(z)); }

}  // namespace antiphon::detail
