// The files of vector code, which Highway includes here once for each set of instructions. They share a unit
// because its headers take longer to compile than any of them. The capacities' kernel has options of its own.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "vectors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "capacity/fast/rows.cpp"
#include "capacity/overlap/cells.cpp"
#include "finite/rivals/rival_scores.cpp"
#include "memories/patterns.cpp"
#include "memories/sign_agreements.cpp"
#include "memories/sign_matrix.cpp"
#include "memories/sign_product.cpp"
#include "memories/sign_sums.cpp"
#include "network/bit_matrix.cpp"
#include "numerics/random/bernoulli.cpp"
#include "numerics/sums/exponentials.cpp"
#include "simulate/in_law/tilted_sums.cpp"
#include "simulate/trial_batch.cpp"
