#pragma once

#include <memory>
#include <span>
#include <string>
#include <utility>

#include "antiphon/channel.hpp"
#include "channel/state.hpp"

/// What the files of the families share.
namespace antiphon::detail {

/// The spec as `parse_channel` reads it, without the parameters that have their default.
std::string spec_text(const Spec& spec);

template <class ModelType, class... Args>
Channel make_channel(Spec&& spec, Args&&... args) {
  return ChannelState::channel({.name = spec_text(spec),
                                .model = std::make_shared<ModelType>(std::forward<Args>(args)...),
                                .spec = std::move(spec)});
}

/// Refuses the values unless each is 0 or has a size that `max_output_value` allows.
void require_output_values(std::span<const double> values);

/// Refuses a count unless 0 ≤ count ≤ 1e18.
void require_input(std::string_view name, Count count);

void require_finite(std::string_view name, double value);

}  // namespace antiphon::detail
