#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "io/table_reader.hpp"

/// What the words in a table mean. A list of words is in lower case, with a space on either side of each.
namespace antiphon::detail {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool has_digit(std::string_view text);
bool is_digits(std::string_view text);

/// The runs of letters, in lower case and without a plural s. A capital after a small letter starts a run.
std::vector<std::string> words_of(std::string_view text);

/// Whether the whole text, in any letter case, is in the list; whether one of its words is; and whether it
/// has words and all are.
bool is_one_of(std::string_view text, std::string_view list);
bool has_word(std::string_view text, std::string_view list);
bool has_only_words(std::string_view text, std::string_view list);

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

inline bool is_share(Role role) { return role == Role::probability || role == Role::per_cent; }

/// The columns whose headings have this role, apart from those that are `taken`. An exact heading, which is
/// one word, beats a phrase. An amount needs a heading that says nothing else, so "set_size" is none.
Columns columns_for(const Row& header, Role wanted, const Columns& taken);

/// The columns that an option names: by number from 1, or by heading in any letter case.
Columns columns_named(const Row& header, std::string_view option);

/// The one column among those, or `no_column`. Of two it asks for the option that chooses.
std::size_t one_column(const Row& header, const Columns& found, std::string_view option);

bool contains(const Columns& columns, std::size_t j);

/// What people call α-nodes and β-nodes, and the columns that are headed so, as by "Sample" or "pool_id".
inline constexpr std::string_view alpha_words =
    " sample item specimen patient individual person subject donor alpha α ";
inline constexpr std::string_view beta_words = " pool test assay beta β ";
Columns columns_of_nodes(const Row& header, std::string_view nodes);

/// Whether a cell is part of a title rather than a heading, and whether a row is a title that spaces cut up.
bool is_prose(std::string_view text);
bool is_sentence(const Row& row);

/// Whether a row with this label is a total, a mean or the like.
bool is_summary(std::string_view label);

/// Whether a heading or a title says which neuron or subject the data come from.
bool names_neuron(std::string_view heading);

/// Whether the cell says "NA" or the like, and whether it does or is blank.
bool says_missing(const Row& row, std::size_t j);
bool is_missing(const Row& row, std::size_t j);

/// 0 for "negative", "FALSE" and the like, and 1 for their opposites.
std::optional<double> truth_value(std::string_view text);

/// The part of a label from its first digit to its last, with its sign.
std::string_view number_in(std::string_view label);

/// A number with the words around it, as in "3", "y=3", "P(3|u)" or "3 spikes".
struct NumberLabel {
  double value = 0;
  std::string words{};         ///< as `words_of` gives them, so that the labels of one header have the same
  Role names = Role::unknown;  ///< what the word next to the number names
  bool open_ended = false;     ///< as in "4+", "≥4" or "4 or more"
};

/// The label in a cell. With a role, it must be a bare number or have a word of that role.
std::optional<NumberLabel> number_label(const Row& row, std::size_t j, Role names = Role::unknown);

/// Whether the values are `first`, `first` + 1, ….
bool counts_from(double first, const std::vector<double>& values);

/// The positions of the values from the least up, and of equal ones in their order.
Columns rising_order(const std::vector<double>& values);

/// Numbers distinct labels or values from 0, in order of appearance.
class Index {
 public:
  std::size_t add(std::string_view label);
  std::size_t add(double value);
  std::optional<std::size_t> find(std::string_view label) const;
  std::size_t size() const { return numbers_.size(); }

 private:
  std::unordered_map<std::string, std::size_t> numbers_;
  Columns of_small_values_;  ///< one more than the number, or 0
};

/// The same for the names of neurons, pools or samples.
class Names {
 public:
  /// Refuses a name that differs from an earlier one in letter case alone, since it may or may not be meant.
  std::size_t add(const Place& place, const std::string& name);

  std::vector<std::string> all;

 private:
  Index index_;
};

/// Whether no two of these rows have the same cell in column j.
bool are_distinct(const std::vector<const Row*>& rows, std::size_t j);

/// The items with a separator between them, or the first of very many.
std::string listed(std::vector<std::string> items, std::string_view separator);

/// "1 trial" or "3 trials".
std::string counted(double number, std::string_view noun);

}  // namespace antiphon::detail
