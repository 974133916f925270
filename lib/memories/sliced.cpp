#include "memories/sliced.hpp"

#include <algorithm>
#include <cstdint>
#include <span>

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<Word, line_words> line_tag;

void ripple_signs(const Sliced& counts, const SignedBits& signs) {
  const auto [words, depth, stride] = counts;
  for (std::size_t w = 0; w < stride; w += hn::Lanes(line_tag)) {
    const auto up = hn::Load(line_tag, signs.positive + w);
    auto carry = hn::Load(line_tag, signs.magnitude + w);
    for (std::size_t at = static_cast<std::size_t>(signs.exponent) * stride + w; at < depth * stride;
         at += stride) {
      const auto digit = hn::Load(line_tag, words + at);
      hn::Store(digit ^ carry, line_tag, words + at);
      carry = hn::AndNot(digit ^ up, carry);  // going up a 1 carries, and going down a 0 borrows
    }
  }
}

void overwrite(const Sliced& counts, const Word* which, Count value) {
  const auto [words, depth, stride] = counts;
  for (std::size_t w = 0; w < stride; w += hn::Lanes(line_tag)) {
    const auto chosen = hn::LoadU(line_tag, which + w);
    for (std::size_t p = 0; p < depth; ++p) {
      const auto others = hn::AndNot(chosen, hn::Load(line_tag, words + p * stride + w));
      hn::Store(hn::OrAnd(others, chosen, hn::Set(line_tag, digit_mask(value, p))), line_tag,
                words + p * stride + w);
    }
  }
}

using Bits = hn::Vec<decltype(line_tag)>;

/// Adds `a` and `b` to one binary digit, and returns the carry.
HWY_INLINE Bits full_add(Bits& digit, Bits a, Bits b) {
#if HWY_TARGET <= HWY_AVX3
  // Truth table 0xd4 is `a` where a = b, and else the inverse of the sum. Neither step needs a copy.
  digit = hn::Xor3(digit, a, b);
  return Bits{_mm512_ternarylogic_epi64(a.raw, b.raw, digit.raw, 0xd4)};
#else
  const Bits carry = (a & b) | (digit & (a ^ b));
  digit = digit ^ (a ^ b);
  return carry;
#endif
}

/// Adds or subtracts `addend(p)` at plane `shift` + p, in one vector of each plane. x − y is ~(~x + y).
template <class Addend>
HWY_INLINE void ripple(const Sliced& total, std::size_t w, std::size_t shift, bool subtract, Addend addend) {
  const auto [words, depth, stride] = total;
  const Bits invert = hn::Set(line_tag, subtract ? ~Word{0} : 0);
  Bits carry = hn::Zero(line_tag);
  for (std::size_t p = shift; p < depth; ++p) {
    const Bits digit = hn::Load(line_tag, words + p * stride + w);
    const Bits term = addend(p - shift);
    hn::Store(hn::Xor3(digit, term, carry), line_tag, words + p * stride + w);
    carry = hn::OrAnd((digit ^ invert) & term, hn::Xor3(digit, invert, term), carry);
  }
}

void ripple_counts(const Sliced& total, const Word* counts, std::size_t depth, int factor) {
  const std::size_t stride = total.stride;
  for (std::size_t w = 0; w < stride; w += hn::Lanes(line_tag)) {
    ripple(total, w, factor % 2 == 0 ? 1 : 0, factor < 0, [&](std::size_t p) HWY_ATTR {
      return hn::Load(line_tag, counts + std::min(p, depth - 1) * stride + w);
    });
  }
}

/// Columns are counted in groups of 2⁴, into 9 digits, which hold 31 whole groups.
constexpr std::size_t group_digits = 4;
constexpr std::size_t group_size = std::size_t{1} << group_digits;
constexpr std::size_t count_digits = 9;
constexpr std::size_t most_counted = (std::size_t{1} << count_digits) - group_size;

