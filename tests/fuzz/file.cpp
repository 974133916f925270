#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include <sstream>
#include <string>
#include <vector>

#include "antiphon/exceptions.hpp"
#include "antiphon/measured.hpp"

namespace {

using namespace antiphon;

Matrix read(const std::string& text) {
  std::istringstream in(text);
  return *read_channel(in, "file").matrix();
}

/// The options that the bits of two bytes choose.
ChannelOptions options_of(unsigned first, unsigned second) {
  constexpr std::array columns{"", "", "1", "2", "3", "none", "u", "cell"};
  ChannelOptions options{.input = columns[first % 8],
                         .response = columns[first / 8 % 8],
                         .count = first / 64 == 3 ? columns[second % 8] : "",
                         .by = first / 64 == 2 ? columns[second % 8] : "",
                         .transpose = (second & 8) != 0};
  if ((second & 16) != 0) options.levels = {"1", "low", "2+"};
  if (second / 32 >= 5) options.cells = static_cast<Cells>(second / 32 - 5);
  return options;
}

std::vector<Channel> read_or_refuse(const std::string& text, const ChannelOptions& options) {
  std::istringstream in(text);
  try {
    return read_channels(TextStream{&in, "file"}, options).channels;
  } catch (const InvalidInput&) {
    return {};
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
  if (size < 2) return 0;
  for (const ChannelOptions& options : {ChannelOptions(), options_of(data[0], data[1])}) {
    for (const Channel& channel : read_or_refuse(std::string(data + 2, data + size), options))
      check(*channel.matrix());
  }
  return 0;
}
