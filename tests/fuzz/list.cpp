#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "antiphon/exceptions.hpp"
#include "commands/framework/lists.hpp"
#include "commands/framework/refuse.hpp"
#include "text/text.hpp"

namespace {

using namespace antiphon;

/// A list is not empty and has no NaN, and a single range runs one way.
template <class Parse>
void check(std::string_view list, Parse parse) {
  try {
    const auto values = parse(list);
    const bool monotone = std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater());
    if (values.empty() || values.size() > commands::max_rows) std::abort();
    if (std::ranges::any_of(values, [](auto value) { return std::isnan(value); })) std::abort();
    if (!monotone && list.find(',') == std::string_view::npos) std::abort();
  } catch (const InvalidInput&) {
    return;
  }
}

/// Long lists are valid but slow, and would starve the search.
bool may_be_long(std::string_view list) {
  const auto slow = [](double count) { return count > 1e4 && count <= commands::max_rows; };
  return std::ranges::any_of(text::split(list, ','), [&](std::string_view item) {
    const auto number = [](std::string_view word) { return text::to_real(word).value_or(0); };
    const std::size_t dots = item.find("..");
    if (dots == std::string_view::npos) return false;
    const std::size_t slash = item.find('/');
    if (slash != std::string_view::npos)
      return slow(number(item.substr(slash + 1, item.find_last_of("lL") - slash - 1)));
    return slow(std::abs(number(item.substr(dots + 2)) - number(item.substr(0, dots))));
  });
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view list(reinterpret_cast<const char*>(data), size);
  if (may_be_long(list)) return -1;
  check(list, commands::parse_reals);
  check(list, commands::parse_integers);
  return 0;
}
