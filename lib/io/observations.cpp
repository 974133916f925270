#include <algorithm>
#include <cmath>
#include <limits>

#include "antiphon/network_file.hpp"
#include "io/table_reader.hpp"
#include "io/words.hpp"
#include "numerics/require.hpp"
#include "text/text.hpp"

namespace antiphon {
namespace detail {
namespace {

std::optional<double> sign_value(std::string_view text) {
  return text == "+" ? 1 : text == "-" || text == "\u2212" ? std::optional(0.0) : std::nullopt;
}

bool is_output(const Row& row, std::size_t j) {
  return row.value(j) || truth_value(row.text(j)) || sign_value(row.text(j)) || says_missing(row, j);
}

bool is_empty_line(const Row& row) { return row.size() == 0 && row.unit == "line"; }

/// Finds a β-node by its label, or by the number in it, so that "Pool 3" is "P3". Unlabelled nodes count
/// from 1.
class BetaNodes {
 public:
  explicit BetaNodes(const LabelledNetwork& plan) : labels_(plan.beta_labels) {
    for (Count k = std::ssize(labels_); k < plan.network.N(); ++k) labels_.push_back(std::to_string(k + 1));
    for (std::size_t k = 0; k < labels_.size(); ++k) {
      for (const std::string& key : {text::lower_case(labels_[k]), number_key(labels_[k])}) {
        const std::size_t i = keys_.add(key);
        nodes_.resize(keys_.size(), k);
        if (nodes_[i] != k) nodes_[i].reset();
      }
    }
  }

  std::optional<std::size_t> find(const Row& row, std::size_t j) const {
    const std::string label = row.name(j);
    auto found = keys_.find(text::lower_case(label));
    if (!found && (words_of(label).empty() || has_only_words(label, std::string(beta_words) + "p t ")))
      found = keys_.find(number_key(label));
    return found && !label.empty() ? nodes_[*found] : std::nullopt;
  }

  std::string shown(std::size_t k) const { return in_quotes(labels_[k]); }

 private:
  static std::string number_key(std::string_view label) {
    const auto number = text::to_count(number_in(label));
    return number ? fmt::format("\n{}", *number) : "";
  }

  std::vector<std::string> labels_;
  Index keys_;
  std::vector<std::optional<std::size_t>> nodes_;  ///< empty for a key that several share
};

class ObservationReader {
 public:
  ObservationReader(TableReader& table, const LabelledNetwork& plan)
      : table_(table), nodes_(plan), N_(static_cast<std::size_t>(plan.network.N())) {}

  Observations read(const Channel& channel) {
    find_rows();
    find_columns();
    const std::string& name = table_.reading.name;
    const bool by_label = label_ != no_column;
    // A blank line is a missing observation only if the outputs fall short without it.
    if (by_label || rows_.size() > N_)
      std::erase_if(rows_, [&](const Row* row) { return by_label ? row->size() == 0 : is_empty_line(*row); });
    while (rows_.size() > N_ && rows_.back()->size() == 0) rows_.pop_back();
    require(rows_.size() == N_ || by_label,
            "{} has {}, but the network has {} β-nodes; write NA for one that is missing", name,
            counted(static_cast<double>(rows_.size()), "output"), N_);

    // No table gives an infinite output, so that marks one which has not come yet.
    Observations seen{std::vector<double>(N_, HUGE_VAL), table_.reading};
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Row& row = *rows_[i];
      table_.require_no_gap(row);
      const std::optional<std::size_t> k = by_label ? nodes_.find(row, label_) : i;
      if (!k)
        row.fail("{} is not the label of one β-node of the network, as {} is", row.shown(label_),
                 nodes_.shown(0));
      if (seen.outputs[*k] != HUGE_VAL) row.fail("{} has an output already", nodes_.shown(*k));
      seen.outputs[*k] = output(row, channel);
    }
    if (const std::size_t k = std::ranges::find(seen.outputs, HUGE_VAL) - seen.outputs.begin(); k < N_) {
      throw InvalidInput(
          fmt::format("{} has no output for {}, one of the {} β-nodes; write NA if it is missing", name,
                      nodes_.shown(k), N_));
    }
    const auto missing = std::ranges::count_if(seen.outputs, [](double y) { return std::isnan(y); });
    seen.reading.summary =
        counted(static_cast<double>(N_), "output") + (by_label ? " by label" : " in order");
    if (missing > 0) seen.reading.summary += fmt::format(", {} missing", missing);
    return seen;
  }

 private:
  bool is_data(const Row& row) const {
    if (row.is_comment) return row.size() > 1 && nodes_.find(row, 0) && !row.text(0).starts_with("# ");
    if (row.is_header() || !columns_of_nodes(row, beta_words).empty() || is_summary(row.text(row.start())))
      return false;
    for (std::size_t j = 0; j < row.size(); ++j) {
      // A dash beside other cells may be a unit.
      if (nodes_.find(row, j) || (is_output(row, j) && (!sign_value(row.text(j)) || row.size() == 1)))
        return true;
    }
    return row.size() == 0 && !is_empty_line(row);
  }