/// Adds 2^`level` columns from `first` on to the lowest `level` digits, and returns the carry. This is the
/// carry-save count of Harley and Seal, which takes one full adder for each column. Every other pair goes
/// to a second lowest digit, after the last one, so that no adder waits for the one before.
template <std::size_t level, class Column>
HWY_INLINE Bits carry_save(Bits* digits, std::size_t first, Column column) {
  if constexpr (level == 0) {
    return column(first);
  } else {
    const Bits a = carry_save<level - 1>(digits, first, column);
    const Bits b = carry_save<level - 1>(digits, first + (std::size_t{1} << (level - 1)), column);
    return full_add(level == 1 && first % 4 != 0 ? digits[count_digits] : digits[level - 1], a, b);
  }
}

template <class Column>
HWY_INLINE void count_group(Bits* digits, std::size_t first, Column column) {
  Bits carry = carry_save<group_digits>(digits, first, column);
  for (std::size_t p = group_digits; p < count_digits; ++p) {
    const Bits before = digits[p];
    digits[p] = before ^ carry;
    carry = before & carry;
  }
}

/// Adds or subtracts 2^`shift` times each row's number of ones in the columns at these offsets.
/// Offsets of some column stand after them, up to a whole group.
void count_columns(const Sliced& sums, const Word* columns, std::size_t stride,
                   std::span<const std::uint16_t> offsets, std::size_t shift, bool subtract) {
  // From entry 16 − n on, n words of ones and then zeros.
  static constexpr auto leading_ones = [] {
    std::array<Word, 2 * group_size> words{};
    std::fill_n(words.begin(), group_size, ~Word{0});
    return words;
  }();
  for (std::size_t w = 0; w < stride; w += hn::Lanes(line_tag)) {
    const Word* const start = columns + w;
    Bits digits[count_digits + 1];
    for (Bits& digit : digits) digit = hn::Zero(line_tag);
    std::size_t done = 0;
    for (; done + group_size <= offsets.size(); done += group_size) {
      count_group(digits, done,
                  [=](std::size_t i) HWY_ATTR { return hn::LoadU(line_tag, start + offsets[i]); });
    }
    if (done < offsets.size()) {
      const std::uint16_t* const rest = &offsets[done];
      const Word* const counted = &leading_ones[group_size - (offsets.size() - done)];
      count_group(digits, 0, [=](std::size_t i) HWY_ATTR {
        return hn::LoadU(line_tag, start + rest[i]) & hn::Set(line_tag, counted[i]);
      });
    }
    Bits addend[count_digits + 1];
    Bits carry = digits[count_digits];
    for (std::size_t p = 0; p < count_digits; ++p) {
      addend[p] = digits[p] ^ carry;
      carry = digits[p] & carry;
    }
    addend[count_digits] = hn::Zero(line_tag);
    ripple(sums, w, shift, subtract,
           [&](std::size_t p) HWY_ATTR { return addend[std::min(p, count_digits)]; });
  }
}

/// For each byte, the positions of its ones.
constexpr auto ones_of_byte = [] {
  std::array<std::array<std::uint16_t, 8>, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) {
    for (std::uint16_t bit = 0, ones = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) table[byte][ones++] = bit;
    }
  }
  return table;
}();

/// Appends `stride` × (`first` + k) for each bit k that is set, with no branch to mispredict. It may write to
/// all of the next 64 entries.
HWY_INLINE std::uint16_t* append_offsets(Word bits, std::size_t first, std::size_t stride,
                                         std::uint16_t* end) {
  const hn::CappedTag<std::uint16_t, 8> tag;
  const auto scale = hn::Set(tag, static_cast<std::uint16_t>(stride));
  auto base = hn::Set(tag, static_cast<std::uint16_t>(first));
  for (int byte = 0; byte < 8; ++byte, bits >>= 8, base = base + hn::Set(tag, 8)) {
    for (std::size_t i = 0; i < 8; i += hn::Lanes(tag)) {
      hn::StoreU(hn::Mul(hn::LoadU(tag, &ones_of_byte[bits & 0xff][i]) + base, scale), tag, end + i);
    }
    end += hwy::PopCount(bits & 0xff);
  }
  return end;
}

