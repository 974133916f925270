#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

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
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Row& row = *rows_[i];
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
    if (row.number == 0 && row.unit == "row") return false;
    if (row.is_comment)
      return row.size() > 1 && row.text(0).size() > 1 && row.text(0)[1] != ' ' && nodes_.find(row, 0);
    if (!columns_of_nodes(row).empty() || is_summary(row.text(row.start()))) return false;
    for (std::size_t j = 0; j < row.size(); ++j) {
      // A dash among words is a unit.
      if (nodes_.find(row, j) || (is_output(row, j) && (!sign_value(row.text(j)) || row.size() == 1)))
        return true;
    }
    return false;
  }

  /// The rows from the header to the last output, after turning a table whose outputs run along a row.
  void find_rows() {
    std::size_t rows = 0;
    std::size_t width = 0;
    for (std::size_t i = 0; table_.peek(i) != nullptr; ++i) {
      const Row& row = *table_.peek(i);
      if (!is_data(row)) continue;
      width = std::max(width, row.cells.size());
      if (++rows > N_ + max_preamble)
        row.fail("there are far more outputs than the {} β-nodes of the network", N_);
    }
    if (rows < N_ && width > rows) table_.transpose();
    std::size_t end = 0;
    for (std::size_t i = 0; table_.peek(i) != nullptr; ++i) {
      const Row& row = *table_.peek(i);
      if (is_data(row) || (row.size() == 0 && row.unit != "line")) {
        rows_.push_back(&row);
        end = rows_.size();
      } else if (end == 0 && row.size() > 0) {
        if (row.size() >= header_.size() && (header_.size() == 0 || has_letters(row)))
          header_ = row.without_comment_mark();
        rows_.clear();
      } else if (!row.is_comment && (end > 0 || header_.size() > 0)) {
        rows_.push_back(&row);
      }
    }
    rows_.resize(end);
    // pandas heads a column that has no name "0".
    if (rows_.size() == N_ + 1 && rows_[0]->is_blank(0) && rows_[0]->text(1) == "0")
      rows_.erase(rows_.begin());
    if (!rows_.empty() && header_.size() > 0 && header_.cells.size() + 1 == rows_.back()->cells.size() &&
        rows_[0]->count(0) == 1)
      header_.indent();
  }

  static bool has_letters(const Row& row) { return !words_of(row.text(row.size() - 1)).empty(); }

  /// The labels are under a heading that says so, or else they match the network's. The outputs likewise are
  /// under a heading, or else the only ones.
  void find_columns() {
    std::vector<std::size_t> headed;
    std::vector<std::size_t> outputs;
    std::vector<std::size_t> labels;
    std::size_t width = 0;
    for (const Row* row : rows_) width = std::max(width, row->size());
    const std::vector<std::size_t> named = columns_of_nodes(header_);
    for (std::size_t j = 0; j < width && width > 1; ++j) {
      std::map<std::string, int> different;
      std::size_t numbered = 0;  // rows that hold their own number, from 0 or from 1
      std::size_t filled = 0;
      std::size_t readable = 0;
      for (const Row* row : rows_) {
        if (row->size() == 0) continue;
        numbered += row->count(j) == rows_[0]->count(j).value_or(-1) + static_cast<Count>(filled++) ? 1 : 0;
        readable += is_output(*row, j) ? 1 : 0;
        if (!row->is_blank(j)) ++different[row->name(j)];
      }
      const bool counts_rows = numbered == filled && rows_[0]->count(j) <= 1 && filled > 2;
      const bool is_named = std::ranges::count(named, j) > 0;
      if (has_only_words(
              header_.text(j),
              " y output response outcome result readout observed observation call value test pool ") &&
          !is_named) {
        headed.push_back(j);
      } else if (is_named) {
        labels.insert(labels.begin(), j);
      } else if (!counts_rows && readable > 0 && (j > 0 || different.size() < filled || header_.size() > 0) &&
                 !(j == 0 && header_.is_blank(0) && header_.size() > 0)) {
        outputs.push_back(j);
      } else if (!counts_rows && (different.size() == filled || j == 0) && !different.empty()) {
        const auto matches = [&](const Row* row) { return nodes_.find(*row, j).has_value(); };
        labels.insert(named.empty() && std::ranges::all_of(rows_, matches) ? labels.begin() : labels.end(),
                      j);
      }
    }
    if (!headed.empty()) outputs = headed;
    require(outputs.size() == 1 || width <= 1,
            "{} has {} columns that could hold the outputs; head the right one \"result\"",
            table_.reading.name, outputs.size());
    if (!outputs.empty()) output_ = outputs[0];
    if (!labels.empty()) label_ = labels[0];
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
