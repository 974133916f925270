#pragma once

#include "commands/framework/arguments.hpp"
#include "commands/framework/refuse.hpp"

namespace antiphon::commands {

/// The longest run, by the library's estimate, that starts without a number of trials.
inline constexpr double max_unasked_hours = 1;

/// Refuses a longer one unless --trials was given.
inline void refuse_long_run(const Arguments& arguments, double hours) {
  if (hours <= max_unasked_hours || arguments.given("trials")) return;
  throw LimitExceeded(
      fmt::format("the default of {} trials could take {:.3g} hours, above the limit of {}; give --trials to "
                  "run as many as you want",
                  arguments.integer("trials"), hours, max_unasked_hours));
}

}  // namespace antiphon::commands
