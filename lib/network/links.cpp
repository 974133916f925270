#include "network/links.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "network/step.hpp"
#include "network/streams.hpp"
#include "network/values.hpp"

namespace antiphon::detail {
namespace {

/// Each row draws columns until it has enough distinct ones.
void draw_fixed_links(std::size_t degree, Random random, LinkLists& lists) {
  const auto columns = static_cast<Node>(lists.columns);
  // A row with most of the columns draws those that it lacks, so that at least half of the draws are new.
  const bool inverted = 2 * degree > columns;
  std::vector<Node> latest_row(columns);  // from 1
  for (Node row = 1; row <= lists.rows(); ++row) {
    Node* const links = lists.links.data() + lists.starts[row - 1];
    for (std::size_t count = 0; count < (inverted ? columns - degree : degree);) {
      const auto column = static_cast<Node>(random.below(columns));
      links[count] = column;
      count += std::exchange(latest_row[column], row) != row ? 1 : 0;
    }
    for (Node column = 0, count = 0; inverted && count < degree; ++column) {
      if (latest_row[column] != row) links[count++] = column;
    }
  }
}

/// Moves links from the fullest columns to the emptiest, in random rows, until each column has its share.
void balance(std::size_t degree, Random random, LinkLists& lists) {
  const std::size_t share = lists.links.size() / lists.columns;
  std::vector<double> excess(lists.columns, -static_cast<double>(share));
  for (const Node column : lists.links) ++excess[column];
  // The links that are left over stay with the fullest columns.
  for (const Count column : largest(excess, lists.links.size() % lists.columns)) --excess[column];

  std::vector<Node> vacancies;
  for (Node column = 0; column < lists.columns; ++column) {
    if (excess[column] < 0)
      vacancies.insert(vacancies.end(), static_cast<std::size_t>(-excess[column]), column);
  }
  // A column with an excess is larger than one with a vacancy, so some row has the first and not the second.
  while (!vacancies.empty()) {
    const std::size_t place = random.below(std::ssize(lists.links));
    if (excess[lists.links[place]] <= 0) continue;
    Node& vacancy = vacancies[random.below(std::ssize(vacancies))];
    if (std::ranges::count(lists[place / degree], vacancy) > 0) continue;
    --excess[std::exchange(lists.links[place], vacancy)];
    vacancy = vacancies.back();
    vacancies.pop_back();
  }
}

/// The links that `BitMatrix::randomize` would set.
void draw_sparse_links(const Setting& setting, const Random& start, LinkLists& lists) {
  constexpr std::size_t band_rows = BitMatrix::band_rows;
  constexpr std::size_t block_words = BernoulliBits::block_words;
  const std::size_t rows = setting.M;
  const std::size_t columns = setting.N;
  const auto band_words = static_cast<Node>(words_for(setting.N) * band_rows);
  const std::size_t words = (rows + band_rows - 1) / band_rows * band_words;
  const BernoulliBits bits(setting.theta);
  std::vector<Node> places;
  lists.assign(rows, columns, [&](auto visit) {
    Random random = start;
    for (std::size_t first = 0; first < words; first += block_words) {
      bits.list_block(std::min(block_words, words - first), random, places);
      const std::size_t first_band = first / band_words;
      const auto offset = static_cast<Node>(first % band_words);
      for (const Node place : places) {
        const Node word = offset + place / 64;
        const std::size_t row = (first_band + word / band_words) * band_rows + word % band_rows;
        const std::size_t column = word % band_words / band_rows * 64 + place % 64;
        if (row < rows && column < columns) visit(row, column);
      }
    }
  });
}

}  // namespace

LinkLists LinkLists::transposed() const {
  LinkLists turned;
  turned.assign(columns, rows(), [&](auto visit) {
    for (std::size_t row = 0; row < rows(); ++row) {
      for (const Node column : (*this)[row]) visit(column, row);
    }
  });
  return turned;
}

LinkLists Links::select(std::span<const Count> nodes) const {
  LinkLists chosen{columns()};
  chosen.starts.reserve(nodes.size() + 1);
  std::vector<Node> scratch;
  for (const Count j : nodes) {
    const std::span<const Node> linked = of(j, scratch);
    if (chosen.links.empty()) chosen.links.reserve(nodes.size() * linked.size());
    chosen.links.insert(chosen.links.end(), linked.begin(), linked.end());
    chosen.end_row();
  }
  return chosen;
}

Count largest_pool(const BitMatrix& links) { return std::ranges::max(all_inputs(links)); }

Count largest_pool(const Setting& setting) {
  return binomial_window(setting.M, link_density(setting), never_nats).last;
}

bool can_draw_lists(const Setting& setting) {
  return setting.links || BernoulliBits(setting.theta).is_sparse();
}

void RandomNetwork::draw(std::uint64_t seed, Count index) {
  Random random = stream(seed, Stream::network, index);
  if (!setting_.links) {
    return bits_ ? bits_->randomize(BernoulliBits(setting_.theta), random)
                 : draw_sparse_links(setting_, random, lists_);
  }
  const std::size_t degree = *setting_.links;
  lists_.columns = setting_.N;
  lists_.starts.resize(setting_.M + 1);
  for (std::size_t row = 0; row < lists_.starts.size(); ++row) lists_.starts[row] = row * degree;
  lists_.links.resize(lists_.starts.back());
  draw_fixed_links(degree, random, lists_);
  if (setting_.balanced) balance(degree, stream(seed, Stream::network, index, 1), lists_);
  if (!bits_) return;
  BitRow row(bits_->row_words());
  for (Count j = 0; j < setting_.M; ++j) {
    std::ranges::fill(row, 0);
    for (const Node k : lists_[j]) set_bit(row, k);
    bits_->set_row(j, row);
  }
}

}  // namespace antiphon::detail
