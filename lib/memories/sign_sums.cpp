// What the memories do with the sums that the products give.
#include "memories/sign_tile-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {

void add_tile_multiple(const SignSum* sums, SignSum factor, const SignSum* terms, SignSum* result) {
  const SumTag tag;
  for (std::size_t i = 0; i < tile_rows; i += sum_lanes) {
    hn::Store(hn::Load(tag, sums + i) + hn::Mul(hn::Set(tag, factor), hn::Load(tag, terms + i)), tag,
              result + i);
  }
}

/// A bit for each of 64 rows at which `test(row)` holds.
template <class Test>
HWY_INLINE Word rows_where(Test test) {
  Word rows = 0;
  for (std::size_t i = 0; i < 64; i += sum_lanes) {
    std::uint8_t bytes[8];
    const bool two = hn::StoreMaskBits(SumTag(), test(i), bytes) == 2;
    rows |= (bytes[0] | (two ? Word{bytes[1]} << 8 : 0)) << i;
  }
  return rows;
}

void find_at_least(const SignSum* sums, SignSum least, std::span<Word> found) {
  for (Word& word : found) {
    word = rows_where([=](std::size_t i)
                          HWY_ATTR { return hn::Load(SumTag(), sums + i) > hn::Set(SumTag(), least - 1); });
    sums += 64;
  }
}

Word find_unstable(const SignSum* sums, const SignSum* state) {
  return rows_where([=](std::size_t i) HWY_ATTR {
    const SumTag tag;
    const auto sign = hn::Clamp(hn::Load(tag, sums + i), hn::Set(tag, -1), hn::Set(tag, 1));
    return hn::And(sign != hn::Zero(tag), sign != hn::Load(tag, state + i));
  });
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {
namespace {

HWY_EXPORT(add_tile_multiple);
HWY_EXPORT(find_at_least);
HWY_EXPORT(find_unstable);

}  // namespace

void add_multiple(const SignSum* sums, SignSum factor, const SignSum* terms, SignSum* result) {
  HWY_DYNAMIC_DISPATCH(add_tile_multiple)(sums, factor, terms, result);
}

void at_least(const SignSum* sums, SignSum least, std::span<Word> found) {
  HWY_DYNAMIC_DISPATCH(find_at_least)(sums, least, found);
}

Word unstable(const SignSum* sums, const SignSum* state) {
  return HWY_DYNAMIC_DISPATCH(find_unstable)(sums, state);
}

}  // namespace antiphon::detail
#endif
