#include "channel/model.hpp"

namespace antiphon::detail {

Range Model::support(Count /*u*/, Depth /*depth*/) const { return {0, std::ssize(shape_.values) - 1}; }

Range Model::bulk(Count u, Depth depth) const { return support(u, depth); }

double Model::value(Count output, Depth /*depth*/) const {
  return shape_.values.empty() ? static_cast<double>(output)
                               : shape_.values[static_cast<std::size_t>(output)];
}

double Model::small_step(Count /*u*/, Count /*output*/, Depth /*depth*/, double here, double next) const {
  return next - here;
}

std::optional<double> Model::mean(Count /*u*/) const { return std::nullopt; }

std::optional<double> Model::mean_step() const { return std::nullopt; }

}  // namespace antiphon::detail
