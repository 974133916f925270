#include "simulate/trial_batch.hpp"

#include <algorithm>
#include <bit>

HWY_BEFORE_NAMESPACE();
namespace antiphon::detail::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// One bit for each trial: trial t is bit t / 8 of word t % 8. Numbers have a slice for each binary digit.
using Slice = WordLine;
constexpr std::size_t slice_words = TrialBatch::capacity / 64;
using Tag = hn::CappedTag<Word, slice_words>;
using Bits = hn::Vec<Tag>;

inline void mark(Slice& slice, std::size_t trial) {
  slice.words[trial % slice_words] |= Word{1} << trial / slice_words;
}

/// Links are added this many at a time.
constexpr std::size_t group = 16;

/// Bit by bit, which Highway's IfVecThenElse is only on some targets.
HWY_INLINE Bits select(Bits mask, Bits yes, Bits no) { return no ^ (mask & (yes ^ no)); }

HWY_INLINE Bits majority(Bits a, Bits b, Bits c) {
#if HWY_TARGET <= HWY_AVX3
  return Bits{_mm512_ternarylogic_epi64(a.raw, b.raw, c.raw, 0xE8)};  // compilers make two instructions of it
#else
  return select(a ^ b, c, a);
#endif
}

/// Adds 2^level slices to the counters `digits[0 … level − 1]` with full adders, and returns the carry.
template <int level>
HWY_INLINE Bits add_slices(const Word* outputs, const std::uint32_t* places, Bits* digits) {
  if constexpr (level == 0) {
    return hn::Load(Tag(), outputs + *places);
  } else {
    const Bits a = add_slices<level - 1>(outputs, places, digits);
    const Bits b = add_slices<level - 1>(outputs, places + (1 << (level - 1)), digits);
    const Bits before = digits[level - 1];
    digits[level - 1] = hn::Xor3(before, a, b);
    return majority(before, a, b);
  }
}

/// Adds a bit to one digit, and returns the carry.
HWY_INLINE Bits add_bit(Bits& digit, Bits bit) {
  const Bits carry = digit & bit;
  digit = digit ^ bit;
  return carry;
}

/// Writes the binary digits of each trial's sum over the listed links, whose number is a multiple of `group`.
HWY_INLINE void sum_links(const Word* outputs, const std::uint32_t* places, std::size_t count,
                          std::span<Slice> sum) {
  constexpr int low = 6;  // the digits that stay in registers
  std::fill(sum.begin() + low, sum.end(), Slice{});
  const std::size_t digits = std::bit_width(count);
  for (std::size_t lane = 0; lane < slice_words; lane += hn::Lanes(Tag())) {
    const auto carry_on = [&](Bits carry) HWY_ATTR {
      for (std::size_t d = low; d < digits; ++d) {
        Bits digit = hn::Load(Tag(), sum[d].words + lane);
        carry = add_bit(digit, carry);
        hn::Store(digit, Tag(), sum[d].words + lane);
      }
    };
    const Bits zero = hn::Zero(Tag());
    Bits counter[low] = {zero, zero, zero, zero, zero, zero};
    std::size_t i = 0;
    // These odd groups add up to less than 64, so nothing is carried out of the registers.
    for (; (count - i) % (4 * group) != 0; i += group) {
      add_bit(counter[5], add_bit(counter[4], add_slices<4>(outputs + lane, places + i, counter)));
    }
    for (; i < count; i += 4 * group) carry_on(add_slices<low>(outputs + lane, places + i, counter));
    for (int d = 0; d < low; ++d) hn::Store(counter[d], Tag(), sum[d].words + lane);
  }
}

/// Keeps the least sum in the trials that `excited` marks, or else the greatest in the other trials.
template <bool least>
HWY_INLINE void keep_extreme(std::span<const Slice> sum, const Slice& excited, std::span<Slice> record) {
  for (std::size_t lane = 0; lane < slice_words; lane += hn::Lanes(Tag())) {
    Bits better = hn::Zero(Tag());
    for (std::size_t d = 0; d < sum.size(); ++d) {
      const Bits fresh = hn::Load(Tag(), sum[d].words + lane);
      const Bits kept = hn::Load(Tag(), record[d].words + lane);
      better = select(fresh ^ kept, least ? kept : fresh, better);
    }
    const Bits marked = hn::Load(Tag(), excited.words + lane);
    better = least ? better & marked : hn::AndNot(marked, better);
    if (hn::AllTrue(Tag(), better == hn::Zero(Tag()))) continue;
    for (std::size_t d = 0; d < sum.size(); ++d) {
      Word* const kept = record[d].words + lane;
      hn::Store(select(better, hn::Load(Tag(), sum[d].words + lane), hn::Load(Tag(), kept)), Tag(), kept);
    }
  }
}