/// With x = 2b − 1, Σ v·x is 2 Σ v·b − Σ v. Each binary digit of v picks the columns b to count, so the cost
/// follows the number of digits that are set.
void multiply(const Sliced& sums, const SignColumns& rows, const SignedBits& vector) {
  constexpr std::size_t strip_words = 64;  // so that the offsets within a strip fit in 16 bits
  std::array<std::uint16_t, 64 * strip_words + group_size> offsets;
  const std::size_t words = words_for(rows.count);
  Count total = 0;
  for (std::size_t first = 0; first < words; first += strip_words) {
    for (std::size_t p = 0; p < vector.depth; ++p) {
      const std::size_t exponent = p + static_cast<std::size_t>(vector.exponent);
      for (const bool negative : {false, true}) {
        std::uint16_t* end = offsets.data();
        for (std::size_t w = first; w < std::min(words, first + strip_words); ++w) {
          const Word sign = negative ? ~vector.positive[w] : vector.positive[w];
          const Word digits = vector.magnitude[p * vector.stride + w] & sign;
          if (digits != 0) end = append_offsets(digits, 64 * (w - first), rows.stride, end);
        }
        std::fill_n(end, group_size, 0);
        std::span<const std::uint16_t> chosen(offsets.data(), end);
        total += std::ssize(chosen) * (negative ? -1 : 1) * (Count{1} << exponent);
        while (!chosen.empty()) {
          const std::size_t part = std::min(chosen.size(), most_counted);
          count_columns(sums, rows.words + 64 * first * rows.stride, rows.stride, chosen.first(part),
                        exponent + 1, negative);
          chosen = chosen.subspan(part);
        }
      }
    }
  }
  for (std::size_t w = 0; w < rows.stride && total != 0; w += hn::Lanes(line_tag)) {
    ripple(sums, w, 0, true,
           [total](std::size_t p) HWY_ATTR { return hn::Set(line_tag, digit_mask(total, p)); });
  }
}

/// Returns how many planes of the magnitude are in use. The top plane of `change` takes the signs.
std::size_t ripple_change(const Sliced& now, Word* seen, Word* change) {
  const auto [words, depth, stride] = now;
  const auto zero = hn::Zero(line_tag);
  std::size_t used = 0;
  for (std::size_t w = 0; w < stride; w += hn::Lanes(line_tag)) {
    auto borrow = zero;
    auto digit = zero;
    for (std::size_t at = w; at < depth * stride; at += stride) {
      const auto a = hn::Load(line_tag, words + at);
      const auto b = hn::Load(line_tag, seen + at);
      digit = hn::Xor3(a, b, borrow);
      borrow = hn::AndNot(a, b) | hn::AndNot(a ^ b, borrow);
      hn::Store(a, line_tag, seen + at);
      hn::Store(digit, line_tag, change + at);
    }
    const auto negative = digit;
    hn::Store(hn::Not(negative), line_tag, change + (depth - 1) * stride + w);
    auto inverted = zero;  // negation inverts every digit above the lowest 1
    for (std::size_t p = 0; p + 1 < depth; ++p) {
      digit = hn::Load(line_tag, change + p * stride + w);
      hn::Store(digit ^ inverted, line_tag, change + p * stride + w);
      if (!hn::AllTrue(line_tag, digit == inverted)) used = std::max(used, p + 1);
      inverted = hn::OrAnd(inverted, digit, negative);
    }
  }
  return used;
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {
namespace {

HWY_EXPORT(ripple_signs);
HWY_EXPORT(ripple_counts);
HWY_EXPORT(ripple_change);
HWY_EXPORT(multiply);
HWY_EXPORT(overwrite);

}  // namespace

void add_signs(const Sliced& counts, const SignedBits& signs) {
  HWY_DYNAMIC_DISPATCH(ripple_signs)(counts, signs);
}

void add_counts(const Sliced& total, const Word* counts, std::size_t depth, int factor) {
  HWY_DYNAMIC_DISPATCH(ripple_counts)(total, counts, depth, factor);
}

void add_product(const Sliced& sums, const SignColumns& rows, const SignedBits& vector) {
  HWY_DYNAMIC_DISPATCH(multiply)(sums, rows, vector);
}

void assign(const Sliced& counts, const Word* which, Count value) {
  HWY_DYNAMIC_DISPATCH(overwrite)(counts, which, value);
}

SignedBits take_change(const Sliced& now, Word* seen, Word* scratch) {
  const std::size_t used = HWY_DYNAMIC_DISPATCH(ripple_change)(now, seen, scratch);
  return {scratch + (now.depth - 1) * now.stride, scratch, used, now.stride};
}

}  // namespace antiphon::detail
#endif
