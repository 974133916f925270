#pragma once

#include <cmath>
#include <vector>

#include "antiphon/families.hpp"

inline std::vector<antiphon::Channel> every_family() {
  using namespace antiphon;
  std::vector<Channel> channels;
  for (const char* const spec :
       {"binary:0.1,0.6,0.9", "threshold:level=2,p0=0.02,p1=0.95", "or", "or:p1=0.8", "bsc:flip=0.1",
        "dilution:miss=0.3,p0=0.02", "logistic:gain=3,level=0.7", "erasure:prob=0.3", "adder", "adder:cap=2",
        "poisson:base=0.3,gain=2", "poisson:base=0,gain=900", "gaussian:sigma=0.6",
        "gaussian:sigma=0.4,cap=1"}) {
    channels.push_back(parse_channel(spec));
  }
  channels.push_back(bsc_channel(0.1).with_values(std::vector{-1.0, 1.0}));
  channels.push_back(bsc_channel(0.9).with_values(std::vector{0.0, -0.1}));
  channels.push_back(matrix_channel({.rows = {{0.7, 0.2, 0.1}, {0.1, 0.3, 0.6}},
                                     .values = {-1.0 / 3, 0.2, std::sqrt(2.0)},
                                     .saturates = true}));
  channels.push_back(
      density_channel({.pdf = [](double y, Count u) { return u == 0 ? 3 * (1 - y) * (1 - y) : 3 * y * y; },
                       .breakpoints = {0, 1}}));
  return channels;
}
