#include "antiphon/rule.hpp"

#include <algorithm>
#include <array>

#include "numerics/require.hpp"
#include "text/text.hpp"

namespace antiphon {
namespace {

constexpr std::array<std::string_view, 4> rule_names{"efficient", "neuronal", "winner", "separate"};

}  // namespace

std::string_view name(Rule rule) noexcept { return rule_names[static_cast<std::size_t>(rule)]; }

Rule parse_rule(std::string_view text) {
  const auto* const found = std::ranges::find(rule_names, text::lower_case(text::trim(text)));
  if (found == rule_names.end()) {
    throw InvalidInput(fmt::format("unknown rule '{}': {}", text, text::suggest(text, rule_names)));
  }
  return static_cast<Rule>(found - rule_names.begin());
}

}  // namespace antiphon
