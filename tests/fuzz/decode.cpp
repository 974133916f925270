#include "antiphon/decode.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>

#include "antiphon/exceptions.hpp"
#include "antiphon/families.hpp"
#include "antiphon/network_file.hpp"

namespace {

using namespace antiphon;

/// There is an output for each β-node and a probability for each α-node, and the answer has the right size.
void check(const std::string& plan_text, const std::string& observed_text, const Channel& channel,
           const Decoding& decoding) {
  std::istringstream plan_in(plan_text);
  std::istringstream observed_in(observed_text);
  try {
    const LabelledNetwork plan = read_labelled_network(TextStream{&plan_in, "plan"});
    const Observations seen = read_observations(TextStream{&observed_in, "observed"}, plan, channel);
    if (std::ssize(seen.outputs) != plan.network.N()) std::abort();
    const Decoded answer = decode(channel, plan.network, seen.outputs, decoding);
    if (std::ssize(answer.posteriors) != plan.network.M()) std::abort();
    if (!std::ranges::all_of(answer.posteriors, [](double p) { return p >= 0 && p <= 1; })) std::abort();
    if (decoding.rule == Rule::efficient && decoding.s && std::ssize(answer.excited) != decoding.s)
      std::abort();
  } catch (const InvalidInput&) {
    return;
  }
}

}  // namespace

/// Two bytes choose the channel and the rule. The rest is the observations, after any plan and a '~'.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  constexpr std::array specs{
      "or",    "or:p0=0.01,p1=0.9",     "erasure:prob=0.2",  "threshold:level=2", "dilution:miss=0.3",
      "adder", "poisson:base=0,gain=2", "gaussian:sigma=0.5"};
  constexpr std::array rules{Rule::efficient, Rule::neuronal, Rule::winner, Rule::separate};
  Decoding decoding{.rule = rules[data[0] / specs.size() % rules.size()]};
  if (data[1] < 128) {
    decoding.s = data[1] % 6;
  } else {
    decoding.prevalence = (data[1] - 128) / 127.0;
  }
  const std::string text(data + 2, data + size);
  const std::size_t mark = text.find('~');
  const std::string plan =
      mark != text.npos ? text.substr(0, mark) : "sample,P1,P2,P3\nS1,0,1,1\nS2,1,0,0\nS3,1,1,0\nS4,0,0,0\n";
  check(plan, text.substr(mark + 1), parse_channel(specs[data[0] % specs.size()]), decoding);
  return 0;
}
