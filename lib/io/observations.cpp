#include <algorithm>
#include <cmath>
#include <iterator>
#include <limits>
#include <map>
#include <set>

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
  return row.value(j) || truth_value(row.text(j)) || sign_value(row.text(j)) ||
         (is_missing(row, j) && !row.is_blank(j));
}

/// Finds a β-node by its label, or by the number in it, so that "Pool 3" is "P3". Unlabelled nodes count
/// from 1.
class BetaNodes {
 public:
  explicit BetaNodes(const LabelledNetwork& plan) : labels_(plan.beta_labels) {
    for (Count k = std::ssize(labels_); k < plan.network.N(); ++k) labels_.push_back(std::to_string(k + 1));
    for (std::size_t k = 0; k < labels_.size(); ++k) {
      for (const std::string& key : {text::lower_case(labels_[k]), number_key(labels_[k])}) {
        if (const auto [entry, is_new] = nodes_.try_emplace(key, k); !is_new && entry->second != k)
          entry->second.reset();
      }
    }
  }

  std::optional<std::size_t> find(const Row& row, std::size_t j) const {
    const std::string label = row.name(j);
    auto found = nodes_.find(text::lower_case(label));
    if (found == nodes_.end() &&
        (words_of(label).empty() || has_only_words(label, std::string(beta_words) + "p t ")))
      found = nodes_.find(number_key(label));
    return found == nodes_.end() || label.empty() ? std::nullopt : found->second;
  }

  const std::string& label(std::size_t k) const { return labels_[k]; }

 private:
  static std::string number_key(std::string_view label) {
    const auto number = text::to_count(number_in(label));
    return number ? fmt::format("\n{}", *number) : "";
  }

  std::vector<std::string> labels_;
  std::map<std::string, std::optional<std::size_t>> nodes_;  ///< empty for a key that several share
};

class ObservationReader {
 public:
  ObservationReader(TableReader& table, const LabelledNetwork& plan)
      : table_(table), nodes_(plan), N_(static_cast<std::size_t>(plan.network.N())) {}

