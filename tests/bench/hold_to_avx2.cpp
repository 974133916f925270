// Preloaded by report.py, so that the program, the module and the C++ benchmarks choose no vectors wider
// than AVX2's.
#include <hwy/targets.h>

namespace {

// Highway gives its better targets the lower bits.
[[gnu::constructor]] void hold_to_avx2() { hwy::DisableTargets(HWY_AVX2 - 1); }

}  // namespace
