#pragma once

#include <cstdint>

#include "antiphon/setting.hpp"
#include "network/bit_matrix.hpp"
#include "network/link_lists.hpp"

/// The random networks of a setting. Network `index` of a seed has the same links as bits and as lists.
namespace antiphon::detail {

/// Whether the links can be drawn as lists, in a time that follows their number.
bool can_draw_lists(const Setting& setting);

/// Both reuse the memory that they are given. The matrix has M rows and N columns.
void draw_links(const Setting& setting, std::uint64_t seed, Count index, LinkLists& lists);
void draw_links(const Setting& setting, std::uint64_t seed, Count index, BitMatrix& bits);

}  // namespace antiphon::detail
