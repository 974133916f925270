#include "io/labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "text/text.hpp"

namespace antiphon::detail {
namespace {

constexpr std::string_view digits = "0123456789";

struct Vocabulary {
  Role role;
  std::string_view words;
};

/// Singular forms, each between spaces. In a heading of several words, the earlier role wins.
constexpr std::array vocabularies{
    Vocabulary{Role::bookkeeping, " id index idx unnamed time timestamp date note remark comment "},
    Vocabulary{Role::statistic, " mean average avg median sd std stdev variance sem "},
    Vocabulary{Role::per_cent, " percent percentage pct "},
    Vocabulary{Role::probability, " p pr prob probability proportion prop fraction share pmf "},
    Vocabulary{Role::input, " u x input stimulus stimuli stim level "},
    Vocabulary{Role::output, " y output response outcome spike "},
    Vocabulary{
        Role::total,
        " total subtotal sum rowsum colsum all overall margin marginal gesamt summe gesamtergebnis somme "
        "totale totaal suma \u03a3 \u2211 "},
    Vocabulary{Role::count, " count cnt n num number size occurrence observation obs tally "},
    Vocabulary{Role::frequency, " frequency freq weight value "},
    Vocabulary{Role::bookkeeping, " trial row run rep repeat repetition session sweep sample "},
};

/// The runs of letters, in lower case and without a plural s. A capital after a small letter starts a run.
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

bool knows(const Vocabulary& vocabulary, const std::string& word) {
  return vocabulary.words.find(' ' + word + ' ') != std::string_view::npos;
}

Role role_of_words(const std::vector<std::string>& words) {
  for (const Vocabulary& vocabulary : vocabularies) {
    const auto known = [&](const std::string& word) { return knows(vocabulary, word); };
    if (std::ranges::any_of(words, known)) return vocabulary.role;
  }
  return Role::unknown;
}

Role role_of_word(const std::string& word) { return role_of_words({word}); }

bool take_out(std::string& text, std::string_view piece) {
  const std::size_t at = text.find(piece);
  if (at != std::string::npos) text.erase(at, piece.size());
  return at != std::string::npos;
}

/// Where the only number in a label stands, with its sign. After a letter, "-" and "." could be either part
/// of the number or of the name (R writes −1 as "X.1"), so such a label has none.
std::string_view only_number(std::string_view text) {
  std::size_t first = text.find_first_of(digits);
  if (first == text.npos) return {};
  const std::size_t end = text.find_last_of(digits) + 1;
  const std::string_view before = text.substr(0, first);
  if (before.ends_with('.')) return {};
  if (before.ends_with("\u2212")) first -= 3;
  if (before.ends_with('-')) {
    if (--first > 0 && !words_of(text.substr(first - 1, 1)).empty()) return {};
  }
  return text.substr(first, end - first);
}

}  // namespace

Role role(std::string_view heading) {
  const std::string_view outside = heading.substr(0, heading.find_first_of("(["));
  const std::vector<std::string> words = words_of(outside);
  Role found = role_of_words(words);
  if (found == Role::unknown) found = role_of_words(words_of(heading));
  // With a number in it, as in "y=3" or "p_0", it heads one output of a matrix.
  const bool has_number = has_digit(is_symbol(outside) ? heading : outside);
  if (has_number && found != Role::bookkeeping && found != Role::total) return Role::unknown;
  if (text::lower_case(heading) == "nan" || text::lower_case(heading) == "n/a") return Role::unknown;
  // "Trials" are a count, while "trial" and "trial number" say which one this is.
  if (found == Role::bookkeeping && text::lower_case(text::trim(outside)) == "trials") return Role::count;
  if (found == Role::count && words.size() == 2 && words[1].starts_with("num")) return Role::bookkeeping;
  const bool is_amount = found == Role::unknown || found == Role::probability || found == Role::frequency;
  if (is_amount && heading.find('%') != heading.npos) return Role::per_cent;
  if (words.size() < 2 || (found != Role::input && found != Role::output)) return found;
  // A pivot table's "Count of y" and "Sum of y" are amounts; in "y\u" or "output level" the first word
  // decides.
  if (words[1] == "of" && (words[0] == "count" || words[0] == "sum")) return Role::count;
  return role_of_word(words[0]) == Role::output ? Role::output : found;
}

bool is_symbol(std::string_view heading) {
  const std::vector<std::string> words = words_of(heading);
  return std::ranges::any_of(words, [](const std::string& word) { return word == "u" || word == "y"; });
}

bool is_summary(std::string_view label) {
  return std::ranges::any_of(words_of(label), [](const std::string& word) {
    const Role found = role_of_word(word);
    return found == Role::total || found == Role::statistic;
  });
}

bool is_prose(std::string_view field) {
  constexpr Vocabulary links{Role::unknown, " against and by each for from the versus vs with "};
  constexpr Vocabulary alone{Role::unknown, " at in of on per to "};
  const std::vector<std::string> words = words_of(field);
  if (words.size() == 1 && knows(alone, words[0])) return true;
  return std::ranges::any_of(words, [&](const std::string& word) { return knows(links, word); });
}

bool has_digit(std::string_view text) { return text.find_first_of(digits) != text.npos; }

std::optional<NumberLabel> number_label(const DelimitedReader& reader, std::string_view text) {
  if (const auto plain = reader.number(text)) {
    if (plain->per_cent) return std::nullopt;
    return NumberLabel{.value = plain->value, .words = {}};
  }
  if (const std::string word = text::lower_case(text); word == "true" || word == "false") {
    return NumberLabel{.value = word == "true" ? 1.0 : 0.0, .words = {}};
  }
  const std::string_view spelt = only_number(text);
  const auto number = reader.number(spelt);
  if (!number) return std::nullopt;
  const auto start = static_cast<std::size_t>(spelt.data() - text.data());
  std::string before(text.substr(0, start));
  std::string after = text::lower_case(text.substr(start + spelt.size()));

  NumberLabel label{.value = number->value, .words = {}};
  label.open_ended = take_out(before, ">=") || take_out(before, "\u2265") || take_out(after, "+") ||
                     take_out(after, "or more") || take_out(after, "and above") ||
                     take_out(after, "and over");
  if (take_out(before, ">")) {
    label.open_ended = true;
    label.value += 1;
  }
  if (before.find('<') != std::string::npos) return std::nullopt;
  const std::vector<std::string> leading = words_of(before);
  const std::vector<std::string> all = words_of(before + ' ' + after);
  if (!all.empty()) label.names = role_of_word(leading.empty() ? all.front() : leading.back());
  for (const std::string& word : all) label.words += word;
  return label;
}

std::optional<Level> level(const DelimitedReader& reader, std::string_view text) {
  const auto label = number_label(reader, text);
  if (!label || !(label->words.empty() || label->names == Role::input)) return std::nullopt;
  if (label->value < 0 || label->value > 1e18 || label->value != std::floor(label->value))
    return std::nullopt;
  return Level{.u = static_cast<Count>(label->value), .open_ended = label->open_ended};
}

std::string not_a_level(const DelimitedReader& reader, std::string_view text) {
  const auto label = number_label(reader, text);
  if (label && label->names == Role::output) {
    return fmt::format("the row is labelled {}, so {}", quoted(text), transposed_advice);
  }
  return fmt::format("u = {} is not an input level: 0, 1, 2, … or, for the last, a label like 4+",
                     quoted(text));
}

std::string not_an_amount(std::string_view text) {
  return text.empty() ? "a cell is empty; write 0 for an output that never came"
                      : fmt::format("{} is not a count or a probability", quoted(text));
}

}  // namespace antiphon::detail
