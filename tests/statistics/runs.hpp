#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "antiphon/check.hpp"
#include "antiphon/simulate.hpp"

/// A row for each count of a simulation of `actual`, reported as `claimed`.
inline std::vector<antiphon::Run> report(const antiphon::Channel& channel, const antiphon::Setting& actual,
                                         const antiphon::Setting& claimed,
                                         const antiphon::Experiment& experiment) {
  std::vector<antiphon::Run> runs;
  for (const antiphon::ErrorCount& count : simulate(channel, actual, {}, experiment)) {
    runs.push_back({.channel = channel,
                    .setting = claimed,
                    .trials = count.trials,
                    .errors = count.errors,
                    .network = count.network ? std::to_string(*count.network) : ""});
  }
  return runs;
}

inline bool mentions(const antiphon::Finding& finding, std::string_view words) {
  return finding.hint.find(words) != std::string::npos;
}
