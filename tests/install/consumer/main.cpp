// A user's program: the best capacity of a noiseless test, and an exception caught across the boundary.
#include <antiphon/antiphon.hpp>
#include <cstdio>

int main() {
  try {
    antiphon::parse_channel("or:p0=2");
    return 1;
  } catch (const antiphon::InvalidInput&) {
    std::printf("%.9f\n", antiphon::optimum(antiphon::parse_channel("or"), 10).capacity);
  }
}