  Observations read(const Channel& channel) {
    find_rows();
    find_columns();
    // A blank line is a missing observation only if the outputs fall short without it.
    if (label_ || rows_.size() > N_)
      std::erase_if(rows_, [&](const Row* row) { return label_ ? row->size() == 0 : is_empty_line(*row); });
    while (rows_.size() > N_ && rows_.back()->size() == 0) rows_.pop_back();
    require(rows_.size() == N_ || label_,
            "{} has {}, but the network has {} β-nodes; write NA for one that is missing",
            table_.reading.name, counted(static_cast<double>(rows_.size()), "output"), N_);

    std::vector<std::optional<double>> outputs(N_);
    GapCheck gaps;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Row& row = *rows_[i];
      gaps.add(row, header_.size());
      const std::optional<std::size_t> k = label_ ? nodes_.find(row, *label_) : i;
      if (!k)
        row.fail("{} is not the label of one β-node of the network, as {} is", row.shown(label_.value_or(0)),
                 in_quotes(nodes_.label(0)));
      if (outputs[*k]) row.fail("{} has an output already", in_quotes(nodes_.label(*k)));
      outputs[*k] = output(row, channel);
    }
    Observations seen{.reading = table_.reading};
    for (std::size_t k = 0; k < N_; ++k) {
      require(outputs[k].has_value(),
              "{} has no output for {}, one of the {} β-nodes; write NA if it is missing",
              table_.reading.name, in_quotes(nodes_.label(k)), N_);
      seen.outputs.push_back(outputs[k].value_or(0));
    }
    const auto missing = std::ranges::count_if(seen.outputs, [](double y) { return std::isnan(y); });
    seen.reading.summary =
        fmt::format("{} {}", counted(static_cast<double>(N_), "output"), label_ ? "by label" : "in order");
    if (missing > 0) seen.reading.summary += fmt::format(", {} missing", missing);
    return seen;
  }

 private:
  bool is_empty_line(const Row& row) const { return row.size() == 0 && row.unit == "line"; }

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

  /// The positions of the rows that hold outputs.
  Columns data_rows() {
    Columns found;
    for (std::size_t i = 0; table_.peek(i) != nullptr; ++i) {
      if (is_data(*table_.peek(i))) found.push_back(i);
      if (found.size() > N_ + max_preamble)
        table_.peek(i)->fail("there are far more outputs than the {} β-nodes", N_);
    }
    return found;
  }

  /// The rows from the header to the last output, after turning a table whose outputs run along a row.
  void find_rows() {
    Columns data = data_rows();
    if (!data.empty() && data.size() < std::min(N_, table_.peek(data.back())->cells.size())) {
      table_.transpose();
      data = data_rows();
    }
    if (!data.empty()) header_ = table_.take_header(data[0], table_.peek(data[0])->size());
    data = data_rows();
    for (std::size_t i = 0; !data.empty() && i <= data.back(); ++i) {
      const Row* const row = table_.peek(i);
      if (is_data(*row) || (!row->is_comment && (i > data[0] || row->size() == 0))) rows_.push_back(row);
    }
    // pandas heads a column that has no name "0".
    if (rows_.size() == N_ + 1 && rows_[0]->is_blank(0) && rows_[0]->text(1) == "0")
      rows_.erase(rows_.begin());
  }

  /// A heading gives a column its role. Without one, row numbers are passed over, labels differ from each
  /// other, and the outputs are what is left.
  void find_columns() {
    std::vector<const Row*> filled;
    std::ranges::copy_if(rows_, std::back_inserter(filled), [](const Row* row) { return row->size() > 0; });
    std::size_t width = header_.size();
    for (const Row* row : filled) width = std::max(width, row->size());
    if (width < 2 || filled.empty()) return;
    if (const Columns named = columns_of_nodes(header_, beta_words); !named.empty()) label_ = named[0];
    std::optional<std::size_t> counter;
    std::optional<std::size_t> shuffled;
    Columns headed;
    Columns others;
    for (std::size_t j = 0; j < width; ++j) {
      std::set<std::string> different;
      std::vector<double> numbers;
      for (const Row* row : filled) {
        different.insert(row->name(j));
        numbers.push_back(static_cast<double>(row->count(j).value_or(-1)));
      }
      const bool has_outputs =
          std::ranges::any_of(filled, [&](const Row* row) { return is_output(*row, j); });
      const bool are_distinct = different.size() == filled.size();
      if (j == label_) continue;
      if (has_only_words(header_.text(j),
                         " y output response outcome result readout observed observation call value test ")) {
        headed.push_back(j);
      } else if ((j == 0 || header_.is_blank(j)) && (counts_from(0, numbers) || counts_from(1, numbers))) {
        // The numbers are labels if the network has such, which it may have in another order.
        const auto is_known = [&](const Row* row) { return nodes_.find(*row, j).has_value(); };
        if (std::ranges::all_of(filled, is_known)) counter = j;
      } else if (!has_outputs || (j == 0 && are_distinct && std::ranges::min(numbers) >= 0)) {
        if (!label_ && (j == 0 || are_distinct || nodes_.find(*filled[0], j))) label_ = j;
      } else {
        others.push_back(j);
        const bool numbers_rows = are_distinct && std::ranges::min(numbers) >= 0 &&
                                  std::ranges::max(numbers) <= static_cast<double>(N_);
        if (numbers_rows && !std::ranges::is_sorted(numbers)) shuffled = j;
      }
    }
    const Columns& outputs = headed.empty() ? others : headed;
    require(outputs.size() == 1,
            "{} has {} columns that could hold the outputs; head the right one \"result\"",
            table_.reading.name, outputs.size());
    output_ = outputs[0];
    if (!label_ && shuffled && shuffled != output_)
      header_.fail("{} may number the β-nodes; head it \"pool\" if so, or else remove it",
                   header_.shown(*shuffled));
    if (!label_) label_ = counter;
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
  Row header_;
  std::vector<const Row*> rows_;
  std::optional<std::size_t> label_;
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
