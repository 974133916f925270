#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "antiphon/input_law.hpp"

/// Numbers and names as specs, files and options spell them. Nothing here depends on the locale.
namespace antiphon::text {

/// The text without white space at either end.
std::string_view trim(std::string_view text) noexcept;

/// The text with its ASCII letters in lower case.
std::string lower_case(std::string_view text);

/// The trimmed pieces between separators; empty text is one empty piece.
std::vector<std::string_view> split(std::string_view text, char separator);

/// The pieces with a separator between them.
std::string join(std::span<const std::string> pieces, std::string_view separator);

/// The nearest double, if the whole text is a number that a double can hold. "inf" and "nan" count.
std::optional<double> to_real(std::string_view text) noexcept;

/// The integer, if the whole text is one, written as in "12", "12.0" or "1e6", and smaller than 9e18 in size.
std::optional<Count> to_count(std::string_view text) noexcept;

/// The end of a message about an unknown word: the nearest known word, if one is near, and then all of them.
std::string suggest(std::string_view word, std::span<const std::string_view> known);

/// The place of a word among the known ones, in any letter case. Otherwise it throws InvalidInput, with the
/// complaint, the word and a suggestion.
std::size_t place_of(std::string_view word, std::span<const std::string_view> known,
                     std::string_view complaint);

}  // namespace antiphon::text
