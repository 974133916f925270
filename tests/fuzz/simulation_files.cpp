#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>

#include "antiphon/check.hpp"
#include "antiphon/exceptions.hpp"
#include "antiphon/network.hpp"

namespace {

using namespace antiphon;

std::string rewritten(const std::string& text) {
  std::istringstream in(text);
  std::ostringstream out;
  write_network(out, read_network(in, "matrix"));
  return out.str();
}

/// A matrix that is accepted reads back as it is written.
void try_as_matrix(const std::string& text) {
  std::string plain;
  try {
    plain = rewritten(text);
  } catch (const InvalidInput&) {
    return;
  }
  if (rewritten(plain) != plain) std::abort();
}

void try_as_runs(const std::string& text) {
  std::istringstream in(text);
  try {
    for (const Run& run : read_runs(in, "runs")) {
      if (run.errors < 0 || run.errors > run.trials) std::abort();
    }
  } catch (const InvalidInput&) {
    return;
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text(reinterpret_cast<const char*>(data), size);
  try_as_matrix(text);
  try_as_matrix("pool,sample\n" + text);
  try_as_runs(text);
  try_as_runs("N,M,s,theta,threshold,trials,errors,network,seed,first_trial,rule\n" + text);
  return 0;
}
