#include <algorithm>
#include <map>
#include <numeric>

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
  std::multimap<double, std::size_t> order;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const bool is_word =
        std::ranges::all_of(text::lower_case(labels[i]), [](char c) { return c >= 'a' && c <= 'z'; });
    require(!are_bare || is_bare(labels[i]) || is_word, "{} has the label {} among whole numbers", table,
            in_quotes(labels[i]));
    const auto number = text::to_real(number_in(labels[i]));
    if (number && words_of(labels[i]) == words) order.emplace(*number, i);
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

LabelledNetwork read_below(TableReader& table, const Row& header, std::size_t alpha, std::size_t beta) {
  // A matrix that was melted into a list also has the pairs that are not linked.
  std::optional<std::size_t> flag;
  for (std::size_t j = 0; j < header.size(); ++j) {
    if (has_only_words(header.text(j), " link linked value in included member present weight count "))
      flag = j;
  }
  Names alphas;
  Names betas;
  std::vector<std::pair<std::size_t, std::size_t>> pairs;
  while (const Row* const row = table.next()) {
    const std::string sample = row->name(alpha);
    const std::string pool = row->name(beta);
    const bool is_whole = !is_missing(*row, alpha) && !is_missing(*row, beta);
    const bool is_note = row->is_comment ? !is_whole || !is_digit(row->text(0).back())
                                         : row->size() == 1 && words_of(row->text(0)).size() > 1;
    if (is_note || row->repeats(header) || is_one_of(row->text(0), " total ") ||
        (sample == "-" && pool == "-"))
      continue;
    if (!is_whole) row->fail("this line needs both a {} and a {}", header.shown(beta), header.shown(alpha));
    if (row->size() > header.size() || is_list(sample) || is_list(pool))
      row->fail("this line has more than one pair; give each pair a line");
    const std::pair pair(alphas.add(*row, sample), betas.add(*row, pool));
    require_buildable(std::ssize(alphas.all), std::ssize(betas.all));
    if (!flag || link_in(*row, *flag).value_or(true)) pairs.push_back(pair);
  }
  require(!pairs.empty(), "{} has no pairs below its header", table.reading.name);
  const Columns rows = sort_by_number(alphas.all, table.reading.name);
  const Columns columns = sort_by_number(betas.all, table.reading.name);
  if (header.size() > 2 && !flag && rows.size() > 1 && pairs.size() == rows.size() * columns.size())
    header.fail("every pool is listed with every sample; head the column that tells the links \"link\"");
  auto matrix = std::make_shared<BitMatrix>(std::ssize(rows), std::ssize(columns));
  for (const auto& [j, k] : pairs) matrix->set(static_cast<Count>(rows[j]), static_cast<Count>(columns[k]));
  table.reading.summary = "a list of pairs";
  return {NetworkAccess::network(std::move(matrix)), std::move(alphas.all), std::move(betas.all)};
}

}  // namespace

std::optional<LabelledNetwork> read_pairs(TableReader& table) {
  // A few rows are enough for titles, and a long row is part of a matrix.
  for (std::size_t i = 0; i < 20 && table.peek(i + 1) != nullptr && table.peek(i)->cells.size() < 100; ++i) {
    Row header = table.peek(i)->without_comment_mark();
    if (header.separator == ' ' && header.lacks_corner(*table.peek(i + 1))) header.indent();
    const Columns alphas = columns_of_nodes(header, alpha_words);
    const Columns betas = columns_of_nodes(header, beta_words);
    if (alphas.empty() || betas.empty() || is_sentence(header)) continue;
    if (alphas.size() + betas.size() > 2)
      header.fail("several columns could name the samples or the pools; keep one of each");
    table.skip(i + 1);
    return read_below(table, header, alphas[0], betas[0]);
  }
  return std::nullopt;
}

}  // namespace antiphon::detail
