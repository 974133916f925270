#include "antiphon/channel.hpp"

#include <cmath>
#include <numeric>

#include "antiphon/limits.hpp"
#include "channel/make.hpp"
#include "channel/state.hpp"
#include "numerics/require.hpp"

namespace antiphon {

using detail::Depth;
using detail::require;
using detail::RowKind;

void detail::require_output_values(std::span<const double> values) {
  for (const double value : values) {
    require(std::isfinite(value), "values: {} is not a finite number", value);
    if (value != 0 && (std::abs(value) > max_output_value || std::abs(value) < 1 / max_output_value)) {
      throw LimitExceeded(
          fmt::format("values: the size of {} is outside the limits 1e-100 and 1e100", value));
    }
  }
}

void detail::require_input(std::string_view name, Count count) {
  require(count >= 0, "{} = {} must be at least 0", name, count);
  require_within_limit(name, static_cast<double>(count), static_cast<double>(max_excited));
}

void detail::require_finite(std::string_view name, double value) {
  require(std::isfinite(value), "{} = {} must be finite", name, value);
}

InputLaw::InputLaw(Binomial law) : InputLaw(law.s, law.theta) {
  require(!is_limit(), "s = inf takes lambda, not theta");
}

InputLaw::InputLaw(Poisson law) : InputLaw(infinite, law.lambda) {}

InputLaw::InputLaw(Count s, double load) : s_(s), load_(load) {
  if (is_limit()) {
    require(load >= 0 && std::isfinite(load), "lambda = {} must be finite and at least 0", load);
    return;
  }
  require(s >= 1, "s = {} must be at least 1", s);
  if (s > max_excited) throw LimitExceeded(fmt::format("s = {} is above the limit of 1e18; use inf", s));
  detail::require_probability("theta", load);
}

const std::string& Channel::name() const noexcept { return state_->name(); }

const Spec* Channel::spec() const noexcept {
  const std::optional<Spec>& spec = state_->source().spec;
  return spec ? &*spec : nullptr;
}

bool Channel::is_continuous() const noexcept { return state_->shape().is_continuous(); }

std::optional<Count> Channel::last_row() const noexcept {
  const Count last = state_->shape().rows.last;
  return last == detail::unbounded ? std::nullopt : std::optional(last);
}

const Matrix* Channel::matrix() const noexcept { return state_->matrix(); }

std::vector<double> Channel::values() const {
  const detail::Shape& shape = state_->shape();
  if (shape.kind != RowKind::listed) return {};
  const Count outputs = state_->model()->support(shape.rows.last, Depth::shallow).last + 1;
  if (outputs > max_inputs) return {};
  std::vector<double> values(static_cast<std::size_t>(outputs));
  for (Count j = 0; j < outputs; ++j) values[static_cast<std::size_t>(j)] = state_->value(j, Depth::shallow);
  return values;
}

OutputLaw Channel::row(Count u) const {
  detail::require_input("u", u);
  state_->require_rows_up_to(u);
  return state_->row(u, Depth::shallow);
}

Channel Channel::with_values(std::span<const double> values) const {
  const std::size_t outputs = this->values().size();
  require(outputs > 0, "values: {} has no finite list of outputs to give values to", name());
  const bool missing_left_out = state_->shape().has_missing && values.size() + 1 == outputs;
  require(values.size() == outputs || missing_left_out, "values: {} given, but {} has {} outputs",
          values.size(), name(), outputs);
  detail::require_output_values(values);
  detail::ChannelState::Source source = state_->source();
  source.values.assign(values.begin(), values.end());
  source.values.resize(outputs, 0);
  if (source.matrix) {
    auto revalued = std::make_shared<Matrix>(*source.matrix);
    revalued->values = source.values;
    source.matrix = std::move(revalued);
  }
  return detail::ChannelState::channel(std::move(source));
}

bool Channel::operator==(const Channel& other) const {
  if (state_ == other.state_) return true;
  const auto equal = [](const auto* a, const auto* b) { return a != nullptr && b != nullptr && *a == *b; };
  const bool same_law = state_->model() == other.state_->model() || equal(spec(), other.spec()) ||
                        equal(matrix(), other.matrix());
  const bool own_values = !state_->has_given_values() && !other.state_->has_given_values();
  return name() == other.name() && same_law && (own_values || values() == other.values());
}

}  // namespace antiphon
