#pragma once

#include <sstream>
#include <string>
#include <vector>

#include "antiphon/exceptions.hpp"
#include "antiphon/measured.hpp"
#include "support.hpp"

/// What the tests of channel files share.
namespace channel_files {

using namespace antiphon;
using doctest::Contains;

using Values = std::vector<double>;
using Trials = std::vector<Count>;

inline MeasuredChannels read_all(const std::string& text, const ChannelOptions& options = {}) {
  std::istringstream in(text);
  return read_channels(TextStream{&in, "file"}, options);
}

inline Matrix read(const std::string& text, const ChannelOptions& options = {}) {
  return *read_all(text, options).channels.at(0).matrix();
}

/// Every good file below holds this law.
inline void check_law(const Matrix& matrix, const Values& values, const Trials& trials) {
  const std::vector<Values> rows{{0.75, 0.2, 0.05}, {0.2, 0.5, 0.3}, {0.05, 0.15, 0.8}};
  CHECK(matrix.values == values);
  CHECK(matrix.trials == trials);
  REQUIRE(matrix.rows.size() == 3);
  for (std::size_t u = 0; u < 3; ++u) {
    REQUIRE(matrix.rows[u].size() == 3);
    for (std::size_t y = 0; y < 3; ++y) CHECK(relative_error(matrix.rows[u][y], rows[u][y]) < 1e-15);
  }
}

inline void check_all(const Values& values, const Trials& trials, const std::vector<std::string>& texts,
                      const ChannelOptions& options = {}) {
  for (const std::string& text : texts) {
    CAPTURE(text);
    Matrix matrix;
    CHECK_NOTHROW(matrix = read(text, options));
    if (!matrix.rows.empty()) check_law(matrix, values, trials);
  }
}

inline const Values labelled{0, 1, 3};
inline const Values numbered{0, 1, 2};
inline const Trials counted{100, 100, 200};

}  // namespace channel_files
