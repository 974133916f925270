#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <tuple>

#include "io/layouts.hpp"
#include "network/network_size.hpp"
#include "text/text.hpp"

namespace antiphon::detail {
namespace {

/// Puts labels such as "P2" and "P10" in the order of their numbers, and returns the new place of each.
/// Among bare numbers, a label that is neither one nor a plain word is a mistake, which would add a node.
Columns sort_by_number(std::vector<std::string>& labels, std::string_view table) {
  const auto is_bare = [](const std::string& label) { return std::ranges::all_of(label, is_digit); };
  const bool are_bare = 2 * std::ranges::count_if(labels, is_bare) > std::ssize(labels);
  const std::vector<std::string> words = words_of(labels.front());
  std::map<double, std::size_t> order;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const bool is_word =
        std::ranges::all_of(text::lower_case(labels[i]), [](char c) { return c >= 'a' && c <= 'z'; });
    require(!are_bare || is_bare(labels[i]) || is_word, "{} has the label {} among whole numbers", table,
            in_quotes(labels[i]));
    const auto number = text::to_real(number_in(labels[i]));
    if (!number || words_of(labels[i]) != words) continue;
    const auto [entry, is_new] = order.emplace(*number, i);
    require(is_new || *number != std::floor(*number),
            "{} has both {} and {}; spell them alike, or further apart", table,
            in_quotes(labels[entry->second]), in_quotes(labels[i]));
  }
  Columns places(labels.size());
  std::iota(places.begin(), places.end(), 0);
  if (order.size() < labels.size()) return places;
  std::vector<std::string> sorted;
  for (const auto& [number, i] : order) {
    places[i] = sorted.size();
    sorted.push_back(labels[i]);
  }
  labels = std::move(sorted);
  return places;
}

/// Whether a cell lists several nodes, as "S1; S2" and "1 2" do.
bool is_list(std::string_view label) {
  if (label.find_first_of(",;|") != label.npos) return true;
  return label.find(' ') != label.npos && std::ranges::all_of(text::split(label, ' '), has_digit);
}

constexpr std::string_view plate_words = " plate batch rack tray box run experiment ";

/// The samples or the pools of a list. Plates often number theirs afresh, so one name on two plates may or
/// may not be one node.
class Nodes {
 public:
  /// A column such as "source plate" is about one kind of node alone, and so has `words_of_others`.
  Nodes(const Row& header, std::size_t column, const std::string& words_of_others) : column_(column) {
    for (std::size_t j = 0; j < header.size(); ++j) {
      const std::string_view heading = header.text(j);
      if (has_word(heading, plate_words) &&
          !has_word(heading, words_of_others + "well row col column position "))
        plate_columns_.push_back(j);
    }
  }

  /// `plate` is the last title within the list.
  std::size_t add(const Row& row, std::string plate) {
    // A spreadsheet may give the plate in its first row only.
    for (const std::size_t j : plate_columns_) {
      if (!row.is_blank(j)) last_plates_[j] = row.name(j);
      plate.append("\n").append(last_plates_[j]);
    }
    const std::size_t node = names.add(row, row.name(column_));
    if (node == plates_.size()) plates_.emplace_back(plate, row);
    if (plate != plates_[node].first) {
      row.fail(
          "{} is on another plate or under another title than on {}, so it could be one node or two; put "
          "the plate into the names if they are two, or else remove the plates",
          row.shown(column_), plates_[node].second.here());
    }
    return node;
  }

  Names names;

