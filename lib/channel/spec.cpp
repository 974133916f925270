// The list of families, and the way between a spec, its text and its channel.
#include <algorithm>
#include <cmath>

#include "antiphon/families.hpp"
#include "channel/make.hpp"
#include "numerics/require.hpp"
#include "text/text.hpp"

namespace antiphon {
namespace {

using detail::require;

/// The item that has this name in any letter case. The two phrases begin the message if there is none.
template <class Item, class NameOf>
const Item& find_named(const std::vector<Item>& items, std::string_view name, NameOf name_of,
                       std::string_view subject, std::string_view complaint) {
  if (const auto found = std::ranges::find(items, name, name_of); found != items.end()) return *found;
  const std::string wanted = text::lower_case(name);
  if (const auto found = std::ranges::find(items, wanted, name_of); found != items.end()) return *found;
  std::vector<std::string_view> names(items.size());
  std::ranges::transform(items, names.begin(), name_of);
  throw InvalidInput(fmt::format("{} {} '{}': {}", subject, complaint, name, text::suggest(wanted, names)));
}

struct Key {
  std::string_view name;
  std::optional<double> default_value{};
};

class Parameters;

struct Entry {
  Family family;
  /// Empty for a family whose parameters are one list.
  std::vector<Key> keys;
  Channel (*make)(const Parameters&);

  const Key& key(std::string_view name) const {
    return find_named(keys, name, [](const Key& key) { return key.name; }, family.name, "has no key");
  }
};

/// The parameters of a spec, as the typed factories take them.
class Parameters {
 public:
  Parameters(const Entry& entry, std::span<const Parameter> given) : entry_(entry), given_(given) {
    if (entry.keys.empty()) return;
    for (const Parameter& parameter : given) {
      require(find(entry.key(parameter.name).name) == &parameter, "{} is given twice", parameter.name);
    }
  }

  double real(std::string_view key) const {
    if (const Parameter* const parameter = find(key)) return parameter->real();
    if (const auto default_value = entry_.key(key).default_value) return *default_value;
    throw InvalidInput(fmt::format("{} needs {}; write {}", entry_.family.name, key, entry_.family.usage));
  }

  Count count(std::string_view key) const {
    const Parameter* const parameter = find(key);
    if (parameter != nullptr && std::holds_alternative<Count>(parameter->value)) {
      return std::get<Count>(parameter->value);
    }
    const double number = real(key);
    require(number == std::floor(number) && std::abs(number) <= static_cast<double>(max_excited),
            "{} = '{}' is not a whole number within the limit of 1e18", key, number);
    return static_cast<Count>(number);
  }

  std::optional<Count> cap() const {
    return find("cap") != nullptr ? std::optional(count("cap")) : std::nullopt;
  }

  std::vector<double> list() const {
    require(!given_.empty(), "{} needs its probabilities; write {}", entry_.family.name, entry_.family.usage);
    std::vector<double> numbers;
    for (const Parameter& parameter : given_) {
      require(text::lower_case(parameter.name) == fmt::format("p{}", numbers.size()),
              "{} takes p0, p1, ... in order, but has '{}' in place of p{}", entry_.family.name,
              parameter.name, numbers.size());
      numbers.push_back(parameter.real());
    }
    return numbers;
  }

 private:
  const Parameter* find(std::string_view key) const {
    const auto found =
        std::ranges::find(given_, key, [](const Parameter& p) { return text::lower_case(p.name); });
    return found == given_.end() ? nullptr : &*found;
  }

