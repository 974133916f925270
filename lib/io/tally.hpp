#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "antiphon/measured.hpp"
#include "io/row.hpp"
#include "io/words.hpp"

namespace antiphon::detail {

/// Numbers the labels of levels, or the values of y, from 0 in order of appearance.
class Index {
 public:
  /// A number, with "+" if it is open-ended; or 0 and a word.
  using Key = std::pair<double, std::string>;

  std::size_t add(const Key& key) {
    const auto [entry, is_new] = numbers_.try_emplace(key, keys.size());
    if (is_new) keys.push_back(key);
    return entry->second;
  }

  /// The same, sooner, for the small whole numbers that most trials have.
  std::size_t add(double value) {
    const auto whole = value >= 0 && value < most_small ? static_cast<std::size_t>(value) : 0;
    if (static_cast<double>(whole) != value) return add({value, ""});
    if (whole >= small_.size()) small_.resize(whole + 1);
    if (small_[whole] == 0) small_[whole] = add({value, ""}) + 1;
    return small_[whole] - 1;
  }

  bool has(const Key& key) const { return numbers_.contains(key); }

  std::vector<Key> keys;

 private:
  std::map<Key, std::size_t> numbers_;
  static constexpr double most_small = 65536;
  std::vector<std::size_t> small_;  ///< one more than the number, or 0
};

/// The labels of a table's levels, which are either those of --levels or 0, 1, 2, … in some spelling.
class Levels {
 public:
  explicit Levels(const std::vector<std::string>& listed);

  /// Whether the cell is spelt as a level, or has been one before.
  bool knows(const Row& row, std::size_t j) const;

  /// The label's number in order of appearance.
  std::size_t add(const Row& row, std::size_t j);

  /// Those numbers for u = 0, 1, 2, …. It fails, with --levels filled in, if the labels do not tell.
  std::vector<std::size_t> in_order() const;

  bool is_open_ended(std::size_t level) const { return index_.keys[level].second == "+"; }

 private:
  struct Label {
    std::string name;
    std::optional<double> size;  ///< for putting doses in order
    Place place;
  };

  Index index_;
  std::vector<Label> labels_;
  std::map<std::string, std::size_t, std::less<>> spellings_;  ///< of labels that are not bare numbers
  bool is_listed_ = false;
};

/// How much of a row's sum the rounding of printed numbers can explain.
class Rounding {
 public:
  void note(const Number& number);

  /// The most by which a cell can differ from the number that it was rounded from.
  double slack(double cell) const;

 private:
  int decimals_ = 0;
  int digits_ = 0;
  Count with_all_digits_ = 0;
  Count above_zero_ = 0;
};

/// Collects the cells of a channel table, whatever its layout, and makes its channels.
class Tally {
 public:
  /// The amounts of one level of one channel.
  struct Line {
    std::vector<double> cells{};  ///< by the number of y, and negative where absent
    double sum = 0;
    std::optional<Place> place{};  ///< of its first row
  };

  /// `amounts` is what the header says that the cells are; unless it or an option says, their sums decide.
  /// Of the columns that are not `taken`, some may tell neurons apart.
  Tally(const ChannelOptions& options, const Row& header, const Columns& taken, Role amounts);

  bool is_group_column(std::size_t j) const;

  /// The line for this row, whose level is in column j or else the next. It lasts until the next call.
  Line& line(const Row& row, std::optional<std::size_t> j);
  void add(const Row& row, Line& line, double y, const Number& amount);

  /// A line of text below some data, after which their channels must get no more unless the user pools them.
  void note_title(const Place& place);

  bool holds_counts() const { return expected_sum() == 0; }

  /// The range of the sums of the lines, and of the outputs, as a share of the largest.
  double spread_of_lines() const;
  double spread_of_outputs() const;

  /// Checks the cells as a whole, and completes the summary that `reading` begins.
  MeasuredChannels channels(Reading reading) const;

  Levels levels;
  std::optional<Place> first_repeat;  ///< of a cell that was given before
  double missing = 0;                 ///< trials with no response
  std::size_t lines = 0;
  bool is_matrix = false;

 private:
  struct Group {
    std::size_t column;
    std::string heading;
    std::vector<std::string> values{};  ///< the first in each channel
  };

  std::size_t channel_of(const Row& row);
  std::vector<double> line_sums() const;
  std::vector<double> output_sums() const;
  double expected_sum() const;
  void require_law(const Line& line, std::size_t u, double expected, bool outputs_are_laws) const;
  std::string transposed_hint() const;
  std::string by_with(const std::string& more) const;

  const ChannelOptions& options_;
  Role amounts_;
  std::vector<Group> by_;
  std::vector<Group> others_;  ///< columns of neurons that --by does not name
  bool pools_ = says_none(options_.by);
  Names names_;
  std::vector<std::vector<Line>> channels_;
  std::size_t room_ = 0;  ///< lines, with those that are not given
  Index outputs_;
  Rounding rounding_;
  std::optional<Place> title_;
  std::size_t channels_above_title_ = 0;
  std::optional<std::pair<Place, double>> first_fraction_;
  bool per_cent_signs_ = false;
};

}  // namespace antiphon::detail
