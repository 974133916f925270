#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <sstream>
#include <string>

#include "antiphon/exceptions.hpp"
#include "antiphon/measured.hpp"

namespace {

using namespace antiphon;

Matrix read(const std::string& text) {
  std::istringstream in(text);
  return *read_channel(in, "file").matrix();
}

std::optional<Matrix> read_or_refuse(const std::string& text) {
  try {
    return read(text);
  } catch (const InvalidInput&) {
    return std::nullopt;
  }
}

/// Whatever was understood means the same when it is written out cleanly.
void check(const Matrix& matrix) {
  std::string clean = fmt::format("u,{}\n", fmt::join(matrix.values, ","));
  for (std::size_t u = 0; u < matrix.rows.size(); ++u) {
    clean += fmt::format("{},{}\n", u, fmt::join(matrix.rows[u], ","));
  }
  const Matrix again = read(clean);
  if (again.values != matrix.values || again.rows.size() != matrix.rows.size()) std::abort();
  for (std::size_t u = 0; u < matrix.rows.size(); ++u) {
    for (std::size_t y = 0; y < matrix.values.size(); ++y) {
      if (!(std::abs(again.rows[u][y] - matrix.rows[u][y]) < 1e-12)) std::abort();
    }
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (const auto matrix = read_or_refuse(std::string(data, data + size))) check(*matrix);
  return 0;
}
