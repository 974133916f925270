#include "cli/formats/tex.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <utility>

#include "cli/formats/cells.hpp"
#include "text/text.hpp"

namespace antiphon::cli {
namespace {

/// A caption can stretch its spaces by 13.8 em, so it takes any word that is no wider than this.
constexpr double widest_word = 12;

/// Longer text, such as a list of a thousand values, would fill a page by itself.
constexpr double longest_text = 200;

using Spelling = std::pair<std::string_view, std::string_view>;

std::string_view look_up(std::span<const Spelling> spellings, std::string_view key) {
  for (const auto& [plain, spelt] : spellings) {
    if (plain == key) return spelt;
  }
  return "";
}

/// What LaTeX reads as markup, prints as something else, or does not know.
// clang-format off
constexpr auto escapes = std::to_array<Spelling>({
    {"\\", R"(\textbackslash{})"}, {"~", R"(\textasciitilde{})"}, {"^", R"(\textasciicircum{})"},
    {"<", R"(\textless{})"}, {">", R"(\textgreater{})"}, {"|", R"(\textbar{})"}, {"`", R"(\`{})"},
    {"{", R"(\{)"}, {"}", R"(\})"}, {"$", R"(\$)"}, {"&", R"(\&)"}, {"#", R"(\#)"}, {"%", R"(\%)"},
    {"_", R"(\_)"}, {"[", "{[}"}, {"]", "{]}"}, {"*", "{*}"},
    {"≥", R"($\geq$)"}, {"≤", R"($\leq$)"}, {"≈", R"($\approx$)"}, {"∞", R"($\infty$)"}, {"−", "$-$"},
    {"×", R"($\times$)"}, {"·", R"($\cdot$)"}, {"±", R"($\pm$)"}, {"µ", R"($\mu$)"}, {"°", R"($^\circ$)"},
    {"²", "$^2$"}, {"–", "--"}, {"’", "'"}, {"…", R"(\dots{})"}, {"\uFFFD", "?"}});

/// The Greek letters from U+0391 and from U+03B1. Those that look like Latin ones have no command.
constexpr std::array<std::string_view, 25> greek_capitals{
    "A", "B", "Gamma", "Delta", "E", "Z", "H", "Theta", "I", "K", "Lambda", "M", "N", "Xi", "O", "Pi", "P",
    "Sigma", "Sigma", "T", "Upsilon", "Phi", "X", "Psi", "Omega"};
constexpr std::array<std::string_view, 25> greek_letters{
    "alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "iota", "kappa", "lambda", "mu", "nu",
    "xi", "o", "pi", "rho", "varsigma", "sigma", "tau", "upsilon", "phi", "chi", "psi", "omega"};

/// The letters from U+00C0 to U+017F that the default font encoding lacks.
constexpr std::u32string_view unknown_latin = U"ÐÞðþ÷ĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";

/// Words in the names of columns.
constexpr auto symbols = std::to_array<Spelling>({
    {"theta", "θ"}, {"lambda", "λ"}, {"alpha", "α"}, {"sigma", "σ"}, {"gamma", "γ"}, {"shannon", "Shannon"},
    {"ci", "CI"}});
// clang-format on

constexpr double narrow_width = 0.31;
constexpr double digit_width = 0.5;

double ascii_width(char c) {
  const auto among = [c](std::string_view some) { return some.find(c) != std::string_view::npos; };
  if (among(" .,:;!'ijl-")) return among(" -") ? 0.34 : narrow_width;
  if (among("frst()")) return 0.4;
  if (among("0123456789acegoz/")) return digit_width;
  if (among("bdhknpquvxy")) return 0.56;
  return among("MW") ? 1.03 : 0.84;
}

Tex character(const Character& c) {
  constexpr double widest_character = 1.03;
  if (const std::string_view escape = look_up(escapes, c.bytes); !escape.empty())
    return {std::string(escape), widest_character};
  if (c.code < 0x80) return {std::string(c.bytes), ascii_width(c.bytes[0])};
  if (c.code >= 0xC0 && c.code < 0x180 && unknown_latin.find(c.code) == std::u32string_view::npos)
    return {std::string(c.bytes), widest_character};

  // An accent on a Greek vowel is dropped.
  constexpr std::u32string_view accented = U"ΆΈΉΊΌΎΏάέήίόύώϊϋ";
  const std::size_t vowel = accented.find(c.code);
  const char32_t code = vowel == std::u32string_view::npos ? c.code : U"ΑΕΗΙΟΥΩαεηιουωιυ"[vowel];
  const std::string_view name = code >= U'Α' && code <= U'Ω'   ? greek_capitals[code - U'Α']
                                : code >= U'α' && code <= U'ω' ? greek_letters[code - U'α']
                                                               : "";
  if (!name.empty()) return {fmt::format("${}{}$", name.size() > 1 ? "\\" : "", name), widest_character};
  return {fmt::format("{{[}}U+{:04X}{{]}}", static_cast<unsigned>(code)), 6};
}

}  // namespace

Tex tex_text(std::string_view text) {
  Tex escaped;
  double word = 0;
  while (!text.empty() && escaped.ems < longest_text) {
    const Character next = take_character(text);
    const Tex piece = character(next);
    if (word + piece.ems > widest_word) {
      escaped.source += "\\allowbreak{}";
      word = 0;
    }
    escaped += piece;
    word = next.code == ' ' ? 0 : word + piece.ems;
    if (next.code == '-' && text.starts_with('-')) escaped.source += "{}";
    // A long word breaks after punctuation if it has any.
    const bool punctuation = next.code == '/' || next.code == ',' || next.code == '_';
    if (punctuation && word > widest_word / 2) word = widest_word;
  }
  return text.empty() ? escaped : escaped += tex_text("…");
}

Tex tex_number(std::string_view numeral) {
  const bool negative = numeral.starts_with('-');
  numeral.remove_prefix(negative ? 1 : 0);
  auto [digits, exponent] = as_power(numeral);
  // 0.482 reads better than 4.82 × 10⁻¹, and has the same digits.
  if (exponent != 0 && std::abs(exponent) <= 2) {
    digits = digits.empty() ? "1" : digits.erase(1, 1);
    if (exponent < 0) digits.insert(0, -exponent, '0');
    const std::size_t point = std::max(std::exchange(exponent, 0), 0) + 1;
    digits.resize(std::max(digits.size(), point), '0');
    if (point < digits.size()) digits.insert(point, 1, '.');
  }
  Tex set{std::move(digits), negative ? 0.78 : 0};
  set.ems += digit_width * static_cast<double>(set.source.size());
  if (std::find(set.source.begin(), set.source.end(), '.') != set.source.end())
    set.ems -= digit_width - narrow_width;
  if (numeral == "inf") set = {"\\infty", negative ? 1.78 : 1};
  if (exponent != 0) {
    if (!set.source.empty()) set += {" \\times ", 1.25};
    const std::string raised = fmt::to_string(exponent);
    set.source.append("10^{").append(raised) += '}';
    set.ems += 1.3 + 0.45 * static_cast<double>(raised.size());
  }
  if (negative || exponent != 0 || numeral == "inf") set.source.insert(0, negative ? "$-" : "$") += '$';
  return set;
}

std::vector<Tex> tex_title(std::string_view name, double ems) {
  const auto [words, unit] = title_of(name);
  std::vector<Tex> pieces;
  for (const std::string_view word : text::split(words, ' ')) {
    const std::string_view symbol = look_up(symbols, word);
    Tex& piece = pieces.emplace_back(tex_text(symbol.empty() ? word : symbol));
    // One letter, perhaps with an index, is a variable.
    if (!word.empty() && word.find_first_not_of("0123456789", 1) == std::string_view::npos) {
      const std::string index = word.size() == 1 ? "" : fmt::format("_{{{}}}", word.substr(1));
      piece = {fmt::format("${}{}$", word[0], index), piece.ems + 0.2};
    }
  }
  if (!unit.empty()) pieces.push_back(tex_text("(" + unit.substr(0, 4) + (unit.ends_with('2') ? "²)" : ")")));

  std::vector<Tex> lines;
  for (const Tex& piece : pieces) {
    if (!lines.empty() && lines.back().ems + ascii_width(' ') + piece.ems <= ems) {
      (lines.back() += tex_text(" ")) += piece;
    } else {
      lines.push_back(piece);
    }
  }
  return lines;
}

}  // namespace antiphon::cli