 private:
  std::size_t column_;
  Columns plate_columns_;
  std::map<std::size_t, std::string> last_plates_;
  std::vector<std::pair<std::string, Place>> plates_;  ///< where each node came first
};

LabelledNetwork read_below(TableReader& table, const Row& header, std::size_t alpha, std::size_t beta) {
  // A matrix that was melted into a list also has the pairs that are not linked.
  std::optional<std::size_t> flag;
  for (std::size_t j = 0; j < header.size(); ++j) {
    if (has_only_words(header.text(j), " link linked value in included member present weight count freq "))
      flag = j;
  }
  Nodes alphas(header, alpha, std::string(beta_words) + "dest destination target ");
  Nodes betas(header, beta, std::string(alpha_words) + "source src ");
  std::string title;
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  while (const Row* const row = table.next()) {
    const std::string sample = row->name(alpha);
    const std::string pool = row->name(beta);
    const bool is_whole = !is_missing(*row, alpha) && !is_missing(*row, beta);
    const bool is_note = row->is_comment ? !is_whole || !is_digit(row->text(0).back())
                                         : row->size() == 1 && words_of(row->text(0)).size() > 1;
    if (is_note && (!row->is_comment || has_word(row->text(0), plate_words))) title = row->here();
    if (is_note || row->repeats(header) ||
        (!has_digit(row->text(0)) && has_only_words(row->text(0), " total grand count sum ")) ||
        (sample == "-" && pool == "-"))
      continue;
    if (!is_whole) row->fail("this line needs both a {} and a {}", header.shown(beta), header.shown(alpha));
    if (row->size() > header.size() || is_list(sample) || is_list(pool))
      row->fail("this line has more than one pair; give each pair a line");
    const std::pair pair(alphas.add(*row, title), betas.add(*row, title));
    require_buildable(std::ssize(alphas.names.all), std::ssize(betas.names.all));
    if (flag && !row->value(*flag) && !link_in(*row, *flag))
      row->fail("{} is {}; write 1 for a link and 0 for none", header.shown(*flag), row->shown(*flag));
    if (!flag || link_in(*row, *flag).value_or(true)) pairs.push_back(pair);
  }
  require(!pairs.empty(), "{} has no pairs below its header", table.reading.name);
  // Under "pool,samples", a single line for each pool holds a range or a number of samples.
  for (const auto& [one, many, nodes] : {std::tuple(beta, alpha, &betas), std::tuple(alpha, beta, &alphas)}) {
    if (header.text(many).ends_with('s') && !header.text(one).ends_with('s') &&
        nodes->names.all.size() == pairs.size())
      header.fail("each {} has one line for all its {}; give each pair a line", header.shown(one),
                  header.shown(many));
  }
  const Columns rows = sort_by_number(alphas.names.all, table.reading.name);
  const Columns columns = sort_by_number(betas.names.all, table.reading.name);
  if (header.size() > 2 && !flag && rows.size() > 1 && pairs.size() == rows.size() * columns.size())
    header.fail("every pool is listed with every sample; head the column that tells the links \"link\"");
  auto matrix = std::make_shared<BitMatrix>(std::ssize(rows), std::ssize(columns));
  for (const auto& [j, k] : pairs) matrix->set(static_cast<Count>(rows[j]), static_cast<Count>(columns[k]));
  table.reading.summary = "a list of pairs";
  return {NetworkAccess::network(std::move(matrix)), std::move(alphas.names.all), std::move(betas.names.all)};
}

}  // namespace

std::optional<LabelledNetwork> read_pairs(TableReader& table) {
  const auto is_header = [](const Row& row) {
    return !columns_of_nodes(row, alpha_words).empty() && !columns_of_nodes(row, beta_words).empty() &&
           !is_sentence(row);
  };
  // A few rows are enough for titles, and a long row is part of a matrix.
  bool is_matrix = false;
  const std::optional<std::size_t> at = table.find([&, rows = 0](const Row& row) mutable {
    is_matrix = ++rows > 20 || row.cells.size() >= 100;
    return is_matrix || is_header(row.without_comment_mark());
  });
  if (!at || is_matrix || table.peek(*at + 1) == nullptr) return std::nullopt;
  Row header = table.peek(*at)->without_comment_mark();
  if (header.separator == ' ' && header.lacks_corner(*table.peek(*at + 1))) header.indent();
  const Columns alphas = columns_of_nodes(header, alpha_words);
  const Columns betas = columns_of_nodes(header, beta_words);
  if (alphas.size() + betas.size() > 2)
    header.fail("several columns could name the samples or the pools; keep one of each");
  table.skip(*at + 1);
  return read_below(table, header, alphas[0], betas[0]);
}

}  // namespace antiphon::detail
