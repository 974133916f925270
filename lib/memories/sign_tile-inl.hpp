// The layout of a SignMatrix's tiles, and the operations on bytes that its products share.
#if defined(ANTIPHON_SIGN_TILE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANTIPHON_SIGN_TILE_INL
#undef ANTIPHON_SIGN_TILE_INL
#else
#define ANTIPHON_SIGN_TILE_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <bit>

#include "memories/sign_matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

static_assert(std::endian::native == std::endian::little, "words are also read as bytes");

/// A tile has a line of 32 words for every 8 columns. Byte b of word l holds those signs of row 32b + l, so
/// that the bytes of a vector, taken apart, are four vectors of consecutive rows.
constexpr std::size_t tile_line = tile_rows / 4;

using SumTag = hn::CappedTag<SignSum, 16>;
using BytesTag = hn::RebindToUnsigned<SumTag>;
using Bytes = hn::Vec<BytesTag>;
constexpr std::size_t sum_lanes = hn::MaxLanes(SumTag());

/// The vectors of a line that are taken together, for which there are registers enough.
constexpr std::size_t side_by_side = std::min<std::size_t>(4, tile_line / sum_lanes);

HWY_INLINE Bytes every_word(std::uint32_t word) { return hn::Set(BytesTag(), word); }
HWY_INLINE Bytes low_nibbles(Bytes bytes) { return bytes & every_word(0x0f0f0f0f); }

#if HWY_TARGET == HWY_SCALAR
HWY_INLINE Bytes odd_bytes(Bytes bytes) { return every_word(bytes.raw >> 8 & 0x00ff00ff); }

HWY_INLINE Bytes look_up_bytes(const std::uint8_t* table, Bytes places) {
  std::uint32_t found = 0;
  for (int b = 0; b < 32; b += 8) found |= std::uint32_t{table[places.raw >> b & 15]} << b;
  return every_word(found);
}
#else
/// Bytes 1 and 3 of each word, moved down to places 0 and 2.
HWY_INLINE Bytes odd_bytes(Bytes bytes) {
  return hn::BitCast(BytesTag(),
                     hn::ShiftRight<8>(hn::BitCast(hn::Repartition<std::uint16_t, BytesTag>(), bytes)));
}

/// For each byte, the one of the table's 16 entries that it names.
HWY_INLINE Bytes look_up_bytes(const std::uint8_t* table, Bytes places) {
  return hn::TableLookupBytes(hn::LoadDup128(hn::Repartition<std::uint8_t, BytesTag>(), table), places);
}
#endif

/// The total of each byte over several vectors, up to 2¹⁶ − 1.
struct ByteTotals {
  Bytes words;
  Bytes odd;

  HWY_INLINE ByteTotals() : words(every_word(0)), odd(every_word(0)) {}

  HWY_INLINE void add(Bytes bytes) {
    words = words + bytes;
    odd = odd + odd_bytes(bytes);
  }

  /// Makes each row's sum 2^`shift` × its total + `offset`, or `adds` that to it.
  HWY_INLINE void write(SignSum* sums, bool adds, int shift, std::uint32_t offset) const {
    const Bytes even = words - hn::ShiftLeft<8>(odd);
    for (std::size_t b = 0; b < 4; ++b) {
      const Bytes two = b % 2 == 0 ? even : odd;
      const Bytes total = b < 2 ? two & every_word(0xffff) : hn::ShiftRight<16>(two);
      const Bytes term = hn::ShiftLeftSame(total, shift) + every_word(offset);
      auto* const sum = reinterpret_cast<std::uint32_t*>(sums) + b * tile_line;
      hn::Store(adds ? hn::Load(BytesTag(), sum) + term : term, BytesTag(), sum);
    }
  }
};

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
