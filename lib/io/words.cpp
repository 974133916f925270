#include "io/words.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "text/text.hpp"

namespace antiphon::detail {
namespace {

struct Vocabulary {
  Role role;
  std::string_view words;
};

/// In a heading of several words, the earlier role wins.
constexpr std::array vocabularies{
    Vocabulary{Role::bookkeeping, " id index idx unnamed time timestamp date note remark comment "},
    Vocabulary{Role::statistic, " mean average avg median sd std stdev variance sem "},
    Vocabulary{Role::per_cent, " percent percentage pct "},
    Vocabulary{Role::probability, " p pr prob probability proportion prop fraction share pmf "},
    Vocabulary{Role::input, " u x input stimulus stimuli stim level "},
    Vocabulary{Role::output, " y output response outcome spike "},
    Vocabulary{Role::total,
               " total subtotal sum rowsum colsum all overall margin marginal gesamt summe gesamtergebnis "
               "somme totale totaal suma \u03a3 \u2211 "},
    Vocabulary{Role::count, " count cnt n num number size occurrence observation obs tally "},
    Vocabulary{Role::frequency, " frequency freq weight value "},
    Vocabulary{Role::bookkeeping, " trial row run rep repeat repetition session sweep sample "},
};

Role role_of_words(std::string_view text) {
  const std::vector<std::string> words = words_of(text);
  for (const Vocabulary& vocabulary : vocabularies) {
    for (const std::string& word : words) {
      if (is_one_of(word, vocabulary.words)) return vocabulary.role;
    }
  }
  return Role::unknown;
}

/// Brackets hold a unit or a symbol.
std::string_view before_brackets(std::string_view heading) {
  return text::trim(heading.substr(0, heading.find_first_of("([")));
}

bool take_out(std::string& text, std::string_view piece) {
  const std::size_t at = text.find(piece);
  if (at != std::string::npos) text.erase(at, piece.size());
  return at != std::string::npos;
}

}  // namespace

bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

bool is_digits(std::string_view text) { return !text.empty() && std::ranges::all_of(text, is_digit); }

std::vector<std::string> words_of(std::string_view text) {
  const auto is_small = [](char c) { return c >= 'a' && c <= 'z'; };
  const auto is_capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  std::vector<std::string> words;
  for (std::size_t start = 0, end = 0; end <= text.size(); ++end) {
    const char c = end < text.size() ? text[end] : ' ';
    const bool is_letter = is_small(c) || is_capital(c) || static_cast<unsigned char>(c) >= 0x80;
    if (is_letter && !(is_capital(c) && end > start && is_small(text[end - 1]))) continue;
    if (end > start) words.push_back(text::lower_case(text.substr(start, end - start)));
    start = is_letter ? end : end + 1;
  }
  for (std::string& word : words) {
    if (word.size() > 3 && word.ends_with('s') && !word.ends_with("us")) word.pop_back();
  }
  return words;
}

bool is_one_of(std::string_view text, std::string_view list) {
  if (text.empty() || text.find(' ') != text.npos) return false;
  const std::string word = text::lower_case(text);
  std::size_t at = list.find(word, 1);
  while (at != list.npos && (list[at - 1] != ' ' || list[at + word.size()] != ' '))
    at = list.find(word, at + 1);
  return at != list.npos;
}

bool has_word(std::string_view text, std::string_view list) {
  return std::ranges::any_of(words_of(text), [&](const std::string& word) { return is_one_of(word, list); });
}

bool has_only_words(std::string_view text, std::string_view list) {
  const std::vector<std::string> words = words_of(text);
  return !words.empty() &&
         std::ranges::all_of(words, [&](const std::string& word) { return is_one_of(word, list); });
}

Role role(std::string_view heading) {
  if (is_one_of(heading, " nan n/a ")) return Role::unknown;
  if (is_one_of(heading, " max min var se stderr ")) return Role::statistic;
  const std::string_view outside = before_brackets(heading);
  Role found = role_of_words(outside);
  if (found == Role::unknown) found = role_of_words(heading);
  if (found == Role::unknown)
    return heading.find('%') != heading.npos && !has_digit(outside) ? Role::per_cent : found;
  // With a number in it, as in "y=3" or "p_0", it heads one output of a matrix.
  const bool has_number = has_digit(has_word(outside, " u y ") ? heading : outside);
  if (has_number && found != Role::bookkeeping && found != Role::total) return Role::unknown;
  // "Trials" are a count, while "trial" and "trial number" say which one this is.
  const std::vector<std::string> words = words_of(outside);
  if (is_one_of(outside, " trials ")) return Role::count;
  if (found == Role::count && words.size() == 2 && words[1].starts_with("num")) return Role::bookkeeping;
  const bool is_amount = found == Role::probability || found == Role::frequency;
  if (is_amount && heading.find('%') != heading.npos) return Role::per_cent;
  if (words.size() < 2 || (found != Role::input && found != Role::output)) return found;
  // A pivot table's "Count of y" is an amount; in "y\u" or "output level" the first word decides.
  if (words[1] == "of" && is_one_of(words[0], " count sum ")) return Role::count;
  return role_of_words(words[0]) == Role::output ? Role::output : found;
}

Columns columns_for(const Row& header, Role wanted, const Columns& taken) {
  const auto says_more = [](const std::string& word) {
    return role_of_words(word) == Role::unknown &&
           !is_one_of(word, " of given relative rel conditional cond observed estimated empirical grand ");
  };
  Columns exact;
  Columns phrases;
  for (std::size_t j = 0; j < header.width(); ++j) {
    if (role(header.text(j)) != wanted || contains(taken, j)) continue;
    const std::vector<std::string> words = words_of(before_brackets(header.text(j)));
    if (wanted != Role::input && wanted != Role::output && std::ranges::any_of(words, says_more)) continue;
    // R heads its row numbers "X".
    (words.size() <= 1 && header.text(j) != "X" ? exact : phrases).push_back(j);
  }
  return exact.empty() ? phrases : exact;
}

Columns columns_named(const Row& header, std::string_view option) {
  if (const Count number = text::to_count(option).value_or(0); number > 0)
    return {static_cast<std::size_t>(number - 1)};
  Columns exact;
  Columns near;
  const std::string lower = text::lower_case(option);
  for (std::size_t j = 0; j < header.width() && !option.empty(); ++j) {
    const std::string heading = header.name(j);
    if (text::lower_case(heading) == lower) (heading == option ? exact : near).push_back(j);
  }
  return exact.empty() ? near : exact;
}

std::size_t one_column(const Row& header, const Columns& found, std::string_view option) {
  if (found.size() > 1)
    header.fail("both {} and {} could be meant; choose one with {}", header.shown(found[0]),
                header.shown(found[1]), option);
  return found.empty() ? no_column : found[0];
}

bool contains(const Columns& columns, std::size_t j) { return std::ranges::count(columns, j) > 0; }

bool is_prose(std::string_view text) {
  return is_one_of(text, " at in of on per to ") ||
         has_word(text, " against and by each for from the versus vs with ");
}

bool is_sentence(const Row& row) {
  for (std::size_t j = 0; j < row.width() && row.separator == ' '; ++j) {
    if (is_prose(row.text(j))) return true;
  }
  return false;
}

Columns columns_of_nodes(const Row& header, std::string_view nodes) {
  const std::string allowed = std::string(nodes) + "id name no nr number label node ";
  Columns columns;
  for (std::size_t j = 0; j < header.width(); ++j) {
    const std::string_view heading = header.text(j);
    if (!has_digit(heading) && has_word(heading, nodes) && has_only_words(heading, allowed))
      columns.push_back(j);
  }
  return columns;
}

bool is_summary(std::string_view label) {
  return std::ranges::any_of(words_of(label), [](const std::string& word) {
    const Role found = role_of_words(word);
    return found == Role::total || found == Role::statistic;
  });
}

bool names_neuron(std::string_view heading) {
  return std::ranges::any_of(words_of(before_brackets(heading)), [](std::string word) {
    if (word.ends_with("id")) word.resize(word.size() - 2);
    return is_one_of(
        word,
        " neuron neurone cell unit cluster roi electrode subject subj subnum participant observer "
        "patient animal mouse rat monkey fly fish bird channel ");
  });
}

bool says_missing(const Row& row, std::size_t j) {
  return is_one_of(row.text(j), " na n/a nan <na> #n/a null missing ");
}

bool is_missing(const Row& row, std::size_t j) { return row.is_blank(j) || says_missing(row, j); }

std::optional<double> truth_value(std::string_view text) {
  if (is_one_of(text, " true positive pos yes detected reactive ")) return 1;
  const bool is_false = is_one_of(text, " false negative neg no undetected nonreactive non-reactive ");
  return is_false || text::lower_case(text) == "not detected" ? std::optional(0.0) : std::nullopt;
}

std::string_view number_in(std::string_view label) {
  std::size_t first = label.find_first_of("0123456789");
  if (first == label.npos) return {};
  const std::string_view before = label.substr(0, first);
  // After a letter, "-" and "." could belong to the number or to the name: R writes −1 as "X.1".
  if (before.ends_with('.')) return {};
  if (before.ends_with("\u2212")) first -= 3;
  if (before.ends_with('-') && --first > 0 && !words_of(label.substr(first - 1, 1)).empty()) return {};
  return label.substr(first, label.find_last_of("0123456789") + 1 - first);
}

std::optional<NumberLabel> number_label(const Row& row, std::size_t j, Role names) {
  const bool is_any = names == Role::unknown;
  if (const auto plain = row.value(j))
    return plain->per_cent ? std::nullopt : std::optional(NumberLabel{plain->value});
  const std::string_view text = row.text(j);
  if (const auto truth = truth_value(text))
    return NumberLabel{.value = *truth, .words = is_any ? "truth" : ""};
  const std::string_view spelt = number_in(text);
  const auto number = row.value_of(spelt);
  if (!number) return std::nullopt;
  std::string before(text.substr(0, text.find(spelt)));
  std::string after = text::lower_case(text.substr(before.size() + spelt.size()));

  NumberLabel label{number->value};
  label.open_ended = take_out(before, ">=") || take_out(before, "\u2265") || take_out(after, "+") ||
                     take_out(after, "or more") || take_out(after, "and above") ||
                     take_out(after, "and over");
  if (take_out(before, ">")) {
    label.open_ended = true;
    label.value += 1;
  }
  const std::vector<std::string> leading = words_of(before);
  const std::vector<std::string> all = words_of(before + ' ' + after);
  if (!all.empty()) label.names = role_of_words(leading.empty() ? all.front() : leading.back());
  for (const std::string& word : all) label.words += word;
  if (before.find('<') != before.npos || (!is_any && !all.empty() && label.names != names))
    return std::nullopt;
  return label;
}

bool counts_from(double first, const std::vector<double>& values) {
  return std::ranges::all_of(values, [&](double value) { return value == first++; });
}

Columns rising_order(const std::vector<double>& values) {
  Columns order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(values[i], i); });
  return order;
}

