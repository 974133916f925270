#include "commands/matrix_option.hpp"

#include <optional>

#include "commands/framework/refuse.hpp"

namespace antiphon::commands {

LabelledNetwork read_matrix(const Arguments& arguments, const Execution& execution, const Output& output) {
  const auto size = [&](std::string_view name) -> std::optional<Count> {
    if (!arguments.has(name)) return {};
    if (arguments.integers(name).size() > 1)
      refuse("--matrix is one network, so -{} must be one value", name);
    return arguments.integer(name);
  };
  const NetworkSizes sizes{.M = size("M"), .N = size("N")};
  const auto* const ready = arguments.in_memory<Network>("matrix");
  if (ready == nullptr) {
    LabelledNetwork read = read_labelled_network(arguments.table("matrix"), sizes, execution);
    output.read(read.reading);
    return read;
  }
  const auto fits = [&](Count M, Count N) { return sizes.M.value_or(M) == M && sizes.N.value_or(N) == N; };
  if (fits(ready->M(), ready->N())) return {*ready};
  if (fits(ready->N(), ready->M())) return {ready->transposed()};
  refuse("--matrix has M = {} rows and N = {} columns, which -M and -N contradict", ready->M(), ready->N());
}

}  // namespace antiphon::commands
