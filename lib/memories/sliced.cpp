#include "memories/sliced.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "memories/sliced.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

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

void ripple_counts(const Sliced& total, const Word* counts, std::size_t counts_depth) {
  const auto [words, depth, stride] = total;
  for (std::size_t w = 0; w < stride; w += hn::Lanes(line_tag)) {
    auto carry = hn::Zero(line_tag);
    for (std::size_t p = 0; p < depth; ++p) {
      const auto a = hn::Load(line_tag, words + p * stride + w);
      const auto b = hn::Load(line_tag, counts + std::min(p, counts_depth - 1) * stride + w);
      hn::Store(hn::Xor3(a, b, carry), line_tag, words + p * stride + w);
      carry = (a & b) | (carry & (a ^ b));
    }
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

}  // namespace

void add_signs(const Sliced& counts, const SignedBits& signs) {
  HWY_DYNAMIC_DISPATCH(ripple_signs)(counts, signs);
}

void add_counts(const Sliced& total, const Word* counts, std::size_t depth) {
  HWY_DYNAMIC_DISPATCH(ripple_counts)(total, counts, depth);
}

SignedBits take_change(const Sliced& now, Word* seen, Word* scratch) {
  const std::size_t used = HWY_DYNAMIC_DISPATCH(ripple_change)(now, seen, scratch);
  return {scratch + (now.depth - 1) * now.stride, scratch, used, now.stride};
}

}  // namespace antiphon::detail
#endif
