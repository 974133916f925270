#include "finite/known_channel.hpp"

namespace antiphon {

std::vector<ErrorProbability> error_probability(const Channel& channel, std::span<const Setting> settings,
                                                const Execution& execution) {
  return detail::known_error(channel, settings, execution);
}

ErrorProbability error_probability(const Channel& channel, const Setting& setting,
                                   const Execution& execution) {
  return error_probability(channel, std::span(&setting, 1), execution).front();
}

Design design(const Channel& channel, const Target& target, const Execution& execution) {
  return detail::known_design(channel, target, execution);
}

}  // namespace antiphon
