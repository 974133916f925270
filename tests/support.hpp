#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <cstdlib>
#include <limits>

/// |got - want| / |want|. doctest's Approx has an absolute floor, under which it calls 1e-9 equal to 1e-20.
inline double relative_error(double got, double want) {
  if (got == want) return 0;
  const double error = std::abs((got - want) / want);
  return std::isnan(error) ? std::numeric_limits<double>::infinity() : error;
}

/// How many calls a test of extreme arguments makes: `quick`, times ANTIPHON_TEST_SCALE if that is set.
inline long extreme_calls(long quick) {
  const char* const scale = std::getenv("ANTIPHON_TEST_SCALE");
  return scale == nullptr ? quick : quick * std::strtol(scale, nullptr, 10);
}
