#include "network/random_links.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "network/step.hpp"
#include "network/streams.hpp"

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
  std::vector<Count> excess(lists.columns, -static_cast<Count>(lists.links.size() / lists.columns));
  for (const Node column : lists.links) ++excess[column];
  // The links that are left over stay with the fullest columns.
  std::vector<Node> by_size(lists.columns);
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::sort(by_size, {}, [&](Node column) { return std::pair(-excess[column], column); });
  for (std::size_t i = 0; i < lists.links.size() % lists.columns; ++i) --excess[by_size[i]];

  std::vector<Node> vacancies;
  for (Node column = 0; column < lists.columns; ++column) {
    for (Count missing = excess[column]; missing < 0; ++missing) vacancies.push_back(column);
  }
  // A column with an excess is larger than one with a vacancy, so some row has the first and not the second.
  while (!vacancies.empty()) {
    const auto place = static_cast<std::size_t>(random.below(std::ssize(lists.links)));
    if (excess[lists.links[place]] <= 0) continue;
    Node& vacancy = vacancies[static_cast<std::size_t>(random.below(std::ssize(vacancies)))];
    if (std::ranges::count(lists[place / degree], vacancy) > 0) continue;
    --excess[std::exchange(lists.links[place], vacancy)];
    vacancy = vacancies.back();
    vacancies.pop_back();
  }
}

/// The links that `BitMatrix::randomize` would set.
void draw_sparse_links(const Setting& setting, const Random& start, LinkLists& lists) {
  constexpr std::size_t band_rows = BitMatrix::band_rows;
  const auto rows = static_cast<std::size_t>(setting.M);
  const auto columns = static_cast<std::size_t>(setting.N);
  const std::size_t band_words = words_for(setting.N) * band_rows;
  const std::size_t words = (rows + band_rows - 1) / band_rows * band_words;
  lists.assign(rows, columns, [&](auto visit) {
    Random random = start;
    BernoulliBits(setting.theta).list_ones(words, random, [&](std::size_t first, auto places) {
      const std::size_t first_band = first / band_words;
      const auto offset = static_cast<Node>(first % band_words);
      for (const Node place : places) {
        const Node word = offset + place / 64;
        const std::size_t row =
            (first_band + word / static_cast<Node>(band_words)) * band_rows + word % band_rows;
        const std::size_t column = word % static_cast<Node>(band_words) / band_rows * 64 + place % 64;
        if (row < rows && column < columns) visit(row, column);
      }
    });
  });
}

}  // namespace

double link_density(const Setting& setting) {
  return setting.links ? static_cast<double>(*setting.links) / static_cast<double>(setting.N) : setting.theta;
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
  const auto degree = static_cast<std::size_t>(*setting_.links);
  lists_.columns = static_cast<std::size_t>(setting_.N);
  lists_.starts.resize(static_cast<std::size_t>(setting_.M) + 1);
  for (std::size_t row = 0; row < lists_.starts.size(); ++row) lists_.starts[row] = row * degree;
  lists_.links.resize(lists_.starts.back());
  draw_fixed_links(degree, random, lists_);
  if (setting_.balanced) balance(degree, stream(seed, Stream::network, index, 1), lists_);
  if (!bits_) return;
  BitRow row(bits_->row_words());
  for (std::size_t j = 0; j < lists_.rows(); ++j) {
    std::ranges::fill(row, 0);
    for (const Node k : lists_[j]) set_bit(row, k);
    bits_->set_row(static_cast<Count>(j), row);
  }
}

}  // namespace antiphon::detail
