#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "antiphon/export.hpp"
#include "antiphon/input_law.hpp"

namespace antiphon {

/// A channel given cell by cell: `rows[u][j]` is the probability of output j at input u.
struct Matrix {
  /// Each row sums to 1 within 1e-9.
  std::vector<std::vector<double>> rows{};
  /// The value y of each output; empty means 0, 1, 2, …
  std::vector<double> values{};
  /// Whether the last row holds for all larger inputs. If not, a call that needs them is refused.
  bool saturates = false;
  /// For rows estimated from counts, the number of trials behind each; otherwise empty.
  std::vector<Count> trials{};
  /// Whether the outputs are the nodes of a quadrature rule that stands for a density.
  bool continuous = false;

  bool operator==(const Matrix&) const = default;
};

/// A law on the outputs: value `values[j]` has probability `probabilities[j]`.
struct OutputLaw {
  std::vector<double> values;
  std::vector<double> probabilities;
};

/// One parameter of a family. A level or a cap is held as a Count, since a double would round it above 2^53.
struct Parameter {
  std::string name;
  std::variant<double, Count> value;

  double real() const {
    return std::visit([](auto number) { return static_cast<double>(number); }, value);
  }
  bool operator==(const Parameter&) const = default;
};

/// A member of a family, such as `{"or", {{"p0", 0.05}, {"p1", 0.9}}}`. The parameters of "binary" are named
/// p0, p1, … and stand in that order.
struct Spec {
  std::string family;
  std::vector<Parameter> parameters{};

  bool operator==(const Spec&) const = default;
};

namespace detail {
class ChannelState;
}

/// The law p(y|u) of a β-node's output y given its input u: equation (10).
///
/// A channel is an immutable value, cheap to copy and safe to share among threads. Copies share the tables
/// that calls build on first use, so keep one channel for many calls. `families.hpp` makes them.
class ANTIPHON_API Channel {
 public:
  /// For a family, a spec from which `parse_channel` makes the same law; otherwise the name it was given.
  const std::string& name() const noexcept;

  /// The family and all its parameters, defaults included, or null for a matrix, a callable or a density.
  /// It lives as long as the channel.
  const Spec* spec() const noexcept;

  /// Whether y has a density.
  bool is_continuous() const noexcept;

  /// The input from which all rows are equal in double precision, or the last row of a matrix.
  /// Empty when the rows never stop changing.
  std::optional<Count> last_row() const noexcept;

  /// The matrix that the channel was made from, or null. It lives as long as the channel.
  const Matrix* matrix() const noexcept;

  /// The values of the outputs if there are at most `max_inputs`, or else nothing.
  /// A missing observation is an output of its own, with value 0.
  std::vector<double> values() const;

  /// p(·|u) for u ≥ 0. A law with infinitely many outputs leaves out those below 1e-18, and a density is
  /// given as masses at the nodes of its quadrature rule.
  OutputLaw row(Count u) const;

  /// The same law with other output values, which matter to the neuronal and winner rules alone.
  /// It takes one finite value for each of finitely many outputs. A missing observation's is optional.
  Channel with_values(std::span<const double> values) const;
  Channel with_values(std::initializer_list<double> values) const { return with_values(std::span(values)); }

  /// Whether both have the same name and values, and the same spec, equal matrices or the same callable.
  bool operator==(const Channel& other) const;

 private:
  friend class detail::ChannelState;

  explicit Channel(std::shared_ptr<const detail::ChannelState> state) noexcept : state_(std::move(state)) {}

  std::shared_ptr<const detail::ChannelState> state_;
};

}  // namespace antiphon
