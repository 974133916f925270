#pragma once

#include <span>
#include <string>
#include <string_view>

#include "commands/framework/table.hpp"

/// Lists as options spell them: items between commas, each a number or a range.
///
/// `1..100` is every integer from one end to the other, `0.1..0.9/9` is nine even points, and `1e-6..1/25log`
/// has even logarithms. Both ends are hit exactly. Bad text throws InvalidInput, and a list longer than
/// `max_rows` throws LimitExceeded before anything is allocated.
namespace antiphon::commands {

/// Numbers, never NaN. An even point is the double nearest to its exact decimal value.
Reals parse_reals(std::string_view list);

/// Integers, and `infinite` for "inf". The points of a range are rounded, and repeats among them dropped.
Integers parse_integers(std::string_view list);

/// The items with a separator between them. It spares each file the seconds that fmt::join takes to compile.
std::string joined(std::span<const double> items, std::string_view separator);

}  // namespace antiphon::commands
