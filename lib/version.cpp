#include "antiphon/version.hpp"

namespace antiphon {

std::string_view version() noexcept { return ANTIPHON_VERSION; }

}  // namespace antiphon
