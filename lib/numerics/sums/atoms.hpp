#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

/// One term of a sum of n independent copies. Every tail of such a sum is found in the same way: tilt the law
/// of a term until the tail is typical, and invert the n-th power of its characteristic function. That power
/// is negligible at almost every frequency, so a few dozen harmonics hold the law however large n is.
namespace antiphon::detail {

using Complex = std::complex<double>;

// The product and modulus of std::complex are slow, as they look out for infinities and overflow.

inline Complex times(Complex a, Complex b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

inline double modulus(Complex z) { return std::sqrt(std::norm(z)); }

/// Replaces each z by zⁿ, for n ≥ 1. One power alone would spend most of its time waiting for products.
void raise_to_power(std::span<Complex> z, std::int64_t n);

/// e^{ik·angle} for k from 0 to count − 1, each to within an ulp for each bit of k.
std::vector<Complex> phasors(double angle, std::size_t count);

/// A value, or a normal law about it, with its probability.
struct Atom {
  double value;
  double mass;
  double variance = 0;
};

/// The atoms in increasing order, with equal ones merged and those without mass left out.
std::vector<Atom> merged(std::vector<Atom> atoms);

/// Atoms are kept in blocks as wide as the widest vector.
inline constexpr std::size_t atoms_per_block = 8;
using AtomLanes = std::array<double, atoms_per_block>;

/// log E e^{tX}, and the means of X and X² under the weight e^{tX}.
struct Cumulants {
  double log_mgf;
  double mean;
  double square;
};

/// Atoms with finite values, ready to be tilted.
class AtomLaw {
 public:
  struct Block {
    AtomLanes value, variance, log_mass;
  };

  AtomLaw() = default;
  /// Each mass is divided by `total`.
  AtomLaw(std::span<const Atom> atoms, double total);

  Cumulants at(double t) const;

  /// The atoms in their order, under the weight e^{tx − log_total}.
  std::vector<Atom> tilted(double t, double log_total) const;

 private:
  std::size_t size_ = 0;
  std::vector<Block> blocks_;
};

/// A level x that the sum S of n copies exceeds only rarely: E[e^{tilt·(S − x)}; S > x] ≤ e^−nats, by
/// Chernoff's bound. The masses may have any total, and a variance stands for noise that is at most normal.
double upper_reach(std::span<const Atom> atoms, std::int64_t n, double nats, double tilt = 0);

/// A search for the whole k from `next` to `last` at which |offset + φ(k·spacing, ν)| reaches `floor`.
struct HarmonicSearch {
  double next;
  double last;
  double spacing;
  double nu;
  Complex offset;
  double floor;
  /// What it may still spend, in nanoseconds. It stops short if this falls below 0.
  double work;
};

/// φ(ω, ν) = Σ mass·E e^{iωX + iνY} over some atoms X. Each may have a companion Y, which is linear in X.
class Transform {
 public:
  struct Block {
    AtomLanes value, variance, mass, companion, slope;
  };

  /// Y is `companion` + slope·(X − value).
  void add(const Atom& atom, double companion = 0, double slope = 0);

  /// Σ mass·E Xᵏ for k up to 2, and a bound on Σ mass·E|X|.
  double moment(std::size_t k) const { return moments_[k]; }
  double mean_size() const { return mean_size_; }

  /// φ(ω, ν) − φ(0, 0), which keeps its digits at low frequencies.
  Complex excess(double omega, double nu = 0) const;

  /// About how many nanoseconds that takes.
  double cost() const { return 60 + static_cast<double>(size_) * (is_blurred_ ? 3 : 1); }

  /// The |ω| past which the blur alone keeps |φ| below `size`. It may be infinite.
  double fades_at(double size, double nu = 0) const;

  /// Each k that the search finds, with its excess. A bound on the slope of |φ| passes over most others.
  std::vector<std::pair<double, Complex>> find(HarmonicSearch& search) const;

 private:
  std::size_t size_ = 0;
  std::vector<Block> blocks_;
  bool is_blurred_ = false;
  double least_variance_ = HUGE_VAL;
  double steepest_ = 0;
  std::array<double, 3> moments_{};
  double mean_size_ = 0;
};

}  // namespace antiphon::detail
