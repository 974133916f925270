#include "commands/framework/arguments.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "commands/framework/destination.hpp"
#include "commands/framework/lists.hpp"
#include "commands/framework/product.hpp"
#include "commands/framework/refuse.hpp"
#include "text/text.hpp"

namespace antiphon::commands {
namespace {

bool takes_reals(Kind kind) { return kind == Kind::real || kind == Kind::reals; }

bool takes_integers(Kind kind) {
  return kind == Kind::integer || kind == Kind::integers || kind == Kind::integers_or_inf;
}

bool names_files(const Option& option) {
  return option.kind == Kind::files || option.kind == Kind::channels || option.placeholder == "FILE";
}

template <class Value>
void extend(const Option& option, std::vector<Value>& values, std::vector<Value> more) {
  if (more.empty()) refuse("{} needs at least one value", option.spelling());
  if (values.empty()) {
    values = std::move(more);
  } else {
    check_rows(static_cast<double>(values.size() + more.size()), "values of " + option.spelling());
    values.insert(values.end(), more.begin(), more.end());
  }
  const bool single = option.kind == Kind::real || option.kind == Kind::integer || option.kind == Kind::text;
  if (single && values.size() > 1) refuse("{} takes one value, not {}", option.spelling(), values.size());
}

/// Parses a list, and puts the option's name before any complaint.
template <class Parse>
auto parse_for(const Option& option, std::string_view list, Parse parse) {
  try {
    return parse(list);
  } catch (const InvalidInput&) {
    refuse_item(fmt::format("{} {}", option.spelling(), list));
  }
}

std::string chosen_word(const Option& option, std::string_view typed) {
  std::string word = text::lower_case(typed);
  if (option.choices.empty() || std::ranges::count(option.choices, word) > 0) return word;
  const std::vector<std::string_view> known(option.choices.begin(), option.choices.end());
  refuse("{} cannot be '{}': {}", option.spelling(), typed, text::suggest(typed, known));
}

Count whole_number(const Option& option, double value) {
  if (std::abs(value) < 9e18 && value == std::floor(value)) return static_cast<Count>(value);
  // The parser knows infinity, and what to say of all else.
  return parse_for(option, fmt::format("{}", value), parse_integers).front();
}

}  // namespace

void refuse_item(const std::string& item) {
  const auto with_item = [&](std::string_view message) {
    return message.find(item) == std::string_view::npos ? fmt::format("{}: {}", item, message)
                                                        : std::string(message);
  };
  try {
    throw;
  } catch (const LimitExceeded& problem) {
    throw LimitExceeded(with_item(problem.what()));
  } catch (const InvalidInput& problem) {
    throw InvalidInput(with_item(problem.what()));
  }
}

Arguments::Arguments(const std::vector<Option>& options) {
  for (const Option& option : options) {
    Entry& added = entries_.emplace_back();
    added.option = option;
    if (!option.fallback.empty()) add_text(option.name, option.fallback);
    added.given = false;
  }
}

void Arguments::add_text(std::string_view name, std::string_view typed) {
  const Kind kind = option(name).kind;
  if (kind == Kind::flag) refuse("{} takes no value", option(name).spelling());
  if (takes_reals(kind)) return add_reals(name, parse_for(option(name), typed, parse_reals));
  if (takes_integers(kind)) return add_integers(name, parse_for(option(name), typed, parse_integers));
  Entry& target = give(name);
  if (kind == Kind::channels) {
    target.channels.emplace_back(std::string(typed));
  } else if (kind == Kind::words) {
    for (const auto word : text::split(typed, ',')) target.words.push_back(chosen_word(target.option, word));
  } else {
    const bool free = target.option.choices.empty();
    extend(target.option, target.words, {free ? std::string(typed) : chosen_word(target.option, typed)});
  }
}

void Arguments::add_reals(std::string_view name, Reals values) {
  const Option& wanted = option(name);
  if (takes_integers(wanted.kind)) {
    Integers whole(values.size());
    std::ranges::transform(values, whole.begin(), [&](double value) { return whole_number(wanted, value); });
    return add_integers(name, std::move(whole));
  }
  if (!takes_reals(wanted.kind)) refuse("{} does not take numbers", wanted.spelling());
  if (std::ranges::any_of(values, [](double value) { return std::isnan(value); })) {
    refuse("{}: nan is not a number", wanted.spelling());
  }
  Entry& target = give(name);
  extend(target.option, target.reals, std::move(values));
}

void Arguments::add_integers(std::string_view name, Integers values) {
  const Option& wanted = option(name);
  if (!takes_integers(wanted.kind)) return add_reals(name, Reals(values.begin(), values.end()));
  if (wanted.kind != Kind::integers_or_inf && std::ranges::count(values, infinite) > 0) {
    refuse("{} must be finite here, not inf", wanted.spelling());
  }
  Entry& target = give(name);
  extend(target.option, target.integers, std::move(values));
}

void Arguments::add_in_memory(std::string_view name, std::string_view label, std::any contents) {
  const Option& wanted = option(name);
  if (wanted.written || !names_files(wanted)) refuse("{} does not take a table", wanted.spelling());
  add_text(name, label);
  Entry& target = give(name);
  target.in_memory.resize(target.words.size() + target.channels.size());
  target.in_memory.back() = std::move(contents);
}

void Arguments::add_channel(std::string_view name, Channel channel) {
  if (option(name).kind != Kind::channels) refuse("{} does not take a channel", option(name).spelling());
  give(name).channels.emplace_back(std::move(channel));
}

void Arguments::replace_channel(std::string_view name, std::size_t position, ChannelSource channel) {
  give(name).channels.at(position) = std::move(channel);
}

void Arguments::set_flag(std::string_view name, bool value) {
  if (option(name).kind != Kind::flag) refuse("{} needs a value", option(name).spelling());
  give(name).given = value;
}

void Arguments::check_required() const {
  for (const Entry& each : entries_) {
    if (each.option.required) filled(each.option.name);
  }
}

TableSource Arguments::table(std::string_view name, std::size_t position) const {
  if (const auto* const held = in_memory<std::shared_ptr<const DataTable>>(name, position)) return *held;
  if (option(name).kind == Kind::channels) return std::get<std::string>(channels(name).at(position));
  return words(name).at(position);
}

void Arguments::check_files() const {
  for (const Entry& each : entries_) {
    if (!each.given || !names_files(each.option)) continue;
    if (!each.option.written) {
      for (std::size_t i = 0; i < each.words.size() + each.channels.size(); ++i) {
        const std::string* const path =
            each.words.empty() ? std::get_if<std::string>(&each.channels[i]) : &each.words[i];
        if (path != nullptr && (i >= each.in_memory.size() || !each.in_memory[i].has_value()))
          will_read(*path);
      }
      continue;
    }
    const std::string& path = each.words.front();
    Destination::check(path);
    for (const Entry* other = entries_.data(); other != &each; ++other) {
      if (!other->given || !other->option.written || !Destination::collide(other->words.front(), path))
        continue;
      refuse("{} {} would replace another result, that of {} {}", each.option.spelling(), path,
             other->option.spelling(), other->words.front());
    }
  }
}

void Arguments::will_read(const std::string& path) const {
  for (const Entry& each : entries_) {
    if (!each.given || !each.option.written || !Destination::would_replace(each.words.front())) continue;
    if (same_file(each.words.front(), path == "-" ? "/dev/stdin" : path))
      refuse("{} {} would replace a file that the command reads", each.option.spelling(), each.words.front());
  }
}

const Arguments::Entry& Arguments::entry(std::string_view name) const {
  for (const Entry& each : entries_) {
    if (each.option.name == name || (!name.empty() && each.option.letter == name)) return each;
  }
  std::vector<std::string_view> known;
  known.reserve(entries_.size());
  for (const Entry& each : entries_) known.emplace_back(each.option.name);
  refuse("unknown option '{}': {}", name, text::suggest(name, known));
}

const Arguments::Entry& Arguments::filled(std::string_view name) const {
  const Option& wanted = option(name);
  if (has(name)) return entry(name);
  refuse("{} is missing: {}", wanted.kind == Kind::files ? "a file" : wanted.spelling(), wanted.help);
}

Arguments::Entry& Arguments::give(std::string_view name) {
  Entry& target = entries_[&entry(name) - entries_.data()];
  if (!target.given) {
    target.reals.clear();
    target.integers.clear();
    target.words.clear();
    target.channels.clear();
  }
  target.given = true;
  return target;
}

}  // namespace antiphon::commands
