#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "antiphon/input_law.hpp"
#include "io/delimited.hpp"

/// What the words in a channel file mean.
namespace antiphon::detail {

/// What a heading says that its column holds.
enum class Role {
  unknown,
  input,
  output,
  count,
  probability,
  per_cent,
  frequency,    ///< counts or probabilities
  total,        ///< also as the label of a row
  statistic,    ///< a mean or the like, also as the label of a row
  bookkeeping,  ///< row numbers, times, remarks
};

Role role(std::string_view heading);

/// Whether the heading is the very letter u or y, which outranks a synonym.
bool is_symbol(std::string_view heading);

/// Whether a row with this label is a total, a mean or the like.
bool is_summary(std::string_view label);

/// Whether a field is part of a sentence, as in a title, and no heading.
bool is_prose(std::string_view field);

bool has_digit(std::string_view text);

/// A number with the words around it, as in "3", "y=3", "P(3|u)" or "3 spikes".
struct NumberLabel {
  double value = 0;
  /// The words, without a plural s, so that the labels of one header have the same.
  std::string words;
  /// What the word next to the number names.
  Role names = Role::unknown;
  /// As in "4+", "≥4" or "4 or more".
  bool open_ended = false;
};

std::optional<NumberLabel> number_label(const DelimitedReader& reader, std::string_view text);

/// An input level.
struct Level {
  Count u = 0;
  bool open_ended = false;
};

/// The level in a field such as "3", "u=3" or "4+".
std::optional<Level> level(const DelimitedReader& reader, std::string_view text);

/// Why a field is no level.
std::string not_a_level(const DelimitedReader& reader, std::string_view text);

/// Why a field is no count or probability.
std::string not_an_amount(std::string_view text);

/// How the user mends a transposed matrix.
inline constexpr std::string_view transposed_advice =
    "the matrix looks transposed: it needs a row for each input u and a column for each output y";

}  // namespace antiphon::detail
