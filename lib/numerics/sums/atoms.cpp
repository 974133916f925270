#include "numerics/sums/atoms.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/solve.hpp"

namespace antiphon::detail {

std::vector<Atom> merged(std::vector<Atom> atoms) {
  const auto before = [](const Atom& a, const Atom& b) {
    return a.value != b.value ? a.value < b.value : a.variance < b.variance;
  };
  if (!std::is_sorted(atoms.begin(), atoms.end(), before)) std::sort(atoms.begin(), atoms.end(), before);
  std::size_t kept = 0;
  for (const Atom atom : atoms) {
    if (kept > 0 && !before(atoms[kept - 1], atom)) {
      atoms[kept - 1].mass += atom.mass;
    } else if (atom.mass > 0) {
      atoms[kept++] = atom;
    }
  }
  atoms.resize(kept);
  return atoms;
}

AtomLaw::AtomLaw(std::span<const Atom> atoms, double total)
    : size_(atoms.size()), blocks_((size_ + atoms_per_block - 1) / atoms_per_block) {
  if (!blocks_.empty()) blocks_.back().log_mass.fill(-HUGE_VAL);
  for (std::size_t i = 0; i < size_; ++i) {
    LawBlock& block = blocks_[i / atoms_per_block];
    const std::size_t lane = i % atoms_per_block;
    block.value[lane] = atoms[i].value;
    block.variance[lane] = atoms[i].variance;
    block.log_mass[lane] = std::log(atoms[i].mass / total);
  }
}

std::vector<Atom> AtomLaw::tilted(double t, double log_total) const {
  std::vector<Atom> atoms(size_);
  std::vector<double> masses(size_);
  for (std::size_t i = 0; i < size_; ++i) {
    const LawBlock& block = blocks_[i / atoms_per_block];
    const std::size_t lane = i % atoms_per_block;
    atoms[i] = {block.value[lane] + t * block.variance[lane], 0, block.variance[lane]};
    masses[i] = block.log_mass[lane] + t * (block.value[lane] + t / 2 * block.variance[lane]) - log_total;
  }
  exponentiate(masses);
  for (std::size_t i = 0; i < size_; ++i) atoms[i].mass = masses[i];
  return atoms;
}

double upper_reach(std::span<const Atom> atoms, std::int64_t n, double nats, double tilt) {
  const auto copies = static_cast<double>(n);
  double total = 0;
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  double variance = 0;
  for (const Atom& atom : atoms) {
    total += atom.mass;
    least = std::min(least, atom.value);
    greatest = std::max(greatest, atom.value);
    variance = std::max(variance, atom.variance);
  }
  const double width = greatest - least + std::sqrt(variance);
  if (width == 0) return copies * greatest;

  const AtomLaw law(atoms, total);
  const auto level = [&](double log_lambda) {
    const double lambda = tilt + std::exp(log_lambda);
    return (copies * law.at(lambda).log_mgf + nats) / lambda;
  };
  // By Hoeffding's lemma the best λ is above the first of these. Past the second only the greatest value
  // counts.
  const double low = std::log(std::sqrt(nats / copies) / width);
  const double high = std::log(500 / width);
  const double found = minimize(level, low, high, 1e-2).value;
  return variance == 0 ? std::min(found, copies * greatest) : found;
}

void Transform::add(double value, Complex weight, double variance, double companion, double slope) {
  const std::size_t lane = size_++ % atoms_per_block;
  if (lane == 0) blocks_.emplace_back();
  TransformBlock& block = blocks_.back();
  block.value[lane] = value;
  block.variance[lane] = variance;
  block.real[lane] = weight.real();
  block.imaginary[lane] = weight.imag();
  block.companion[lane] = companion;
  block.slope[lane] = slope;

  total_ += weight;
  is_blurred_ = is_blurred_ || variance > 0;
  least_variance_ = std::min(least_variance_, variance);
  steepest_ = std::max(steepest_, std::abs(slope));
  const double size = weight.imag() == 0 ? std::abs(weight.real()) : modulus(weight);
  mass_ += size;
  first_ += size * value;
  second_ += size * (value * value + variance);
  mean_size_ += size * (std::abs(value) + (variance > 0 ? std::sqrt(variance) : 0));
}

double Transform::fades_at(double size, double nu) const {
  if (!(size > 0) || least_variance_ == 0) return HUGE_VAL;
  return std::sqrt(2 * std::log(std::max(mass_ / size, 1.0)) / least_variance_) + std::abs(nu) * steepest_;
}

void Transform::search(HarmonicSearch& search, double last) const {
  // The slope of |offset + φ| is at most Σ |weight|·E|X − c| for any c, with the offset as an atom at 0. This
  // takes c = 0, or Cauchy–Schwarz at the mean with a margin for its cancellation.
  const double square = (mass_ + modulus(search.offset)) * second_;
  const double slope = std::min(mean_size_, std::sqrt(square * (1 + 1e-9) - first_ * first_));
  const double longest_skip = std::abs(last) + std::abs(search.next);
  for (double& k = search.next; k <= last && search.work >= 0; ++k) {
    search.work -= cost();
    const Complex here = excess(k * search.spacing, search.nu);
    const double room = search.floor - modulus(search.offset + total_ + here);
    if (room > 0) {
      k += std::floor(std::min(room / (slope * search.spacing), longest_skip));
    } else {
      search.found.push_back({k, here});
    }
  }
}

std::vector<Complex> phasors(double angle, std::size_t count) {
  std::vector<Complex> found(count, 1);
  for (std::size_t bit = 1; bit < count; bit *= 2) {
    const Complex factor = std::polar(1.0, static_cast<double>(bit) * angle);
    for (std::size_t k = bit; k < std::min(2 * bit, count); ++k) found[k] = factor * found[k - bit];
  }
  return found;
}

}  // namespace antiphon::detail
