#include "commands/framework/arguments.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "commands/framework/lists.hpp"
#include "commands/framework/refuse.hpp"
#include "text/text.hpp"

namespace antiphon::commands {
namespace {

bool takes_reals(const Option& option) { return option.kind == Kind::real || option.kind == Kind::reals; }

/// Throws unless the option may grow from `old` values by `more`.
void check_count(const Option& option, std::size_t old, std::size_t more) {
  const Kind kind = option.kind;
  const std::size_t count = old + more;
  if (more == 0) refuse("{} needs at least one value", option.spelling());
  check_rows(static_cast<double>(count), "values of " + option.spelling());
  const bool single = kind == Kind::real || kind == Kind::integer || kind == Kind::text ||
                      kind == Kind::file || kind == Kind::written_file;
  if (single && count > 1) refuse("{} takes one value, not {}", option.spelling(), count);
}

template <class Number>
void add_numbers(const Option& option, std::vector<Number>& values, std::vector<Number> more) {
  check_count(option, values.size(), more.size());
  if (values.empty()) return values.swap(more);
  values.insert(values.end(), more.begin(), more.end());
}

void add_word(const Option& option, std::vector<std::string>& words, std::string_view typed) {
  check_count(option, words.size(), 1);
  const bool any_case = option.kind == Kind::words || !option.choices.empty();
  std::string word = any_case ? text::lower_case(typed) : std::string(typed);
  if (!option.choices.empty()) {
    const Names allowed = option.allowed();
    if (std::count(allowed.begin(), allowed.end(), word) == 0)
      refuse("{} cannot be '{}': {}", option.spelling(), typed, text::suggest(typed, allowed));
    if (std::count(words.begin(), words.end(), word) > 0) return;
  }
  words.push_back(std::move(word));
}

/// Parses a list, and puts the option's name before any complaint.
template <class Numbers>
Numbers parse_for(const Option& option, std::string_view list, Numbers (*parse)(std::string_view)) {
  try {
    return parse(list);
  } catch (const InvalidInput& refusal) {
    refuse_at({option.choices.empty()
                   ? fmt::format("{} {}", option.spelling(), list)
                   : fmt::format("{} takes whole numbers or the word {}", option.spelling(), option.choices)},
              refusal);
  }
}

Integers parse_fraction(std::string_view typed) {
  const Names parts = text::split(typed, '/');
  const auto above = text::to_count(parts.front());
  const auto below = text::to_count(parts.back());
  if (parts.size() != 2 || !above || !below) refuse("write I/K, such as 3/10");
  return {*above, *below};
}

Count to_integer(const Option& option, double value) {
  if (value == HUGE_VAL) return infinite;
  if (value != std::floor(value)) refuse("{} {} is not a whole number", option.spelling(), value);
  if (std::abs(value) >= 9e18)
    refuse<LimitExceeded>("{} {} is past the limit of 9e18 for a whole number", option.spelling(), value);
  return static_cast<Count>(value);
}

}  // namespace

Names Option::allowed() const { return choices.empty() ? Names() : text::split(choices, ','); }

std::string Option::spelling() const {
  return letter.empty() ? std::string("--").append(name) : std::string("-").append(letter);
}

Arguments::Arguments(const std::vector<Option>& options) {
  for (const Option& option : options) {
    entries_.push_back({option});
    if (!option.fallback.empty()) add_text(option.name, option.fallback);
    entries_.back().given = false;
  }
}

void Arguments::add_text(std::string_view name, std::string_view typed) {
  const Option& wanted = option(name);
  if (wanted.kind == Kind::flag) refuse("{} takes no value", wanted.spelling());
  if (takes_reals(wanted)) return add_reals(name, parse_for(wanted, typed, parse_reals));
  if (wanted.takes_numbers() && (typed.empty() || typed != wanted.choices))
    return add_integers(
        name, parse_for(wanted, typed, wanted.kind == Kind::fraction ? parse_fraction : parse_integers));
  for (const std::string_view word : wanted.kind == Kind::words ? text::split(typed, ',') : Names{typed})
    add_word(wanted, give(name).values.words, word);
}

void Arguments::add_reals(std::string_view name, Reals values) {
  const Option& wanted = option(name);
  if (!wanted.takes_numbers()) refuse("{} does not take numbers", wanted.spelling());
  Integers whole;
  for (const double value : values) {
    if (std::isnan(value)) refuse("{}: nan is not a number", wanted.spelling());
    if (!takes_reals(wanted)) whole.push_back(to_integer(wanted, value));
  }
  if (!takes_reals(wanted)) return add_integers(name, std::move(whole));
  add_numbers(wanted, give(name).values.reals, std::move(values));
}

void Arguments::add_integers(std::string_view name, Integers values) {
  const Option& wanted = option(name);
  if (takes_reals(wanted) || !wanted.takes_numbers())
    return add_reals(name, Reals(values.begin(), values.end()));
  if (wanted.kind != Kind::integers_or_inf && std::count(values.begin(), values.end(), infinite) > 0)
    refuse("{} must be finite here, not inf", wanted.spelling());
  add_numbers(wanted, give(name).values.integers, std::move(values));
}

void Arguments::add_in_memory(std::string_view name, std::string_view label, std::any contents) {
  const Kind kind = option(name).kind;
  if (kind != Kind::file && kind != Kind::files && kind != Kind::channels)
    refuse("{} does not take a table", option(name).spelling());
  add_text(name, label);
  Values& held = give(name).values;
  held.in_memory.resize(held.words.size());
  held.in_memory.back() = std::move(contents);
}

void Arguments::add_channel(std::string_view name, const Channel& channel) {
  if (option(name).kind != Kind::channels) refuse("{} does not take a channel", option(name).spelling());
  add_in_memory(name, channel.name(), channel);
}

void Arguments::set_flag(std::string_view name, bool value) {
  if (option(name).kind != Kind::flag) refuse("{} needs a value", option(name).spelling());
  give(name).given = value;
}

void Arguments::check_required() const {
  for (const Entry& each : entries_) {
    if (each.option.required) values(each.option.name);
  }
}

std::string_view Arguments::at_most_one_of(std::initializer_list<std::string_view> names) const {
  std::string_view found;
  for (const std::string_view name : names) {
    if (!has(name)) continue;
    if (!found.empty()) refuse("give {} or {}, not both", option(found).spelling(), option(name).spelling());
    found = name;
  }
  return found;
}

std::string_view Arguments::one_of(std::initializer_list<std::string_view> names) const {
  if (const std::string_view found = at_most_one_of(names); !found.empty()) return found;
  std::vector<std::string> spellings;
  for (const std::string_view name : names) spellings.push_back(option(name).spelling());
  refuse("{} or {} is missing", text::join(std::span(spellings).first(names.size() - 1), ", "),
         spellings.back());
}

Names Arguments::written_files() const {
  Names names;
  for (const Entry& each : entries_) {
    if (each.given && each.option.kind == Kind::written_file) names.push_back(each.option.name);
  }
  return names;
}

const Values& Arguments::values(std::string_view name) const {
  const auto& [wanted, given, held] = entry(name);
  if (held.size() > 0) return held;
  refuse("{} is missing: {}", wanted.kind == Kind::files ? "a file" : wanted.spelling(), wanted.help);
}

TableSource Arguments::table(std::string_view name, std::size_t position) const {
  if (const auto* const held = in_memory<std::shared_ptr<const DataTable>>(name, position)) return *held;
  return words(name).at(position);
}

const Arguments::Entry& Arguments::entry(std::string_view name) const {
  for (const Entry& each : entries_) {
    if (each.option.name == name || (!name.empty() && each.option.letter == name)) return each;
  }
  refuse("unknown option '{}'", name);
}

Arguments::Entry& Arguments::give(std::string_view name) {
  Entry& target = entries_[&entry(name) - entries_.data()];
  if (!std::exchange(target.given, true)) target.values = {};
  return target;
}

}  // namespace antiphon::commands