/// Counts the trials among `used` whose sum reaches each level.
HWY_INLINE void count_fired(std::span<const Slice> sum, const Slice& used, const Slice& excited,
                            std::span<const Count> levels, std::span<TrialBatch::Fired> fired) {
  for (std::size_t lane = 0; lane < slice_words; lane += hn::Lanes(Tag())) {
    for (std::size_t i = 0; i < levels.size(); ++i) {
      // From the lowest digit up: a sum reaches the level if this digit is higher, or ties and the rest does.
      Bits reached = hn::Set(Tag(), ~Word{0});
      for (std::size_t d = 0; d < sum.size(); ++d) {
        const Bits digit = hn::Load(Tag(), sum[d].words + lane);
        reached = (levels[i] >> d & 1) != 0 ? reached & digit : reached | digit;
      }
      reached = reached & hn::Load(Tag(), used.words + lane);
      if (hn::AllTrue(Tag(), reached == hn::Zero(Tag()))) break;
      const auto ones = [](Bits bits) HWY_ATTR {
        return static_cast<Count>(hn::GetLane(hn::SumOfLanes(Tag(), hn::PopulationCount(bits))));
      };
      const Bits marked = hn::Load(Tag(), excited.words + lane);
      fired[i].excited += ones(reached & marked);
      fired[i].others += ones(hn::AndNot(marked, reached));
    }
  }
}

inline double read_number(std::span<const Slice> digits, std::size_t trial) {
  Word number = 0;
  for (std::size_t d = 0; d < digits.size(); ++d)
    number |= (digits[d].words[trial % slice_words] >> trial / slice_words & 1) << d;
  return static_cast<double>(number);
}

/// `outputs` has a slice for each β-node, and ends with one of zeros, which pads the lists of links.
/// `exciting` lists the trials that excite each α-node.
void finish_batch(const BitMatrix& links, std::span<const Slice> outputs, const LinkLists& exciting,
                  std::span<const Count> levels, TrialBatch::Results& results) {
  Slice used{};
  for (std::size_t t = 0; t < results.extremes.size(); ++t) mark(used, t);
  const std::size_t digits = std::bit_width(outputs.size());
  std::vector<Slice> sum(digits);
  std::vector<Slice> weakest(digits, used);
  std::vector<Slice> strongest(digits);
  const auto zeros = static_cast<std::uint32_t>((outputs.size() - 1) * slice_words);
  std::vector<std::uint32_t> places(outputs.size() + group + BitMatrix::list_slack);
  for (Count row = 0; row < links.rows(); ++row) {
    const std::size_t count = links.list_row(row, places.data(), std::countr_zero(slice_words));
    std::fill_n(&places[count], group, zeros);
    sum_links(reinterpret_cast<const Word*>(outputs.data()), places.data(),
              (count + group - 1) / group * group, sum);
    Slice excited{};
    for (const Node trial : exciting[row]) mark(excited, trial);
    count_fired(sum, used, excited, levels, results.fired);
    keep_extreme<false>(sum, excited, strongest);
    if (!exciting[row].empty()) keep_extreme<true>(sum, excited, weakest);
  }
  for (std::size_t t = 0; t < results.extremes.size(); ++t)
    results.extremes[t] = {read_number(weakest, t), read_number(strongest, t)};
}

}  // namespace antiphon::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace antiphon::detail {

HWY_EXPORT(finish_batch);

TrialBatch::TrialBatch(const BitMatrix& links) : links_(links), outputs_(64 * links.row_words() + 1) {}

void TrialBatch::add(std::span<const Count> excited, std::span<const Word> outputs) {
  const std::size_t trial = excited_.rows();
  for (std::size_t w = 0; w < outputs.size(); ++w) outputs_[64 * w + trial / 8].words[trial % 8] = outputs[w];
  excited_.links.insert(excited_.links.end(), excited.begin(), excited.end());
  excited_.end_row();
}

TrialBatch::Results TrialBatch::finish(std::span<const Count> levels) {
  for (std::size_t w = 0; w < links_.row_words(); ++w)
    transpose_squares(std::span(outputs_).subspan(64 * w).first<64>());
  Results results{std::vector<Extremes>(excited_.rows()), std::vector<Fired>(levels.size())};
  excited_.columns = links_.rows();
  HWY_DYNAMIC_DISPATCH(finish_batch)(links_, outputs_, excited_.transposed(), levels, results);
  excited_ = {};
  return results;
}

}  // namespace antiphon::detail
#endif
