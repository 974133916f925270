#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <limits>

/// |got - want| / |want|. doctest's Approx has an absolute floor, under which it calls 1e-9 equal to 1e-20.
inline double relative_error(double got, double want) {
  if (got == want) return 0;
  const double error = std::abs((got - want) / want);
  return std::isnan(error) ? std::numeric_limits<double>::infinity() : error;
}
