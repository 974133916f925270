#pragma once

#include <span>
#include <vector>

#include "antiphon/design.hpp"
#include "antiphon/error.hpp"

/// `error_probability` and `design` for a channel whose law is taken as exact, even if it came from counts.
namespace antiphon::detail {

std::vector<ErrorProbability> known_error(const Channel& channel, std::span<const Setting> settings,
                                          const Execution& execution = {});

inline ErrorProbability known_error(const Channel& channel, const Setting& setting,
                                    const Execution& execution = {}) {
  return known_error(channel, std::span(&setting, 1), execution).front();
}

/// Throws what `error_probability` throws for a setting outside its domain, which may leave θ out.
void validate_for_theory(const Channel& channel, Setting setting);

/// The upper bound on the error within so many steps, from that for one.
double upper_over_steps(double one_step, Count steps);

/// Throws what `design` throws for a target outside its domain.
void validate(const Channel& channel, const Target& target);

Design known_design(const Channel& channel, const Target& target, const Execution& execution = {});

}  // namespace antiphon::detail
