#pragma once

#include <string_view>

#include "antiphon/export.hpp"

namespace antiphon {

/// The release of the linked library, as "major.minor.patch".
ANTIPHON_API std::string_view version() noexcept;

}  // namespace antiphon
