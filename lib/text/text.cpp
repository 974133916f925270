#include "text/text.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

#include "antiphon/exceptions.hpp"

namespace antiphon::text {
namespace {

std::from_chars_result from_chars(const char* first, const char* last, Count& number) {
  return std::from_chars(first, last, number);
}

/// Not every standard library has this for doubles.
fast_float::from_chars_result from_chars(const char* first, const char* last, double& number) {
  return fast_float::from_chars(first, last, number);
}

template <class Number>
std::optional<Number> to_number(std::string_view text) {
  text = trim(text);
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const char* const end = std::to_address(text.end());
  const auto [stop, failure] = from_chars(std::to_address(text.begin()), end, number);
  if (failure != std::errc() || stop != end) return std::nullopt;
  return number;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> distance(b.size() + 1);
  std::iota(distance.begin(), distance.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = distance[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = distance[j];
      distance[j] = std::min({replaced, distance[j] + 1, distance[j - 1] + 1});
    }
  }
  return distance.back();
}

}  // namespace

std::string_view trim(std::string_view text) noexcept {
  const auto blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  while (!text.empty() && blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    pieces.push_back(trim(text.substr(0, end)));
  }
  return pieces;
}

std::string join(std::span<const std::string> pieces, std::string_view separator) {
  std::string joined;
  for (std::size_t i = 0; i < pieces.size(); ++i) joined.append(i > 0 ? separator : "").append(pieces[i]);
  return joined;
}

std::optional<double> to_real(std::string_view text) noexcept {
  const auto number = to_number<double>(text);
  // A number beyond the range of a double comes back as 0 or ∞.
  const bool out_of_range = number && (*number == 0 || std::isinf(*number)) &&
                            text.find_first_of("123456789") < text.find_first_of("eE");
  return out_of_range ? std::nullopt : number;
}

std::optional<Count> to_count(std::string_view text) noexcept {
  constexpr Count largest = 9'000'000'000'000'000'000;
  // Plain digits go first because a double would round them above 2^53.
  const auto exact = to_number<Count>(text);
  if (exact && -largest < *exact && *exact < largest) return exact;
  const auto real = to_real(text);
  if (!real || !(std::abs(*real) < static_cast<double>(largest)) || *real != std::floor(*real)) return {};
  return static_cast<Count>(*real);
}

std::string suggest(std::string_view word, std::span<const std::string_view> known) {
  const std::string lower = lower_case(word);
  const auto distance = [&](std::string_view other) { return edit_distance(lower, lower_case(other)); };
  const auto nearest = std::ranges::min_element(known, {}, distance);
  std::string choices = "the choices are " + join(std::vector<std::string>(known.begin(), known.end()), ", ");
  if (nearest == known.end() || distance(*nearest) > (nearest->size() + 2) / 3) return choices;
  return "did you mean " + std::string(*nearest) + "? (" + choices + ")";
}

std::size_t place_of(std::string_view word, std::span<const std::string_view> known,
                     std::string_view complaint) {
  auto found = std::ranges::find(known, word);
  if (found == known.end()) found = std::ranges::find(known, lower_case(trim(word)));
  if (found != known.end()) return static_cast<std::size_t>(found - known.begin());
  throw InvalidInput(std::string(complaint) + " '" + std::string(word) + "': " + suggest(word, known));
}

}  // namespace antiphon::text
