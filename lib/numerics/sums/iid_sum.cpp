#include "numerics/sums/iid_sum.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "numerics/binomial.hpp"
#include "numerics/log_scale.hpp"
#include "numerics/sums/exponentials.hpp"

namespace antiphon::detail {
namespace {

std::vector<Atom> merged(std::vector<Atom> atoms) {
  const auto place = [](const Atom& atom) { return std::tuple(atom.value, atom.variance); };
  std::ranges::sort(atoms, {}, place);
  std::vector<Atom> distinct;
  for (const Atom& atom : atoms) {
    if (atom.mass == 0) continue;
    if (!distinct.empty() && place(distinct.back()) == place(atom)) {
      distinct.back().mass += atom.mass;
    } else {
      distinct.push_back(atom);
    }
  }
  return distinct;
}

}  // namespace

IidSum::IidSum(std::vector<Atom> atoms, std::int64_t n, Base base) : n_(n), atoms_(merged(std::move(atoms))) {
  const auto merit = [&](const Atom& atom) {
    return atom.variance == 0 && (base == Base::likeliest || atom.value == 0) ? atom.mass : 0;
  };
  const auto likeliest = std::ranges::max_element(atoms_, {}, merit);
  if (merit(*likeliest) > 0) {
    base_ = *likeliest;
    atoms_.erase(likeliest);
  }
  double others = 0;
  for (Atom& atom : atoms_) {
    atom.value -= base_.value;
    others += atom.mass;
    blurred_ = blurred_ || atom.variance > 0;
  }
  log_base_ = Chance::share(base_.mass, others).log();
  log_masses_.reserve(atoms_.size());
  for (const Atom& atom : atoms_) log_masses_.push_back(std::log(atom.mass / (base_.mass + others)));
}

double IidSum::log_rest() const { return log_subtract(0, log_all_base()); }

TiltedSum IidSum::tilt(double t) const {
  std::vector<double> shares(atoms_.size());
  for (std::size_t i = 0; i < atoms_.size(); ++i)
    shares[i] = log_masses_[i] + t * (atoms_[i].value + t * atoms_[i].variance / 2);
  const double log_others = to_shares(shares);

  double first = 0;
  double second = 0;
  for (std::size_t i = 0; i < atoms_.size(); ++i) {
    const double centre = atoms_[i].value + t * atoms_[i].variance;
    first += shares[i] * centre;
    second += shares[i] * (centre * centre + atoms_[i].variance);
  }

  const auto n = static_cast<double>(n_);
  const double log_odds = log_others - log_base_;
  const double log_step_mgf = log_add(log_base_, log_others);
  const double log_share = -log_add(0, -log_odds);
  // At such odds two copies off the base are negligible beside one, and the odds may underflow.
  const bool is_rare = log_odds < -200;
  const double log_some = is_rare ? std::log(n) + log_odds : log_subtract(0, -n * log_add(0, log_odds));
  const double off_base = is_rare ? 1 : n * std::exp(log_share - log_some);
  return {
      .t = t,
      .log_mgf = n * log_step_mgf + log_some,
      .mean = off_base * first,
      .spread = std::sqrt(off_base) * std::sqrt(std::max(second - std::exp(log_share) * first * first, 0.0)),
      .log_step_mgf = log_step_mgf,
      .log_odds = log_odds,
      .off_base = off_base,
      .shares = std::move(shares)};
}

}  // namespace antiphon::detail
