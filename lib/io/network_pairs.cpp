// A network as a list, with a line for each link.
#include <algorithm>
#include <cmath>
#include <utility>

#include "io/layouts.hpp"
#include "io/words.hpp"
#include "network/built_network.hpp"
#include "text/text.hpp"

namespace antiphon::detail {
namespace {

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
  Nodes(const Row& header, std::size_t own_column, const std::string& words_of_others) : column(own_column) {
    for (std::size_t j = 0; j < header.size(); ++j) {
      const std::string_view heading = header.text(j);
      if (has_word(heading, plate_words) &&
          !has_word(heading, words_of_others + "well row col column position "))
        plate_columns_.push_back(j);
    }
    plate_.resize(plate_columns_.size() + 1);
  }

  /// `title` is the line of the last title within the list.
  std::size_t add(const Row& row, const std::string& title) {
    // A spreadsheet may give the plate in its first row only.
    for (std::size_t i = 0; i < plate_columns_.size(); ++i) {
      if (!row.is_blank(plate_columns_[i])) plate_[i] = row.name(plate_columns_[i]);
    }
    plate_.back() = title;
    const std::size_t node = names.add(row, row.name(column));
    if (node == first_plates_.size()) first_plates_.emplace_back(plate_, row);
    if (plate_ != first_plates_[node].first) {
      row.fail(
          "{} is on another plate or under another title than on {}, so it could be one node or two; put "
          "the plate into the names if they are two, or else remove the plates",
          row.shown(column), first_plates_[node].second.here());
    }
    return node;
  }

  /// Puts names such as "P2" and "P10" in the order of their numbers, and returns the new place of each.
  /// Among bare numbers, a name that is neither one nor a plain word is a mistake, which would add a node.
  Columns sort(std::string_view table) {
    std::vector<std::string>& all = names.all;
    const bool are_bare = 2 * std::ranges::count_if(all, is_digits) > std::ssize(all);
    const std::vector<std::string> words = words_of(all.front());
    Index distinct;
    Columns numbered;
    std::vector<double> numbers;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
      if (are_bare && !is_digits(all[i]) && !std::ranges::all_of(text::lower_case(all[i]), is_letter))
        throw InvalidInput(fmt::format("{} has the label {} among whole numbers", table, in_quotes(all[i])));
      const auto number = text::to_real(number_in(all[i]));
      if (!number || words_of(all[i]) != words) continue;
      if (const std::size_t same = distinct.add(*number); same == numbers.size()) {
        numbers.push_back(*number);
        numbered.push_back(i);
      } else if (*number == std::floor(*number)) {
        throw InvalidInput(fmt::format("{} has both {} and {}; spell them alike, or further apart", table,
                                       in_quotes(all[numbered[same]]), in_quotes(all[i])));
      }
    }
    if (numbers.size() < all.size()) numbers.assign(all.size(), 0);
    Columns places(all.size());
    std::vector<std::string> sorted;
    for (const std::size_t i : rising_order(numbers)) {
      places[i] = sorted.size();
      sorted.push_back(std::move(all[i]));
    }
    all = std::move(sorted);
    return places;
  }

  std::size_t column;
  Names names;

 private:
  Columns plate_columns_;
  std::vector<std::string> plate_;  ///< what those columns and the title last said
  std::vector<std::pair<std::vector<std::string>, Place>> first_plates_;
};

/// Under "pool,samples", a single line for each pool holds a range or a number of samples.
void require_single_nodes(const Row& header, const Nodes& one, const Nodes& many, std::size_t lines) {
  if (header.text(many.column).ends_with('s') && !header.text(one.column).ends_with('s') &&
      one.names.all.size() == lines)
    header.fail("each {} has one line for all its {}; give each pair a line", header.shown(one.column),
                header.shown(many.column));
}

LabelledNetwork read_below_header(TableReader& table, std::size_t alpha, std::size_t beta) {
  const Row& header = table.header;
  // A matrix that was melted into a list also has the pairs that are not linked.
  std::size_t flag = no_column;
  for (std::size_t j = 0; j < header.size(); ++j) {
    if (has_only_words(header.text(j), " link linked value in included member present weight count freq "))
      flag = j;
  }
  Nodes alphas(header, alpha, std::string(beta_words) + "dest destination target ");
  Nodes betas(header, beta, std::string(alpha_words) + "source src ");
  std::string title;
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  while (const Row* const row = table.next()) {
    const std::string_view first = row->text(0);
    const bool is_whole = !is_missing(*row, alpha) && !is_missing(*row, beta);
    const bool is_note = row->is_comment ? !is_whole || !is_digit(first.back())
                                         : row->size() == 1 && words_of(first).size() > 1;
    if (is_note && (!row->is_comment || has_word(first, plate_words))) title = row->here();
    const bool is_total = !has_digit(first) && has_only_words(first, " total grand count sum ");
    if (is_note || is_total || row->repeats(header) || (row->text(alpha) == "-" && row->text(beta) == "-"))
      continue;
    if (!is_whole) row->fail("this line needs both a {} and a {}", header.shown(beta), header.shown(alpha));
    if (row->size() > header.size() || is_list(row->text(alpha)) || is_list(row->text(beta)))
      row->fail("this line has more than one pair; give each pair a line");
    const std::pair pair{alphas.add(*row, title), betas.add(*row, title)};
    require_buildable(std::ssize(alphas.names.all), std::ssize(betas.names.all));
    if (flag != no_column && !row->value(flag) && !row->link(flag))
      row->fail("{} is {}; write 1 for a link and 0 for none", header.shown(flag), row->shown(flag));
    if (row->link(flag).value_or(true)) pairs.push_back(pair);
  }
  require(!pairs.empty(), "{} has no pairs below its header", table.reading.name);
  require_single_nodes(header, betas, alphas, pairs.size());
  require_single_nodes(header, alphas, betas, pairs.size());
  const Columns rows = alphas.sort(table.reading.name);
  const Columns columns = betas.sort(table.reading.name);
  if (header.size() > 2 && flag == no_column && rows.size() > 1 &&
      pairs.size() == rows.size() * columns.size())
    header.fail("every pool is listed with every sample; head the column that tells the links \"link\"");
  auto matrix = std::make_shared<BitMatrix>(std::ssize(rows), std::ssize(columns));
  for (const auto& [j, k] : pairs) matrix->set(static_cast<Count>(rows[j]), static_cast<Count>(columns[k]));
  table.reading.summary = "a list of pairs";
  return {NetworkAccess::network(std::move(matrix)), std::move(alphas.names.all), std::move(betas.names.all)};
}

}  // namespace

std::optional<LabelledNetwork> read_pairs(TableReader& table) {
  // A few rows are enough for titles, and a long row is part of a matrix.
  for (std::size_t i = 0; i < 20 && table.peek(i) != nullptr && table.peek(i)->width() < 100; ++i) {
    Row header = table.peek(i)->without_comment_mark();
    const Row* const below = table.peek(i + 1);
    if (below == nullptr || is_sentence(header)) continue;
    if (header.separator == ' ' && header.lacks_corner(*below)) header.indent();
    const Columns alphas = columns_of_nodes(header, alpha_words);
    const Columns betas = columns_of_nodes(header, beta_words);
    if (alphas.empty() || betas.empty()) continue;
    if (alphas.size() + betas.size() > 2)
      header.fail("several columns could name the samples or the pools; keep one of each");
    table.take_header(i + 1, header);
    return read_below_header(table, alphas[0], betas[0]);
  }
  return std::nullopt;
}

}  // namespace antiphon::detail
