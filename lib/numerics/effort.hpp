#pragma once

namespace antiphon::detail {

/// Whether a figure only steers a search, where a few digits will do, or is the one to be reported.
enum class Effort { rough, precise };

}  // namespace antiphon::detail