  const Entry& entry_;
  std::span<const Parameter> given_;
};

const std::vector<Entry>& entries() {
  static const std::vector<Entry> all{
      {{"binary", "binary:P0,P1,...", "fires with probability P_u; the last holds for all larger u"},
       {},
       [](const Parameters& p) { return binary_channel(p.list()); }},
      {{"threshold", "threshold:level=K[,p0=0][,p1=1]", "fires with probability p1 when u >= K, else p0"},
       {{"level"}, {"p0", 0}, {"p1", 1}},
       [](const Parameters& p) { return threshold_channel(p.count("level"), p.real("p0"), p.real("p1")); }},
      {{"or", "or[:p0=0,p1=1]", "threshold at level 1"},
       {{"p0", 0}, {"p1", 1}},
       [](const Parameters& p) { return or_channel(p.real("p0"), p.real("p1")); }},
      {{"bsc", "bsc:flip=F", "[u >= 1], flipped with probability F"},
       {{"flip"}},
       [](const Parameters& p) { return bsc_channel(p.real("flip")); }},
      {{"dilution", "dilution:miss=X[,p0=0]", "silent with probability (1 - p0) X^u"},
       {{"miss"}, {"p0", 0}},
       [](const Parameters& p) { return dilution_channel(p.real("miss"), p.real("p0")); }},
      {{"logistic", "logistic:gain=G,level=L", "fires with probability 1/(1 + exp(-G (u - L)))"},
       {{"gain"}, {"level"}},
       [](const Parameters& p) { return logistic_channel(p.real("gain"), p.real("level")); }},
      {{"erasure", "erasure:prob=E[,level=1]", "[u >= level], or missing with probability E"},
       {{"prob"}, {"level", 1}},
       [](const Parameters& p) { return erasure_channel(p.real("prob"), p.count("level")); }},
      {{"adder", "adder[:cap=K]", "y = min(u, K)"},
       {{"cap"}},
       [](const Parameters& p) { return adder_channel(p.cap()); }},
      {{"poisson", "poisson:base=B,gain=G[,cap=K]", "y ~ Poisson(B + G min(u, K))"},
       {{"base"}, {"gain"}, {"cap"}},
       [](const Parameters& p) { return poisson_channel(p.real("base"), p.real("gain"), p.cap()); }},
      {{"gaussian", "gaussian:sigma=S[,cap=K]", "y ~ Normal(min(u, K), S^2)"},
       {{"sigma"}, {"cap"}},
       [](const Parameters& p) { return gaussian_channel(p.real("sigma"), p.cap()); }},
  };
  return all;
}

const Entry& entry_of(std::string_view family) {
  return find_named(
      entries(), family, [](const Entry& entry) { return entry.family.name; }, "unknown channel", "family");
}

Parameter parse_parameter(std::string_view name, std::string_view value) {
  if (const auto count = text::to_count(value)) return {std::string(name), *count};
  if (const auto real = text::to_real(value)) return {std::string(name), *real};
  throw InvalidInput(fmt::format("{} = '{}' is not a number", name, value));
}

}  // namespace

std::string detail::spec_text(const Spec& spec) {
  const Entry& entry = entry_of(spec.family);
  std::string text = spec.family;
  for (const Parameter& parameter : spec.parameters) {
    if (!entry.keys.empty() && entry.key(parameter.name).default_value == parameter.real()) continue;
    text.push_back(text.size() == spec.family.size() ? ':' : ',');
    if (!entry.keys.empty()) text.append(parameter.name).push_back('=');
    text += std::visit([](auto number) { return fmt::format("{}", number); }, parameter.value);
  }
  return text;
}

std::vector<Family> families() {
  std::vector<Family> all(entries().size());
  std::ranges::transform(entries(), all.begin(), &Entry::family);
  return all;
}

Channel family_channel(const Spec& spec) {
  const Entry& entry = entry_of(spec.family);
  return entry.make(Parameters(entry, spec.parameters));
}

Channel parse_channel(std::string_view spec) {
  const std::size_t colon = std::min(spec.find(':'), spec.size());
  const Entry& entry = entry_of(text::trim(spec.substr(0, colon)));
  const std::string_view list = text::trim(spec.substr(std::min(colon + 1, spec.size())));
  if (list.empty()) return entry.make(Parameters(entry, {}));
  std::vector<Parameter> parameters;
  for (const std::string_view item : text::split(list, ',')) {
    if (entry.keys.empty()) {
      parameters.push_back(parse_parameter(fmt::format("P{}", parameters.size()), item));
      continue;
    }
    const auto sides = text::split(item, '=');
    require(sides.size() == 2, "'{}' is not of the form key=value; write {}", item, entry.family.usage);
    parameters.push_back(parse_parameter(entry.key(sides[0]).name, sides[1]));
  }
  return entry.make(Parameters(entry, parameters));
}

}  // namespace antiphon
