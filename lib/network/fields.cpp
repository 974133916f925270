// The fast forms of equation (11) on bits, which count the links into sets of β-nodes with equal outputs.
#include <algorithm>
#include <array>
#include <optional>

#include "network/step.hpp"
#include "network/values.hpp"

namespace antiphon::detail {
namespace {

/// The β-nodes that each add `weight` to the x_j of the α-nodes they are linked to.
struct Layer {
  double weight;
  BitRow nodes;
};

/// Counting this many layers takes about as long as adding up the outputs one by one.
constexpr std::size_t most_layers = 16;

/// A layer for each value, if there are few.
std::optional<std::vector<Layer>> layers_by_value(std::span<const double> y) {
  const auto [values, places] = distinct_values(y, most_layers);
  if (values.size() > most_layers) return {};
  std::vector<Layer> layers;
  layers.reserve(values.size());
  for (const double value : values) layers.push_back({value, BitRow(words_for(std::ssize(y)))});
  for (Count k = 0; k < std::ssize(y); ++k) set_bit(layers[places[k]].nodes, k);
  return layers;
}

/// A layer for each binary digit, if the values are small counts.
std::optional<std::vector<Layer>> layers_by_digit(std::span<const double> y) {
  Word digits = 0;
  for (const double value : y) {
    if (!(value >= 0 && value < 1 << most_layers) || static_cast<int>(value) != value) return {};
    digits |= static_cast<Word>(static_cast<int>(value));
  }
  std::vector<Layer> layers;
  for_each_one({&digits, 1}, [&](std::size_t digit) {
    BitRow nodes(words_for(std::ssize(y)));
    for (std::size_t w = 0; w < nodes.size(); ++w) {
      Word word = 0;
      for (std::size_t k = std::min(64 * w + 64, y.size()); k-- > 64 * w;) {
        word = 2 * word + static_cast<Word>(static_cast<int>(y[k]) >> digit & 1);
      }
      nodes[w] = word;
    }
    layers.push_back({static_cast<double>(1 << digit), std::move(nodes)});
  });
  return layers;
}

std::vector<double> sum_layers(const BitMatrix& links, std::span<const Layer> layers) {
  std::vector<double> x(links.rows());
  std::vector<Count> counts;
  for (const Layer& layer : layers) {
    if (layer.weight == 0) continue;
    links.overlaps(layer.nodes, counts);
    for (std::size_t j = 0; j < x.size(); ++j) x[j] += layer.weight * static_cast<int>(counts[j]);
  }
  return x;
}

}  // namespace

std::vector<double> fields(Links links, std::span<const double> y) {
  if (!links.bits()) return plain_fields(links, y);
  const BitMatrix& bits = *links.bits();
  if (const auto layers = layers_by_digit(y)) return sum_layers(bits, *layers);
  if (const auto layers = layers_by_value(y)) return sum_layers(bits, *layers);
  return bits.weighted_sums(y);
}

std::vector<double> fields(const BitMatrix& links, std::span<const Word> outcomes, double value_of_0,
                           double value_of_1) {
  std::array layers{Layer{value_of_1, {outcomes.begin(), outcomes.end()}}, Layer{value_of_0, {}}};
  if (value_of_0 != 0) layers[1].nodes = layers[0].nodes;
  for (Word& word : layers[1].nodes) word = ~word;
  return sum_layers(links, layers);
}

}  // namespace antiphon::detail
