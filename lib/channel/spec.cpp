// The list of families, and the parser of their specs.
#include <algorithm>
#include <array>
#include <map>

#include "antiphon/families.hpp"
#include "antiphon/text.hpp"
#include "numerics/require.hpp"

namespace antiphon {
namespace {

using detail::require;

double real_of(std::string_view key, std::string_view value) {
  if (const auto number = text::to_real(value)) return *number;
  throw InvalidInput(fmt::format("{} = '{}' is not a number", key, value));
}

/// The text after a family's name, checked against the keys in its usage line.
class Parameters {
 public:
  Parameters(const Family& family, std::string_view list) : family_(family), list_(list) {
    const std::vector<std::string_view> keys = keys_in(family.usage);
    if (keys.empty() || list.empty()) return;
    for (const std::string_view item : text::split(list, ',')) {
      const auto sides = text::split(item, '=');
      require(sides.size() == 2, "'{}' is not of the form key=value; write {}", item, family.usage);
      std::string key = text::lower_case(sides[0]);
      if (std::ranges::find(keys, key) == keys.end()) {
        throw InvalidInput(
            fmt::format("{} has no key '{}': {}", family.name, sides[0], text::suggest(key, keys)));
      }
      require(given_.emplace(std::move(key), sides[1]).second, "{} is given twice", sides[0]);
    }
  }

  double real(std::string_view key) const { return real_of(key, value_of(key)); }
  double real(std::string_view key, double usual) const { return given_.contains(key) ? real(key) : usual; }

  Count count(std::string_view key) const {
    if (const auto number = text::to_count(value_of(key))) return *number;
    throw InvalidInput(
        fmt::format("{} = '{}' is not a whole number within the limit of 1e18", key, value_of(key)));
  }
  std::optional<Count> optional_count(std::string_view key) const {
    return given_.contains(key) ? std::optional(count(key)) : std::nullopt;
  }

  /// For a family without keys.
  std::vector<double> reals() const {
    require(!list_.empty(), "{} needs its probabilities; write {}", family_.name, family_.usage);
    std::vector<double> numbers;
    for (const auto item : text::split(list_, ','))
      numbers.push_back(real_of(fmt::format("P{}", numbers.size()), item));
    return numbers;
  }

 private:
  static std::vector<std::string_view> keys_in(std::string_view usage) {
    std::vector<std::string_view> keys = text::split(usage, '=');
    keys.pop_back();
    for (std::string_view& key : keys) key.remove_prefix(key.find_last_of(":,") + 1);
    return keys;
  }

  std::string_view value_of(std::string_view key) const {
    const auto found = given_.find(key);
    require(found != given_.end(), "{} needs {}; write {}", family_.name, key, family_.usage);
    return found->second;
  }

  const Family& family_;
  std::string_view list_;
  std::map<std::string, std::string_view, std::less<>> given_;
};

struct Entry {
  Family family;
  Channel (*make)(const Parameters&);
};

constexpr std::array entries{
    Entry{{"binary", "binary:P0,P1,...", "fires with probability P_u; the last holds for all larger u"},
          [](const Parameters& p) { return binary_channel(p.reals()); }},
    Entry{{"threshold", "threshold:level=K[,p0=0][,p1=1]", "fires with probability p1 when u >= K, else p0"},
          [](const Parameters& p) {
            return threshold_channel(p.count("level"), p.real("p0", 0), p.real("p1", 1));
          }},
    Entry{{"or", "or[:p0=0,p1=1]", "threshold at level 1"},
          [](const Parameters& p) { return or_channel(p.real("p0", 0), p.real("p1", 1)); }},
    Entry{{"bsc", "bsc:flip=F", "[u >= 1], flipped with probability F"},
          [](const Parameters& p) { return bsc_channel(p.real("flip")); }},
    Entry{{"dilution", "dilution:miss=X[,p0=0]", "silent with probability (1 - p0) X^u"},
          [](const Parameters& p) { return dilution_channel(p.real("miss"), p.real("p0", 0)); }},
    Entry{{"logistic", "logistic:gain=G,level=L", "fires with probability 1/(1 + exp(-G (u - L)))"},
          [](const Parameters& p) { return logistic_channel(p.real("gain"), p.real("level")); }},
    Entry{{"erasure", "erasure:prob=E[,level=1]", "[u >= level], or missing with probability E"},
          [](const Parameters& p) {
            return erasure_channel(p.real("prob"), p.optional_count("level").value_or(1));
          }},
    Entry{{"adder", "adder[:cap=K]", "y = min(u, K)"},
          [](const Parameters& p) { return adder_channel(p.optional_count("cap")); }},
    Entry{{"poisson", "poisson:base=B,gain=G[,cap=K]", "y ~ Poisson(B + G min(u, K))"},
          [](const Parameters& p) {
            return poisson_channel(p.real("base"), p.real("gain"), p.optional_count("cap"));
          }},
    Entry{{"gaussian", "gaussian:sigma=S[,cap=K]", "y ~ Normal(min(u, K), S^2)"},
          [](const Parameters& p) { return gaussian_channel(p.real("sigma"), p.optional_count("cap")); }},
};

}  // namespace

std::vector<Family> families() {
  std::vector<Family> all(entries.size());
  std::ranges::transform(entries, all.begin(), &Entry::family);
  return all;
}

Channel parse_channel(std::string_view spec) {
  const std::size_t colon = std::min(spec.find(':'), spec.size());
  const std::string_view given = text::trim(spec.substr(0, colon));
  const std::string name = text::lower_case(given);
  const std::string_view list = text::trim(spec.substr(std::min(colon + 1, spec.size())));
  std::vector<std::string_view> names;
  for (const Entry& entry : entries) {
    if (entry.family.name == name) return entry.make(Parameters(entry.family, list));
    names.push_back(entry.family.name);
  }
  throw InvalidInput(fmt::format("unknown channel family '{}': {}", given, text::suggest(name, names)));
}

}  // namespace antiphon