std::size_t Index::add(std::string_view label) {
  return numbers_.try_emplace(std::string(label), size()).first->second;
}

std::size_t Index::add(double value) {
  const std::string_view bytes(reinterpret_cast<const char*>(&value), sizeof value);
  // Most trials have small whole numbers, which need no hashing.
  const std::size_t whole = value >= 0 && value < 65536 ? static_cast<std::size_t>(value) : 0;
  if (static_cast<double>(whole) != value) return add(bytes);
  if (whole >= of_small_values_.size()) of_small_values_.resize(whole + 1);
  if (of_small_values_[whole] == 0) of_small_values_[whole] = add(bytes) + 1;
  return of_small_values_[whole] - 1;
}

std::optional<std::size_t> Index::find(std::string_view label) const {
  const auto found = numbers_.find(std::string(label));
  return found != numbers_.end() ? std::optional(found->second) : std::nullopt;
}

std::size_t Names::add(const Place& place, const std::string& name) {
  const std::size_t number = index_.add(text::lower_case(name));
  if (number == all.size()) all.push_back(name);
  if (all[number] != name)
    place.fail("{} and {} differ only in letter case; spell them alike, or further apart", in_quotes(name),
               in_quotes(all[number]));
  return number;
}

bool are_distinct(const std::vector<const Row*>& rows, std::size_t j) {
  Index cells;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (cells.add(rows[i]->name(j)) < i) return false;
  }
  return true;
}

std::string listed(std::vector<std::string> items, std::string_view separator) {
  constexpr std::size_t most = 50;
  if (items.size() > most) {
    items.resize(most);
    items.emplace_back("…");
  }
  return text::join(items, separator);
}

std::string counted(double number, std::string_view noun) {
  return fmt::format("{:.0f} {}{}", number, noun, number == 1 ? "" : "s");
}

}  // namespace antiphon::detail
