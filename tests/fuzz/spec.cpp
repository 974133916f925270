#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <numeric>
#include <string_view>

#include "antiphon/exceptions.hpp"
#include "antiphon/families.hpp"

namespace {

using namespace antiphon;

/// The first rows are laws, and the channel's name makes the same ones.
void check(const Channel& channel) {
  const Channel again = parse_channel(channel.name());
  for (const Count u : {0, 1, 3}) {
    try {
      const OutputLaw law = channel.row(u);
      const double total = std::accumulate(law.probabilities.begin(), law.probabilities.end(), 0.0);
      if (!(std::abs(total - 1) < 1e-9) || again.row(u).probabilities != law.probabilities) std::abort();
    } catch (const LimitExceeded&) {
      return;
    }
  }
}

std::optional<Channel> parse(std::string_view spec) {
  try {
    return parse_channel(spec);
  } catch (const InvalidInput&) {
    return std::nullopt;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (const auto channel = parse({reinterpret_cast<const char*>(data), size})) check(*channel);
  return 0;
}
