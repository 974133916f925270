#include "numerics/sums/atoms.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "numerics/solve.hpp"
#include "numerics/sums/exponentials.hpp"

namespace antiphon::detail {

void raise_to_power(std::span<Complex> z, std::int64_t n) {
  const std::vector<Complex> bases(z.begin(), z.end());
  for (auto bit = std::bit_floor(static_cast<std::uint64_t>(n)) / 2; bit > 0; bit /= 2) {
    for (Complex& each : z) each = times(each, each);
    if ((n & bit) == 0) continue;
    for (std::size_t i = 0; i < z.size(); ++i) z[i] = times(z[i], bases[i]);
  }
}

std::vector<Complex> phasors(double angle, std::size_t count) {
  std::vector<Complex> found(count, 1);
  for (std::size_t bit = 1; bit < count; bit *= 2) {
    const Complex factor = std::polar(1.0, static_cast<double>(bit) * angle);
    for (std::size_t k = bit; k < std::min(2 * bit, count); ++k) found[k] = times(factor, found[k - bit]);
  }
  return found;
}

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
    Block& block = blocks_[i / atoms_per_block];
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
    const Block& block = blocks_[i / atoms_per_block];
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
  // By Hoeffding's lemma the best λ is above the first of these. Past the second only the top value counts.
  const double low = std::log(std::sqrt(nats / copies) / width);
  const double high = std::log(500 / width);
  const double found = minimize(level, low, high, 1e-2).value;
  return variance == 0 ? std::min(found, copies * greatest) : found;
}

void Transform::add(const Atom& atom, double companion, double slope) {
  const std::size_t lane = size_++ % atoms_per_block;
  Block& block = lane == 0 ? blocks_.emplace_back() : blocks_.back();
  const auto [value, mass, variance] = atom;
  block.value[lane] = value;
  block.variance[lane] = variance;
  block.mass[lane] = mass;
  block.companion[lane] = companion;
  block.slope[lane] = slope;
  is_blurred_ = is_blurred_ || variance > 0;
  least_variance_ = std::min(least_variance_, variance);
  steepest_ = std::max(steepest_, std::abs(slope));
  moments_ = {moments_[0] + mass, moments_[1] + mass * value,
              moments_[2] + mass * (value * value + variance)};
  mean_size_ += mass * (std::abs(value) + std::sqrt(variance));
}

double Transform::fades_at(double size, double nu) const {
  if (!(size > 0) || least_variance_ == 0) return HUGE_VAL;
  return std::sqrt(2 * std::log(std::max(moment(0) / size, 1.0)) / least_variance_) +
         std::abs(nu) * steepest_;
}

std::vector<std::pair<double, Complex>> Transform::find(HarmonicSearch& search) const {
  // The slope of |offset + φ| is at most Σ mass·E|X − c| for any c, with the offset as an atom at 0. This
  // takes c = 0, or Cauchy–Schwarz at the mean with a margin for its cancellation.
  const double square = (moment(0) + modulus(search.offset)) * moment(2);
  const double slope = std::min(mean_size_, std::sqrt(square * (1 + 1e-9) - moment(1) * moment(1)));
  std::vector<std::pair<double, Complex>> found;
  for (double& k = search.next; k <= search.last && search.work >= 0; ++k) {
    search.work -= cost();
    const Complex here = excess(k * search.spacing, search.nu);
    const double room = search.floor - modulus(search.offset + moment(0) + here);
    if (room > 0) {
      k += std::floor(std::min(room / (slope * search.spacing), 2 * search.last));
    } else {
      found.emplace_back(k, here);
    }
  }
  return found;
}

}  // namespace antiphon::detail