  /// Keeps the rows up to the last output, without comments and titles. Returns the positions of the outputs.
  Columns collect_rows() {
    Columns found;
    std::size_t end = 0;
    rows_.clear();
    for (std::size_t i = 0; const Row* const row = table_.peek(i); ++i) {
      const bool has_output = is_data(*row);
      if (has_output || (!row->is_comment && (end > 0 || row->size() == 0))) rows_.push_back(row);
      if (!has_output) continue;
      end = rows_.size();
      found.push_back(i);
      if (found.size() > N_ + max_preamble) row->fail("there are far more outputs than the {} β-nodes", N_);
    }
    rows_.resize(end);
    return found;
  }

  /// The rows below the header, after turning a table whose outputs run along a row.
  void find_rows() {
    Columns data = collect_rows();
    if (!data.empty() && data.size() < std::min(N_, rows_.back()->width())) {
      table_.transpose();
      data = collect_rows();
    }
    if (!data.empty()) table_.take_header_above(data[0], table_.peek(data[0])->size());
    collect_rows();
    // pandas heads a column that has no name "0".
    if (rows_.size() == N_ + 1 && rows_[0]->is_blank(0) && rows_[0]->text(1) == "0")
      rows_.erase(rows_.begin());
  }

  /// A heading gives a column its role. Without one, row numbers are passed over, labels differ from each
  /// other, and the outputs are what is left.
  void find_columns() {
    std::vector<const Row*> filled = rows_;
    std::erase_if(filled, [](const Row* row) { return row->size() == 0; });
    std::size_t width = header_.size();
    for (const Row* row : filled) width = std::max(width, row->size());
    if (width < 2 || filled.empty()) return;
    if (const Columns named = columns_of_nodes(header_, beta_words); !named.empty()) label_ = named[0];
    std::size_t counter = no_column;
    std::size_t shuffled = no_column;
    Columns headed;
    Columns others;
    for (std::size_t j = 0; j < width; ++j) {
      if (j == label_) continue;
      std::vector<double> numbers(filled.size());
      for (std::size_t i = 0; i < filled.size(); ++i)
        numbers[i] = static_cast<double>(filled[i]->count(j).value_or(-1));
      const bool has_outputs =
          std::ranges::any_of(filled, [&](const Row* row) { return is_output(*row, j); });
      const bool has_numbers = std::ranges::min(numbers) >= 0 && are_distinct(filled, j);
      if (has_only_words(header_.text(j),
                         " y output response outcome result readout observed observation call value test ")) {
        headed.push_back(j);
      } else if ((j == 0 || header_.is_blank(j)) && (counts_from(0, numbers) || counts_from(1, numbers))) {
        // The numbers are labels if the network has such, which it may have in another order.
        const auto is_known = [&](const Row* row) { return nodes_.find(*row, j).has_value(); };
        if (std::ranges::all_of(filled, is_known)) counter = j;
      } else if (!has_outputs || (j == 0 && has_numbers)) {
        if (label_ == no_column && (j == 0 || are_distinct(filled, j) || nodes_.find(*filled[0], j)))
          label_ = j;
      } else {
        others.push_back(j);
        if (has_numbers && std::ranges::max(numbers) <= static_cast<double>(N_) &&
            !std::ranges::is_sorted(numbers))
          shuffled = j;
      }
    }
    const Columns& outputs = headed.empty() ? others : headed;
    require(outputs.size() == 1,
            "{} has {} columns that could hold the outputs; head the right one \"result\"",
            table_.reading.name, outputs.size());
    output_ = outputs[0];
    if (label_ != no_column) return;
    if (shuffled != no_column && shuffled != output_)
      header_.fail("{} may number the β-nodes; head it \"pool\" if so, or else remove it",
                   header_.shown(shuffled));
    label_ = counter;
  }

  double output(const Row& row, const Channel& channel) {
    if (is_missing(row, output_)) return std::numeric_limits<double>::quiet_NaN();
    const auto number = row.value(output_);
    const std::optional<double> sign = sign_value(row.text(output_));
    const std::optional<double> truth = sign ? sign : truth_value(row.text(output_));
    if (!number && !truth)
      row.fail("{} is neither a number, a word such as positive, nor NA", row.shown(output_));
    // Among numbers or words, a dash could as well be a missing observation.
    const std::string_view kind = number ? "numbers" : sign ? "signs" : "words";
    if (kind_.empty()) kind_ = kind;
    if (kind != kind_) row.fail("{} stands among {}; write all the outputs alike", row.shown(output_), kind_);
    if (number) return number->value;
    const std::vector<double> values = channel.values();
    if (values.size() != 2 && (channel.spec() == nullptr || channel.spec()->family != "erasure"))
      row.fail("{} needs a channel with two outputs, which {} is not", row.shown(output_), channel.name());
    return values[truth == 1 ? 1 : 0];
  }

  TableReader& table_;
  BetaNodes nodes_;
  std::size_t N_;
  const Row& header_ = table_.header;
  std::vector<const Row*> rows_;
  std::size_t label_ = no_column;
  std::size_t output_ = 0;
  std::string_view kind_;
};

}  // namespace
}  // namespace detail

Observations read_observations(const TableSource& source, const LabelledNetwork& network,
                               const Channel& channel, const Execution& execution) {
  detail::TableReader table(source, execution, /*keep_blank_rows=*/true);
  return detail::ObservationReader(table, network).read(channel);
}

}  // namespace antiphon
