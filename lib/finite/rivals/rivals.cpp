#include "finite/rivals/rivals.hpp"

#include <algorithm>

#include "finite/neuronal.hpp"
#include "finite/rivals/efficient.hpp"
#include "finite/rivals/exact.hpp"

namespace antiphon::detail {

void require_rival_size(const Setting& setting) {
  if (setting.rule == Rule::efficient) require_efficient_size(setting);
}

double rival_upper(const Channel& channel, const Setting& setting, Effort effort,
                   const Execution& execution) {
  if (const std::optional<Bracket> exact = exact_error(channel, setting, effort)) return exact->upper;
  if (setting.rule == Rule::efficient) return efficient_upper(channel, setting, effort, execution);
  // Whenever a threshold picks out the excited nodes, they are the s largest.
  const auto neuronal = neuronal_error(channel, setting);
  return neuronal->upper(neuronal->best().threshold, effort);
}

Bracket rival_error(const Channel& channel, const Setting& setting, const Execution& execution) {
  if (const std::optional<Bracket> exact = exact_error(channel, setting, Effort::precise)) return *exact;
  const double upper = rival_upper(channel, setting, Effort::precise, part_of(execution, 0, 0.8));
  if (upper <= negligible_error) return {0, upper};
  return {std::min(efficient_lower(channel, setting, part_of(execution, 0.8, 1)), upper), upper};
}

}  // namespace antiphon::detail
